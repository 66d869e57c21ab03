//! Intervals that are sure to hold the true times.

mod followers;
mod points;
mod window;

use std::collections::VecDeque;

use crate::limits::{check_graph, check_stamps};
use crate::state::{self, Persist, Tape};
use crate::{Distribution, Error, Estimate, Estimator, EventGraph};
use points::{Firing, Points};
use window::{Window, conceded};

/// A sum rounded to nearest, and a time read from decimals, are each off by a quarter of this
/// share of their size at most.
const ROUNDING: f64 = 2.0 * f64::EPSILON;

/// The rows that an online enclosure contracts, the last one included.
const ONLINE_DEPTH: usize = 4;

/// How many later rows revise a row of the smoother.
const SMOOTHER_LAG: usize = 8;

/// An event's stamps are believed over the past once this many in a row have contradicted it.
const PATIENCE: usize = 3;

/// Bounds every event by the least and greatest delays alone: if the log follows the model, the
/// true time lies in [`interval`](crate::EventTime::interval).
///
/// ```
/// use umpl_filter::{Distribution, Enclosure, Estimator, EventGraph, Status};
///
/// let line = EventGraph::builder()
///     .place("load", "weld", 0, Distribution::uniform(4.0, 6.0)?)
///     .place("weld", "pack", 0, Distribution::uniform(2.0, 4.0)?)
///     .build()?;
/// let mut enclosure = Enclosure::new(&line)?;
///
/// // Packing takes 4 at most, so welding cannot have ended before 5.
/// let weld = enclosure.step(&[Some(0.0), None, Some(9.0)])?.event(1).unwrap();
/// let (lower, upper) = weld.interval.unwrap();
/// assert!((lower - 5.0).abs() < 1e-12 && (upper - 6.0).abs() < 1e-12);
///
/// // No part gets through in 3.
/// let pack = enclosure.step(&[Some(20.0), None, Some(23.0)])?.event(2).unwrap();
/// assert_eq!(pack.status, Status::Outlier);
/// assert_eq!(enclosure.first_contradiction(), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Method
/// Each firing is a [`MaxOfSums`](interval_contractor::MaxOfSums). A step applies those of the new
/// row, and then sweeps back and forth over a window of rows. Where it is open which place held an
/// event up, a firing that waits for all the candidates is still raised. Bounds are rounded outward,
/// and each delay gets a few floats of play, since the sums in a log were rounded too. A step
/// allocates nothing and costs O(places + tokens), and up to log(events) times that for each
/// impossible stamp.
///
/// The [`time`](crate::EventTime::time) is the centre of the interval, or follows the mean delays
/// if that is unbounded.
///
/// # Contradictions
/// An empty box proves that the log contradicts the model, but not which stamp is at fault. The
/// ones that do not fit are set aside as [`Outlier`](crate::Status::Outlier)s. The fault may lie
/// with an earlier stamp, or with a breakdown, so a second box then starts afresh from the next
/// row, and the intervals are widened to its bounds wherever it has any. It replaces the first box
/// once three stamps of one event in a row have been set aside. The row of a contradiction has no
/// guarantee, and a later bound has one only if the later stamps alone give a finite bound.
///
/// # Limits
/// - The intervals can be wider than the set of possible times, since a box forgets how the times
///   depend on each other. For the same reason a contradiction can go unnoticed.
/// - A bound is infinite where nothing limits it: behind a delay with no greatest value, or an input
///   with no stamp. A normal delay passes on no bound at all.
/// - An initial time that the graph does not give is unknown, and so may be late. An event that no
///   stamp ever waits for then has no upper bound; give it an early initial time to rule that out.
#[derive(Clone, Debug)]
pub struct Enclosure {
    owner: u64,
    /// The box of all stamps that were not set aside.
    trusted: Window,
    /// While `probation` lasts, the box of the stamps since a contradiction.
    fresh: Window,
    /// How many more rows must fit before `fresh` is dropped.
    probation: usize,
    depth: usize,
    /// By event, how many of its last stamps were set aside, up to [`PATIENCE`].
    strikes: Vec<usize>,
    points: Points,
    /// The rows that can be asked for, the last one first.
    recent: VecDeque<Vec<Firing>>,
    rows: u64,
    /// 0 for none.
    first_contradiction: u64,
    estimate: Estimate,
}

impl Enclosure {
    /// The enclosure of each row by the stamps up to it. Its window has 4 rows.
    ///
    /// # Errors
    /// A graph with times beyond ±1e100, with a delay of infinite variance, or with more than 2²⁰
    /// firings to remember, is refused.
    pub fn new(graph: &EventGraph<Distribution>) -> Result<Self, Error> {
        Self::with_window(graph, ONLINE_DEPTH, 0)
    }

