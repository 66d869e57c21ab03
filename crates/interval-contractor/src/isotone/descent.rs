//! A local search for the point that misses the targets least.
//!
//! Contraction treats each row alone, so it is slowest where rows are nearly parallel. A Newton
//! step treats them together.

use nalgebra::{DMatrix, DVector};

use super::search::{Bracket, Probe};
use super::{IsotoneContractor, evaluate};
use crate::{Error, Interval};

/// The most steps of one descent.
const STEPS: usize = 100;

/// The most times that the relaxation is raised towards the least one.
const RAISES: usize = 8;

/// The relative step of a difference quotient, about √ε.
const DIFFERENCE: f64 = 1.5e-8;

/// The damping of a step, as a share of the squared slopes: the first, the least and the greatest.
const DAMPING: (f64, f64, f64) = (1e-6, 1e-12, 1e3);

/// A point and the value of each row there.
#[derive(Clone)]
pub(super) struct Sample {
    pub(super) point: Vec<f64>,
    values: Vec<f64>,
}

impl<F: FnMut(usize, &[f64]) -> f64> IsotoneContractor<F> {
    pub(super) fn sample(&mut self, point: Vec<f64>) -> Result<Sample, Error> {
        let rows = (0..self.targets.len()).map(|row| evaluate(&mut self.function, row, &point));
        let values = rows.collect::<Result<_, _>>()?;
        Ok(Sample { point, values })
    }

    /// How far each row lies above its widened target, or below it if negative.
    fn misses(&self, sample: &Sample, relaxation: f64) -> impl Iterator<Item = f64> {
        let rows = sample.values.iter().zip(&self.targets);
        rows.map(move |(&value, target)| {
            let target = target.widened(relaxation);
            let nearest = value.clamp(target.lower(), target.upper());
            if nearest == value {
                0.0
            } else {
                value - nearest
            }
        })
    }

    /// The sum of the squared misses.
    fn cost(&self, sample: &Sample, relaxation: f64) -> f64 {
        let misses = self.misses(sample, relaxation);
        misses.map(|miss| miss * miss).sum()
    }

    /// The relaxation that makes a sample a solution.
    pub(super) fn worst_miss(&self, sample: &Sample) -> f64 {
        self.misses(sample, 0.0).map(f64::abs).fold(0.0, f64::max)
    }

    /// Descends to a point with a locally least worst miss, unless that will not be below `rival`.
    ///
    /// At a least sum of squared misses m, no point nearby meets targets that are widened by less
    /// than ‖m‖₂² / ‖m‖₁ more. So they are widened by that, and the descent goes on.
    pub(super) fn descend(
        &mut self,
        mut sample: Sample,
        bounds: &[Interval],
        rival: f64,
    ) -> Result<Sample, Error> {
        let mut relaxation = 0.0;
        for raises in 0..RAISES {
            // Most descents end behind the rival, and a rough look is enough to tell.
            let stall = if raises == 0 { 1e-3 } else { 1e-10 };
            sample = self.least_squares(sample, bounds, relaxation, stall)?;
            let total: f64 = self.misses(&sample, relaxation).map(f64::abs).sum();
            let raise = self.cost(&sample, relaxation) / total;
            if !(raise > 0.1 * self.tolerance && relaxation + raise < rival) {
                break;
            }
            if raises > 0 {
                relaxation += raise;
            }
        }
        Ok(sample)
    }

    /// Levenberg–Marquardt steps of least length, until one gains less than the share `stall`.
    fn least_squares(
        &mut self,
        mut sample: Sample,
        bounds: &[Interval],
        relaxation: f64,
        stall: f64,
    ) -> Result<Sample, Error> {
        let mut damping = DAMPING.0;
        for _ in 0..STEPS {
            let cost = self.cost(&sample, relaxation);
            if !cost.is_normal() {
                break;
            }
            let misses =
                DVector::from_iterator(self.targets.len(), self.misses(&sample, relaxation));
            let slopes = self.slopes(&sample, &misses, bounds)?;
            let gram = &slopes * slopes.transpose();
            let trace = gram.trace();
            let (next, step) = loop {
                let mut damped = gram.clone();
                for row in 0..misses.len() {
                    damped[(row, row)] += damping * trace;
                }
                let step = damped
                    .cholesky()
                    .map(|system| slopes.tr_mul(&system.solve(&misses)));
                let Some(step) =
                    step.filter(|step| step.norm().is_normal() && damping <= DAMPING.2)
                else {
                    return Ok(sample);
                };
                let moved = sample.point.iter().zip(&step).zip(bounds);
                let moved =
                    moved.map(|((x, step), side)| (x - step).clamp(side.lower(), side.upper()));
                let next = self.sample(moved.collect())?;
                if self.cost(&next, relaxation) < cost {
                    break (next, step);
                }
                if cost - (&misses - &slopes * step).norm_squared() <= stall * cost {
                    return Ok(sample);
                }
                damping *= 10.0;
            };
            damping = (damping / 10.0).max(DAMPING.1);
            sample = next;
            let gain = cost - self.cost(&sample, relaxation);
            if gain <= stall * cost || step.amax() < 0.1 * self.tolerance {
                break;
            }
        }
        Ok(sample)
    }

    /// The slopes of the rows that miss, in the variables that the box leaves free to help.
    fn slopes(
        &mut self,
        sample: &Sample,
        misses: &DVector<f64>,
        bounds: &[Interval],
    ) -> Result<DMatrix<f64>, Error> {
        let mut slopes = DMatrix::zeros(misses.len(), bounds.len());
        let mut point = sample.point.clone();
        for (j, side) in bounds.iter().enumerate() {
            let x = point[j];
            let step = self.tolerance.max(DIFFERENCE * x.abs());
            point[j] = if x + step <= side.upper() {
                x + step
            } else {
                (x - step).max(side.lower())
            };
            for row in (0..misses.len()).filter(|&row| misses[row] != 0.0) {
                let rise = evaluate(&mut self.function, row, &point)? - sample.values[row];
                let slope = rise / (point[j] - x);
                slopes[(row, j)] = if slope.is_finite() { slope } else { 0.0 };
            }
            point[j] = x;
            let wall = if slopes.column(j).dot(misses) > 0.0 {
                side.lower()
            } else {
                side.upper()
            };
            if x == wall {
                slopes.column_mut(j).fill(0.0);
            }
        }
        Ok(slopes)
    }

    /// Moves each variable as far towards `wanted` as it can go with no greater worst miss.
    pub(super) fn pull(&mut self, sample: Sample, wanted: &[f64]) -> Result<Vec<f64>, Error> {
        let (allowed, tolerance) = (self.worst_miss(&sample), self.tolerance);
        let mut point = sample.point;
        for (j, &at) in wanted.iter().enumerate() {
            let kept = Probe {
                at: point[j],
                miss: 0.0,
            };
            let mut excess = |at| {
                point[j] = at;
                let sample = self.sample(point.clone())?;
                Ok(self.worst_miss(&sample) - allowed)
            };
            let refuted = Probe {
                at,
                miss: excess(at)?,
            };
            if refuted.miss > 0.0 {
                point[j] = Bracket { refuted, kept }.narrow(tolerance, excess)?.kept.at;
            }
        }
        Ok(point)
    }
}
