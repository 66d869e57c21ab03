//! Large products, blocked for the caches.

use std::cell::Cell;

use fearless_simd::prelude::*;

use super::Float;
use super::lanes::Lanes;
use super::tile::{Strip, TILE_ROWS, pieces};
use crate::product::Shape;
use crate::{Direction, Tropical};

/// The most rows of `b` that are packed together.
const DEPTH: usize = 1024;

/// The bytes of `b` that are packed together. A deep block is wide too, so that `a` is read from
/// memory less often. A shallow one stays small enough for the allocator to keep its pages.
fn packed_bytes(depth: usize) -> usize {
    (4 * depth * depth).max(128 << 10)
}

impl<S: Simd, F: Float, V: SimdFloat<S, Element = F>, const TOP: bool> Lanes<S, V, TOP> {
    /// Copies a block of `b` into panels that are read in order, for every strip.
    #[inline(always)]
    pub(super) fn packed<D: Direction>(
        self,
        c: &[Cell<Tropical<F, D>>],
        a: &[Tropical<F, D>],
        b: &[Tropical<F, D>],
        shape: Shape,
    ) -> bool {
        let panels = shape.columns.div_ceil(2 * V::LEN);
        let depth = shape.inner.div_ceil(shape.inner.div_ceil(DEPTH));
        let width = (packed_bytes(depth) / size_of::<[V; 2]>() / depth).min(panels);
        let mut packed = Vec::with_capacity(width * depth);
        let mut total = self.splat(F::ZERO);
        for depth in pieces(shape.inner, depth) {
            let rows = b[depth.start * shape.columns..depth.end * shape.columns]
                .chunks_exact(shape.columns);
            for panels in pieces(panels, width) {
                packed.clear();
                for panel in panels.clone() {
                    let [left, right] = Self::panel(panel, shape.columns);
                    let vectors = |row| [self.load(row, left), self.load(row, right)];
                    packed.extend(rows.clone().map(vectors));
                }
                for strip in 0..shape.rows.div_ceil(TILE_ROWS) {
                    let strip = Strip::new(c, a, shape, strip, &depth);
                    let mut rest = &packed[..];
                    for panel in panels.clone() {
                        let b;
                        (b, rest) = rest.split_at(strip.a[0].len());
                        total += match Self::panel(panel, shape.columns) {
                            [left, right] if left == right => self.tile_packed(&strip, [left], b),
                            columns => self.tile_packed(&strip, columns, b),
                        };
                    }
                }
            }
        }
        total.is_finite().all_true()
    }

    #[inline(always)]
    fn tile_packed<D: Direction, const N: usize>(
        self,
        strip: &Strip<Tropical<F, D>>,
        columns: [usize; N],
        b: &[[V; 2]],
    ) -> V {
        // The loop is bound by decoding, so its own instructions count.
        const UNROLL: usize = 4;
        let mut tile = self.open(strip, columns);
        let (whole, rest) = b.as_chunks::<UNROLL>();
        let chunks = |i: usize| strip.a[i].as_chunks::<UNROLL>().0;
        let (q0, q1, q2, q3) = (chunks(0), chunks(1), chunks(2), chunks(3));
        for ((((b, a0), a1), a2), a3) in whole.iter().zip(q0).zip(q1).zip(q2).zip(q3) {
            for p in 0..UNROLL {
                self.outer(&mut tile, [&a0[p], &a1[p], &a2[p], &a3[p]], b[p]);
            }
        }
        for (p, &b) in (whole.len() * UNROLL..).zip(rest) {
            self.outer(&mut tile, strip.column(p), b);
        }
        Self::close(strip, columns, tile)
    }
}