    /// An enclosure that goes on narrowing each row for 8 more, as [`revised`](Self::revised) shows.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn smoother(graph: &EventGraph<Distribution>) -> Result<Self, Error> {
        Self::with_window(graph, SMOOTHER_LAG + 1, SMOOTHER_LAG)
    }

    /// The row, counted from 1, with which the log was first proved to contradict the model.
    pub fn first_contradiction(&self) -> Option<u64> {
        Some(self.first_contradiction).filter(|&row| row > 0)
    }

    fn with_window(
        graph: &EventGraph<Distribution>,
        depth: usize,
        lag: usize,
    ) -> Result<Self, Error> {
        check_graph(graph)?;
        let count = graph.events().len();
        let points = Points::new(graph)?;
        let trusted = Window::new(graph, depth)?;
        // The bounds of the delays matter here, and their moments do not settle them.
        let supports: Vec<_> = graph
            .places()
            .iter()
            .map(|place| place.delay.support())
            .collect();
        Ok(Self {
            owner: state::owner(&format!("enclosure {lag} {supports:.6?}"), graph),
            fresh: trusted.clone(),
            trusted,
            probation: 0,
            depth,
            strikes: vec![0; count],
            points,
            recent: vec![vec![Firing::new(None); count]; lag + 1].into(),
            rows: 0,
            first_contradiction: 0,
            estimate: Estimate {
                events: vec![None; count],
                ..Estimate::default()
            },
        })
    }

    /// Gives the row to the boxes, and decides between them.
    fn contract(&mut self, stamps: &[Option<f64>]) -> Result<(), Error> {
        let fits = self.trusted.take(stamps)?;
        if !fits && self.first_contradiction == 0 {
            self.first_contradiction = self.rows;
        }
        let is_on_probation = self.probation > 0;
        let fits_afresh = is_on_probation && self.fresh.take(stamps)?;
        let mut has_lasted = false;
        for (event, strikes) in self.strikes.iter_mut().enumerate() {
            if self.trusted.rejected[event] {
                *strikes = PATIENCE.min(*strikes + 1);
                has_lasted |= *strikes == PATIENCE && !self.fresh.rejected[event];
            } else if stamps[event].is_some() {
                *strikes = 0;
            }
        }
        if is_on_probation && has_lasted {
            std::mem::swap(&mut self.trusted, &mut self.fresh);
            self.strikes.fill(0);
            self.probation = 0;
        } else if !fits || (is_on_probation && !fits_afresh) {
            self.probation = self.depth;
            if !fits_afresh {
                self.fresh.forget();
            }
        } else if is_on_probation && self.strikes.iter().all(|&strikes| strikes == 0) {
            self.probation -= 1;
            if self.probation == 0 {
                self.trusted.concede(&self.fresh);
            }
        }
        Ok(())
    }

    fn report(&mut self, back: usize) -> &Estimate {
        for (known, firing) in self.estimate.events.iter_mut().zip(&self.recent[back]) {
            *known = firing.report();
        }
        &self.estimate
    }
}

impl Estimator for Enclosure {
    fn step(&mut self, stamps: &[Option<f64>]) -> Result<&Estimate, Error> {
        check_stamps(&self.points.graph, stamps)?;
        self.rows += 1;
        self.contract(stamps)?;
        self.recent.rotate_right(1);
        for (firing, &stamp) in self.recent[0].iter_mut().zip(stamps) {
            *firing = Firing::new(stamp);
        }
        // Rows from before a fresh start keep the bounds that they had.
        for (back, row) in self.recent.iter_mut().enumerate().take(self.trusted.rows()) {
            for (event, firing) in row.iter_mut().enumerate() {
                firing.bounds = self.trusted.bounds(event, back);
                if self.probation > 0 && back < self.fresh.rows() {
                    firing.bounds = conceded(firing.bounds, self.fresh.bounds(event, back));
                }
            }
            match back {
                0 => self.points.choose(row),
                _ => self.points.revise(row),
            }
        }
        Ok(self.report(0))
    }

    fn lag(&self) -> usize {
        self.recent.len() - 1
    }

    fn revised(&mut self, back: usize) -> Option<&Estimate> {
        if back == 0 || back > self.lag() || back as u64 >= self.rows {
            return None;
        }
        Some(self.report(back))
    }

    fn save(&self) -> Result<Vec<u8>, Error> {
        Ok(state::save(self, self.owner))
    }

    fn restore(&mut self, state: &[u8]) -> Result<(), Error> {
        let owner = self.owner;
        state::restore(self, owner, state)
    }
}

impl Persist for Enclosure {
    fn persist(&mut self, tape: &mut Tape) {
        self.trusted.persist(tape);
        self.fresh.persist(tape);
        self.points.history.persist(tape);
        tape.index(&mut self.probation, self.depth + 1);
        tape.word(&mut self.rows);
        tape.word(&mut self.first_contradiction);
        for strikes in &mut self.strikes {
            tape.index(strikes, PATIENCE + 1);
        }
        for firing in self.recent.iter_mut().flatten() {
            firing.persist(tape);
        }
    }
}
