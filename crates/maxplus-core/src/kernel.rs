//! The dense max-plus product on the vector path, chosen at run time.

use std::array;
use std::hint::black_box;

use fearless_simd::{Level, dispatch, prelude::*};

use crate::MaxPlus;

/// Rows of the result that stay in registers, at two vectors a row.
const TILE_ROWS: usize = 4;

/// Floats in a packed panel of `b`, which stays in the first-level cache.
const PANEL: usize = 2048;

/// A smaller panel, since clearing the large one would dominate a small product.
const SMALL_PANEL: usize = 256;

/// The most entries of `b` for which packing costs more than it saves.
const TINY: usize = 64;

/// Rows of `a` that are swept over a panel, and stay in the second-level cache.
const BLOCK_ROWS: usize = 128;

/// `c ← c ⊕ a ⊗ b` on matrices stored by row, none of them empty, where `a` has `inner` columns.
pub(crate) fn accumulate_product(c: &mut [MaxPlus], a: &[MaxPlus], b: &[MaxPlus], inner: usize) {
    dispatch!(Level::new(), simd => choose_kernel(simd, c, a, b, inner));
}

#[inline(always)]
fn choose_kernel<S: Simd>(simd: S, c: &mut [MaxPlus], a: &[MaxPlus], b: &[MaxPlus], inner: usize) {
    if b.len() == inner {
        for (c, row) in c.iter_mut().zip(a.chunks_exact(inner)) {
            *c = *c + dot(simd, row, b);
        }
        return;
    }
    if b.len() <= TINY {
        return unpacked(simd, c, a, b, inner);
    }
    let panel: &mut [f64] = if inner * 2 * S::f64s::LEN <= SMALL_PANEL {
        &mut [0.0; SMALL_PANEL]
    } else {
        &mut [0.0; PANEL]
    };
    if has_top(a) || has_top(b) {
        blocked::<S, true>(simd, c, a, b, inner, panel);
    } else {
        blocked::<S, false>(simd, c, a, b, inner, panel);
    }
}

#[inline(always)]
#[expect(
    clippy::needless_bitwise_bool,
    reason = "an early exit would not vectorise"
)]
fn has_top(entries: &[MaxPlus]) -> bool {
    entries
        .iter()
        .fold(false, |found, entry| found | (*entry == MaxPlus::TOP))
}

/// The start of `entries` as a vector, filled up with ε.
#[inline(always)]
fn load<S: Simd>(simd: S, entries: &[MaxPlus]) -> S::f64s {
    match entries.get(..S::f64s::LEN) {
        Some(whole) => S::f64s::from_fn(simd, |lane| whole[lane].0),
        None => S::f64s::from_fn(simd, |lane| {
            entries.get(lane).unwrap_or(&MaxPlus::EPSILON).0
        }),
    }
}

