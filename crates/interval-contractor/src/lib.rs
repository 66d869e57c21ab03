#![doc = include_str!("../README.md")]
//!
//! # What is here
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
//! different types combine once they are [`boxed`](Contractor::boxed).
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
#[cfg(feature = "serde")]
mod serialization;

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
pub use {maxplus_core, nalgebra};
