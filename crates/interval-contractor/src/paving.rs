//! Set inversion.

use std::collections::VecDeque;
use std::ops::{Add, Mul};

use crate::contractor::is_empty;
use crate::error::{check_dimension, check_tolerance};
use crate::{Contractor, Error, Interval};

/// The default budget in sides, which take 16 bytes each.
const SIDES: usize = 1 << 22;

/// Boxes that together hold every solution. Two of them share at most a face.
#[derive(Clone, Debug, PartialEq)]
pub struct Paving {
    inner: Boxes,
    boundary: Boxes,
    is_precise: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Boxes {
    sides: Vec<Interval>,
    count: usize,
}

impl Boxes {
    fn push(&mut self, bounds: &[Interval]) {
        self.sides.extend_from_slice(bounds);
        self.count += 1;
    }

    fn iter(&self) -> impl ExactSizeIterator<Item = &[Interval]> + Clone {
        let dimension = self.sides.len() / self.count.max(1);
        (0..self.count).map(move |k| &self.sides[k * dimension..][..dimension])
    }

    fn volume(&self) -> Interval {
        let length = |side: &Interval| match (
            Interval::point(side.lower()),
            Interval::point(side.upper()),
        ) {
            (Ok(lower), Ok(upper)) => upper - lower,
            _ => Interval::NON_NEGATIVE,
        };
        let volumes = self
            .iter()
            .map(|sides| sides.iter().map(length).fold(Interval::ONE, Mul::mul));
        volumes.fold(Interval::ZERO, Add::add)
    }
}

impl Paving {
    /// All the boxes, the inner ones first.
    pub fn boxes(&self) -> impl Iterator<Item = &[Interval]> + Clone {
        self.inner().chain(self.boundary())
    }

    /// The boxes of which every point is a solution, their faces included. They may be flat: a
    /// root that is found exactly is an inner box.
    pub fn inner(&self) -> impl ExactSizeIterator<Item = &[Interval]> + Clone {
        self.inner.iter()
    }

    /// The boxes that are undecided.
    pub fn boundary(&self) -> impl ExactSizeIterator<Item = &[Interval]> + Clone {
        self.boundary.iter()
    }

    /// Bounds on the volume of the solutions: from that of the bounded inner boxes to that of all.
    pub fn volume(&self) -> Interval {
        let inner = self.inner.volume();
        inner.hull(inner + self.boundary.volume())
    }

    /// Whether the budget was enough: each side of each boundary box is within the precision, or
    /// has no float left to split it at.
    pub fn is_precise(&self) -> bool {
        self.is_precise
    }
}

/// Covers the solutions in a box with inner boxes, and boundary boxes no wider than `precision`.
///
/// This is [`pave_within`] with a budget of 2²² / dimension boxes, which fill 64 MiB.
///
/// # Errors
/// As [`pave_within`].
pub fn pave(
    contractor: &mut (impl Contractor + ?Sized),
    bounds: &[Interval],
    precision: f64,
) -> Result<Paving, Error> {
    pave_within(
        contractor,
        bounds,
        precision,
        (SIDES / bounds.len().max(1)).max(1),
    )
}

/// A paving of at most `budget` boxes (set inversion with contractors).
///
/// Each box is narrowed around the solutions, and then around the other points. What the second
/// step removes is inner, and the rest is halved across its widest side. Boxes are taken breadth
/// first, so a budget that runs out leaves an evenly coarser boundary, and loses no solution.
///
/// Where a formula overflows on both sides of a difference, as x³ − x² does beyond 10¹⁵⁴, no box
/// can be decided, and those boxes use up the budget. Start such a formula from a bounded box.
///
/// # Errors
/// The precision must be positive and finite, the budget positive, and the box of the contractor's
/// dimension. An error of the contractor is passed on.
pub fn pave_within(
    contractor: &mut (impl Contractor + ?Sized),
    bounds: &[Interval],
    precision: f64,
    budget: usize,
) -> Result<Paving, Error> {
    check_dimension(contractor.dimension(), bounds.len())?;
    check_tolerance(precision).map_err(|_| Error::Precision { found: precision })?;
    if budget == 0 {
        return Err(Error::Budget);
    }
    let (mut inner, mut boundary, mut is_precise) = (Boxes::default(), Boxes::default(), true);
    let mut queue: VecDeque<_> = bounds.iter().copied().collect();
    let mut queued = usize::from(!is_empty(bounds));
    let (mut part, mut doubtful) = (bounds.to_vec(), bounds.to_vec());
    while queued > 0 {
        queued -= 1;
        part.fill_with(|| queue.pop_front().unwrap_or(Interval::EMPTY));
        if !contractor.narrow(&mut part)? {
            continue;
        }
        doubtful.copy_from_slice(&part);
        if !contractor.narrow_complement(&mut doubtful)? {
            inner.push(&part);
            continue;
        }
        let others = queued + boundary.count + 1;
        peel(&mut part, &doubtful, &mut inner, budget - others);
        match cut(&part, precision) {
            Some((j, halves)) if others + inner.count < budget => {
                for half in halves {
                    part[j] = half;
                    queue.extend(&part);
                }
                queued += 2;
            }
            cut => {
                is_precise &= cut.is_none();
                boundary.push(&part);
            }
        }
    }
    Ok(Paving {
        inner,
        boundary,
        is_precise,
    })
}

/// Moves the slabs of `part` that lie outside `doubtful` to `inner`, until that has `limit` boxes.
fn peel(part: &mut [Interval], doubtful: &[Interval], inner: &mut Boxes, limit: usize) {
    for (j, doubt) in doubtful.iter().enumerate() {
        // A slab ends one float early, since the face that it shares may hold a pole.
        let (below, above) = (doubt.lower().next_down(), doubt.upper().next_up());
        let mut shed = |part: &mut [Interval], [slab, rest]: [Interval; 2]| {
            if inner.count < limit {
                part[j] = slab;
                inner.push(part);
                part[j] = rest;
            }
        };
        if let Some(halves) = split(part[j], below) {
            shed(part, halves);
        }
        if let Some([rest, slab]) = split(part[j], above) {
            shed(part, [slab, rest]);
        }
    }
}

/// The widest side that is too wide and can be split, and its halves.
fn cut(part: &[Interval], precision: f64) -> Option<(usize, [Interval; 2])> {
    let (mut best, mut widest) = (None, precision);
    for (j, &side) in part.iter().enumerate() {
        let width = side.width();
        if width > widest
            && let Some(halves) = split(side, split_point(side.lower(), side.upper(), 1.0))
        {
            (best, widest) = (Some((j, halves)), width);
        }
    }
    best
}

fn split(side: Interval, at: f64) -> Option<[Interval; 2]> {
    let (lower, upper) = (side.lower(), side.upper());
    (lower < at && at < upper).then_some([Interval::raw(lower, at), Interval::raw(at, upper)])
}

/// The midpoint of a range, or a point at least `stride` into an unbounded one.
pub(crate) fn split_point(low: f64, high: f64, stride: f64) -> f64 {
    match (low.is_finite(), high.is_finite()) {
        (true, true) => low.midpoint(high),
        (true, false) => (low + low.abs().max(stride)).min(f64::MAX),
        (false, true) => (high - high.abs().max(stride)).max(f64::MIN),
        (false, false) => 0.0,
    }
}
