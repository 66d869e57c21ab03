//! One reading of the log: which stamps it believes, and what follows from them.

use super::belief::Belief;
use super::bound::Bound;
use super::firing::Workspace;
use super::plan::{Node, Plan};
use super::screen::{DEVIATIONS, Ruling};
use super::shape::Shape;
use super::window::Window;
use crate::history::EPSILON;
use crate::pace::Pace;
use crate::state::{Persist, Tape};
use crate::unseen::Unseen;
use crate::{Distribution, EventGraph};

/// For how many rows after a jump the stamps may jump as far again.
const AFTERSHOCKS: u64 = 6;

/// For how many more rows the events far from it may still be settling.
const SETTLING: u64 = 12;

/// How much of an input's heat is left after a row.
const COOLING: f64 = 0.95;

/// What is remembered of an event beside its times.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Habit {
    pub(super) pace: Pace,
    /// For an input with no pace, how often it was needed lately. Above 1 it may come at any time.
    heat: f64,
    /// How many of its stamps in a row were impossibly late, or early if negative.
    pub(super) streak: f64,
    /// The row and the stamp of the last of them.
    pub(super) last_conflict: (u64, f64),
}

impl Habit {
    /// Whether a source with no stamp may have come at any time.
    pub(super) fn is_open(&self) -> bool {
        !self.pace.is_known() && (self.heat > 1.0 || self.pace.is_seen())
    }

