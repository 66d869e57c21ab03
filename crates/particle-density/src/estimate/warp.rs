//! Powers that straighten positive, skewed variables (Box and Cox, *An analysis of transformations*).
//!
//! Kernels of one width blur the steep side of such a variable and are too short for its long one.
//! On the scale where its skewness vanishes they fit both, and the particles often form a bell.

use super::scores::Scores;
use crate::{Particles, bounds::Bounds, kernels};

/// The standard errors of skewness that may be put down to chance.
const CHANCE: f64 = 3.5;
/// A logarithm more skewed than this shows a density that does not vanish at 0. That of an
/// exponential variable has −1.14.
const STEEP: f64 = -0.9;
/// A lower power is taken for the logarithm.
const LEAST_POWER: f64 = 0.1;

/// The scales on which a density is estimated.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Warp {
    /// For each variable that is changed, its index and a power λ: x becomes x^λ, or ln x for λ = 0.
    Powers(Vec<(usize, f64)>),
    Scores(Scores),
}

impl Warp {
    pub(crate) fn fitting(particles: &Particles) -> Self {
        let chance = CHANCE * (6.0 / particles.effective_size()).sqrt();
        let power = |(variable, column): (usize, &Vec<f64>)| {
            let plain = skewness(column, particles.weights());
            if !(plain > chance && column.iter().all(|&x| x > 0.0)) {
                return None;
            }
            let skewness_at = |power| {
                let mut values = column.clone();
                raise(&mut values, power);
                skewness(&values, particles.weights())
            };
            let (of_log, of_root) = (skewness_at(0.0), skewness_at(0.5));
            let power = 0.5 * of_log / (of_log - of_root);
            let power = if power < LEAST_POWER { 0.0 } else { power };
            (of_log > STEEP && power < 1.0 && skewness_at(power).abs() < 0.5 * plain)
                .then_some((variable, power))
        };
        Self::Powers(
            particles
                .columns()
                .iter()
                .enumerate()
                .filter_map(power)
                .collect(),
        )
    }

    fn powers(&self) -> &[(usize, f64)] {
        match self {
            Self::Powers(powers) => powers,
            Self::Scores(_) => &[],
        }
    }

    pub(crate) fn is_identity(&self) -> bool {
        matches!(self, Self::Powers(powers) if powers.is_empty())
    }

    /// The particles on the new scales.
    pub(crate) fn apply(&self, particles: &Particles) -> Particles {
        let (mut warped, mut support) = (particles.clone(), particles.support.clone());
        let mut columns = warped.columns_mut();
        if let Self::Scores(scores) = self {
            scores.apply(&mut columns);
            support = Bounds::everywhere(columns.len());
        }
        for &(variable, power) in self.powers() {
            raise(columns[variable], power);
            let mut ends = [support.0[variable].0.max(0.0), support.0[variable].1];
            raise(&mut ends, power);
            support.0[variable] = ends.into();
        }
        warped.support = support;
        warped
    }

    /// The points on the new scales, and the log-Jacobian at each.
    pub(crate) fn points(&self, points: &[Vec<f64>]) -> (Vec<Vec<f64>>, Vec<f64>) {
        let (mut warped, mut ln_jacobian) = (points.to_vec(), vec![0.0; points[0].len()]);
        if let Self::Scores(scores) = self {
            let mut columns: Vec<_> = warped.iter_mut().map(Vec::as_mut_slice).collect();
            ln_jacobian = scores.apply(&mut columns);
        }
        for &(variable, power) in self.powers() {
            kernels::ln(&mut warped[variable]);
            let ln_factor = if power == 0.0 { 0.0 } else { power.ln() };
            for (sum, ln) in ln_jacobian.iter_mut().zip(&warped[variable]) {
                *sum += ln_factor + (power - 1.0) * ln;
            }
            raise_logarithms(&mut warped[variable], power);
        }
        (warped, ln_jacobian)
    }

    /// A box on the scales of some powers, in terms of the variables.
    pub(crate) fn undo(&self, bounds: &Bounds) -> Bounds {
        let mut bounds = bounds.clone();
        for &(variable, power) in self.powers() {
            let undo = |y: f64| {
                if power == 0.0 {
                    y.exp()
                } else {
                    y.max(0.0).powf(power.recip())
                }
            };
            bounds.0[variable] = (undo(bounds.0[variable].0), undo(bounds.0[variable].1));
        }
        bounds
    }
}

fn raise(values: &mut [f64], power: f64) {
    kernels::ln(values);
    raise_logarithms(values, power);
}

fn raise_logarithms(values: &mut [f64], power: f64) {
    if power != 0.0 {
        for ln in values.iter_mut() {
            *ln *= power;
        }
        kernels::exp(values);
    }
}

fn skewness(values: &[f64], weights: &[f64]) -> f64 {
    let mean = values[0] + kernels::weighted_sum(weights, values, values[0]);
    let squares: Vec<_> = values.iter().map(|x| (x - mean).powi(2)).collect();
    let third = kernels::weighted_product(weights, (values, mean), (&squares, 0.0));
    third / kernels::weighted_sum(weights, &squares, 0.0).powf(1.5)
}
