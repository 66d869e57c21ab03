//! The tails of the standard normal law, where they underflow too.

use fearless_simd::prelude::*;
use statrs::consts::LN_SQRT_2PI;

use super::{
    elementary::{exp_lanes, ln_1p_lanes, ln_lanes},
    lanes::{Lanes, polynomial},
};

/// (z + 4) times Mills' ratio, in powers of (z − 4)/(z + 4): its interpolant at 24 Chebyshev nodes.
const MILLS: [f64; 24] = [
    1.893_219_063_308_485_3e0,
    -1.523_770_910_819_983e0,
    9.704_095_548_676_185e-1,
    -4.675_409_629_983_704_5e-1,
    1.513_917_623_110_152_3e-1,
    -1.890_045_086_073_445e-2,
    -8.722_295_247_696_894e-3,
    4.087_855_669_592_027e-3,
    3.342_443_609_069_475_4e-4,
    -5.792_692_279_093_88e-4,
    -4.781_815_834_111_735e-6,
    8.809_542_096_224_811e-5,
    1.791_187_082_252_272_5e-6,
    -1.484_247_148_774_698_8e-5,
    -1.566_427_522_952_068_9e-6,
    2.567_381_170_594_176e-6,
    6.634_658_051_244_073e-7,
    -3.989_659_701_092_374_7e-7,
    -1.973_893_171_349_746_5e-7,
    4.366_327_169_416_851e-8,
    4.023_625_296_905_201e-8,
    -1.047_139_914_132_406_8e-9,
    -4.225_794_749_133_924e-9,
    -3.744_020_186_309_987e-10,
];

/// Mills' ratio P(Z > z)/φ(z), for z ≥ 0.
pub(crate) fn mills_ratio(z: f64) -> f64 {
    let scale = (z + 4.0).recip();
    let u = 1.0 - 8.0 * scale;
    scale * MILLS.iter().rev().fold(0.0, |sum, c| sum * u + c)
}

/// [`mills_ratio`] on vectors.
#[inline(always)]
pub(crate) fn mills_ratio_lanes<S: Simd>(z: Lanes<S>) -> Lanes<S> {
    let scale = (z + 4.0).recip();
    scale * polynomial(scale.mul_add(-8.0, 1.0), MILLS)
}

/// ln P(Z ≤ z).
#[inline(always)]
pub(crate) fn ln_normal_cdf_lanes<S: Simd>(z: Lanes<S>) -> Lanes<S> {
    let mills = mills_ratio_lanes(z.abs());
    let ln_density = (z * -0.5).mul_add(z, -LN_SQRT_2PI);
    let lower = z.simd_lt(0.0);
    if lower.all_true() {
        return ln_density + ln_lanes(mills);
    }
    let upper = ln_1p_lanes(-mills * exp_lanes(ln_density));
    if lower.all_false() {
        return upper;
    }
    lower.select(ln_density + ln_lanes(mills), upper)
}
