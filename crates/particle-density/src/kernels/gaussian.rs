//! The log-density of a Gaussian, or of a sum of them.

use std::array;

use fearless_simd::prelude::*;

use super::{
    elementary::{ln_lanes, rough_exp_lanes},
    lanes::{Lanes, load, starts, store, vectorised},
};

/// exp(`ln_peak` − ½ ‖W (x − `mean`)‖²), for a lower triangular W that is stored by column.
pub(crate) struct Bell<'a> {
    pub(crate) ln_peak: f64,
    pub(crate) mean: &'a [f64],
    pub(crate) whitener: &'a [f64],
}

/// The logarithm of the sum of `bells` at each point.
///
/// That of several is within 10⁻⁸, which is ample for a kernel estimate or a proposal.
pub(crate) fn ln_bells(columns: &[Vec<f64>], bells: &[Bell]) -> Vec<f64> {
    match columns.len() {
        1 => ln_sum(
            columns,
            &bells.iter().map(Small::<1>::of).collect::<Vec<_>>(),
        ),
        2 => ln_sum(
            columns,
            &bells.iter().map(Small::<2>::of).collect::<Vec<_>>(),
        ),
        3 => ln_sum(
            columns,
            &bells.iter().map(Small::<3>::of).collect::<Vec<_>>(),
        ),
        _ => ln_sum(columns, bells),
    }
}

fn ln_sum(columns: &[Vec<f64>], terms: &[impl Term]) -> Vec<f64> {
    let mut out = vec![0.0; columns[0].len()];
    vectorised!(simd, [columns, terms] => {
        let zero = Lanes::splat(simd, 0.0);
        let mut buffer = vec![zero; 2 * columns.len() + terms.len()];
        let (point, rest) = buffer.split_at_mut(columns.len());
        let (offsets, levels) = rest.split_at_mut(columns.len());
        for at in starts(out.len()) {
            for (x, column) in point.iter_mut().zip(columns) {
                *x = load(simd, column, at, 0.0);
            }
            let mut peak = Lanes::splat(simd, f64::NEG_INFINITY);
            for (level, term) in levels.iter_mut().zip(terms) {
                *level = term.level(point, offsets);
                peak = level.simd_gt(peak).select(*level, peak);
            }
            if levels.len() > 1 {
                let mut sum = zero;
                for &level in &*levels {
                    sum += rough_exp_lanes(level - peak);
                }
                peak += ln_lanes(sum);
            }
            store(peak, &mut out, at);
        }
    });
    out
}

trait Term {
    /// Its logarithm at `point`. `offsets` is scratch space of the same length.
    fn level<S: Simd>(&self, point: &[Lanes<S>], offsets: &mut [Lanes<S>]) -> Lanes<S>;
}

impl Term for Bell<'_> {
    #[inline(always)]
    fn level<S: Simd>(&self, point: &[Lanes<S>], offsets: &mut [Lanes<S>]) -> Lanes<S> {
        for ((offset, &x), &mean) in offsets.iter_mut().zip(point).zip(self.mean) {
            *offset = x - mean;
        }
        // The first rows are the shortest, so they are the ones left out of the groups of four.
        let (d, mut distance) = (offsets.len(), Lanes::splat(point[0].simd, 0.0));
        for row in 0..d % 4 {
            distance = self.add_rows::<S, 1>(row, offsets, distance);
        }
        for group in 0..d / 4 {
            distance = self.add_rows::<S, 4>(d % 4 + 4 * group, offsets, distance);
        }
        distance.mul_add(-0.5, self.ln_peak)
    }
}

impl Bell<'_> {
    /// Adds to `sum` the squares of `N` entries of W · `offsets`, whose chains run side by side.
    #[inline(always)]
    fn add_rows<S: Simd, const N: usize>(
        &self,
        first: usize,
        offsets: &[Lanes<S>],
        mut sum: Lanes<S>,
    ) -> Lanes<S> {
        let (mut scores, mut at) = ([Lanes::splat(sum.simd, 0.0); N], first);
        for offset in &offsets[..first + N] {
            let entries = &self.whitener[at..at + N];
            for row in 0..N {
                scores[row] = offset.mul_add(entries[row], scores[row]);
            }
            at += offsets.len();
        }
        for z in scores {
            sum = z.mul_add(z, sum);
        }
        sum
    }
}

/// A [`Bell`] in so few variables that its loops are unrolled.
struct Small<const D: usize> {
    ln_peak: f64,
    mean: [f64; D],
    rows: [[f64; D]; D],
}

impl<const D: usize> Small<D> {
    fn of(bell: &Bell) -> Self {
        Self {
            ln_peak: bell.ln_peak,
            mean: array::from_fn(|i| bell.mean[i]),
            rows: array::from_fn(|i| array::from_fn(|j| bell.whitener[j * D + i])),
        }
    }
}

impl<const D: usize> Term for Small<D> {
    #[inline(always)]
    fn level<S: Simd>(&self, point: &[Lanes<S>], _: &mut [Lanes<S>]) -> Lanes<S> {
        let mut level = Lanes::splat(point[0].simd, self.ln_peak);
        for (i, row) in self.rows.iter().enumerate() {
            let mut z = (point[0] - self.mean[0]) * row[0];
            for j in 1..=i {
                z = (point[j] - self.mean[j]).mul_add(row[j], z);
            }
            level = (z * -0.5).mul_add(z, level);
        }
        level
    }
}
