//! A box around the recent firings, and its contraction by the equations of the graph.

use std::collections::BTreeMap;

use interval_contractor::{Contractor, Interval, MaxOfSums};

use super::ROUNDING;
use super::followers::{Follower, followers};
use crate::state::{Persist, Tape};
use crate::{Distribution, Error, EventGraph};

/// How many earlier stamps of a row are tried as the one cause of several impossible ones.
const SUSPECTS: usize = 8;

/// z = maxⱼ(aⱼ + xⱼ) for one event, on a box of its own: z, each xⱼ, and then each aⱼ.
#[derive(Clone, Debug)]
struct Equation {
    contractor: MaxOfSums,
    /// The cell of each token that the last row takes, and the support of its delay. Parallel
    /// places are one term, whose delay is the greatest of theirs.
    terms: Vec<(usize, (f64, f64))>,
}

#[derive(Clone, Debug)]
pub(super) struct Window {
    order: Vec<usize>,
    /// By event; `None` if it has no incoming place.
    equations: Vec<Option<Equation>>,
    followers: Vec<Vec<Follower>>,
    /// By event, where its cells begin. They run from the last row into the past.
    starts: Vec<usize>,
    cells: Vec<Interval>,
    /// The cells as they were before the last row's stamps and equations.
    prior: Vec<Interval>,
    operands: Vec<Interval>,
    depth: usize,
    /// How many of the last rows are tied by their equations, up to `depth`.
    rows: usize,
    /// By event, whether its stamp in the last row was set aside.
    pub(super) rejected: Vec<bool>,
}

