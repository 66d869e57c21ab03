//! Interval contractors that never lose a solution, in pure Rust with no compiler flags.
//!
//! Where is a robot that has measured its range to four beacons, to within 0.3, if one of the four
//! readings may be false?
//!
//! ```
//! use interval_contractor::{Interval, pave, relaxed, variables};
//!
//! let [x, y] = variables();
//! let range = |a: f64, b: f64, r: f64| {
//!     ((x - a).sqr() + (y - b).sqr()).sqrt().within(r - 0.3, r + 0.3)
//! };
//! let readings = [range(0., 0., 5.)?, range(8., 0., 6.4)?, range(0., 9., 5.8)?, range(8., 9., 2.)?];
//! let paving = pave(&mut relaxed(1, readings)?, &[Interval::ENTIRE; 2], 0.01)?;
//!
//! assert!(paving.inner().any(|b| b[0].contains(3.0) && b[1].contains(4.0)));
//! assert!(paving.volume().upper() < 0.4);
//! # Ok::<(), interval_contractor::Error>(())
//! ```
//!
//! A box is a slice of [`Interval`]s. A [`Contractor`] shrinks one in place, keeps every point that
//! satisfies its constraint, and allocates nothing.
//!
//! | To get | Use | In Codac |
//! |---|---|---|
//! | A constraint from a formula | [`variables`], [`Expression::within`] | `CtcInverse`, `SepInverse` |
//! | One from a closure | [`from_fn`] | A subclass of `Ctc` |
//! | One from a function that only rises | [`IsotoneContractor`] | |
//! | All, any, all but q, or none | [`sequence`], [`union`], [`relaxed`], [`Contractor::complement`] | `SepInter`, `SepUnion`, `SepQInter`, `SepNot` |
//! | Propagation | [`FixedPoint`] | `CtcFixpoint` |
//! | Inner and boundary boxes | [`pave`], [`pave_within`] | `pave` |
//! | Max-plus bounds | [`IntervalMatrix`], [`cycle_time`] | |
//! | Max-plus constraints | [`contract_product`], [`MaxOfSums`] | |
//!
//! Formulas, isotone functions and their combinations are also separators, so one object gives
//! both kinds of box. A closure or a [`MaxOfSums`] gives boundary boxes only. Contractors of
//! different types combine once they are [`boxed`](Contractor::boxed). The example `paving` draws
//! its result as SVG.
//!
//! Equation and algorithm numbers are those of Espindola-Winck, Hardouin, Lhommeau and
//! Santos-Mendes, *Stochastic filtering scheme of implicit forms of Uncertain Max-plus linear
//! systems*.

mod adapters;
mod agenda;
mod combination;
mod contractor;
mod error;
mod expression;
mod fixed_point;
mod interval;
mod isotone;
mod max_plus;
mod network;
mod paving;
mod rounding;

pub use adapters::{Complement, FromFn, On, from_fn};
pub use combination::{Combination, relaxed, sequence, union};
pub use contractor::Contractor;
pub use error::Error;
pub use expression::{Constraint, Expression, Variable, variables};
pub use fixed_point::{FixedPoint, Propagation, Stop};
pub use interval::Interval;
pub use isotone::{Inversion, IsotoneContractor};
pub use max_plus::{
    IntervalMatrix, MaxOfSums, MaxPlusInterval, Operand, contract_product, cycle_time,
};
pub use maxplus_core::{Matrix, MaxPlus, Semiring};
pub use paving::{Paving, pave, pave_within};

#[doc(no_inline)]
pub use nalgebra;
