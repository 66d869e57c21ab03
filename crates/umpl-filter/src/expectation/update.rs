//! The measurement update (Eq. 14): the state nearest the prediction whose expected stamps are the
//! real ones.

use interval_contractor::{Interval, IsotoneContractor};

use super::MomentBound;
use super::prediction::Predictor;
use crate::Error;
use crate::history::EPSILON;

/// The tolerance of the inversion, as a share of the widest delay's range.
const TOLERANCE: f64 = 1e-8;

/// How far the starting box reaches past the stamps, in ranges of the widest delay (Remark 6).
/// From four on, a term at its edge has no effect on the expectation or on either bound.
const REACH: f64 = 8.0;

/// Stamped events, and the unstamped events that feed them, which no other stamp's equation shares.
#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    sensors: Vec<usize>,
    /// In firing order, which decides ties.
    variables: Vec<usize>,
    /// For each sensor and each of its incoming places, the variable that fills the place.
    columns: Vec<Vec<Option<usize>>>,
}

/// The equations z = E\[z | x\] of a row, split into groups that can be solved apart.
#[derive(Clone, Debug, Default)]
pub(super) struct Equations {
    stamped: Vec<bool>,
    pub(super) groups: Vec<Group>,
    /// By event, the group in which it is a variable.
    pub(super) group_of: Vec<Option<usize>>,
}

impl Equations {
    /// Regroups, if this row stamps other events than the last one did.
    pub(super) fn arrange(&mut self, predictor: &Predictor, stamps: &[Option<f64>]) {
        if stamps
            .iter()
            .map(Option::is_some)
            .eq(self.stamped.iter().copied())
        {
            return;
        }
        let graph = &predictor.graph;
        let stamped: Vec<_> = stamps.iter().map(Option::is_some).collect();
        let (mut groups, mut group_of) = (Vec::<Group>::new(), vec![None; stamps.len()]);
        let is_variable = |event: usize| !stamped[event] && !predictor.is_source(event);
        let links = |event: usize| {
            let causes = graph.incoming(event).map(|place| (place, place.from));
            let effects = graph.outgoing(event).map(|place| (place, place.to));
            let linked = causes.chain(effects).filter(|(place, _)| {
                place.tokens == 0 && is_variable(place.from) && stamped[place.to]
            });
            linked.map(|(_, other)| other)
        };
        for first in (0..stamps.len()).filter(|&event| links(event).next().is_some()) {
            if group_of[first].is_none() {
                let mut reached = vec![first];
                while let Some(event) = reached.pop() {
                    if group_of[event].replace(groups.len()).is_none() {
                        reached.extend(links(event));
                    }
                }
                groups.push(Group::default());
            }
        }
        let mut column_of = vec![None; stamps.len()];
        for &event in graph.firing_order() {
            let Some(group) = group_of[event].map(|group| &mut groups[group]) else {
                continue;
            };
            if stamped[event] {
                let columns = graph
                    .incoming(event)
                    .map(|place| column_of[place.from].filter(|_| place.tokens == 0));
                group.columns.push(columns.collect());
                group.sensors.push(event);
                group_of[event] = None;
            } else {
                column_of[event] = Some(group.variables.len());
                group.variables.push(event);
            }
        }
        *self = Self {
            stamped,
            groups,
            group_of,
        };
    }
}

impl Group {
    /// Moves the variables from their `predictions` to a solution (Algorithm 3), and returns the
    /// relaxation. With a `bound`, that stands in for the expectation.
    pub(super) fn solve(
        &self,
        predictor: &mut Predictor,
        predictions: &[f64],
        bound: Option<&MomentBound>,
    ) -> Result<f64, Error> {
        let Predictor {
            graph,
            waits,
            history,
            ..
        } = &*predictor;
        // Working from a stamp makes the result the same for any origin of time.
        let origin = history.get(self.sensors[0], 0);
        let stamp = |sensor| history.get(sensor, 0) - origin;
        let guess: Vec<_> = self
            .variables
            .iter()
            .map(|&event| predictions[event] - origin)
            .collect();

        let (mut scale, mut least, mut most) = (0.0_f64, f64::INFINITY, EPSILON);
        for &sensor in &self.sensors {
            scale = scale.max(waits[sensor].widest);
            for delay in &waits[sensor].delays {
                // The mean stands in for the range of a constant, which has none.
                scale = scale.max(1e-6 * delay.mean.abs());
                least = least.min(stamp(sensor) - delay.mean);
                most = most.max(stamp(sensor) - delay.mean);
            }
        }
        let scale = scale.max(1e-6 * (most - least)).max(1e-30);
        let (floor, ceiling) = (least - REACH * scale, most + REACH * scale);
        let side = |&guess: &f64| {
            Interval::new(
                if guess == EPSILON {
                    floor
                } else {
                    floor.min(guess)
                },
                ceiling,
            )
        };
        let bounds = guess.iter().map(side).collect::<Result<Vec<_>, _>>()?;

        let entered = |&sensor: &usize| {
            graph
                .incoming(sensor)
                .map(|place| history.entered(place) - origin)
                .collect()
        };
        let mut times: Vec<Vec<f64>> = self.sensors.iter().map(entered).collect();
        let expected = |row: usize, x: &[f64]| {
            let (wait, times) = (&waits[self.sensors[row]], &mut times[row]);
            for (time, column) in times.iter_mut().zip(&self.columns[row]) {
                *time = column.map_or(*time, |column| x[column]);
            }
            bound.map_or_else(|| wait.expected(times), |bound| bound.evaluate(wait, times))
        };
        let targets = self
            .sensors
            .iter()
            .map(|&sensor| Interval::point(stamp(sensor)))
            .collect::<Result<Vec<_>, _>>()?;
        let found = IsotoneContractor::new(guess.len(), expected, targets, TOLERANCE * scale)?
            .invert(&bounds, &guess)?;

        for ((&event, &x), &guess) in self.variables.iter().zip(&found.point).zip(&guess) {
            let unmoved = x == guess || (guess == EPSILON && x == floor);
            predictor.fix(
                event,
                if unmoved {
                    predictions[event]
                } else {
                    origin + x
                },
            );
        }
        let rounding = 4.0 * (TOLERANCE * scale + f64::EPSILON * origin.abs());
        Ok(if found.relaxation > rounding {
            found.relaxation
        } else {
            0.0
        })
    }
}