impl Window {
    /// A window of `depth` rows, at the initial times. One that is not given is unknown.
    pub(super) fn new(graph: &EventGraph<Distribution>, depth: usize) -> Result<Self, Error> {
        let (mut starts, mut cells) = (Vec::new(), Vec::new());
        for (number, event) in graph.events().iter().enumerate() {
            let tokens = graph.outgoing(number).map(|place| place.tokens).max();
            let initial = Interval::point(event.initial().get()).unwrap_or(Interval::ENTIRE);
            starts.push(cells.len());
            cells.resize(cells.len() + depth + tokens.unwrap_or(0) as usize, initial);
        }
        let mut widest = 0;
        let mut equations = Vec::new();
        for event in 0..starts.len() {
            let mut supports = BTreeMap::new();
            for place in graph.incoming(event) {
                let (least, most) = place.delay.support();
                let cell = starts[place.from] + place.tokens as usize;
                let support = supports.entry(cell).or_insert((least, most));
                *support = (least.max(support.0), most.max(support.1));
            }
            let terms = Vec::from_iter(supports);
            let pairs = (1..=terms.len()).map(|j| (terms.len() + j, j));
            let contractor = MaxOfSums::new(1 + 2 * terms.len(), 0, pairs)?;
            widest = widest.max(contractor.dimension());
            equations.push((!terms.is_empty()).then_some(Equation { contractor, terms }));
        }
        Ok(Self {
            order: graph.firing_order().into(),
            equations,
            followers: (0..starts.len())
                .map(|event| followers(graph, event))
                .collect(),
            rejected: vec![false; starts.len()],
            starts,
            prior: cells.clone(),
            cells,
            operands: vec![Interval::ENTIRE; widest],
            depth,
            rows: 0,
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn bounds(&self, event: usize, back: usize) -> Interval {
        self.cells[self.starts[event] + back]
    }

    /// Makes the whole past unknown.
    pub(super) fn forget(&mut self) {
        self.cells.fill(Interval::ENTIRE);
        self.rows = 0;
    }

    /// Widens every bound to the other window's, where that is finite.
    pub(super) fn concede(&mut self, other: &Self) {
        for (cell, &other) in self.cells.iter_mut().zip(&other.cells) {
            *cell = conceded(*cell, other);
        }
    }

    /// Takes the next row, less the stamps that would empty the box. Says whether all of it fits.
    pub(super) fn take(&mut self, stamps: &[Option<f64>]) -> Result<bool, Error> {
        if let Some((_, kept)) = self.cells.split_last() {
            self.prior[1..].copy_from_slice(kept);
        }
        for &start in &self.starts {
            self.prior[start] = Interval::ENTIRE;
        }
        self.rows = self.depth.min(self.rows + 1);
        self.rejected.fill(false);
        if self.attempt(stamps, |_| true, false)? {
            return Ok(true);
        }
        if !self.attempt(stamps, |_| false, false)? {
            // The earlier rows contradict each other, which their own sweeps had not yet shown.
            self.prior.fill(Interval::ENTIRE);
            self.rows = 1;
        }
        self.reject_in_order(stamps)?;
        if self.rejected.iter().filter(|&&is| is).count() > 1 {
            self.seek_one_cause(stamps)?;
        }
        Ok(false)
    }

    /// Sets aside each stamp that does not fit those before it in firing order.
    fn reject_in_order(&mut self, stamps: &[Option<f64>]) -> Result<(), Error> {
        while !self.attempt(stamps, |_| true, true)? {
            let (mut fits, mut fails) = (0, stamps.len());
            while fails - fits > 1 {
                let middle = fits.midpoint(fails);
                if self.attempt(stamps, |position| position < middle, true)? {
                    fits = middle;
                } else {
                    fails = middle;
                }
            }
            self.rejected[self.order[fits]] = true;
        }
        Ok(())
    }

    /// A wrong stamp that fits the past, as an input's always does, makes the right ones after it
    /// look impossible. So one stamp is blamed in place of several, if the row fits without it.
    fn seek_one_cause(&mut self, stamps: &[Option<f64>]) -> Result<(), Error> {
        let first = self.order.iter().position(|&event| self.rejected[event]);
        let mut suspect = first.unwrap_or(0);
        for _ in 0..SUSPECTS {
            let earlier = &self.order[..suspect];
            let Some(position) = earlier.iter().rposition(|&event| stamps[event].is_some()) else {
                break;
            };
            suspect = position;
            if self.attempt(stamps, |position| position != suspect, false)? {
                self.rejected.fill(false);
                self.rejected[self.order[suspect]] = true;
                return Ok(());
            }
        }
        self.attempt(stamps, |_| true, true).map(drop)
    }

    /// Contracts the prior box with the stamps whose positions in firing order are `chosen`, and
    /// says whether any of it is left. If `is_lenient`, it passes over the rejected stamps, and
    /// rejects those that their own equations refute.
    fn attempt(
        &mut self,
        stamps: &[Option<f64>],
        chosen: impl Fn(usize) -> bool,
        is_lenient: bool,
    ) -> Result<bool, Error> {
        self.cells.copy_from_slice(&self.prior);
        for position in 0..self.order.len() {
            let event = self.order[position];
            let is_believed = chosen(position) && !(is_lenient && self.rejected[event]);
            if let Some(stamp) = stamps[event].filter(|_| is_believed) {
                self.cells[self.starts[event]] = Interval::point(stamp)?;
                if self.narrow(event, 0)? {
                    continue;
                } else if !is_lenient {
                    return Ok(false);
                }
                self.rejected[event] = true;
                self.cells[self.starts[event]] = Interval::ENTIRE;
            }
            self.narrow(event, 0)?;
        }
        for back in 0..self.rows {
            for position in (0..self.order.len()).rev() {
                let event = self.order[position];
                if !(self.raise_followers(event, back) && self.narrow(event, back)?) {
                    return Ok(false);
                }
            }
        }
        for back in (0..self.rows).rev() {
            for position in 0..self.order.len() {
                if !self.narrow(self.order[position], back)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Says whether each follower of a firing has a time left.
    fn raise_followers(&mut self, event: usize, back: usize) -> bool {
        let lower = self.bounds(event, back).lower();
        let lower = lower - 2.0 * ROUNDING * lower.abs();
        self.followers[event].iter().all(|follower| {
            let row = back.checked_add_signed(follower.lag);
            row.filter(|&row| row < self.rows).is_none_or(|row| {
                let later = Interval::new(lower + follower.gap, f64::INFINITY);
                let cell = &mut self.cells[self.starts[follower.event] + row];
                *cell = cell.intersection(later.unwrap_or(Interval::ENTIRE));
                !cell.is_empty()
            })
        })
    }

    /// Applies the equation of one firing. If it has no solution, the box stays as it was.
    fn narrow(&mut self, event: usize, back: usize) -> Result<bool, Error> {
        let Some(Equation { contractor, terms }) = &mut self.equations[event] else {
            return Ok(true);
        };
        let operands = &mut self.operands[..=2 * terms.len()];
        let own = self.starts[event] + back;
        let z = self.cells[own];
        operands[0] = z;
        // A log's sums were rounded, so its delays can lie just outside their supports. Only z's
        // present bounds can move a term, so their size is the one that counts.
        let size = finite_size(z.lower()).max(finite_size(z.upper()));
        let slack = |delay: f64| ROUNDING * (size + finite_size(delay));
        for (j, &(cell, (least, most))) in (1..).zip(&*terms) {
            operands[j] = self.cells[cell + back];
            operands[terms.len() + j] = Interval::new(least - slack(least), most + slack(most))?;
        }
        if !contractor.narrow(operands)? {
            return Ok(false);
        }
        self.cells[own] = operands[0];
        for (operand, &(cell, _)) in operands[1..].iter().zip(&*terms) {
            self.cells[cell + back] = *operand;
        }
        Ok(true)
    }
}

fn finite_size(value: f64) -> f64 {
    if value.is_finite() { value.abs() } else { 0.0 }
}

/// The hull of two intervals, but for the sides on which the second is unbounded.
pub(super) fn conceded(own: Interval, other: Interval) -> Interval {
    [other.lower(), other.upper()]
        .into_iter()
        .filter_map(|bound| Interval::point(bound).ok())
        .fold(own, Interval::hull)
}

pub(super) fn persist_interval(interval: &mut Interval, tape: &mut Tape) {
    let mut ends = [interval.lower(), interval.upper()];
    tape.floats(&mut ends);
    *interval = Interval::new(ends[0], ends[1]).unwrap_or(Interval::ENTIRE);
}

impl Persist for Window {
    fn persist(&mut self, tape: &mut Tape) {
        tape.index(&mut self.rows, self.depth + 1);
        for cell in &mut self.cells {
            persist_interval(cell, tape);
        }
    }
}