/// `entries ← entries ⊕ vector`, as far as both reach.
#[inline(always)]
fn merge<S: Simd>(simd: S, entries: &mut [MaxPlus], vector: S::f64s) {
    let merged = vector.max(load(simd, entries));
    let store = |entries: &mut [MaxPlus]| {
        for (entry, &lane) in entries.iter_mut().zip(merged.as_slice()) {
            entry.0 = lane;
        }
    };
    match entries.get_mut(..S::f64s::LEN) {
        Some(whole) => store(whole),
        None => store(entries),
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[MaxPlus], b: &[MaxPlus]) -> MaxPlus {
    let lanes = S::f64s::LEN;
    let mut best = [S::f64s::splat(simd, f64::NEG_INFINITY); 4];
    let (a, b) = (a.chunks_exact(4 * lanes), b.chunks_exact(4 * lanes));
    let rest = a.remainder().iter().zip(b.remainder());
    for (a, b) in a.zip(b) {
        for (i, best) in best.iter_mut().enumerate() {
            *best = best.max_precise(load(simd, &a[i * lanes..]) + load(simd, &b[i * lanes..]));
        }
    }
    let best = MaxPlus(best[0].max(best[1]).max(best[2].max(best[3])).reduce_max());
    rest.fold(best, |best, (&a, &b)| best + a * b)
}

#[inline(always)]
fn unpacked<S: Simd>(simd: S, c: &mut [MaxPlus], a: &[MaxPlus], b: &[MaxPlus], inner: usize) {
    let (rows, columns) = (a.len() / inner, b.len() / inner);
    for row in (0..rows).step_by(TILE_ROWS) {
        let tile_rows: [_; TILE_ROWS] = array::from_fn(|i| (row + i).min(rows - 1));
        let a_rows: [_; TILE_ROWS] = array::from_fn(|i| &a[tile_rows[i] * inner..][..inner]);
        let mut column = 0;
        while column < columns {
            let mut best = [S::f64s::splat(simd, f64::NEG_INFINITY); TILE_ROWS];
            for k in 0..inner {
                // Lanes that run into the next row of `b` are never stored.
                let b = load(simd, &b[k * columns + column..]);
                for (best, a) in best.iter_mut().zip(a_rows) {
                    *best = best.max_precise(b + a[k].0);
                }
            }
            for (best, row) in best.into_iter().zip(tile_rows) {
                merge(simd, &mut c[row * columns..][column..columns], best);
            }
            column += S::f64s::LEN;
        }
    }
}

/// With `TOP`, the maximum drops the NaN of ε ⊗ ⊤, at some cost.
#[inline(always)]
fn blocked<S: Simd, const TOP: bool>(
    simd: S,
    c: &mut [MaxPlus],
    a: &[MaxPlus],
    b: &[MaxPlus],
    inner: usize,
    panel: &mut [f64],
) {
    let (lanes, columns) = (S::f64s::LEN, b.len() / inner);
    let (width, rows) = (2 * lanes, a.len() / inner);
    let max_depth = panel.len() / width;
    for first_row in (0..rows).step_by(BLOCK_ROWS) {
        let end_row = rows.min(first_row + BLOCK_ROWS);
        for k in (0..inner).step_by(max_depth) {
            let depth = max_depth.min(inner - k);
            let panel = &mut panel[..depth * width];
            for column in (0..columns).step_by(width) {
                let halves = [column, columns.min(column + lanes)];
                for (p, packed) in panel.chunks_exact_mut(width).enumerate() {
                    let b_row = &b[(k + p) * columns..][..columns];
                    load(simd, &b_row[halves[0]..]).store_slice(&mut packed[..lanes]);
                    load(simd, &b_row[halves[1]..]).store_slice(&mut packed[lanes..]);
                }
                for row in (first_row..end_row).step_by(TILE_ROWS) {
                    // ⊕ is idempotent, so a short tile may repeat its last row.
                    let tile_rows: [_; TILE_ROWS] = array::from_fn(|i| (row + i).min(end_row - 1));
                    let a_rows = array::from_fn(|i| &a[tile_rows[i] * inner + k..][..depth]);
                    let sums = tile::<S, TOP>(simd, a_rows, panel);
                    for i in 0..TILE_ROWS {
                        let c_row = &mut c[tile_rows[i] * columns..][..columns];
                        merge(simd, &mut c_row[halves[0]..], sums[i][0]);
                        merge(simd, &mut c_row[halves[1]..], sums[i][1]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn tile<S: Simd, const TOP: bool>(
    simd: S,
    [a0, a1, a2, a3]: [&[MaxPlus]; TILE_ROWS],
    panel: &[f64],
) -> [[S::f64s; 2]; TILE_ROWS] {
    let lanes = S::f64s::LEN;
    // On many CPUs add and max compete for the same ports while the multiplier idles. a·1 + b is
    // the same sum, bit for bit, on the idle ports, if the compiler cannot see the 1.
    let one = S::f64s::splat(simd, black_box(1.0));
    let mut best = [[S::f64s::splat(simd, f64::NEG_INFINITY); 2]; TILE_ROWS];
    for ((((b, a0), a1), a2), a3) in panel
        .chunks_exact(2 * lanes)
        .zip(a0)
        .zip(a1)
        .zip(a2)
        .zip(a3)
    {
        let b = [
            S::f64s::from_slice(simd, &b[..lanes]),
            S::f64s::from_slice(simd, &b[lanes..]),
        ];
        for (best, a) in best.iter_mut().zip([a0, a1, a2, a3]) {
            let a = S::f64s::splat(simd, a.0);
            for (best, b) in best.iter_mut().zip(b) {
                let sum = b.mul_add(one, a);
                *best = if TOP {
                    best.max_precise(sum)
                } else {
                    best.max(sum)
                };
            }
        }
    }
    best
}
