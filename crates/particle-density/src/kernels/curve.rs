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
        let mut y = curve.quick(x);
        let (is_below, is_above) = (x.simd_lt(min.max(f64::MIN)), x.simd_gt(max));
        let (is_outside, is_finite) = (is_below | is_above, y.abs().simd_lt(f64::INFINITY));
        if (is_outside | !is_finite).any_true() {
            y = is_above.select(Lanes::splat(simd, above), y);
            y = is_below.select(Lanes::splat(simd, f64::NEG_INFINITY), y);
            let settled = is_outside | is_finite;
            if !settled.all_true() {
                let mended = mend(curve, x.to_array(), y.to_array(), settled.to_bitmask());
                y = Lanes::load_array(simd, mended);
            }
        }
        store(y, values, at);
    });
}

#[cold]
#[inline(never)]
fn mend<const N: usize>(curve: &impl Curve, x: [f64; N], y: [f64; N], settled: u64) -> [f64; N] {
    std::array::from_fn(|lane| match settled >> lane & 1 {
        0 => curve.careful(x[lane]),
        _ => y[lane],
    })
}
