use std::hint::black_box;

use fearless_simd::prelude::*;

use super::Float;
use crate::Tropical;

/// Max-plus arithmetic on vectors of type `V`. With `TOP` it drops the NaN of ε ⊗ ⊤, at half the
/// speed.
#[derive(Clone, Copy)]
pub(super) struct Lanes<S, V, const TOP: bool> {
    pub(super) simd: S,
    one: V,
}

impl<S: Simd, F: Float, V: SimdFloat<S, Element = F>, const TOP: bool> Lanes<S, V, TOP> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let one = F::from(1_u8);
        let one = V::splat(simd, if TOP { one } else { black_box(one) });
        Self { simd, one }
    }

    /// best ⊕ a ⊗ b.
    #[inline(always)]
    pub(super) fn step(self, best: V, a: V, b: V) -> V {
        if TOP {
            let sum = a + b;
            sum.simd_gt(best).select(sum, best)
        } else {
            // On many CPUs add and max compete for the same ports while the multiplier idles.
            // b·1 + a is the same sum, bit for bit, on the idle ports, if the compiler cannot see
            // the 1.
            best.max(b.mul_add(self.one, a))
        }
    }

    #[inline(always)]
    pub(super) fn load<D>(self, entries: &[Tropical<F, D>], at: usize) -> V {
        let entries = &entries[at..at + V::LEN];
        V::from_fn(self.simd, |lane| entries[lane].level)
    }

    #[inline(always)]
    pub(super) fn splat(self, level: F) -> V {
        V::splat(self.simd, level)
    }

    #[inline(always)]
    pub(super) fn has_top<D>(self, entries: &[Tropical<F, D>]) -> bool {
        let mut greatest = [self.splat(F::LEAST); 4];
        let chunks = entries.chunks_exact(4 * V::LEN);
        let in_rest = chunks
            .remainder()
            .iter()
            .any(|entry| entry.level == F::GREATEST);
        for chunk in chunks {
            for (i, greatest) in greatest.iter_mut().enumerate() {
                *greatest = greatest.max(self.load(chunk, i * V::LEN));
            }
        }
        let [g0, g1, g2, g3] = greatest;
        in_rest || g0.max(g1).max(g2.max(g3)).reduce_max() == F::GREATEST
    }
}
