//! A function of one variable over a slice.

use fearless_simd::prelude::*;

use super::lanes::{Lanes, load, starts, store, vectorised};

/// A function with a quick formula for the usual arguments and a careful one for all.
pub(crate) trait Curve {
    /// The function on vectors. Where this is not finite, [`careful`](Self::careful) is asked.
    fn quick<S: Simd>(&self, x: Lanes<S>) -> Lanes<S>;

    fn careful(&self, x: f64) -> f64;
}

/// Replaces each x by the curve's value, which is −∞ below `min` and `above` beyond `max`.
pub(crate) fn trace(curve: &impl Curve, (min, max): (f64, f64), above: f64, values: &mut [f64]) {
    vectorised!(simd, [curve, min, max, above, values] => for at in starts(values.len()) {
        let x = load(simd, values, at, f64::NEG_INFINITY);
        let (is_below, is_above) = (x.simd_lt(min.max(f64::MIN)), x.simd_gt(max));
        let quick = curve.quick(x);
        let settled = is_below | is_above | quick.abs().simd_lt(f64::INFINITY);
        let mut y = is_above.select(Lanes::splat(simd, above), quick);
        y = is_below.select(Lanes::splat(simd, f64::NEG_INFINITY), y);
        if !settled.all_true() {
            y = Lanes::load_array(simd, mend(curve, x.to_array(), y.to_array(), settled.to_bitmask()));
        }
        store(y, values, at);
    });
}

#[inline(never)]
fn mend<const N: usize>(curve: &impl Curve, x: [f64; N], y: [f64; N], settled: u64) -> [f64; N] {
    std::array::from_fn(|lane| match settled >> lane & 1 {
        0 => curve.careful(x[lane]),
        _ => y[lane],
    })
}
