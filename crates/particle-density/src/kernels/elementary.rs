//! The exponential and the logarithm.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::{mask64x8, prelude::*};

use super::lanes::{INTEGERS, Lanes, load, polynomial, starts, store, taylor, vectorised};

/// ln 2 in two parts. The first ends in zeros, so that its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
const EXPONENT_BIAS: f64 = 1023.0;

/// Replaces each x by eˣ, within two units in the last place.
///
/// Overflow, gradual underflow, infinities and NaN behave as in [`f64::exp`].
///
/// ```
/// let mut values = [0.0, f64::NEG_INFINITY, 1000.0];
/// particle_density::kernels::exp(&mut values);
/// assert_eq!(values, [1.0, 0.0, f64::INFINITY]);
/// ```
pub fn exp(values: &mut [f64]) {
    vectorised!(simd, [values] => for at in starts(values.len()) {
        store(exp_lanes(load(simd, values, at, 0.0)), values, at);
    });
}

/// Replaces each x by ln x, within two units in the last place.
///
/// Zero, subnormals, negative numbers, infinities and NaN behave as in [`f64::ln`].
pub fn ln(values: &mut [f64]) {
    vectorised!(simd, [values] => for at in starts(values.len()) {
        store(ln_lanes(load(simd, values, at, 1.0)), values, at);
    });
}

#[inline(always)]
pub(crate) fn exp_lanes<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let (rest, power) = exp_reduced(x);
    exp_near_zero(rest) * power
}

/// eˣ to 8 digits, for x ≤ 0. Anything below −700 counts as that, and so does NaN.
#[inline(always)]
pub(super) fn rough_exp_lanes<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let x = x.simd_gt(-700.0).select(x, Lanes::splat(x.simd, -700.0));
    let shifted = x.mul_add(LOG2_E, 1.5 * INTEGERS);
    let rest = (shifted - 1.5 * INTEGERS).mul_add(-LN_2, x);
    let near_one = polynomial(rest, const { taylor::<8>(0, 1, 1.0) });
    Lanes::from_bits(near_one.to_bits() + (shifted.to_bits() << 52))
}

/// r and p with eˣ = eʳ · p and |r| ≤ ½ ln 2.
#[inline(always)]
pub(super) fn exp_reduced<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let splat = |value| Lanes::splat(x.simd, value);
    // Nearly every argument gives a normal number, which one power of two can scale.
    if x.abs().simd_lt(708.0).all_true() {
        let (rest, exponent) = exp_parts(x);
        return (rest, power_of_two(exponent));
    }
    std::hint::cold_path();
    let (low, high) = (splat(-746.0), splat(710.0));
    // Unlike min and max, a selection lets NaN through on every processor.
    let (rest, exponent) = exp_parts(x.simd_lt(low).select(low, x.simd_gt(high).select(high, x)));
    let half = nearest_integer(exponent * 0.5);
    let whole = exp_near_zero(rest) * power_of_two(half) * power_of_two(exponent - half);
    (splat(0.0), whole)
}

/// r and n with eˣ = eʳ · 2ⁿ.
#[inline(always)]
fn exp_parts<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let n = x.mul_add(LOG2_E, 1.5 * INTEGERS) - 1.5 * INTEGERS;
    (n.mul_add(-LN_2_LOW, n.mul_add(-LN_2_HIGH, x)), n)
}

#[inline(always)]
pub(super) fn exp_near_zero<S: Simd>(r: Lanes<S>) -> Lanes<S> {
    polynomial(r, const { taylor::<12>(2, 1, 1.0) }).mul_add(r * r, r) + 1.0
}

#[inline(always)]
fn nearest_integer<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    (x + 1.5 * INTEGERS) - 1.5 * INTEGERS
}

#[inline(always)]
fn power_of_two<S: Simd>(n: Lanes<S>) -> Lanes<S> {
    Lanes::from_bits((n + (INTEGERS + EXPONENT_BIAS)).to_bits() << 52)
}

#[inline(always)]
pub(crate) fn ln_lanes<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let splat = |value| Lanes::splat(x.simd, value);
    let tiny = x.simd_lt(f64::MIN_POSITIVE);
    let finite = ln_scaled(
        tiny.select(x * INTEGERS, x),
        tiny.select(splat(-52.0), splat(0.0)),
    );
    let at_edge = x
        .simd_eq(0.0)
        .select(splat(f64::NEG_INFINITY), splat(f64::NAN));
    x.simd_gt(0.0)
        .select(x.simd_eq(f64::INFINITY).select(x, finite), at_edge)
}

/// ln(x · 2^shift), for a positive normal x.
#[inline(always)]
pub(super) fn ln_scaled<S: Simd>(x: Lanes<S>, shift: Lanes<S>) -> Lanes<S> {
    const ATANH: [f64; 10] = {
        let (mut coefficients, mut i) = ([0.0; 10], 0);
        while i < 10 {
            coefficients[i] = 2.0 / (2 * i + 3) as f64;
            i += 1;
        }
        coefficients
    };
    // x = (1 + f) · 2ⁿ with 1 + f in [√½, √2), and ln(1 + f) = 2 atanh(f / (2 + f)).
    let bits = x.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let n =
        Lanes::from_bits((bits >> 52) | INTEGERS.to_bits()) - (INTEGERS + EXPONENT_BIAS) + shift;
    let f = Lanes::from_bits((bits & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits()) - 1.0;
    let s = f / (f + 2.0);
    let square = s * s;
    let correction = s * polynomial(square, ATANH).mul_sub(square, f);
    n.mul_add(LN_2_HIGH, n.mul_add(LN_2_LOW, correction) + f)
}

/// ln(1 + x), for x > −1.
#[inline(always)]
pub(crate) fn ln_1p_lanes<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let rounded = x + 1.0;
    ln_lanes(rounded) + (x - (rounded - 1.0)) / rounded
}

/// ln(1 − e⁻ˣ), for x > 0.
#[inline(always)]
pub(crate) fn ln_1m_exp_lanes<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let (small, survival) = (x.simd_lt(0.5), exp_lanes(-x));
    let series = x * polynomial(x, const { taylor::<16>(1, 1, -1.0) });
    let rounded = small.select(series, -survival + 1.0);
    let lost = (-rounded + 1.0 - survival) / rounded;
    ln_lanes(rounded) + small.select(Lanes::splat(x.simd, 0.0), lost)
}

/// ln p where `is_lower`, and ln(1 − p) elsewhere. It is NaN where p has lost digits to underflow.
#[inline(always)]
pub(crate) fn ln_cdf_of_tail<S: Simd>(p: Lanes<S>, is_lower: mask64x8<S>) -> Lanes<S> {
    let p = normal_or_nan(p);
    let rounded = is_lower.select(p, -p + 1.0);
    let lost = (-rounded + 1.0 - p) / rounded;
    let ln = ln_lanes(rounded) + is_lower.select(Lanes::splat(p.simd, 0.0), lost);
    ln.simd_gt(0.0).select(Lanes::splat(p.simd, 0.0), ln)
}

/// NaN for a lane that has lost digits to underflow, or is negative.
#[inline(always)]
pub(crate) fn normal_or_nan<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    x.simd_ge(f64::MIN_POSITIVE)
        .select(x, Lanes::splat(x.simd, f64::NAN))
}
