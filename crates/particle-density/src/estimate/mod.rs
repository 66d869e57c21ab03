//! The density behind a set of particles, and how far they can be trusted about it.

pub(crate) mod calibration;
mod compact;
pub(crate) mod doubt;
pub(crate) mod edges;
mod kernel_estimate;
mod scores;
pub(crate) mod smoothing;
pub(crate) mod tails;
pub(crate) mod testimony;
pub(crate) mod warp;
