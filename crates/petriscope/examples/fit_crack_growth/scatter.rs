//! How single cracks stray from the fleet's mean growth.

use nalgebra::{Matrix4, Vector4};

use super::paris::Increment;

/// The logarithm of a growth rate is the fleet's, plus a constant for the unit, plus a drift that is
/// an Ornstein-Uhlenbeck process in log length. Each length is read with an error.
#[derive(Clone, Copy)]
pub(super) struct Scatter {
    pub(super) unit_sd: f64,
    pub(super) drift_sd: f64,
    /// The growth in log length over which the drift's correlation falls to 1/e.
    pub(super) memory: f64,
    pub(super) error_sd: f64,
}

impl Scatter {
    /// The scatter of greatest likelihood about `cubic`, by compass search on its logarithms,
    /// and then [calibrated](Self::calibrated).
    pub(super) fn fit(cracks: &[Vec<Increment>], cubic: &Vector4<f64>) -> Self {
        let excess = |step: &Increment| (step.expected_cycles(cubic) / step.cycles).ln();
        let all = || cracks.iter().flatten();
        let mean = |f: &dyn Fn(&Increment) -> f64| all().map(f).sum::<f64>() / all().count() as f64;
        let (offset, growth) = (mean(&excess), mean(&|step| step.growth));
        let residuals: Vec<Vec<_>> = cracks
            .iter()
            .map(|crack| crack.iter().map(|step| excess(step) - offset).collect())
            .collect();
        let at = |logs: Vector4<f64>| Self {
            unit_sd: 0.1 * logs[0].exp(),
            drift_sd: 0.1 * logs[1].exp(),
            memory: 0.1 * logs[2].exp(),
            error_sd: 0.1 * growth * logs[3].exp(),
        };
        let cost = |logs: Vector4<f64>| -> f64 {
            let cracks = cracks.iter().zip(&residuals);
            cracks
                .map(|(crack, residuals)| at(logs).filter(crack, residuals, |_, _| {}))
                .sum()
        };

        let (mut best, mut least, mut stride) = (Vector4::zeros(), cost(Vector4::zeros()), 1.0);
        while stride > 1e-4 {
            let before = least;
            for (axis, sign) in (0..4).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
                // A source of scatter that the fleet lacks stays small, but does not vanish.
                let trial =
                    (best + Vector4::ith(axis, sign * stride)).map(|log: f64| log.clamp(-4.0, 4.0));
                let found = cost(trial);
                if found < least {
                    (best, least) = (trial, found);
                }
            }
            stride *= if least < before { 1.0 } else { 0.5 };
        }
        at(best).calibrated(cracks, &residuals, cubic)
    }

    /// Scaled so that its forecasts of the cycles that the cracks had left err by one standard
    /// deviation in the mean square. The likelihood heeds mostly the next reading, and not the last.
    fn calibrated(
        self,
        cracks: &[Vec<Increment>],
        residuals: &[Vec<f64>],
        cubic: &Vector4<f64>,
    ) -> Self {
        let (mut squares, mut total) = (0.0, 0.0);
        for (crack, residuals) in cracks.iter().zip(residuals) {
            let mut beliefs = Vec::new();
            self.filter(crack, residuals, |mean, covariance| {
                beliefs.push((*mean, *covariance));
            });
            // To first order: the cycles left per unit of each variable, and the variance to come.
            let (mut effect, mut unseen, mut left) = (Vector4::zeros(), 0.0, 0.0);
            for ([step, next], (mean, covariance)) in crack.array_windows().zip(&beliefs).rev() {
                let kept = ((step.size - next.size) / self.memory).exp();
                effect += Vector4::new(1.0, 1.0, 0.0, 0.0) * next.expected_cycles(cubic);
                unseen += (self.drift_sd * effect[1]).powi(2) * (1.0 - kept * kept);
                effect[1] *= kept;
                left += next.cycles;
                let error = effect[0] * (left / effect[0]).ln() + effect.dot(mean);
                squares +=
                    next.cycles * error * error / (effect.dot(&(covariance * effect)) + unseen);
                total += next.cycles;
            }
        }
        let scale = (squares / total).sqrt();
        Self {
            unit_sd: scale * self.unit_sd,
            drift_sd: scale * self.drift_sd,
            memory: self.memory,
            error_sd: scale * self.error_sd,
        }
    }

    /// −2 ln L of one crack, but for a constant, by a Kalman filter. Its state is the unit's
    /// constant, the drift, and the errors of the lengths that end and begin an increment.
    /// `visit` sees its mean and covariance after each.
    fn filter(
        self,
        crack: &[Increment],
        residuals: &[f64],
        mut visit: impl FnMut(&Vector4<f64>, &Matrix4<f64>),
    ) -> f64 {
        let sds = Vector4::new(self.unit_sd, self.drift_sd, self.error_sd, 0.0);
        let (mut mean, mut covariance) = (Vector4::zeros(), Matrix4::from_diagonal(&sds).pow(2));
        let (mut size, mut deviance) = (f64::NEG_INFINITY, 0.0);
        for (step, residual) in crack.iter().zip(residuals) {
            let kept = ((size - step.size) / self.memory).exp();
            let mut motion = Matrix4::from_diagonal(&Vector4::new(1.0, kept, 0.0, 0.0));
            motion[(3, 2)] = 1.0;
            (mean, covariance) = (motion * mean, motion * covariance * motion.transpose());
            covariance[(1, 1)] += self.drift_sd.powi(2) * (1.0 - kept * kept);
            covariance[(2, 2)] += self.error_sd.powi(2);

            let seen = Vector4::new(1.0, 1.0, step.growth.recip(), -step.growth.recip());
            let (surprise, cross) = (residual - seen.dot(&mean), covariance * seen);
            let variance = seen.dot(&cross);
            mean += cross * (surprise / variance);
            covariance -= cross * cross.transpose() / variance;
            deviance += variance.ln() + surprise * surprise / variance;
            size = step.size;
            visit(&mean, &covariance);
        }
        deviance
    }
}
