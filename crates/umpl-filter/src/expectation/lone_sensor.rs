//! Algorithm 3 for one sensor, where the contracted box is known without sweeps.
//!
//! While two variables are free, either can meet the stamp alone, so neither has a lower bound. The
//! upper bound of each is where it meets the stamp with the other free ones at ε. The last free
//! variable must meet the stamp, unless the fixed ones do.

use super::{MomentBound, RandomMax};
use crate::history::EPSILON;

/// The power of its overlap with which one uniform term begins to raise the expectation of another.
const ONSET: f64 = 3.0;

/// A search ends within this share of the rise that it seeks.
const ACCURACY: f64 = 1e-9;

/// After this many fitted steps, every other step is a bisection.
const FITS: usize = 12;

/// The free variable that fills a place, if any does.
pub(super) type Term = Option<usize>;

/// The equation 0 = E\[z | x\], in times counted from the stamp.
pub(super) struct LoneSensor<'a> {
    pub(super) wait: &'a RandomMax,
    pub(super) bound: Option<&'a MomentBound>,
    /// By place; ε while its variable is free.
    pub(super) times: &'a mut [f64],
    pub(super) terms: &'a mut [Term],
    /// How far past a stamp that is met a variable may take the expectation. The end of a plateau
    /// is then a root like any other, and one that rounding does not move.
    pub(super) play: f64,
}

impl LoneSensor<'_> {
    /// Replaces the guess by the solution, and returns how far the stamp had to be moved for it.
    pub(super) fn invert(mut self, point: &mut [f64]) -> f64 {
        let mut level = self.value();
        let relaxation = level.max(0.0);
        for free in (1..=point.len()).rev() {
            let is_met = level >= -self.play;
            let target = if is_met {
                level.max(0.0) + self.play
            } else {
                0.0
            };
            let mut farthest = (0, EPSILON, EPSILON);
            for (j, &guess) in point.iter().enumerate() {
                if !self.terms.contains(&Some(j)) {
                    continue;
                }
                let nearest = match guess {
                    _ if free == 1 && !is_met => self.cap(j, f64::INFINITY, level, target),
                    EPSILON => EPSILON,
                    _ => self.cap(j, guess, level, target),
                };
                let distance = if guess == EPSILON {
                    f64::INFINITY
                } else {
                    (guess - nearest).abs()
                };
                if distance > farthest.2 {
                    farthest = (j, nearest, distance);
                }
            }
            let (j, x, _) = farthest;
            point[j] = x;
            self.set(j, x);
            for term in &mut *self.terms {
                term.take_if(|&mut variable| variable == j);
            }
            if free > 1 && x > EPSILON {
                level = self.value();
            }
        }
        relaxation
    }

    fn value(&self) -> f64 {
        match self.bound {
            Some(bound) => bound.evaluate(self.wait, self.times),
            None => self.wait.expected(self.times),
        }
    }

    fn set(&mut self, j: usize, x: f64) {
        for (time, term) in self.times.iter_mut().zip(&*self.terms) {
            if *term == Some(j) {
                *time = x;
            }
        }
    }

    /// The value with free variable j at x.
    fn value_at(&mut self, j: usize, x: f64) -> f64 {
        self.set(j, x);
        let value = self.value();
        self.set(j, EPSILON);
        value
    }

    /// The greatest x, up to `limit`, at which variable j does not take the value from `level`
    /// past `target`.
    fn cap(&mut self, j: usize, limit: f64, level: f64, target: f64) -> f64 {
        let (mut mean, mut most) = (EPSILON, EPSILON);
        for (delay, term) in self.wait.delays.iter().zip(&*self.terms) {
            if *term == Some(j) {
                (mean, most) = (mean.max(delay.mean), most.max(delay.most));
            }
        }
        // The value is never below the mean of a term.
        let high = limit.min(target - mean);
        let reached = self.value_at(j, high);
        if reached <= target {
            return high;
        }
        if level == EPSILON {
            // Alone, the variable shifts the value by as much as itself.
            return high - (reached - target);
        }
        let floor = if let Some(bound) = self.bound {
            bound.offset(self.wait, self.times)
        } else {
            let terms = self.wait.terms(self.times);
            terms
                .map(|(delay, time)| delay.least + time)
                .fold(EPSILON, f64::max)
        };
        let edge = (floor - most).min(high);
        let onset = self.bound.map_or(ONSET, MomentBound::onset);
        let noise = 4.0 * f64::EPSILON * (level.abs() + most.abs() + self.wait.widest);
        let rise = |overlap| self.value_at(j, edge + overlap) - level;
        edge + overlap(
            rise,
            (high - edge, reached - level),
            target - level,
            onset,
            noise,
        )
    }
}

/// Where a function that rises from (0, 0) to `end` reaches `wanted`.
///
/// It leaves its plateau as a power, on which secants creep. So each step fits a power through the
/// last two points, beginning with `exponent`, and bisects if that leads out of the bracket.
fn overlap(
    mut rise: impl FnMut(f64) -> f64,
    end: (f64, f64),
    wanted: f64,
    mut exponent: f64,
    noise: f64,
) -> f64 {
    let (mut low, mut high, mut last) = (0.0, end.0, end);
    let mut steps = 0;
    while high - low > ACCURACY * end.0 {
        steps += 1;
        let fitted = last.0 * (wanted / last.1).powf(exponent.recip());
        let is_usable = low < fitted && fitted < high && (steps <= FITS || steps % 2 == 0);
        let at = if is_usable {
            fitted
        } else {
            low.midpoint(high)
        };
        let value = rise(at);
        if (value - wanted).abs() <= ACCURACY * wanted + noise {
            return at;
        }
        *(if value > wanted { &mut high } else { &mut low }) = at;
        if value > 0.0 {
            exponent = (value / last.1).ln() / (at / last.0).ln();
            last = (at, value);
        }
    }
    low
}
