//! Drawing particles from a formula, with an estimate of its integral.

mod chart;
mod importance;
pub(crate) mod method;
mod proposal;
mod rejection;
pub(crate) mod tempering;
