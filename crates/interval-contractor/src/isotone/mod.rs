//! The contractor and the inversion for any isotone function (Algorithms 1–3).

mod descent;
mod inversion;
mod row;
mod search;

use std::fmt;

use crate::error::{check_dimension, check_tolerance};
use crate::{Contractor, Error, Interval};
use row::{contract_row, corner_misses};

pub use inversion::Inversion;

/// Two nearly parallel constraints trade tiny gains almost for ever. Stopping loses no solution.
const MAX_SWEEPS: usize = 64;

/// The most variables, whose two corners then take 256 MiB.
const MAX_DIMENSION: usize = 1 << 24;

/// A fall below this share of the function's value may be its rounding.
const NOISE: f64 = 1e-6;

/// The contractor of Algorithm 1, for `f(row, x) ∈ targets[row]`, where each row of `f` is
/// continuous and never decreases in any variable.
///
/// A variable's lower bound rises while even the greatest values of the others fall short of a
/// target, and its upper bound falls likewise. Sweeps repeat while either bound moves, 64 times at
/// most. A bound stops at the last multiple of the tolerance that is refuted, so no solution is
/// lost, also where `f` is flat. The guarantee is for `f` as it is computed, rounding included.
///
/// Before a box is called empty, `f` is tried along each edge at its greatest corner, and a clear
/// fall is an [`Error::NotIsotone`]. That catches a wrong sign, but is no proof that `f` rises.
///
/// `f` is evaluated at the corners of the box, so for an unbounded box it must take infinities. It
/// may be NaN, as a sum is, where they have both signs.
///
/// A bound is found by secants, in a few evaluations where `f` is smooth and never in many more
/// than the log₂(width / tolerance) of bisection. A sweep seeks two bounds per row and variable,
/// but passes over a whole run of variables in two evaluations if none of them can move.
#[derive(Clone)]
pub struct IsotoneContractor<F> {
    function: F,
    targets: Vec<Interval>,
    tolerance: f64,
    corners: Corners,
}

impl<F> fmt::Debug for IsotoneContractor<F> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("IsotoneContractor")
            .field("targets", &self.targets)
            .field("tolerance", &self.tolerance)
            .finish_non_exhaustive()
    }
}

/// A box as its least and its greatest point, which are what an isotone function is evaluated at.
#[derive(Clone)]
struct Corners {
    lower: Vec<f64>,
    upper: Vec<f64>,
}

impl<F: FnMut(usize, &[f64]) -> f64> IsotoneContractor<F> {
    /// A contractor over `dimension` variables, with one row of `function` for each target.
    ///
    /// # Errors
    /// The tolerance must be positive and finite, and there may be 2²⁴ variables.
    pub fn new(
        dimension: usize,
        function: F,
        targets: impl IntoIterator<Item = Interval>,
        tolerance: f64,
    ) -> Result<Self, Error> {
        check_tolerance(tolerance)?;
        if dimension > MAX_DIMENSION {
            return Err(Error::TooManyVariables {
                found: dimension,
                limit: MAX_DIMENSION,
            });
        }
        let corners = Corners {
            lower: vec![0.0; dimension],
            upper: vec![0.0; dimension],
        };
        Ok(Self {
            function,
            targets: targets.into_iter().collect(),
            tolerance,
            corners,
        })
    }

    /// Takes in a box, and says whether there is anything to contract.
    fn load(&mut self, bounds: &[Interval]) -> Result<bool, Error> {
        check_dimension(self.dimension(), bounds.len())?;
        for (j, interval) in bounds.iter().enumerate() {
            (self.corners.lower[j], self.corners.upper[j]) = (interval.lower(), interval.upper());
        }
        Ok(!bounds
            .iter()
            .chain(&self.targets)
            .any(|interval| interval.is_empty()))
    }

    /// Refuses a function that falls along an edge at the greatest corner of the loaded box.
    fn check_isotone(&mut self) -> Result<(), Error> {
        let Corners { lower, upper } = &mut self.corners;
        for row in 0..self.targets.len() {
            let top = (self.function)(row, upper);
            for (variable, &least) in lower.iter().enumerate() {
                let greatest = std::mem::replace(&mut upper[variable], least);
                let fall = (self.function)(row, upper) - top;
                upper[variable] = greatest;
                if fall > (NOISE * top.abs().min(f64::MAX)).max(self.tolerance) {
                    return Err(Error::NotIsotone { row, variable });
                }
            }
        }
        Ok(())
    }

    /// Contracts the loaded box against the widened targets, and says whether any of it is left.
    /// Sweeps end when no side loses more than the share `negligible` of its width.
    fn sweep(&mut self, relaxation: f64, negligible: f64) -> Result<bool, Error> {
        // The rows in a run that can gain nothing. A row leaves nothing for itself to gain.
        let (mut settled, mut last_to_move) = (0, None);
        for _ in 0..MAX_SWEEPS {
            let mut has_gained = false;
            for (row, target) in self.targets.iter().enumerate() {
                let (function, corners) = (&mut self.function, &mut self.corners);
                let target = target.widened(relaxation);
                let Some(loss) = contract_row(function, row, target, corners, self.tolerance)?
                else {
                    return Ok(false);
                };
                has_gained |= loss > negligible;
                if loss > 0.0 {
                    (settled, last_to_move) = (0, Some((row, target)));
                }
                settled += 1;
                if settled == self.targets.len() {
                    // Only a function that falls somewhere can refute what it has just left.
                    return last_to_move.map_or(Ok(true), |(row, target)| {
                        Ok(corner_misses(function, row, target, corners)?.is_some())
                    });
                }
            }
            if !has_gained {
                break;
            }
        }
        Ok(true)
    }
}

fn evaluate(
    function: &mut impl FnMut(usize, &[f64]) -> f64,
    row: usize,
    point: &[f64],
) -> Result<f64, Error> {
    checked(function(row, point), row, point)
}

fn checked(value: f64, row: usize, point: &[f64]) -> Result<f64, Error> {
    if value.is_nan() {
        let point = point.to_vec();
        return Err(Error::NotANumber { row, point });
    }
    Ok(value)
}

impl<F: FnMut(usize, &[f64]) -> f64> Contractor for IsotoneContractor<F> {
    fn dimension(&self) -> usize {
        self.corners.lower.len()
    }

    fn contract(&mut self, bounds: &mut [Interval]) -> Result<(), Error> {
        if self.load(bounds)? && self.sweep(0.0, 0.0)? {
            for (j, interval) in bounds.iter_mut().enumerate() {
                *interval = Interval::new(self.corners.lower[j], self.corners.upper[j])?;
            }
        } else {
            if self.load(bounds)? {
                self.check_isotone()?;
            }
            bounds.fill(Interval::EMPTY);
        }
        Ok(())
    }

    fn narrow_complement(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        if !self.load(bounds)? {
            return Ok(true);
        }
        for (row, target) in self.targets.iter().enumerate() {
            let mut value = |point| evaluate(&mut self.function, row, point);
            if value(&self.corners.lower)? < target.lower()
                || value(&self.corners.upper)? > target.upper()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
