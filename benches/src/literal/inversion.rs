//! Algorithms 1 to 3.

use super::expectation::{EPSILON, Entry, widest};

const MAX_SWEEPS: usize = 64;

/// How far the starting box reaches past the stamps, in ranges of the widest delay (Remark 6).
const REACH: f64 = 8.0;

/// An expectation meets its stamp if it is within this share of the widest delay's range.
const PLAY: f64 = 5e-9;

/// The equations z = E\[z | x\].
pub(super) struct Inversion<'a> {
    pub(super) c: &'a [Vec<Entry>],
    /// E\[zᵢ | x\] from row i of C, or what stands in for it.
    pub(super) mean: fn(&[Entry], &[f64]) -> f64,
    pub(super) tolerance: f64,
}

impl Inversion<'_> {
    /// Algorithm 3.
    pub(super) fn solve(&self, z: &[f64], guess: &[f64]) -> Vec<f64> {
        // Times are counted from a stamp, so that rounding stays far below the play.
        let origin = z.first().copied().unwrap_or(0.0);
        let mut z: Vec<_> = z.iter().map(|z| z - origin).collect();
        let mut x: Vec<_> = guess.iter().map(|x| x - origin).collect();
        let mut free: Vec<_> = (0..x.len())
            .filter(|&j| self.c.iter().any(|row| row[j].is_some()))
            .collect();

        let (mut floor, mut ceiling) = (f64::INFINITY, EPSILON);
        for (row, z) in self.c.iter().zip(&z) {
            for (least, most) in row.iter().flatten() {
                let reach = REACH * widest(row) + self.tolerance;
                (floor, ceiling) = (floor.min(z - most - reach), ceiling.max(z - least + reach));
            }
        }
        let start = |&x: &f64| if x == EPSILON { floor } else { floor.min(x) };
        let mut lower: Vec<_> = x.iter().map(start).collect();
        let mut upper = vec![ceiling; x.len()];

        while !free.is_empty() {
            self.contract(&z, &mut lower, &mut upper);
            let nearest = |j: usize| x[j].clamp(lower[j], upper[j]);
            let distance = |j: usize| (nearest(j) - x[j]).abs();
            let mut farthest = 0;
            for (k, &j) in free.iter().enumerate() {
                if distance(j) > distance(free[farthest]) {
                    farthest = k;
                }
            }
            let j = free.remove(farthest);
            x[j] = nearest(j);
            (lower[j], upper[j]) = (x[j], x[j]);
            // The bound lay just outside the solutions. A stamp follows it there, or the next
            // search would send a dominated coordinate to the far end of its box.
            for (row, z) in self.c.iter().zip(&mut z) {
                *z = z
                    .max((self.mean)(row, &lower))
                    .min((self.mean)(row, &upper));
            }
        }
        x.iter().map(|x| x + origin).collect()
    }

    /// Algorithm 1. It goes on while either bound moves by more than the tolerance.
    fn contract(&self, z: &[f64], lower: &mut [f64], upper: &mut [f64]) {
        for _ in 0..MAX_SWEEPS {
            let mut has_moved = false;
            for (row, z) in self.c.iter().zip(z) {
                let play = PLAY * widest(row);
                for j in (0..row.len()).filter(|&j| row[j].is_some()) {
                    let width = upper[j] - lower[j];
                    let falls_short = |x: &[f64]| (self.mean)(row, x) < z - play;
                    lower[j] = self.dichotomy(lower[j], upper, j, falls_short);
                    let overshoots = |x: &[f64]| (self.mean)(row, x) > z + play;
                    upper[j] = self.dichotomy(upper[j], lower, j, overshoots);
                    has_moved |= width - (upper[j] - lower[j]) > self.tolerance;
                }
            }
            if !has_moved {
                break;
            }
        }
    }

    /// Algorithm 2, if the bound of coordinate j is refuted with the others at the opposite corner.
    /// It returns the outer end of the bracket.
    fn dichotomy(
        &self,
        mut bound: f64,
        corner: &mut [f64],
        j: usize,
        is_refuted: impl Fn(&[f64]) -> bool,
    ) -> f64 {
        let opposite = std::mem::replace(&mut corner[j], bound);
        if is_refuted(corner) {
            let mut kept = opposite;
            while (kept - bound).abs() > self.tolerance {
                corner[j] = kept.midpoint(bound);
                if is_refuted(corner) {
                    bound = corner[j];
                } else {
                    kept = corner[j];
                }
            }
        }
        corner[j] = opposite;
        bound
    }
}
