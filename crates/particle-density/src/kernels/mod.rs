//! Loops over particles, on the widest vectors that the processor has.
//!
//! The instruction set is chosen at run time, so no compiler flag is needed. A result never depends
//! on where a value sits in its slice, but its last digit may differ between processors with and
//! without fused multiply-add.

mod binning;
mod bits;
mod curve;
mod draws;
mod elementary;
mod gaussian;
mod incomplete_beta;
mod incomplete_gamma;
mod lanes;
mod log_sum;
mod normal_tail;
pub(crate) mod offspring;
mod sums;

pub use elementary::{exp, ln};
pub(crate) use {
    binning::{bell_sum, bin, convolve},
    bits::fill_bits,
    curve::{Curve, trace},
    draws::{fill_exponential, fill_normal, fill_uniform, try_fill_gamma},
    elementary::{
        exp_lanes, ln_1m_exp_lanes, ln_1p_lanes, ln_cdf_of_tail, ln_lanes, normal_or_nan,
    },
    gaussian::{Bell, ln_bells},
    incomplete_beta::{beta_tail_ratio, beta_tail_ratio_lanes},
    incomplete_gamma::{gamma_tail_ratio, gamma_tail_ratio_lanes},
    lanes::Lanes,
    log_sum::{LogSum, normalise, peak, shares_below},
    normal_tail::{ln_normal_cdf_lanes, mills_ratio, mills_ratio_lanes},
    sums::{add_scaled, all_finite, sides, total_weight, weighted_product, weighted_sum},
};

#[cfg(test)]
mod tests;
