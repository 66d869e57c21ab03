use crate::isotone::Corners;
use crate::search::{Bracket, split_point};
use crate::{Error, Interval, IsotoneContractor};

/// Dead ends that one search may back out of before it gives up.
const MAX_DEAD_ENDS: usize = 64;

/// A solution near a guess.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inversion {
    /// The solution, to within the tolerance in each coordinate.
    pub point: Vec<f64>,
    /// How far the targets had to be widened on each side; 0 when they are met as they are.
    pub relaxation: f64,
}

/// A part of the box that is still to be searched.
struct Branch {
    corners: Corners,
    fixed: Vec<Option<f64>>,
}

impl<F: FnMut(usize, &[f64]) -> f64> IsotoneContractor<F> {
    /// A solution inside `bounds` that is near `guess`, by the heuristic of Algorithm 3.
    ///
    /// The box is contracted, the free coordinate whose guess lies farthest outside it is fixed at
    /// its nearest value, and so on until all are fixed. Ties go to the lowest index, and an
    /// infinite guess is the farthest. The result does not depend on the width of a box that holds
    /// the guess and reaches past the solutions near it.
    ///
    /// With several rows a contracted box can be wider than its solutions, so fixing a coordinate
    /// can leave none. The search then tries the rest of that coordinate's range, nearest half
    /// first, for up to 64 dead ends. If it finds nothing, all targets are widened by the least
    /// amount at which it does.
    ///
    /// # Errors
    /// A dimension is wrong, the guess or the function is NaN, or the box or a target is empty.
    pub fn invert(&mut self, bounds: &[Interval], guess: &[f64]) -> Result<Inversion, Error> {
        self.check_dimension(guess.len())?;
        if let Some(j) = guess.iter().position(|value| value.is_nan()) {
            return Err(Error::Guess(j));
        }
        if let Some(point) = self.solve(bounds, guess, 0.0)? {
            return Ok(Inversion {
                point,
                relaxation: 0.0,
            });
        }
        let mut found = None;
        let unknown = Bracket {
            refuted: 0.0,
            kept: f64::INFINITY,
        };
        unknown.narrow(self.tolerance, |relaxation| {
            let Some(point) = self.solve(bounds, guess, relaxation)? else {
                return Ok(true);
            };
            found = Some(Inversion { point, relaxation });
            Ok(false)
        })?;
        found.ok_or(Error::Empty)
    }

    fn solve(
        &mut self,
        bounds: &[Interval],
        guess: &[f64],
        relaxation: f64,
    ) -> Result<Option<Vec<f64>>, Error> {
        if !self.load(bounds)? {
            return Err(Error::Empty);
        }
        let mut fixed = vec![None; guess.len()];
        let mut untried: Vec<Branch> = Vec::new();
        for _ in 0..MAX_DEAD_ENDS {
            while self.sweep_to_fixed_point(relaxation)? {
                let Corners { lower, upper } = &self.corners;
                let nearest = |j: usize, wanted: f64| wanted.max(lower[j]).min(upper[j]);
                let distance = |j: usize| {
                    if guess[j].is_finite() {
                        (nearest(j, guess[j]) - guess[j]).abs()
                    } else {
                        f64::INFINITY
                    }
                };
                let free = (0..guess.len()).filter(|&j| fixed[j].is_none());
                let Some(j) = free.min_by(|&i, &j| distance(j).total_cmp(&distance(i))) else {
                    let values = fixed.into_iter().flatten().enumerate();
                    return Ok(Some(values.map(|(j, value)| nearest(j, value)).collect()));
                };
                let value = nearest(j, guess[j]);
                // A contracted bound lies just outside the solutions. Where the function is flat,
                // a coordinate pinned exactly there would drive another to the far end of the box,
                // so it keeps a tolerance of play.
                let cell = (
                    nearest(j, value - self.tolerance),
                    nearest(j, value + self.tolerance),
                );
                // One continuous row has a solution at every value that contraction leaves.
                if self.targets.len() > 1 {
                    untried.extend(self.rest_of_range(j, cell, &fixed));
                }
                (self.corners.lower[j], self.corners.upper[j]) = cell;
                fixed[j] = Some(value);
            }
            let Some(branch) = untried.pop() else { break };
            (self.corners, fixed) = (branch.corners, branch.fixed);
        }
        Ok(None)
    }

    /// The halves of coordinate `j`'s range on either side of a cell, with the nearest ones last.
    fn rest_of_range(
        &self,
        j: usize,
        cell: (f64, f64),
        fixed: &[Option<f64>],
    ) -> impl Iterator<Item = Branch> {
        let (lower, upper) = (self.corners.lower[j], self.corners.upper[j]);
        let below = split_point(lower, cell.0, self.tolerance);
        let above = split_point(cell.1, upper, self.tolerance);
        let halves = [
            (lower, below),
            (above, upper),
            (below, cell.0),
            (cell.1, above),
        ];
        halves
            .into_iter()
            .filter(|(low, high)| low < high)
            .map(move |half| {
                let mut corners = self.corners.clone();
                (corners.lower[j], corners.upper[j]) = half;
                Branch {
                    corners,
                    fixed: fixed.to_vec(),
                }
            })
    }
}
