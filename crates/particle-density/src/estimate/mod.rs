//! The density behind a set of particles, and how far they can be trusted about it.

pub(crate) mod calibration;
pub(crate) mod edges;
mod kernel_estimate;
pub(crate) mod smoothing;
pub(crate) mod tails;
pub(crate) mod testimony;
pub(crate) mod warp;
