//! Telling a wrong stamp of an input from a real pause.
//!
//! No delay predicts an input, so only the stamps downstream can refute it, and they may come rows
//! later. A second run therefore goes on without a suspect stamp, and takes over if it finds fewer
//! of them impossible or nearly so.

use std::mem;

use super::plan::Plan;
use super::run::Run;
use crate::history::EPSILON;
use crate::state::{Persist, Tape};

/// The rows that a trial lasts, beyond those that the input's places take to pass it on.
const ROWS: usize = 8;

/// A stamp this many deviations from its input's pace is odd.
const ODD: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
struct Suspect {
    event: usize,
    /// How late it is for its pace, in deviations; NaN if there is no pace yet.
    surprise: f64,
    is_odd: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Trial {
    /// The run without the suspect stamp, while `rows_left` lasts.
    rival: Run,
    rows_left: usize,
    /// How many more misfits the run with the suspect may meet than its rival.
    credit: u64,
    /// The events with no incoming place.
    sources: Vec<usize>,
    /// By event, the least time that the row's inputs allow, and the input that sets it.
    floors: Vec<(f64, usize)>,
    kept: Vec<Option<f64>>,
}

impl Trial {
    pub(super) fn new(plan: &Plan, run: &Run) -> Option<Self> {
        let events = plan.order.len();
        let sources = (0..events).filter(|&event| plan.links[event].is_empty());
        let sources: Vec<_> = sources.collect();
        (!sources.is_empty()).then(|| Self {
            rival: run.clone(),
            rows_left: 0,
            credit: 0,
            sources,
            floors: vec![(EPSILON, 0); events],
            kept: vec![None; events],
        })
    }

    /// Gives a row to `run`, and replaces it with the rival once that explains the log better.
    pub(super) fn step(&mut self, plan: &Plan, run: &mut Run, stamps: &[Option<f64>]) {
        if let Some(suspect) = self.suspect(plan, run, stamps) {
            let Suspect { event, .. } = suspect;
            self.rival.copy_from(run);
            self.rows_left = ROWS + plan.depths[event].min(ROWS * ROWS);
            // One contradiction could be the fault of either stamp, so the pace decides.
            self.credit = u64::from(!suspect.is_odd);
            self.kept.copy_from_slice(stamps);
            self.kept[event] = None;
            self.rival.step(plan, &self.kept);
            self.rival.flag(plan, event, suspect.surprise);
        } else if self.rows_left > 0 {
            self.rival.step(plan, stamps);
        } else {
            return run.step(plan, stamps);
        }
        run.step(plan, stamps);
        self.rows_left -= 1;
        let (with, without) = (run.update.misfits, self.rival.update.misfits);
        if with > without.saturating_add(self.credit) {
            mem::swap(run, &mut self.rival);
            self.rows_left = 0;
        } else if without > with {
            self.rows_left = 0;
        }
    }

    /// An input that comes too late for a stamp of its row, or else the one farthest off its pace.
    fn suspect(&mut self, plan: &Plan, run: &Run, stamps: &[Option<f64>]) -> Option<Suspect> {
        let refuted = self.refuted(plan, run, stamps);
        let judge = |run: &Run, event: usize| {
            let (stamp, (usual, doubt)) = (stamps[event]?, run.unseen.next(event));
            let (lateness, deviation) = (stamp - usual.mean, usual.variance.sqrt());
            let is_known = usual.mean > EPSILON;
            let surprise = lateness / deviation.max(1e-9 * plan.scale);
            Some(Suspect {
                event,
                surprise: if is_known { surprise } else { f64::NAN },
                is_odd: is_known && lateness.abs() > ODD * deviation + doubt + plan.scale,
            })
        };
        if let Some(event) = refuted {
            return judge(run, event);
        }
        // The stamp after a wrong one is odd only to the run that believed it.
        let is_new = |event| {
            self.rows_left == 0 || judge(&self.rival, event).is_some_and(|other| other.is_odd)
        };
        let suspects = self.sources.iter().filter_map(|&event| judge(run, event));
        suspects
            .filter(|suspect| suspect.is_odd && is_new(suspect.event))
            .max_by(|a, b| a.surprise.abs().total_cmp(&b.surprise.abs()))
    }

    /// The first input from which even the shortest delays overshoot a stamp.
    fn refuted(&mut self, plan: &Plan, run: &Run, stamps: &[Option<f64>]) -> Option<usize> {
        for &event in &plan.order {
            let links = plan.links[event].iter().filter(|link| link.tokens == 0);
            let floors = links.map(|link| {
                let (floor, input) = self.floors[link.from];
                (floor + link.delay.shortest, input)
            });
            let floor = floors.max_by(|a, b| a.0.total_cmp(&b.0));
            let (floor, input) = floor.unwrap_or((EPSILON, event));
            self.floors[event] = match stamps[event] {
                Some(stamp) if plan.links[event].is_empty() => (stamp, event),
                Some(stamp) if stamp + run.update.resolution.tolerance(stamp) < floor => {
                    return Some(input);
                }
                _ => (floor, input),
            };
        }
        None
    }
}

impl Persist for Trial {
    fn persist(&mut self, tape: &mut Tape) {
        tape.index(&mut self.rows_left, ROWS + ROWS * ROWS);
        if self.rows_left > 0 {
            tape.word(&mut self.credit);
            self.rival.persist(tape);
        }
    }
}
