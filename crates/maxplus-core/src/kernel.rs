//! The dense product of floats on the vector path, chosen at run time.
//!
//! ⊕ is idempotent, so a tile at an edge may overlap its neighbour or repeat a row. No size needs
//! padding or a scalar remainder.

use std::hint::black_box;

use fearless_simd::{Level, SimdFloatElement, dispatch, f32x4, f64x2, prelude::*};

use crate::product::Shape;
use crate::{Direction, Tropical, Weight};

/// Rows of the result that stay in registers, at two vectors a row.
const TILE_ROWS: usize = 4;

/// Rows of `b` that are packed together. As much of a tile's rows of `a` stays in the first-level
/// cache.
const DEPTH: usize = 256;

/// Bytes of `b` that are packed together, and stay in the second-level cache.
const PACKED_BYTES: usize = 128 << 10;

/// The most bytes of `b` that are read where they lie, from the first-level cache.
const SMALL_BYTES: usize = 16 << 10;

/// The most rows of `a` that read a larger `b` too seldom for packing to pay.
const FEW_ROWS: usize = 12;

/// Rows of such a `b` that are streamed side by side.
const STREAMS: usize = 8;

/// A weight that has vectors.
pub(crate) trait Float: Weight + SimdFloatElement {
    /// The narrowest of them.
    type Narrow<S: Simd>: SimdFloat<S, Element = Self>;
}

impl Float for f64 {
    type Narrow<S: Simd> = f64x2<S>;
}

impl Float for f32 {
    type Narrow<S: Simd> = f32x4<S>;
}

/// `c ← c ⊕ a ⊗ b`. Returns whether all of `c` is finite, so that nothing can have overflowed.
#[inline]
pub(crate) fn accumulate_product<F: Float, D: Direction>(
    c: &mut [Tropical<F, D>],
    a: &[Tropical<F, D>],
    b: &[Tropical<F, D>],
    shape: Shape,
) -> bool {
    dispatch!(Level::new(), simd => choose(simd, c, a, b, shape))
}

#[inline(always)]
fn choose<S: Simd, F: Float, D: Direction>(
    simd: S,
    c: &mut [Tropical<F, D>],
    a: &[Tropical<F, D>],
    b: &[Tropical<F, D>],
    shape: Shape,
) -> bool {
    let wide = Lanes::<S, F::Native<S>>::new(simd);
    if shape.columns >= F::Native::<S>::LEN {
        let is_small = size_of_val(b) <= SMALL_BYTES;
        if is_small || shape.rows <= FEW_ROWS {
            wide.in_place(c, a, b, shape, if is_small { shape.inner } else { STREAMS })
        } else {
            wide.packed(c, a, b, shape)
        }
    } else if shape.columns >= F::Narrow::<S>::LEN && shape.inner < 16 * F::Native::<S>::LEN {
        let narrow = Lanes::<S, F::Narrow<S>>::new(simd);
        narrow.in_place(c, a, b, shape, shape.inner)
    } else {
        wide.by_dots(c, a, b, shape)
    }
}

/// Max-plus arithmetic on vectors of type `V`.
#[derive(Clone, Copy)]
struct Lanes<S, V> {
    simd: S,
    one: V,
}

