//! Drawing particles from a formula, with an estimate of its integral.

mod chart;
pub(crate) mod importance;
pub(crate) mod method;
mod rejection;
