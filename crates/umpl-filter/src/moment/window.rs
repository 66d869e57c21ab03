//! The rows that can still be revised, with their estimates put in order.
//!
//! A linear update knows no least delay, so after a very early stamp it would put an event before
//! its cause.

use super::belief::Belief;
use super::bound::Bound;
use super::plan::{Plan, Ring, turn};
use super::screen::Ruling;
use super::shape::Shape;
use crate::history::EPSILON;
use crate::state::{Persist, Tape};
use crate::{EventTime, Status};

#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    /// The estimate, or the stamp if that is believed.
    time: f64,
    /// The latest time that the stamps downstream allow.
    ceiling: f64,
    /// The earliest time that those upstream allow.
    floor: f64,
    /// NaN for none.
    surprise: f64,
    is_stamped: bool,
    is_believed: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Window {
    /// A ring of `lag + 1` rows, each by event.
    cells: Vec<Cell>,
    /// Where the last row starts.
    head: usize,
    /// For each of those rows, the last row up to it whose stamps went back in time, from 1.
    breaks: Vec<u64>,
    /// For each of those rows, how long everything stood still before it.
    stops: Vec<f64>,
    /// The last time and floor of each firing that has left, in the rings of the covariance's rows.
    past: Vec<[f64; 2]>,
    /// By cell, if the graph has classes: its 5% and 95% points in deviations from its mean, or NaN
    /// where its shape tells them.
    points: Vec<[f64; 2]>,
}

