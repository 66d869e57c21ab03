use crate::Error;

/// The first stride towards an infinite end, in tolerances.
const FIRST_STRIDE: f64 = 1_048_576.0;

/// Two points on either side of the place where a monotone test changes its answer.
#[derive(Clone, Copy)]
pub(crate) struct Bracket {
    /// A point that the test refutes.
    pub(crate) refuted: f64,
    /// A point that it does not.
    pub(crate) kept: f64,
}

impl Bracket {
    /// Narrows the bracket by bisection (Algorithm 2), in O(log(width / tolerance)) tests.
    ///
    /// Only multiples of the tolerance are tested, until none is left between the ends. So the
    /// result does not depend on where the search began, and a fixed point is reached exactly.
    pub(crate) fn narrow(
        mut self,
        tolerance: f64,
        mut refutes: impl FnMut(f64) -> Result<bool, Error>,
    ) -> Result<Self, Error> {
        // A bound that has been contracted before is confirmed by its neighbour alone.
        let neighbour = snap(
            self.refuted + tolerance.copysign(self.kept - self.refuted),
            tolerance,
        );
        let mut probe = if self.surrounds(neighbour) {
            neighbour
        } else {
            self.middle(tolerance)
        };
        while self.surrounds(probe) {
            if refutes(probe)? {
                self.refuted = probe;
            } else {
                self.kept = probe;
            }
            probe = self.middle(tolerance);
        }
        Ok(self)
    }

    fn ends(self) -> (f64, f64) {
        (self.refuted.min(self.kept), self.refuted.max(self.kept))
    }

    fn surrounds(self, point: f64) -> bool {
        let (low, high) = self.ends();
        low < point && point < high
    }

    fn middle(self, tolerance: f64) -> f64 {
        let (low, high) = self.ends();
        snap(split_point(low, high, tolerance), tolerance)
    }
}

/// The midpoint of a range, or a point a growing stride into an unbounded one.
pub(crate) fn split_point(low: f64, high: f64, tolerance: f64) -> f64 {
    let stride = |from: f64| from.abs().max(FIRST_STRIDE * tolerance);
    match (low.is_finite(), high.is_finite()) {
        (true, true) => low.midpoint(high),
        (true, false) => low + stride(low),
        (false, true) => high - stride(high),
        (false, false) => 0.0,
    }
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
