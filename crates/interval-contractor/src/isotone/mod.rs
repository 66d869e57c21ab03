//! The contractor and the inversion for any isotone function (Algorithms 1–3).

mod descent;
mod inversion;
mod search;

use crate::error::{check_dimension, check_tolerance};
use crate::{Contractor, Error, Interval};
use search::{Bracket, Probe};

pub use inversion::Inversion;

/// Two nearly parallel constraints trade tiny gains almost for ever. Stopping loses no solution.
const MAX_SWEEPS: usize = 64;

/// A fall below this share of the function's value may be its rounding.
const NOISE: f64 = 1e-6;

/// The contractor of Algorithm 1, for `f(row, x) ∈ targets[row]`, where each row of `f` is
/// continuous and never decreases in any coordinate.
///
/// A coordinate's lower bound rises while even the greatest values of the others fall short of a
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
/// than the log₂(width / tolerance) of bisection. A sweep seeks two bounds per row and variable.
#[derive(Clone, Debug)]
pub struct IsotoneContractor<F> {
    function: F,
    targets: Vec<Interval>,
    tolerance: f64,
    corners: Corners,
}

/// A box as its least and its greatest point, which are what an isotone function is evaluated at.
#[derive(Clone, Debug)]
struct Corners {
    lower: Vec<f64>,
    upper: Vec<f64>,
}

impl<F: FnMut(usize, &[f64]) -> f64> IsotoneContractor<F> {
    /// A contractor over `dimension` variables, with one row of `function` for each target.
    ///
    /// # Errors
    /// The tolerance must be positive and finite.
    pub fn new(
        dimension: usize,
        function: F,
        targets: impl IntoIterator<Item = Interval>,
        tolerance: f64,
    ) -> Result<Self, Error> {
        check_tolerance(tolerance)?;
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
        let Corners { lower, upper } = &mut self.corners;
        for _ in 0..MAX_SWEEPS {
            let mut moved = false;
            for (row, target) in self.targets.iter().enumerate() {
                let target = target.widened(relaxation);
                let function = &mut self.function;
                let short = miss(target.lower(), evaluate(function, row, upper)?);
                let over = miss(evaluate(function, row, lower)?, target.upper());
                if short > 0.0 || over > 0.0 {
                    return Ok(false);
                }
                let mut value = |point: &[f64]| match function(row, point) {
                    // ∞ − ∞ refutes nothing, and no more does the NaN of its miss.
                    value if value.is_nan() && has_both_infinities(point) => Ok(value),
                    value => checked(value, row, point),
                };
                for j in 0..lower.len() {
                    let below = |point: &[f64]| Ok(miss(target.lower(), value(point)?));
                    let rise = tighten(&mut lower[j], (upper, short), j, self.tolerance, below)?;
                    let above = |point: &[f64]| Ok(miss(value(point)?, target.upper()));
                    let fall = tighten(&mut upper[j], (lower, over), j, self.tolerance, above)?;
                    moved |= rise + fall > negligible * (upper[j] - lower[j]).min(f64::MAX);
                }
            }
            if !moved {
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

fn has_both_infinities(point: &[f64]) -> bool {
    point.contains(&f64::INFINITY) && point.contains(&f64::NEG_INFINITY)
}

/// How far `low` is above `high`, also for like infinities.
fn miss(low: f64, high: f64) -> f64 {
    if low == high { 0.0 } else { low - high }
}

/// Moves a bound of coordinate `j` past the values that are refuted with every other coordinate at
/// the opposite corner, and returns how far it moved. The miss at that corner only guides the search.
fn tighten(
    bound: &mut f64,
    (opposite, miss): (&mut [f64], f64),
    j: usize,
    tolerance: f64,
    mut miss_of: impl FnMut(&[f64]) -> Result<f64, Error>,
) -> Result<f64, Error> {
    let (at, kept) = (
        *bound,
        Probe {
            at: opposite[j],
            miss,
        },
    );
    let mut miss_at = |value| {
        opposite[j] = value;
        miss_of(opposite)
    };
    let refuted = Probe {
        at,
        miss: miss_at(at)?,
    };
    if refuted.miss > 0.0 {
        *bound = Bracket { refuted, kept }
            .narrow(tolerance, miss_at)?
            .refuted
            .at;
    }
    opposite[j] = kept.at;
    Ok(if *bound == at {
        0.0
    } else {
        (*bound - at).abs()
    })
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
