#![doc = include_str!("../README.md")]
//!
//! ## The API
//!
//! - [`Distribution`] is the law of one variable.
//! - [`Particles`] are weighted points in any dimension, stored by column.
//! - [`Density`] is a state of information in any representation, with the
//!   [conjunction](Density::conjunction) ∧, the [disjunction](Density::disjunction) ∨, Bayesian
//!   [updates](Density::update) by any [`Likelihood`], [quantiles](Density::quantile),
//!   [entropy](Density::entropy) and [divergence](Density::kl_divergence).
//! - [`Resampler`] resamples particles by any [`Scheme`], and [`KernelDensity`] smooths them.
//! - [`Region`] is a set of states to condition on.
//! - [`rng`] gives a seeded generator, and [`kernels`] the exponential and logarithm of a slice.
//!
//! Equations are cited from Chiachío, Chiachío, Prescott and Andrews, *A new paradigm for uncertain
//! knowledge representation by Plausible Petri nets*, Information Sciences 453 (2018). The paper's
//! own two algorithms are in [`literal`].

mod bounds;
mod conjunction;
mod density;
pub mod distribution;
mod error;
mod estimate;
mod gaussian;
mod information;
mod kernel_density;
pub mod kernels;
mod limits;
pub mod literal;
mod particles;
mod random;
mod region;
mod resampling;
mod sampling;
mod weights;

pub use conjunction::{Conjunction, likelihood::Likelihood};
pub use density::Density;
pub use distribution::Distribution;
pub use error::Error;
pub use kernel_density::{Grid, KernelDensity};
pub use limits::{MAX_DIMENSION, MAX_PARTS, MAX_VALUES};
pub use particles::Particles;
pub use random::rng;
pub use region::{Predicate, Region};
pub use resampling::{Resampler, Scheme};

#[doc(no_inline)]
pub use {nalgebra, rand};
