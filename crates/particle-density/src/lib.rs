//! Distributions, weighted particles and states of information.

pub mod distribution;
mod error;

pub use distribution::Distribution;
pub use error::Error;
