//! One reading of the log, row by row.

use super::plan::Plan;
use super::summary::Summary;
use super::update::Update;
use crate::history::{EPSILON, History};
use crate::state::{Persist, Tape};
use crate::unseen::Unseen;
use crate::{Error, Estimate, Status};

#[derive(Clone, Debug)]
pub(super) struct Run {
    pub(super) update: Update,
    /// The mean times, from which `unseen` guesses.
    means: History,
    pub(super) unseen: Unseen,
    /// The row's stamps, with those that constant delays imply.
    implied: Vec<Option<f64>>,
    summary: Summary,
}

impl Run {
    pub(super) fn new(plan: &Plan, seed: u64) -> Result<Self, Error> {
        Ok(Self {
            update: Update::new(plan, seed),
            means: History::new(&plan.graph, "the particle filter")?,
            unseen: Unseen::new(&plan.graph),
            implied: vec![None; plan.order.len()],
            summary: Summary::new(plan),
        })
    }

    /// Takes on the state of another run of the same plan, without allocating.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.update.copy_from(&other.update);
        self.means.copy_from(&other.means);
        self.unseen.copy_from(&other.unseen);
    }

    pub(super) fn step(&mut self, plan: &Plan, stamps: &[Option<f64>]) {
        self.imply(plan, stamps);
        self.means.advance();
        self.update.start_row(plan, stamps);
        self.unseen.survey(&self.implied, &self.means, |place| {
            let times = &self
                .update
                .cloud
                .firing(place.from, place.tokens as usize)
                .times;
            // The truth can lie beyond all particles.
            times.high + 3.0 * times.deviation()
        });
        for &event in &plan.order {
            self.fire(plan, event, stamps);
        }
        for event in (0..stamps.len()).filter(|&event| stamps[event].is_none()) {
            let firing = self.update.cloud.firing_mut(event, 0);
            (firing.status, firing.surprise) = (Status::Estimated, f64::NAN);
        }
        self.sum_up(plan, 0);
        for event in 0..stamps.len() {
            let mean = self.summary.estimate.time(event);
            self.means.set(event, mean.unwrap_or(EPSILON));
        }
    }

    /// Flags an event whose stamp was kept from the last row.
    pub(super) fn flag(&mut self, plan: &Plan, event: usize, surprise: f64) {
        let firing = self.update.cloud.firing_mut(event, 0);
        (firing.status, firing.surprise) = (Status::Outlier, surprise);
        self.sum_up(plan, 0);
    }

    /// The row that was last summed up.
    pub(super) fn estimate(&self) -> &Estimate {
        &self.summary.estimate
    }

    /// Sums up the row that came `back` rows before the last.
    pub(super) fn sum_up(&mut self, plan: &Plan, back: usize) -> &Estimate {
        let rounding = self.update.resolution.rounding();
        let Update { cloud, scratch, .. } = &mut self.update;
        self.summary.write(plan, cloud, back, rounding, scratch);
        self.estimate()
    }

    fn imply(&mut self, plan: &Plan, stamps: &[Option<f64>]) {
        self.implied.copy_from_slice(stamps);
        for &event in plan.order.iter().rev() {
            if let (Some(stamp), Some(link)) = (self.implied[event], plan.rigid_link(event)) {
                self.implied[link.from].get_or_insert(stamp - link.delay.mean);
            }
        }
    }

    fn fire(&mut self, plan: &Plan, event: usize, stamps: &[Option<f64>]) {
        let update = &mut self.update;
        let Some(stamp) = self.implied[event] else {
            return update.predict(plan, event, || self.unseen.guess(event));
        };
        // A stamp that was passed back to its cause has been judged there.
        let passed_to = plan.rigid_link(event).filter(|link| {
            stamps[link.from].is_none() && self.implied[link.from] == Some(stamp - link.delay.mean)
        });
        let Some(link) = passed_to else {
            return update.observe(plan, event, stamp, &self.implied);
        };
        update.draw(plan, event);
        let cause = update.cloud.firing(link.from, 0);
        let (status, surprise) = (cause.status, cause.surprise);
        if status == Status::Observed {
            update.settle(event, stamp, surprise);
        } else {
            let firing = update.cloud.firing_mut(event, 0);
            (firing.status, firing.surprise) = (status, surprise);
        }
    }
}

impl Persist for Run {
    fn persist(&mut self, tape: &mut Tape) {
        self.update.persist(tape);
        self.means.persist(tape);
        self.unseen.persist(tape);
    }
}
