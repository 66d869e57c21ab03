//! The loops of a kernel density estimate.

use fearless_simd::prelude::*;

use super::{
    elementary::exp_lanes,
    lanes::{INTEGERS, Lanes, WIDTH, load, starts, store, vectorised},
};

/// Shares each weight between the two nodes around its position (x − origin) · scale + shift.
///
/// `pairs[i]` gets the shares of nodes i and i + 1 in what falls between them. What lies beyond
/// either end goes to the first share of the pair there.
#[expect(
    clippy::cast_possible_truncation,
    reason = "the low bits hold the node"
)]
pub(crate) fn bin(
    values: &[f64],
    weights: &[f64],
    (origin, scale, shift): (f64, f64, f64),
    pairs: &mut [[f64; 2]],
) {
    const BLOCK: usize = 32 * WIDTH;
    let last = (pairs.len() - 1) as f64;
    let (mut nodes, mut shares) = ([0.0; BLOCK], [[0.0; 2]; BLOCK]);
    vectorised!(simd, [origin, scale, shift, last, pairs] => for (values, weights) in values.chunks(BLOCK).zip(weights.chunks(BLOCK)) {
        for at in starts(values.len()) {
            let position = (load(simd, values, at, 0.0) - origin).mul_add(scale, shift);
            let position = position.max(0.0).min(last);
            let (node, weight) = (position.floor(), load(simd, weights, at, 0.0));
            let right = weight * (position - node);
            let (first, second) = (weight - right).interleave(right);
            store(node + INTEGERS, &mut nodes, at);
            store(first, shares.as_flattened_mut(), 2 * at);
            store(second, shares.as_flattened_mut(), 2 * at + WIDTH);
        }
        for (node, share) in nodes.iter().zip(&shares).take(values.len()) {
            let pair = &mut pairs[node.to_bits() as u32 as usize];
            *pair = [pair[0] + share[0], pair[1] + share[1]];
        }
    });
}

/// Writes Σⱼ taps\[j\] · nodes\[k · stride + j\] to the k-th of `out`. The taps fill whole vectors.
pub(crate) fn convolve<'a>(
    nodes: &[f64],
    taps: &[f64],
    stride: usize,
    out: impl Iterator<Item = &'a mut f64>,
) {
    let taps = taps.as_chunks::<WIDTH>().0;
    vectorised!(simd => for (k, out) in out.enumerate() {
        let mut sum = Lanes::splat(simd, 0.0);
        for (tap, node) in taps.iter().zip(nodes[k * stride..].as_chunks().0) {
            sum = Lanes::load_array_ref(simd, tap).mul_add(Lanes::load_array_ref(simd, node), sum);
        }
        *out = sum.reduce_sum();
    });
}

/// Σ wᵢ exp(−½ ((xᵢ − point)/bandwidth)²).
pub(crate) fn bell_sum(values: &[f64], weights: &[f64], point: f64, bandwidth: f64) -> f64 {
    let scale = bandwidth.recip();
    vectorised!(simd => {
        let mut sum = Lanes::splat(simd, 0.0);
        for at in starts(values.len()) {
            let z = (load(simd, values, at, 0.0) - point) * scale;
            sum = exp_lanes(z * z * -0.5).mul_add(load(simd, weights, at, 0.0), sum);
        }
        sum.reduce_sum()
    })
}
