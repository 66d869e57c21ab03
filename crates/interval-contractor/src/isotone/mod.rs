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

/// The contractor of Algorithm 1, for `f(row, x) ∈ targets[row]`, where each row of `f` is
/// continuous and never decreases in any coordinate.
///
/// A coordinate's lower bound rises while even the greatest values of the others fall short of a
/// target, and its upper bound falls likewise. Sweeps repeat while either bound moves, 64 times at
/// most. A bound stops at the last multiple of the tolerance that is refuted, so no solution is
/// lost, also where `f` is flat. The guarantee is for `f` as it is computed, rounding included.
///
/// `f` is evaluated at the corners of the box, so for an unbounded box it must take infinities. A
/// bound is found by secants, in a few evaluations where `f` is smooth and never in many more than
/// the log₂(width / tolerance) of bisection. A sweep seeks two bounds for each row and variable.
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

    /// Contracts the loaded box against the widened targets, and says whether any of it is left.
    /// Sweeps end when no side loses more than the share `negligible` of its width.
    fn sweep(&mut self, relaxation: f64, negligible: f64) -> Result<bool, Error> {
        let Corners { lower, upper } = &mut self.corners;
        for _ in 0..MAX_SWEEPS {
            let mut moved = false;
            for (row, target) in self.targets.iter().enumerate() {
                let target = target.widened(relaxation);
                let mut value = |point: &[f64]| evaluate(&mut self.function, row, point);
                let short = miss(target.lower(), value(upper)?);
                let over = miss(value(lower)?, target.upper());
                if short > 0.0 || over > 0.0 {
                    return Ok(false);
                }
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
    match function(row, point) {
        value if value.is_nan() => Err(Error::NotANumber {
            row,
            point: point.to_vec(),
        }),
        value => Ok(value),
    }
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