impl Window {
    pub(super) fn new(plan: &Plan, initial: impl Fn(usize) -> f64) -> Self {
        let rings = plan.nodes.iter();
        Self {
            cells: vec![Cell::default(); (plan.lag + 1) * plan.nodes.len()],
            head: 0,
            points: vec![
                [f64::NAN; 2];
                usize::from(plan.has_classes) * (plan.lag + 1) * plan.nodes.len()
            ],
            breaks: vec![0; plan.lag + 1],
            stops: vec![0.0; plan.lag + 1],
            past: rings
                .flat_map(|node| vec![[initial(node.event); 2]; node.ring.len])
                .collect(),
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.head = other.head;
        self.cells.copy_from_slice(&other.cells);
        self.breaks.copy_from_slice(&other.breaks);
        self.stops.copy_from_slice(&other.stops);
        self.past.copy_from_slice(&other.past);
        self.points.copy_from_slice(&other.points);
    }

    /// Starts a row. No order is kept across a break.
    #[inline]
    pub(super) fn begin(&mut self, plan: &Plan, row: u64, ruling: Ruling) {
        let depth = self.breaks.len();
        let last = self.breaks[turn(row, 1, depth)];
        self.breaks[turn(row, 0, depth)] = if ruling.is_break { row } else { last };
        self.stops[turn(row, 0, depth)] = ruling.shift.at_least(0.0);
        self.head = start(plan, row, 0);
    }

    /// How long everything stood still before the row `back` rows before `row`.
    pub(super) fn stop(&self, row: u64, back: usize) -> f64 {
        self.stops[turn(row, back, self.stops.len())]
    }

    #[inline]
    pub(super) fn note(
        &mut self,
        event: usize,
        stamp: Option<f64>,
        is_believed: bool,
        surprise: Option<f64>,
    ) {
        let time = stamp.unwrap_or(EPSILON);
        self.cells[self.head + event] = Cell {
            time,
            ceiling: if is_believed { time } else { f64::INFINITY },
            floor: time,
            surprise: surprise.unwrap_or(f64::NAN),
            is_stamped: stamp.is_some(),
            is_believed,
        };
    }

    /// Notes what the classes together say of an event of this row.
    pub(super) fn describe(
        &mut self,
        event: usize,
        points: Option<[f64; 2]>,
        surprise: Option<f64>,
    ) {
        self.points[self.head + event] = points.unwrap_or([f64::NAN; 2]);
        let cell = &mut self.cells[self.head + event];
        cell.surprise = surprise.unwrap_or(cell.surprise);
    }

    /// Pulls each estimate back before the stamps downstream, then pushes it after its causes.
    #[inline(always)]
    pub(super) fn settle(&mut self, plan: &Plan, belief: &Belief, row: u64) {
        if plan.lag == 0 {
            // With the lag known, most of the work on rings compiles away.
            return self.settle_last(0, 1, plan, belief, row);
        }
        for cell in self.cells.iter_mut().filter(|cell| !cell.is_believed) {
            cell.ceiling = f64::INFINITY;
        }
        let depth = usize::try_from(row).map_or(plan.lag + 1, |rows| rows.min(plan.lag + 1));
        self.settle_last(plan.lag, depth, plan, belief, row);
    }

    #[inline(always)]
    fn settle_last(&mut self, lag: usize, depth: usize, plan: &Plan, belief: &Belief, row: u64) {
        let (cells, left, breaks) = (&mut self.cells[..], &mut self.past[..], &self.breaks[..]);
        let (head, size) = (if lag == 0 { 0 } else { self.head }, cells.len());
        let start = |back: usize| {
            let behind = back * plan.nodes.len();
            head.checked_sub(behind)
                .unwrap_or_else(|| head + size - behind)
        };
        for back in 0..depth {
            let (here, reach) = (
                start(back),
                reach(breaks[turn(row, back, lag + 1)], row - back as u64),
            );
            for node in plan.nodes.iter().rev() {
                let ceiling = cells[here + node.event].ceiling;
                if ceiling == f64::INFINITY {
                    continue;
                }
                for link in &node.links {
                    if back + link.tokens < depth && link.tokens as u64 <= reach {
                        let cause = &mut cells[start(back + link.tokens) + link.from];
                        if !cause.is_believed {
                            cause.ceiling = cause.ceiling.at_most(ceiling - link.law.support.0);
                        }
                    }
                }
            }
        }
        for back in (0..depth).rev() {
            let (here, reach) = (
                start(back),
                reach(breaks[turn(row, back, lag + 1)], row - back as u64),
            );
            let past = |ring: Ring, tokens| ring.slot(row - back as u64, tokens).row;
            for node in &plan.nodes {
                let Cell {
                    mut time,
                    mut floor,
                    ceiling,
                    is_believed,
                    ..
                } = cells[here + node.event];
                if !is_believed {
                    time = belief.shapes[node.time_column(lag, row, back)].mean;
                    floor = EPSILON;
                    for link in node.links.iter().filter(|link| link.tokens as u64 <= reach) {
                        let [cause, earliest] = if back + link.tokens < depth {
                            let cause = cells[start(back + link.tokens) + link.from];
                            [cause.time, cause.floor]
                        } else {
                            left[past(link.ring, link.tokens)]
                        };
                        time = time.at_least(cause + link.law.support.0);
                        floor = floor.at_least(earliest + link.law.support.0);
                    }
                    let cell = &mut cells[here + node.event];
                    (time, floor) = (time.at_most(ceiling), floor.at_most(ceiling));
                    (cell.time, cell.floor) = (time, floor);
                }
                if back == lag {
                    // A guess at an input is too rough to hold later rows to.
                    let is_guess = node.links.is_empty() && !is_believed;
                    left[past(node.ring, 0)] = [if is_guess { EPSILON } else { time }, floor];
                }
            }
        }
    }

    /// The law of an event of the last row, moved into order, and the latest that it can be.
    pub(super) fn law(&self, plan: &Plan, belief: &Belief, row: u64, event: usize) -> (Shape, f64) {
        let cell = self.cells[self.head + event];
        let shape = belief.shapes[plan.nodes[plan.ranks[event]].time_column(plan.lag, row, 0)];
        (
            Shape {
                mean: cell.time,
                ..shape
            },
            cell.ceiling,
        )
    }

    /// The events of the row `back` rows before the last.
    #[inline(always)]
    pub(super) fn read(
        &self,
        plan: &Plan,
        belief: &Belief,
        (row, back): (u64, usize),
        events: &mut [Option<EventTime>],
    ) {
        let here = start(plan, row, back);
        let cells = &self.cells[here..];
        for node in &plan.nodes {
            let Cell {
                time,
                floor,
                ceiling,
                surprise,
                is_stamped,
                is_believed,
            } = cells[node.event];
            let (mut interval, mut status) = ((time, time), Status::Observed);
            if !is_believed {
                let shape = belief.shapes[node.time_column(plan.lag, row, back)];
                let mean = shape.mean.at_least(floor).at_most(ceiling);
                let (lower, upper) = match self.points.get(here + node.event) {
                    Some(points) if !points[0].is_nan() => points
                        .map(|point| mean + point * shape.variance.sqrt())
                        .into(),
                    _ => Shape { mean, ..shape }.interval(),
                };
                interval = (
                    lower.at_least(floor).at_most(time),
                    upper.at_most(ceiling).at_least(time),
                );
                status = if is_stamped {
                    Status::Outlier
                } else {
                    Status::Estimated
                };
            }
            events[node.event] = (time > EPSILON).then_some(EventTime {
                time,
                interval: Some(interval),
                status,
                surprise: (!surprise.is_nan()).then_some(surprise),
            });
        }
    }
}

/// How many rows before `row` are still in order with it, given its last break.
#[inline]
fn reach(last_break: u64, row: u64) -> u64 {
    match last_break {
        0 => u64::MAX,
        last => row.saturating_sub(last),
    }
}

/// Where the cells of the row `back` rows before `row` start.
#[inline]
fn start(plan: &Plan, row: u64, back: usize) -> usize {
    turn(row, back, plan.lag + 1) * plan.nodes.len()
}

impl Persist for Window {
    fn persist(&mut self, tape: &mut Tape) {
        let last_start = self.cells.len() - self.cells.len() / self.breaks.len();
        tape.index(&mut self.head, last_start + 1);
        for cell in &mut self.cells {
            for value in [
                &mut cell.time,
                &mut cell.ceiling,
                &mut cell.floor,
                &mut cell.surprise,
            ] {
                tape.float(value);
            }
            tape.flag(&mut cell.is_stamped);
            tape.flag(&mut cell.is_believed);
        }
        for row in &mut self.breaks {
            tape.word(row);
        }
        tape.floats(&mut self.stops);
        tape.floats(self.past.as_flattened_mut());
        tape.floats(self.points.as_flattened_mut());
    }
}
