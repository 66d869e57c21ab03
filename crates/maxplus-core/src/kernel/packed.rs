//! Large products, blocked for the caches.

use fearless_simd::prelude::*;

use super::Float;
use super::lanes::Lanes;
use super::tile::{Spot, TILE_ROWS, strips};
use crate::Tropical;
use crate::product::Shape;

/// Tiles that use a panel of `b` one after the other.
const BAND: usize = 4;

/// Rows of `b` that are packed together.
const DEPTH: usize = 512;

/// Bytes of `b` that are packed together, and stay in the second-level cache.
const PACKED_BYTES: usize = 256 << 10;

impl<S: Simd, F: Float, V: SimdFloat<S, Element = F>, const TOP: bool> Lanes<S, V, TOP> {
    /// Copies a block of `b` into panels that are read in order, for every tile of rows.
    #[inline(always)]
    pub(super) fn packed<D>(
        self,
        c: &mut [Tropical<F, D>],
        a: &[Tropical<F, D>],
        b: &[Tropical<F, D>],
        shape: Shape,
    ) -> bool {
        let tiles = shape.rows.div_ceil(TILE_ROWS);
        let all_panels = shape.columns.div_ceil(2 * V::LEN);
        let depth = shape.inner.div_ceil(shape.inner.div_ceil(DEPTH));
        let panels = (PACKED_BYTES / size_of::<[V; 2]>() / depth).min(all_panels);
        let mut packed = Vec::with_capacity(panels * depth);
        let mut total = self.splat(F::ZERO);
        for k in (0..shape.inner).step_by(depth) {
            let depth = depth.min(shape.inner - k);
            let (b, keep) = (&b[k * shape.columns..], shape.keep || k > 0);
            for first in (0..all_panels).step_by(panels) {
                let block = (first..all_panels.min(first + panels))
                    .map(|panel| Self::panel(panel, shape.columns));
                packed.clear();
                for [left, right] in block.clone() {
                    for b in b.chunks_exact(shape.columns).take(depth) {
                        packed.push([self.load(b, left), self.load(b, right)]);
                    }
                }
                for band in (0..tiles).step_by(BAND) {
                    for (index, columns @ [left, right]) in block.clone().enumerate() {
                        let b = &packed[index * depth..][..depth];
                        for tile in band..tiles.min(band + BAND) {
                            let (a, rows) = strips(a, shape, tile, k, depth);
                            total += if left == right {
                                let columns = [left];
                                self.tile_packed(
                                    c,
                                    Spot {
                                        rows,
                                        columns,
                                        keep,
                                    },
                                    a,
                                    b,
                                )
                            } else {
                                self.tile_packed(
                                    c,
                                    Spot {
                                        rows,
                                        columns,
                                        keep,
                                    },
                                    a,
                                    b,
                                )
                            };
                        }
                    }
                }
            }
        }
        total.is_finite().all_true()
    }

    #[inline(always)]
    fn tile_packed<D, const N: usize>(
        self,
        c: &mut [Tropical<F, D>],
        spot: Spot<N>,
        [a0, a1, a2, a3]: [&[Tropical<F, D>]; TILE_ROWS],
        b: &[[V; 2]],
    ) -> V {
        // The loop is bound by decoding, so its own instructions count.
        const UNROLL: usize = 4;
        let mut tile = self.open(c, spot);
        let (whole, rest) = b.as_chunks::<UNROLL>();
        let chunks = |a| &<[_]>::as_chunks::<UNROLL>(a).0[..whole.len()];
        let (q0, q1, q2, q3) = (chunks(a0), chunks(a1), chunks(a2), chunks(a3));
        for ((((b, a0), a1), a2), a3) in whole.iter().zip(q0).zip(q1).zip(q2).zip(q3) {
            for p in 0..UNROLL {
                self.outer(&mut tile, [&a0[p], &a1[p], &a2[p], &a3[p]], b[p]);
            }
        }
        for p in b.len() - rest.len()..b.len() {
            self.outer(&mut tile, [&a0[p], &a1[p], &a2[p], &a3[p]], b[p]);
        }
        self.close(c, spot, tile)
    }
}
