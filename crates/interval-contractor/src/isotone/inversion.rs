//! A solution near a guess (Algorithm 3).

use std::collections::VecDeque;

use super::descent::Sample;
use super::search::split_point;
use super::{Corners, IsotoneContractor};
use crate::error::check_dimension;
use crate::{Contractor, Error, Interval};

/// Parts of the box that one search may try before it gives up.
const MAX_PARTS: usize = 128;

/// If this many descents all end with the same miss, the rows contradict each other everywhere.
const UNANIMOUS: usize = 16;

/// A sweep that gains less than this share of each width is the last.
const NEGLIGIBLE: f64 = 0.01;

/// A solution near a guess.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inversion {
    /// The solution, to within two tolerances in each variable. An infinite guess stays
    /// infinite if the box is unbounded there and the targets allow it.
    pub point: Vec<f64>,
    /// How far the targets had to be widened on each side; 0 when they are met as they are.
    pub relaxation: f64,
}

impl<F: FnMut(usize, &[f64]) -> f64> IsotoneContractor<F> {
    /// A solution inside `bounds` that is near `guess`, by the heuristic of Algorithm 3.
    ///
    /// The box is contracted, the free variable whose guess lies farthest outside it is fixed at
    /// its nearest value, and so on until all are fixed. Ties go to the lowest index, and an
    /// infinite guess is the farthest. The result does not depend on the width of a box that holds
    /// the guess and reaches past the solutions near it.
    ///
    /// With several rows a contracted box can be wider than its solutions, so fixing a variable
    /// can leave none. Damped Newton steps then seek the point that misses the targets least, from
    /// the guess and from up to 128 parts of the box. If that is no solution, all targets are
    /// widened by its miss. The search is not exhaustive, so a relaxation does not prove that there
    /// is no solution; an empty [`pave`](crate::pave) does.
    ///
    /// # Errors
    /// A dimension is wrong, the guess or the function is NaN, or the box or a target is empty.
    pub fn invert(&mut self, bounds: &[Interval], guess: &[f64]) -> Result<Inversion, Error> {
        check_dimension(self.dimension(), guess.len())?;
        if let Some(variable) = guess.iter().position(|value| value.is_nan()) {
            return Err(Error::Guess { variable });
        }
        if !self.load(bounds)? {
            return Err(Error::Empty);
        }
        if let Some(point) = self.fix_variables(guess, 0.0)? {
            return Ok(Inversion {
                point,
                relaxation: 0.0,
            });
        }
        let (best, relaxation) = self.search_parts(bounds, guess)?;
        if relaxation.is_infinite() {
            return Err(Error::Empty);
        }
        self.load(bounds)?;
        if relaxation > 0.0
            && let Some(point) = self.fix_variables(guess, relaxation)?
        {
            return Ok(Inversion { point, relaxation });
        }
        let nearest = guess
            .iter()
            .zip(bounds)
            .map(|(x, side)| x.clamp(side.lower(), side.upper()));
        let point = self.pull(best, &nearest.collect::<Vec<_>>())?;
        Ok(Inversion { point, relaxation })
    }

    /// The best end of the descents from the parts of the box, and the relaxation that it needs.
    /// A part is dropped when it cannot cut that by a tenth.
    fn search_parts(&mut self, bounds: &[Interval], guess: &[f64]) -> Result<(Sample, f64), Error> {
        self.load(bounds)?;
        let start = self.start(&self.corners.clone(), guess)?;
        let mut best = self.descend(start, bounds, f64::INFINITY)?;
        let mut least = self.relaxation(&best, bounds)?;
        let mut untried = VecDeque::from([self.corners.clone()]);
        let mut agreeing = 0;
        let mut descents = 0;
        for turn in 0..MAX_PARTS {
            let Some(part) = untried.pop_front().filter(|_| least > 0.0) else {
                break;
            };
            self.corners = part;
            if !self.sweep((0.9 * least).min(f64::MAX), NEGLIGIBLE)? {
                continue;
            }
            let part = self.corners.clone();
            // Where the function is flat at one corner, it seldom is at the other.
            let start = self.start(&part, [&part.upper, &part.lower][turn % 2])?;
            let end = self.descend(start, bounds, least)?;
            let miss = self.worst_miss(&end);
            descents += 1;
            agreeing += usize::from((miss - least).abs() <= 1e-3 * least);
            if (agreeing, descents) == (UNANIMOUS, UNANIMOUS) {
                break;
            }
            if miss < least {
                least = self.relaxation(&end, bounds)?;
                best = end;
            }
            untried.extend(self.bisect(part, guess).into_iter().flatten());
        }
        Ok((best, least))
    }

