//! The max-plus semiring, its matrices and timed event graphs.
//!
//! In max-plus algebra a sum is a maximum and a product is a sum, so "start when everything that
//! you wait for is done" is a linear equation.
//!
//! ```
//! use maxplus_core::{EventGraph, Matrix, MaxPlus};
//!
//! let line = EventGraph::builder()
//!     .place("load", "weld", 0, MaxPlus::new(5.0)?)
//!     .place("weld", "load", 1, MaxPlus::new(1.0)?)
//!     .build()?;
//!
//! // x(k) = A ⊗ x(k − 1), for x = (load, weld).
//! let a = line.implicit_form()?.explicit()?.a;
//! let start: Matrix = Matrix::from_rows([[0.0], [5.0]])?;
//! assert_eq!(a.product(&start)?, Matrix::from_rows([[6.0], [11.0]])?);
//! # Ok::<(), maxplus_core::Error>(())
//! ```
//!
//! Equation numbers are those of Espindola-Winck, Hardouin, Lhommeau and Santos-Mendes,
//! *Stochastic filtering scheme of implicit forms of Uncertain Max-plus linear systems*.

mod closure;
mod components;
mod error;
mod event_graph;
mod kernel;
mod matrix;
mod operators;
mod paths;
mod power;
mod product;
mod residuation;
mod scalar;
mod semiring;
#[cfg(feature = "serde")]
mod serialization;
mod sparse;
mod spectral;
mod star;
mod weight;

pub use error::Error;
pub use event_graph::{
    Event, EventGraph, EventGraphBuilder, ExplicitForm, ImplicitForm, Place, SteadyState,
};
pub use matrix::Matrix;
pub use scalar::{
    Direction, Max, MaxPlus, MaxPlusF32, MaxPlusI64, Min, MinPlus, MinPlusF32, MinPlusI64, Tropical,
};
pub use semiring::Semiring;
pub use sparse::SparseMatrix;
pub use spectral::{Circuit, CriticalGraph, CycleTime, Digraph, Spectrum};
pub use weight::Weight;
