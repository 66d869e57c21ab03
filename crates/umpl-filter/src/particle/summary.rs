//! From particles to an [`Estimate`].

use super::cloud::Cloud;
use super::column::Column;
use super::plan::Plan;
use crate::{Estimate, EventTime, PlaceDelay, Status};

#[derive(Clone, Debug)]
pub(super) struct Summary {
    pub(super) estimate: Estimate,
    /// By event, the latest time that the stamps downstream allow.
    latest: Vec<f64>,
    blurred: Column,
}

impl Summary {
    pub(super) fn new(plan: &Plan) -> Self {
        let places = usize::from(plan.follows_places) * plan.graph.places().len();
        Self {
            estimate: Estimate {
                events: vec![None; plan.order.len()],
                places: vec![None; places],
                ..Estimate::default()
            },
            latest: vec![0.0; plan.order.len()],
            blurred: Column::new(0.0, plan.particles),
        }
    }

    /// Sums up the row that came `back` rows before the last. Every time is measured from stamps,
    /// so its interval allows for their `rounding`.
    pub(super) fn write(
        &mut self,
        plan: &Plan,
        cloud: &Cloud,
        back: usize,
        rounding: f64,
        scratch: &mut [f64],
    ) {
        for (event, known) in self.estimate.events.iter_mut().enumerate() {
            let firing = cloud.firing(event, back);
            let time = if firing.status == Status::Observed {
                Some(EventTime::observed(firing.stamp))
            } else {
                let mut times = &firing.times;
                let mean = times.mean();
                if rounding > 0.0 && times.is_timed() {
                    self.blurred.blur(times, rounding);
                    times = &self.blurred;
                }
                let (lower, upper) = times.interval(rank(plan.particles, firing.kinship), scratch);
                // A rare long delay can pull the mean past the 95% point.
                EventTime::estimated(mean, Some((lower.min(mean), upper.max(mean))))
            };
            *known = time.map(|time| EventTime {
                status: firing.status,
                surprise: Some(firing.surprise).filter(|score| !score.is_nan()),
                ..time
            });
            let Some(waits) = cloud.waits(event, back) else {
                continue;
            };
            for ((index, link), delays) in (0..).zip(&plan.links[event]).zip(&waits.delays) {
                let bound = waits.binders.iter().filter(|&&binder| binder == index);
                self.estimate.places[link.place] = delays.is_timed().then(|| PlaceDelay {
                    delay: delays.mean(),
                    binding: bound.count() as f64 / plan.particles as f64,
                });
            }
        }
        self.keep_order(plan, rounding);
    }

    /// Particles that were moved onto a stamp can break precedence. This pulls each estimate back
    /// before the stamps downstream, and then pushes it after its causes.
    fn keep_order(&mut self, plan: &Plan, rounding: f64) {
        let events = &mut self.estimate.events;
        let causes = |event: usize| plan.links[event].iter().filter(|link| link.tokens == 0);
        self.latest.fill(f64::INFINITY);
        for &event in plan.order.iter().rev() {
            let Some(known) = &mut events[event] else {
                continue;
            };
            if known.status == Status::Observed {
                self.latest[event] = known.time;
            }
            let latest = self.latest[event];
            adjust(known, |point| point.min(latest + rounding));
            nudge(known, known.time.min(latest));
            for link in causes(event) {
                self.latest[link.from] = self.latest[link.from].min(latest - link.delay.least);
            }
        }
        for &event in &plan.order {
            let ready = causes(event)
                .filter_map(|link| events[link.from].map(|cause| cause.time + link.delay.least));
            let earliest = ready.fold(f64::NEG_INFINITY, f64::max);
            if let Some(known) = &mut events[event]
                && known.status != Status::Observed
                && known.time < earliest
            {
                let time = known.time;
                if earliest - time > 2.0 * rounding {
                    adjust(known, |point| earliest + (point - time));
                } else {
                    nudge(known, earliest);
                }
            }
        }
    }
}

/// How many particles a 90% interval leaves out at each end. The 5% and 95% points of n distinct
/// values cover only about 90% − 1/n, so copies move them outward.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "a share of a `usize`"
)]
fn rank(particles: usize, kinship: f64) -> usize {
    ((0.05 - 0.5 * kinship).clamp(0.01, 0.05) * particles as f64) as usize
}

fn adjust(known: &mut EventTime, point: impl Fn(f64) -> f64) {
    known.time = point(known.time);
    known.interval = known
        .interval
        .map(|(lower, upper)| (point(lower), point(upper)));
}

/// Moves a time, and stretches its interval only as far as holds it.
fn nudge(known: &mut EventTime, time: f64) {
    known.time = time;
    known.interval = known
        .interval
        .map(|(lower, upper)| (lower.min(time), upper.max(time)));
}