    /// The point of a part that is nearest to `wanted`, with a finite value for an infinite one.
    fn start(&mut self, part: &Corners, wanted: &[f64]) -> Result<Sample, Error> {
        let sides = part.lower.iter().zip(&part.upper).zip(wanted);
        let point = sides.map(
            |((&lower, &upper), wanted)| match wanted.clamp(lower, upper) {
                nearest if nearest.is_finite() => nearest,
                _ => split_point(lower, upper, self.tolerance),
            },
        );
        self.sample(point.collect())
    }

    /// The worst miss of a sample, or 0 if each row can be met within a tolerance of it.
    fn relaxation(&mut self, sample: &Sample, bounds: &[Interval]) -> Result<f64, Error> {
        for (j, (x, side)) in sample.point.iter().zip(bounds).enumerate() {
            let play = self.tolerance.max(x.abs() * f64::EPSILON);
            self.corners.lower[j] = (x - play).max(side.lower());
            self.corners.upper[j] = (x + play).min(side.upper());
        }
        let is_met = self.sweep(0.0, NEGLIGIBLE)?;
        self.load(bounds)?;
        Ok(if is_met { 0.0 } else { self.worst_miss(sample) })
    }

    /// The loop of Algorithm 3, on the loaded box.
    fn fix_variables(&mut self, guess: &[f64], relaxation: f64) -> Result<Option<Vec<f64>>, Error> {
        // NaN marks a variable that is still free.
        let mut point = vec![f64::NAN; guess.len()];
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
            let free = (0..guess.len()).filter(|&j| point[j].is_nan());
            let Some(j) = free.min_by(|&i, &j| distance(j).total_cmp(&distance(i))) else {
                for (j, value) in point.iter_mut().enumerate() {
                    *value = nearest(j, *value);
                }
                return Ok(Some(point));
            };
            let value = nearest(j, guess[j]);
            point[j] = value;
            // A contracted bound lies just outside the solutions. Where the function is flat, a
            // variable pinned exactly there would drive another to the far end of the box, so it
            // keeps enough play to reach past the next multiple of the tolerance.
            let play = 1.5 * self.tolerance;
            (lower[j], upper[j]) = (nearest(j, value - play), nearest(j, value + play));
        }
        Ok(None)
    }

    /// Cuts the variable that moves the function most, and puts the nearer piece first.
    fn bisect(&mut self, mut part: Corners, guess: &[f64]) -> Option<[Corners; 2]> {
        let (rows, tolerance) = (0..self.targets.len(), self.tolerance);
        let tops: Vec<_> = rows.map(|row| (self.function)(row, &part.upper)).collect();
        let mut effect = |j: usize, value: f64| {
            let mut lowered = part.upper.clone();
            lowered[j] = value;
            let falls = tops
                .iter()
                .enumerate()
                .map(|(row, top)| top - (self.function)(row, &lowered));
            falls.fold(0.0, f64::max)
        };
        let wide = (0..guess.len()).filter(|&j| part.upper[j] - part.lower[j] > 3.0 * tolerance);
        let (j, whole) = wide
            .map(|j| (j, effect(j, part.lower[j])))
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        // A cut in a flat stretch would leave both pieces as hard as the part.
        let towards_top = |from| split_point(from, part.upper[j], tolerance);
        let cuts = std::iter::successors(Some(towards_top(part.lower[j])), |&cut| {
            Some(towards_top(cut))
        });
        let cut = cuts.take(32).find(|&cut| effect(j, cut) <= 0.75 * whole);
        let cut = cut.unwrap_or(towards_top(part.lower[j]));
        let mut above = part.clone();
        (part.upper[j], above.lower[j]) = (cut, cut);
        Some(if guess[j] < cut {
            [part, above]
        } else {
            [above, part]
        })
    }
}
