//! Intervals, interval max-plus matrices and contractors.
//!
//! A contractor shrinks a box without losing any point that satisfies its constraint.
//!
//! ```
//! use interval_contractor::{Contractor, Interval, IsotoneContractor};
//!
//! // The later of x₀ + 2 and x₁ + 3 is 10.
//! let latest = |_row, x: &[f64]| (x[0] + 2.0).max(x[1] + 3.0);
//! let mut contractor = IsotoneContractor::new(2, latest, [Interval::point(10.0)?], 1e-9)?;
//!
//! // x₀ is too early to explain it, so x₁ must be 7.
//! let mut bounds = [Interval::new(0.0, 5.0)?, Interval::ENTIRE];
//! contractor.contract(&mut bounds)?;
//! assert!(bounds[1].contains(7.0) && bounds[1].width() < 1e-8);
//! # Ok::<(), interval_contractor::Error>(())
//! ```
//!
//! Equation and algorithm numbers are those of Espindola-Winck, Hardouin, Lhommeau and
//! Santos-Mendes, *Stochastic filtering scheme of implicit forms of Uncertain Max-plus linear
//! systems*.

mod contractor;
mod error;
mod interval;
mod inversion;
mod isotone;
mod max_plus;
mod rounding;
mod search;

pub use contractor::Contractor;
pub use error::Error;
pub use interval::Interval;
pub use inversion::Inversion;
pub use isotone::IsotoneContractor;
pub use max_plus::{IntervalMatrix, MaxPlusInterval};
pub use maxplus_core::{Matrix, MaxPlus, Semiring};