    /// The delay of the place that would lead from a source to itself.
    #[inline]
    pub(super) fn gap(&self, row: u64) -> Shape {
        let (gap, third) = self.pace.gap(row);
        Shape::skewed(gap.mean, gap.variance, third)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Track {
    /// The rows taken so far.
    pub(super) row: u64,
    /// The rows begun since an event that waits for places had a stamp.
    pub(super) blind_rows: f64,
    pub(super) belief: Belief,
    pub(super) window: Window,
    /// By event.
    pub(super) habits: Vec<Habit>,
    /// The last row in which stamps may jump, and how far.
    pub(super) shock: (u64, f64),
}

impl Track {
    pub(super) fn new(graph: &EventGraph<Distribution>, plan: &Plan) -> Self {
        let mut belief = Belief::new(plan);
        let initial = |event: usize| graph.events()[event].initial().get();
        for Node { event, ring, .. } in &plan.nodes {
            belief.shapes[ring.first.column..][..ring.len].fill(Shape::exact(initial(*event)));
        }
        let habit = Habit {
            // Enough for three rows, by which a logged input has usually been seen.
            heat: 1.15,
            ..Habit::default()
        };
        Self {
            row: 0,
            blind_rows: 0.0,
            belief,
            window: Window::new(plan, initial),
            habits: vec![habit; plan.nodes.len()],
            shock: (0, 0.0),
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        (self.row, self.shock) = (other.row, other.shock);
        self.blind_rows = other.blind_rows;
        self.belief.copy_from(&other.belief);
        self.window.copy_from(&other.window);
        self.habits.copy_from_slice(&other.habits);
    }

    /// Whether a stamp of the next row that is off by `miss` may be an echo of a recent jump.
    pub(super) fn is_shaken(&self, miss: f64) -> bool {
        self.row < self.shock.0 && miss.abs() <= 1.25 * self.shock.1
    }

    /// The size of a jump that was believed lately, or 0.
    pub(super) fn recent_jump(&self) -> f64 {
        f64::from(self.row < self.shock.0.saturating_add(SETTLING)) * self.shock.1
    }

    /// Takes a row, of whose `stamps` it believes those that are `kept`.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        plan: &Plan,
        tools: (&mut Unseen, &mut Workspace),
        (stamps, kept): (&[Option<f64>], &[Option<f64>]),
        ruling: Ruling,
    ) {
        self.fire_all(
            plan,
            tools,
            (stamps, kept),
            ruling,
            #[inline(always)]
            |track, work, node, guess| track.fire(plan, work, node, kept, guess),
        );
        self.window.settle(plan, &self.belief, self.row);
    }

    /// A step that leaves the window unsettled, and lets `fire` do as [`fire`](Self::fire) does.
    #[inline(always)]
    pub(super) fn fire_all(
        &mut self,
        plan: &Plan,
        (unseen, workspace): (&mut Unseen, &mut Workspace),
        (stamps, kept): (&[Option<f64>], &[Option<f64>]),
        ruling: Ruling,
        mut fire: impl FnMut(&mut Self, &mut Workspace, &Node, &dyn Fn() -> Shape) -> Shape,
    ) {
        if ruling.jump > 0.0 && !self.is_shaken(ruling.jump) {
            self.shock = (self.row + 1 + AFTERSHOCKS, ruling.jump);
        }
        self.row += 1;
        self.blind_rows += 1.0;
        let row = self.row;
        if ruling.shift != 0.0 {
            self.shift(plan, ruling.shift);
        }
        self.window.begin(plan, row, ruling);
        let is_surveyed = ruling.needs_guesses || ruling.blames_input;
        if is_surveyed {
            self.survey(plan, unseen, kept);
        }
        let (stamps, kept) = (&stamps[..plan.nodes.len()], &kept[..plan.nodes.len()]);
        for node in &plan.nodes {
            let (event, stamp) = (node.event, kept[node.event]);
            let guess = || {
                if is_surveyed {
                    unseen.guess(event).into()
                } else {
                    Shape::EPSILON
                }
            };
            let habit = &mut self.habits[event];
            if stamps[event].is_some() && habit.last_conflict.0 != row {
                habit.streak = 0.0;
            }
            let mut lateness = None;
            if node.links.is_empty() {
                let is_placed = is_surveyed && stamp.is_none() && unseen.is_placed(event);
                let is_free = is_placed && (ruling.blames_input || habit.is_open());
                habit.heat = (COOLING * habit.heat).at_least(0.01) + f64::from(is_free);
                let last = &mut self.belief.shapes[node.ring.first.column];
                match stamp {
                    // One exact time follows another, and the covariances stay zero.
                    Some(stamp) if node.ring.len == 1 && last.variance == 0.0 => {
                        *last = Shape::exact(stamp);
                        habit.pace.record(row, stamp);
                    }
                    _ => self.arrive(plan, node, stamp, is_free.then(guess)),
                }
            } else {
                let predicted = fire(self, workspace, node, &guess);
                lateness = stamps[event].and_then(|stamp| surprise(predicted, stamp));
            }
            self.window
                .note(event, stamps[event], stamp.is_some(), lateness);
        }
        if plan.lag > 0 {
            for node in &plan.nodes {
                let slot = node.ring.slot(row, 0);
                let (column, shape) = (
                    node.time_column(plan.lag, row, 0),
                    self.belief.shapes[slot.column],
                );
                self.belief.set_passive(plan, column, shape, &[(slot, 1.0)]);
            }
        }
    }

    /// Moves the past by a step of the clock, whose size is only roughly known.
    fn shift(&mut self, plan: &Plan, step: f64) {
        for node in &plan.nodes {
            self.habits[node.event].pace.shift(step);
            for back in 0..node.ring.len {
                let slot = node.ring.slot(self.row, back);
                if self.belief.shapes[slot.column].mean > EPSILON {
                    self.belief.shapes[slot.column].mean += step;
                    self.belief.loosen(slot, (3.0 * plan.scale).powi(2));
                }
            }
        }
    }

    fn survey(&self, plan: &Plan, unseen: &mut Unseen, kept: &[Option<f64>]) {
        let past = |event: usize, back| {
            let slot = plan.nodes[plan.ranks[event]].ring.slot(self.row, back);
            let time = self.belief.shapes[slot.column].moments();
            (time, time.at(DEVIATIONS))
        };
        unseen.explain(
            kept,
            |event| self.habits[event].pace.forecast(self.row),
            |place| past(place.from, place.tokens as usize),
        );
    }
}

/// How many standard deviations late a stamp is.
fn surprise(predicted: Shape, stamp: f64) -> Option<f64> {
    let lateness = stamp - predicted.mean;
    let is_rounding = lateness.abs() <= 16.0 * f64::EPSILON * stamp.abs();
    (predicted.mean > EPSILON).then(|| {
        if is_rounding {
            0.0
        } else {
            lateness / predicted.variance.sqrt()
        }
    })
}

impl Persist for Track {
    fn persist(&mut self, tape: &mut Tape) {
        tape.word(&mut self.row);
        tape.float(&mut self.blind_rows);
        tape.word(&mut self.shock.0);
        tape.float(&mut self.shock.1);
        self.belief.persist(tape);
        self.window.persist(tape);
        for habit in &mut self.habits {
            habit.pace.persist(tape);
            tape.word(&mut habit.last_conflict.0);
            for value in [
                &mut habit.heat,
                &mut habit.streak,
                &mut habit.last_conflict.1,
            ] {
                tape.float(value);
            }
        }
    }
}
