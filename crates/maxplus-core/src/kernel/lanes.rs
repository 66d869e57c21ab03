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

    /// Whether one factor holds an ε and the other a ⊤.
    #[inline(always)]
    pub(super) fn may_absorb<D>(self, small: &[Tropical<F, D>], large: &[Tropical<F, D>]) -> bool {
        let [epsilon, top] = self.infinities(small);
        (epsilon || top) && {
            let [other_epsilon, other_top] = self.infinities(large);
            epsilon && other_top || top && other_epsilon
        }
    }

    /// Whether there is an ε, and whether there is a ⊤.
    #[inline(always)]
    fn infinities<D>(self, entries: &[Tropical<F, D>]) -> [bool; 2] {
        let (mut least, mut greatest) = ([self.splat(F::ZERO); 2], [self.splat(F::ZERO); 2]);
        let chunks = entries.chunks_exact(2 * V::LEN);
        let rest = chunks.remainder();
        for chunk in chunks {
            for i in 0..2 {
                let levels = self.load(chunk, i * V::LEN);
                (least[i], greatest[i]) = (least[i].min(levels), greatest[i].max(levels));
            }
        }
        let in_rest = |level| rest.iter().any(|entry| entry.level == level);
        [
            least[0].min(least[1]).reduce_min() == F::LEAST || in_rest(F::LEAST),
            greatest[0].max(greatest[1]).reduce_max() == F::GREATEST || in_rest(F::GREATEST),
        ]
    }
}
