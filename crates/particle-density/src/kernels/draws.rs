//! Uniform, exponential, normal and gamma draws in bulk.

use std::f64::consts::FRAC_PI_2;

use fearless_simd::prelude::*;
use rand::Rng;

use super::{
    bits::fill_bits,
    elementary::{exp_lanes, ln_lanes, ln_scaled},
    lanes::{Lanes, WIDTH, load, polynomial, starts, store, taylor, vectorised},
};

/// Values drawn at a time: few enough to stay in the first-level cache until they are transformed.
const BLOCK: usize = 256 * WIDTH;

/// Overwrites `values` with draws from the uniform law on \[min, max\].
pub(crate) fn fill_uniform(values: &mut [f64], min: f64, max: f64, rng: &mut impl Rng) {
    for block in values.chunks_mut(BLOCK) {
        fill_bits(block, rng);
        bits_to_uniform(block, min, max);
    }
}

/// Overwrites `values` with exponential draws, which reach 36 times their mean.
pub(crate) fn fill_exponential(values: &mut [f64], mean: f64, rng: &mut impl Rng) {
    for block in values.chunks_mut(BLOCK) {
        fill_bits(block, rng);
        bits_to_exponential(block, mean);
    }
}

fn bits_to_exponential(block: &mut [f64], mean: f64) {
    vectorised!(simd, [block, mean] => for at in starts(block.len()) {
        let unit = -one_to_two(load(simd, block, at, 0.0)) + 2.0;
        store(ln_scaled(unit, Lanes::splat(simd, 0.0)) * -mean, block, at);
    });
}

/// Overwrites `values` with normal draws, by the Box–Muller transform.
///
/// It has no branch, so it runs on vectors, which the ziggurat cannot. Draws reach 8.49 standard
/// deviations, past which lies a mass of 2 · 10⁻¹⁷.
pub(crate) fn fill_normal(values: &mut [f64], mean: f64, sd: f64, rng: &mut impl Rng) {
    let (pairs, odd) = values.split_at_mut(values.len() & !1);
    for block in pairs.chunks_mut(BLOCK) {
        fill_bits(block, rng);
        bits_to_normal(block, mean, sd);
    }
    if let [last] = odd {
        let mut pair = [0.0; 2];
        fill_normal(&mut pair, mean, sd, rng);
        *last = pair[0];
    }
}

/// Overwrites `values` with gamma draws, and with NaN where one is rejected, as under 5% are
/// (Marsaglia and Tsang, *A simple method for generating gamma variables*).
pub(crate) fn try_fill_gamma(values: &mut [f64], shape: f64, scale: f64, rng: &mut impl Rng) {
    let d = shape + f64::from(shape < 1.0) - 1.0 / 3.0;
    let mut spare = [0.0; BLOCK / 4];
    for block in values.chunks_mut(spare.len()) {
        let spare = &mut spare[..block.len()];
        fill_normal(block, 0.0, 1.0, rng);
        fill_exponential(spare, 1.0, rng);
        normal_to_gamma(block, spare, d, scale);
        if shape < 1.0 {
            fill_exponential(spare, shape.recip(), rng);
            damp(block, spare);
        }
    }
}

fn normal_to_gamma(block: &mut [f64], allowances: &[f64], d: f64, scale: f64) {
    let c = (9.0 * d).sqrt().recip();
    vectorised!(simd, [block, allowances, c, d, scale] => for at in starts(block.len()) {
        let z = load(simd, block, at, 0.0);
        let root = z.mul_add(c, 1.0);
        let v = root * root * root;
        let penalty = (v - 1.0 - ln_lanes(v)).mul_sub(d, z * z * 0.5);
        let is_kept = penalty.simd_le(load(simd, allowances, at, 0.0));
        store(is_kept.select(v * (d * scale), Lanes::splat(simd, f64::NAN)), block, at);
    });
}

fn damp(block: &mut [f64], exponents: &[f64]) {
    vectorised!(simd, [block, exponents] => for at in starts(block.len()) {
        let factor = exp_lanes(-load(simd, exponents, at, 0.0));
        store(load(simd, block, at, 0.0) * factor, block, at);
    });
}

fn bits_to_uniform(block: &mut [f64], min: f64, max: f64) {
    vectorised!(simd, [block, min, max] => for at in starts(block.len()) {
        let unit = one_to_two(load(simd, block, at, 0.0)) - 1.0;
        store(unit.mul_add(max - min, min).min(max), block, at);
    });
}

/// The first half of the block gives the radii, and the second half the angles.
pub(super) fn bits_to_normal(block: &mut [f64], mean: f64, sd: f64) {
    let (first, second) = block.split_at_mut(block.len() / 2);
    // Two short loops, because the processor cannot overlap the iterations of one long one.
    bits_to_exponential(first, 2.0);
    vectorised!(simd, [first, second, mean, sd] => {
        for at in starts(first.len()) {
            let bits = load(simd, second, at, 0.0);
            // Doubling this angle covers half the circle, and a sign on the radius the other half.
            let half_angle = (one_to_two(bits) - 1.5) * FRAC_PI_2;
            let square = half_angle * half_angle;
            let sin = half_angle * polynomial(square, const { taylor::<8>(1, 2, -1.0) });
            let cos = polynomial(square, const { taylor::<8>(0, 2, -1.0) });
            let radius = load(simd, first, at, 0.0).sqrt() * sd;
            let radius = Lanes::from_bits(radius.to_bits() ^ (bits.to_bits() << 63));
            let twice_sin = sin + sin;
            store(radius.mul_add(twice_sin.mul_add(-sin, 1.0), mean), first, at);
            store(radius.mul_add(twice_sin * cos, mean), second, at);
        }
    });
}

/// A uniform number in \[1, 2), from the top 52 of 64 random bits.
#[inline(always)]
fn one_to_two<S: Simd>(bits: Lanes<S>) -> Lanes<S> {
    Lanes::from_bits((bits.to_bits() >> 12) | 1f64.to_bits())
}
