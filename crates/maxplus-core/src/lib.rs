#![doc = include_str!("../README.md")]
//!
//! # What is here
//!
//! | To | Use |
//! |---|---|
//! | Compute in max-plus or min-plus, over `f64`, `f32` or exact `i64` | [`MaxPlus`], [`MinPlus`] and the other aliases of [`Tropical`] |
//! | Add, multiply, raise to a power | [`Matrix`] and [`SparseMatrix`] |
//! | Find longest or shortest paths | [`Matrix::star`], [`Matrix::plus`] |
//! | Solve x = A ⊗ x ⊕ b | [`SparseMatrix::least_solution`] |
//! | Solve A ⊗ x ≤ b | [`Matrix::greatest_subsolution`], [`Matrix::left_residual`], [`Matrix::right_residual`] |
//! | Find eigenvalues, eigenvectors, cycle times, the critical graph and cyclicity | [`Matrix::spectrum`] |
//! | Find the greatest or least cycle mean or ratio | [`Digraph`] |
//! | Schedule an event graph, early or just in time | [`EventGraph::earliest_times`], [`EventGraph::latest_inputs`] |
//! | Find its throughput, bottleneck and slacks | [`EventGraph::steady_state`] |
//!
//! Entry (i, j) of a matrix is the arc from j to i. A weight of 0 is an arc and ε is none. No value
//! is ever NaN, and a method that would overflow returns an [`Error`], as one that meets a bad
//! circuit returns the circuit. Matrices convert to and from those of nalgebra, and the scalars also
//! work inside them.
//!
//! Equation numbers are those of Espindola-Winck, Hardouin, Lhommeau and Santos-Mendes,
//! *Stochastic filtering scheme of implicit forms of Uncertain Max-plus linear systems*.

mod closure;
mod components;
mod error;
mod event_graph;
mod grouping;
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
    Class, ClassDelay, Event, EventGraph, EventGraphBuilder, ExplicitForm, HoldUp, ImplicitForm,
    Place, SteadyState,
};
pub use matrix::Matrix;
pub use scalar::{
    Direction, Max, MaxPlus, MaxPlusF32, MaxPlusI64, Min, MinPlus, MinPlusF32, MinPlusI64, Tropical,
};
pub use semiring::Semiring;
pub use sparse::SparseMatrix;
pub use spectral::{Circuit, CriticalGraph, CycleTime, Digraph, Spectrum};
pub use weight::Weight;

#[doc(no_inline)]
pub use {nalgebra, num_traits};
