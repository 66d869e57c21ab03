//! The mean growth of a fleet's cracks.

use anyhow::{Context, Result, bail};
use nalgebra::{Matrix4, Vector4};

/// The growth of one crack between two readings.
pub(super) struct Increment {
    /// The logarithm of its mean length over the reference length.
    pub(super) size: f64,
    pub(super) growth: f64,
    pub(super) cycles: f64,
}

impl Increment {
    fn powers(&self) -> Vector4<f64> {
        Vector4::from_fn(|power, _| (0..power).map(|_| self.size).product())
    }

    /// The cycles that it takes on average, if the logarithm of the growth rate is this cubic.
    pub(super) fn expected_cycles(&self, cubic: &Vector4<f64>) -> f64 {
        self.growth * (-cubic.dot(&self.powers())).exp()
    }
}

/// The cubic in `size` under which the expected cycles match those that were spent, in total and
/// in their first three moments. This is Poisson regression, solved by Newton's method. It is most
/// exact where a crack spends most of its life.
pub(super) fn fit(cracks: &[Vec<Increment>]) -> Result<Vector4<f64>> {
    let all = || cracks.iter().flatten();
    let rate =
        all().map(|step| step.growth).sum::<f64>() / all().map(|step| step.cycles).sum::<f64>();
    let mut cubic = Vector4::x() * rate.ln();
    for _ in 0..200 {
        let (mut score, mut information) = (Vector4::zeros(), Matrix4::zeros());
        for step in all() {
            let (powers, expected) = (step.powers(), step.expected_cycles(&cubic));
            score += (expected - step.cycles) * powers;
            information += expected * powers * powers.transpose();
        }
        let solver = information
            .cholesky()
            .context("the lengths differ too little to fit a cubic")?;
        let change = solver.solve(&score);
        cubic += change / change.norm().max(1.0);
        if change.norm() < 1e-9 {
            return Ok(cubic);
        }
    }
    bail!("no cubic fits the growth rates")
}