impl<S: Simd, F: Float, V: SimdFloat<S, Element = F>> Lanes<S, V> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let one = V::splat(simd, black_box(F::from(1_u8)));
        Self { simd, one }
    }

    /// best ⊕ a ⊗ b.
    #[inline(always)]
    fn step(self, best: V, a: V, b: V) -> V {
        // On many CPUs add and max compete for the same ports while the multiplier idles. b·1 + a
        // is the same sum, bit for bit, on the idle ports, if the compiler cannot see the 1.
        let sum = b.mul_add(self.one, a);
        // This drops the NaN of ε ⊗ ⊤, and is one instruction on x86, unlike `max_precise`.
        sum.simd_gt(best).select(sum, best)
    }

    #[inline(always)]
    fn load<D>(self, entries: &[Tropical<F, D>], at: usize) -> V {
        let entries = &entries[at..][..V::LEN];
        V::from_fn(self.simd, |lane| entries[lane].level)
    }

    #[inline(always)]
    fn splat(self, level: F) -> V {
        V::splat(self.simd, level)
    }

    /// Where the two vectors of the panel at `column` start.
    #[inline(always)]
    fn panel(column: usize, columns: usize) -> [usize; 2] {
        let last = columns - V::LEN;
        [column.min(last), last.min(column + V::LEN)]
    }

    /// The rows of the tile at `row`.
    #[inline(always)]
    fn tile_rows(row: usize, rows: usize) -> [usize; TILE_ROWS] {
        let last = rows - 1;
        [row, last.min(row + 1), last.min(row + 2), last.min(row + 3)]
    }

    /// Reads `b` where it lies, `depth` rows at a time.
    #[inline(always)]
    fn in_place<D>(
        self,
        c: &mut [Tropical<F, D>],
        a: &[Tropical<F, D>],
        b: &[Tropical<F, D>],
        Shape {
            rows,
            inner,
            columns,
        }: Shape,
        depth: usize,
    ) -> bool {
        let mut total = self.splat(F::ZERO);
        let mut k = 0;
        while k < inner {
            let depth = depth.min(inner - k);
            let b = &b[k * columns..];
            let mut row = 0;
            while row < rows {
                let rows = Self::tile_rows(row, rows);
                let a = strips(a, rows, inner, k, depth);
                let mut column = 0;
                while column < columns {
                    let [left, right] = Self::panel(column, columns);
                    let at = |p, offset| self.load(b, p * columns + offset);
                    total += if left == right {
                        let tile = self.tile(a, (0..depth).map(|p| [at(p, left)]));
                        self.merge(c, columns, rows, [left], tile)
                    } else {
                        let tile = self.tile(a, (0..depth).map(|p| [at(p, left), at(p, right)]));
                        self.merge(c, columns, rows, [left, right], tile)
                    };
                    column += 2 * V::LEN;
                }
                row += TILE_ROWS;
            }
            k += depth;
        }
        total.is_finite().all_true()
    }

    /// Copies a block of `b` into panels that are read in order, for every tile of rows.
    #[inline(always)]
    fn packed<D>(
        self,
        c: &mut [Tropical<F, D>],
        a: &[Tropical<F, D>],
        b: &[Tropical<F, D>],
        Shape {
            rows,
            inner,
            columns,
        }: Shape,
    ) -> bool {
        let width = 2 * V::LEN;
        let depth = inner.div_ceil(inner.div_ceil(DEPTH));
        let panels = (PACKED_BYTES / size_of::<[V; 2]>() / depth).min(columns.div_ceil(width));
        let mut packed = Vec::with_capacity(panels * depth);
        let mut total = self.splat(F::ZERO);
        for k in (0..inner).step_by(depth) {
            let depth = depth.min(inner - k);
            for first in (0..columns).step_by(panels * width) {
                let block = (first..columns.min(first + panels * width)).step_by(width);
                packed.clear();
                for column in block.clone() {
                    let [left, right] = Self::panel(column, columns);
                    for b in b[k * columns..].chunks_exact(columns).take(depth) {
                        packed.push([self.load(b, left), self.load(b, right)]);
                    }
                }
                for row in (0..rows).step_by(TILE_ROWS) {
                    let rows = Self::tile_rows(row, rows);
                    let a = strips(a, rows, inner, k, depth);
                    for (index, column) in block.clone().enumerate() {
                        let panel = &packed[index * depth..][..depth];
                        let [left, right] = Self::panel(column, columns);
                        total += if left == right {
                            let tile = self.tile(a, panel.iter().map(|b| [b[0]]));
                            self.merge(c, columns, rows, [left], tile)
                        } else {
                            let tile = self.unrolled_tile(a, panel);
                            self.merge(c, columns, rows, [left, right], tile)
                        };
                    }
                }
            }
        }
        total.is_finite().all_true()
    }

    #[inline(always)]
    fn outer<const N: usize>(self, tile: &mut [[V; N]; TILE_ROWS], a: [F; TILE_ROWS], b: [V; N]) {
        for i in 0..TILE_ROWS {
            for j in 0..N {
                tile[i][j] = self.step(tile[i][j], self.splat(a[i]), b[j]);
            }
        }
    }

    #[inline(always)]
    fn tile<D, const N: usize>(
        self,
        [a0, a1, a2, a3]: [&[Tropical<F, D>]; TILE_ROWS],
        mut b: impl Iterator<Item = [V; N]>,
    ) -> [[V; N]; TILE_ROWS] {
        let mut tile = [[self.splat(F::LEAST); N]; TILE_ROWS];
        for p in 0..a0.len() {
            let Some(b) = b.next() else { break };
            self.outer(
                &mut tile,
                [a0[p].level, a1[p].level, a2[p].level, a3[p].level],
                b,
            );
        }
        tile
    }

    #[inline(always)]
    fn unrolled_tile<D>(
        self,
        [a0, a1, a2, a3]: [&[Tropical<F, D>]; TILE_ROWS],
        b: &[[V; 2]],
    ) -> [[V; 2]; TILE_ROWS] {
        const UNROLL: usize = 4;
        let whole = b.len() / UNROLL * UNROLL;
        let rest = [&a0[whole..], &a1[whole..], &a2[whole..], &a3[whole..]];
        let mut tile = self.tile(rest, b[whole..].iter().copied());
        let [a0, a1, a2, a3] = [a0, a1, a2, a3].map(|a| a[..whole].as_chunks::<UNROLL>().0);
        for (q, b) in b[..whole].as_chunks::<UNROLL>().0.iter().enumerate() {
            for p in 0..UNROLL {
                let a = [
                    a0[q][p].level,
                    a1[q][p].level,
                    a2[q][p].level,
                    a3[q][p].level,
                ];
                self.outer(&mut tile, a, b[p]);
            }
        }
        tile
    }

    /// Joins a tile to `c`, and returns the ordinary sum of the new entries.
    #[inline(always)]
    fn merge<D, const N: usize>(
        self,
        c: &mut [Tropical<F, D>],
        columns: usize,
        rows: [usize; TILE_ROWS],
        offsets: [usize; N],
        tile: [[V; N]; TILE_ROWS],
    ) -> V {
        let mut total = self.splat(F::ZERO);
        for i in 0..TILE_ROWS {
            for j in 0..N {
                let entries = &mut c[rows[i] * columns + offsets[j]..][..V::LEN];
                let merged = tile[i][j].max(self.load(entries, 0));
                for lane in 0..V::LEN {
                    entries[lane].level = merged[lane];
                }
                total += merged;
            }
        }
        total
    }

    /// For a `b` narrower than a vector: the lanes run along the rows of `a`.
    #[inline(always)]
    fn by_dots<D: Direction>(
        self,
        c: &mut [Tropical<F, D>],
        a: &[Tropical<F, D>],
        b: &[Tropical<F, D>],
        Shape {
            rows,
            inner,
            columns,
        }: Shape,
    ) -> bool {
        let transposed: Vec<_>;
        let b = if columns == 1 {
            b
        } else {
            let column = |j| b[j..].iter().step_by(columns).copied();
            transposed = (0..columns).flat_map(column).collect();
            &transposed
        };
        let mut finite = true;
        for row in (0..rows).step_by(TILE_ROWS) {
            let rows = Self::tile_rows(row, rows);
            let a = strips(a, rows, inner, 0, inner);
            for j in 0..columns {
                let sums = self.dots(a, &b[j * inner..][..inner]);
                for i in 0..TILE_ROWS {
                    let entry = &mut c[rows[i] * columns + j];
                    *entry += sums[i];
                    finite &= entry.is_finite();
                }
            }
        }
        finite
    }

    #[inline(always)]
    fn dots<D: Direction>(
        self,
        a: [&[Tropical<F, D>]; TILE_ROWS],
        b: &[Tropical<F, D>],
    ) -> [Tropical<F, D>; TILE_ROWS] {
        let mut sums = [Tropical::EPSILON; TILE_ROWS];
        let Some(last) = b.len().checked_sub(V::LEN) else {
            for (p, &b) in b.iter().enumerate() {
                for i in 0..TILE_ROWS {
                    sums[i] += a[i][p] * b;
                }
            }
            return sums;
        };
        let mut best = [self.splat(F::LEAST); TILE_ROWS];
        for p in 0..b.len().div_ceil(V::LEN) {
            let at = last.min(p * V::LEN);
            for i in 0..TILE_ROWS {
                best[i] = self.step(best[i], self.load(a[i], at), self.load(b, at));
            }
        }
        for i in 0..TILE_ROWS {
            sums[i].level = best[i].reduce_max();
        }
        sums
    }
}

/// `depth` entries from column `k` on, of each of a tile's rows.
#[inline(always)]
fn strips<T>(
    a: &[T],
    [r0, r1, r2, r3]: [usize; TILE_ROWS],
    inner: usize,
    k: usize,
    depth: usize,
) -> [&[T]; TILE_ROWS] {
    let strip = |row| &a[row * inner + k..][..depth];
    [strip(r0), strip(r1), strip(r2), strip(r3)]
}
