use crate::search::Bracket;
use crate::{Contractor, Error, Interval};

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
/// sweep costs O(rows · variables · log(width / tolerance)) evaluations.
#[derive(Clone, Debug)]
pub struct IsotoneContractor<F> {
    pub(crate) function: F,
    pub(crate) targets: Vec<Interval>,
    pub(crate) tolerance: f64,
    pub(crate) corners: Corners,
}

/// A box as its least and its greatest point, which are what an isotone function is evaluated at.
#[derive(Clone, Debug)]
pub(crate) struct Corners {
    pub(crate) lower: Vec<f64>,
    pub(crate) upper: Vec<f64>,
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
        if !(tolerance > 0.0 && tolerance.is_finite()) {
            return Err(Error::Tolerance(tolerance));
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

    pub(crate) fn check_dimension(&self, found: usize) -> Result<(), Error> {
        let expected = self.dimension();
        if found == expected {
            Ok(())
        } else {
            Err(Error::Dimension { expected, found })
        }
    }

    /// Takes in a box, and says whether there is anything to contract.
    pub(crate) fn load(&mut self, bounds: &[Interval]) -> Result<bool, Error> {
        self.check_dimension(bounds.len())?;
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
    pub(crate) fn sweep(&mut self, relaxation: f64, negligible: f64) -> Result<bool, Error> {
        let Corners { lower, upper } = &mut self.corners;
        for _ in 0..MAX_SWEEPS {
            let mut moved = false;
            for (row, target) in self.targets.iter().enumerate() {
                let target = target.widened(relaxation);
                let mut evaluate = |point: &[f64]| match (self.function)(row, point) {
                    value if value.is_nan() => Err(Error::NotANumber {
                        row,
                        point: point.to_vec(),
                    }),
                    value => Ok(value),
                };
                if evaluate(upper)? < target.lower() || evaluate(lower)? > target.upper() {
                    return Ok(false);
                }
                for j in 0..lower.len() {
                    let short = |point: &[f64]| Ok(evaluate(point)? < target.lower());
                    let rise = tighten(&mut lower[j], upper, j, self.tolerance, short)?;
                    let over = |point: &[f64]| Ok(evaluate(point)? > target.upper());
                    let fall = tighten(&mut upper[j], lower, j, self.tolerance, over)?;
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

/// Moves a bound of coordinate `j` past the values that are refuted with every other coordinate at
/// the opposite corner, and returns how far it moved.
fn tighten(
    bound: &mut f64,
    opposite: &mut [f64],
    j: usize,
    tolerance: f64,
    mut refutes: impl FnMut(&[f64]) -> Result<bool, Error>,
) -> Result<f64, Error> {
    let start = Bracket {
        refuted: *bound,
        kept: opposite[j],
    };
    let mut refutes_at = |value| {
        opposite[j] = value;
        refutes(opposite)
    };
    if refutes_at(start.refuted)? {
        *bound = start.narrow(tolerance, refutes_at)?.refuted;
    }
    opposite[j] = start.kept;
    Ok(if *bound == start.refuted {
        0.0
    } else {
        (*bound - start.refuted).abs()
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
}
