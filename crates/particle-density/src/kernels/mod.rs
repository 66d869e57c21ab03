//! Loops over particles, on the widest vectors that the processor has.
//!
//! The instruction set is chosen at run time, so no compiler flag is needed. A result never depends
//! on where a value sits in its slice, but its last digit may differ between processors with and
//! without fused multiply-add.

mod bits;
mod draws;
mod elementary;
mod gaussian;
mod lanes;
mod log_sum;
mod sums;

pub use elementary::{exp, ln};
pub(crate) use {
    draws::{fill_normal, fill_uniform},
    gaussian::gaussian_ln_density,
    log_sum::{LogSum, normalise},
    sums::{weighted_product, weighted_sum},
};

#[cfg(test)]
mod tests;
