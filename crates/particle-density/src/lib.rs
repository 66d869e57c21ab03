//! Distributions, weighted particles and states of information.
//!
//! Two experts disagree about a crack's length, and then it is measured:
//!
//! ```
//! use particle_density::{Density, Distribution, Region};
//! use rand::SeedableRng;
//!
//! let rng = &mut rand_pcg::Pcg64Dxsm::seed_from_u64(1);
//! let particles = 10_000;
//!
//! let hopeful = Density::from(Distribution::gamma(20.0, 0.5)?);
//! let wary = Density::from(Distribution::triangular(12.0, 18.0, 25.0)?);
//! let either = Density::disjunction([(2.0, &hopeful), (1.0, &wary)], particles, rng)?;
//!
//! let reading = Density::from(Distribution::normal(17.0, 1.0)?);
//! let length = either.conjunction(&reading, particles, rng)?.density;
//! assert!((length.mean()?[0] - 17.0).abs() < 0.2);
//!
//! let critical = Region::new([(20.0, f64::INFINITY)])?;
//! assert!(length.probability(&critical, particles, rng)? < 0.01);
//! # Ok::<(), particle_density::Error>(())
//! ```
//!
//! - [`Distribution`] is the law of one variable.
//! - [`Particles`] are weighted points in any dimension, stored by column.
//! - [`Density`] is a state of information in any representation, with the
//!   [conjunction](Density::conjunction) ∧, the [disjunction](Density::disjunction) ∨, Bayesian
//!   [updates](Density::update) by any [`Likelihood`], [quantiles](Density::quantile),
//!   [entropy](Density::entropy) and [divergence](Density::kl_divergence).
//! - [`Resampler`] resamples particles by any [`Scheme`], and [`KernelDensity`] smooths them.
//! - [`Region`] is a set of states to condition on.
//!
//! Closed forms are used where they exist, and rejection or importance sampling elsewhere. When a
//! result lies beyond what some particles can tell, it is an [`Error`] and not a guess. The example
//! `expert_and_sensor` goes from opinions given as quantiles to a risk.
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
pub use particles::{MAX_VALUES, Particles};
pub use random::rng;
pub use region::{Predicate, Region};
pub use resampling::{Resampler, Scheme};

#[doc(no_inline)]
pub use {nalgebra, rand};
