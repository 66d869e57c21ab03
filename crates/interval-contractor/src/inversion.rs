use crate::isotone::Corners;
use crate::search::{Bracket, split_point};
use crate::{Error, Interval, IsotoneContractor};

/// Parts of the box that one search may try before it gives up.
const MAX_PARTS: usize = 256;

/// A sweep that gains less than this share of each width is the last.
const NEGLIGIBLE: f64 = 0.01;

/// A solution near a guess.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inversion {
    /// The solution, to within two tolerances in each coordinate. An infinite guess stays
    /// infinite if the box is unbounded there and the targets allow it.
    pub point: Vec<f64>,
    /// How far the targets had to be widened on each side; 0 when they are met as they are.
    pub relaxation: f64,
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
    /// can leave none. The box is then bisected and its parts are tried in the same way, nearest
    /// first and 256 at most. If none gives a solution, all targets are widened by the least amount
    /// at which the heuristic finds one, and that is halved for as long as the parts give one.
    ///
    /// # Errors
    /// A dimension is wrong, the guess or the function is NaN, or the box or a target is empty.
    pub fn invert(&mut self, bounds: &[Interval], guess: &[f64]) -> Result<Inversion, Error> {
        self.check_dimension(guess.len())?;
        if let Some(j) = guess.iter().position(|value| value.is_nan()) {
            return Err(Error::Guess(j));
        }
        if let Some(point) = self.search_parts(bounds, guess, 0.0)? {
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
            self.load(bounds)?;
            let Some(point) = self.fix_coordinates(guess, relaxation)? else {
                return Ok(true);
            };
            found = Some(Inversion { point, relaxation });
            Ok(false)
        })?;
        let mut found = found.ok_or(Error::Empty)?;
        while found.relaxation > self.tolerance {
            let relaxation = found.relaxation / 2.0;
            let Some(point) = self.search_parts(bounds, guess, relaxation)? else {
                break;
            };
            found = Inversion { point, relaxation };
        }
        Ok(found)
    }

    fn search_parts(
        &mut self,
        bounds: &[Interval],
        guess: &[f64],
        relaxation: f64,
    ) -> Result<Option<Vec<f64>>, Error> {
        if !self.load(bounds)? {
            return Err(Error::Empty);
        }
        let mut untried = Vec::new();
        for _ in 0..MAX_PARTS {
            if self.sweep(relaxation, NEGLIGIBLE)? {
                let part = self.corners.clone();
                if let Some(point) = self.fix_coordinates(guess, relaxation)? {
                    return Ok(Some(point));
                }
                untried.extend(self.bisect(part, guess).into_iter().flatten());
            }
            let Some(part) = untried.pop() else { break };
            self.corners = part;
        }
        Ok(None)
    }

    /// The loop of Algorithm 3, on the loaded box.
    fn fix_coordinates(
        &mut self,
        guess: &[f64],
        relaxation: f64,
    ) -> Result<Option<Vec<f64>>, Error> {
        let mut fixed = vec![None; guess.len()];
        while self.sweep(relaxation, NEGLIGIBLE)? {
            let Corners { lower, upper } = &mut self.corners;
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
            fixed[j] = Some(value);
            // A contracted bound lies just outside the solutions. Where the function is flat, a
            // coordinate pinned exactly there would drive another to the far end of the box, so it
            // keeps enough play to reach past the next multiple of the tolerance.
            let play = 1.5 * self.tolerance;
            (lower[j], upper[j]) = (nearest(j, value - play), nearest(j, value + play));
        }
        Ok(None)
    }

    /// Halves the coordinate that moves the function most, and puts the nearer half last.
    fn bisect(&mut self, mut part: Corners, guess: &[f64]) -> Option<[Corners; 2]> {
        let mut effect = |j: usize| {
            let mut lowered = part.upper.clone();
            lowered[j] = part.lower[j];
            let falls = (0..self.targets.len())
                .map(|row| (self.function)(row, &part.upper) - (self.function)(row, &lowered));
            falls.fold(0.0, f64::max)
        };
        let wide =
            (0..guess.len()).filter(|&j| part.upper[j] - part.lower[j] > 3.0 * self.tolerance);
        let (j, _) = wide
            .map(|j| (j, effect(j)))
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        let middle = split_point(part.lower[j], part.upper[j], self.tolerance);
        let mut above = part.clone();
        (part.upper[j], above.lower[j]) = (middle, middle);
        Some(if guess[j] < middle {
            [above, part]
        } else {
            [part, above]
        })
    }
}
