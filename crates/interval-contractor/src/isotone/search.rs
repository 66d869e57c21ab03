//! The bracketing search.

use crate::Error;
use crate::paving;

/// The first stride towards an infinite end, in tolerances.
const FIRST_STRIDE: f64 = 1_048_576.0;

/// The most secant steps in one search, and so the most that it can lose to bisection.
const SECANTS: usize = 16;

/// A point, and by how much a monotone function misses its target there. A positive miss refutes it.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub(super) at: f64,
    pub(super) miss: f64,
}

/// Two points on either side of the place where a monotone function begins to miss its target.
#[derive(Clone, Copy)]
pub(super) struct Bracket {
    pub(super) refuted: Probe,
    pub(super) kept: Probe,
}

impl Bracket {
    /// Narrows the bracket (Algorithm 2), by secants where they lead inside it and by bisection
    /// elsewhere. A straight piece takes about four evaluations.
    ///
    /// Only multiples of the tolerance are tested, until none is left between the ends. So the
    /// result does not depend on where the search began, and a fixed point is reached exactly.
    pub(super) fn narrow(
        mut self,
        tolerance: f64,
        mut miss: impl FnMut(f64) -> Result<f64, Error>,
    ) -> Result<Self, Error> {
        // A bound that has been contracted before is confirmed by its neighbour alone.
        let mut guess = self.inside(self.refuted.at, tolerance);
        let mut secants = 0;
        // The two ends, as each was before it last moved.
        let mut earlier = self;
        loop {
            let (low, high) = self.ends();
            let at = guess.unwrap_or_else(|| snap(split_point(low, high, tolerance), tolerance));
            if !(low < at && at < high) {
                return Ok(self);
            }
            let probe = Probe {
                at,
                miss: miss(at)?,
            };
            let replaced = if probe.miss > 0.0 {
                self.refuted
            } else {
                self.kept
            };
            // Far from the zero of a curved function, secants creep.
            let creeps =
                guess.is_some() && secants > 0 && probe.miss.abs() > replaced.miss.abs() / 4.0;
            let lines = if probe.miss > 0.0 {
                earlier.refuted = std::mem::replace(&mut self.refuted, probe);
                [(probe, earlier.refuted), (self.kept, earlier.kept)]
            } else {
                earlier.kept = std::mem::replace(&mut self.kept, probe);
                [(probe, earlier.kept), (self.refuted, earlier.refuted)]
            };
            // A line through two points of one side is exact up to a kink or a plateau, which a
            // chord between the ends is not.
            let chord = (self.kept.miss < 0.0).then_some((self.kept, self.refuted));
            let mut zeros = lines
                .into_iter()
                .chain(chord)
                .map(|(p, q)| p.at - p.miss * ((p.at - q.at) / (p.miss - q.miss)));
            guess = zeros
                .find_map(|zero| self.inside(zero, tolerance))
                .filter(|_| secants < SECANTS && !creeps);
            secants += usize::from(guess.is_some());
        }
    }

    fn ends(self) -> (f64, f64) {
        let (a, b) = (self.refuted.at, self.kept.at);
        (a.min(b), a.max(b))
    }

    /// A multiple of the tolerance strictly between the ends, next to a point that is not past them.
    fn inside(self, point: f64, tolerance: f64) -> Option<f64> {
        let (low, high) = self.ends();
        if !(low..=high).contains(&point) {
            return None;
        }
        let near = [point, point + tolerance, point - tolerance].into_iter();
        near.map(|at| snap(at, tolerance))
            .find(|&at| low < at && at < high)
    }
}

/// The midpoint of a range, or a point a growing stride into an unbounded one.
pub(super) fn split_point(low: f64, high: f64, tolerance: f64) -> f64 {
    paving::split_point(low, high, FIRST_STRIDE * tolerance)
}

/// The nearest multiple of the tolerance, where floats are fine enough to tell multiples apart.
fn snap(point: f64, tolerance: f64) -> f64 {
    let steps = point / tolerance;
    if steps.abs() < 1.0 / f64::EPSILON {
        steps.round() * tolerance
    } else {
        point
    }
}
