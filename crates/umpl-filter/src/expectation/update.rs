//! The measurement update (Eq. 14): the state nearest the prediction whose expected stamps are the
//! real ones.

use interval_contractor::{Interval, IsotoneContractor};

use super::MomentBound;
use super::equations::Group;
use super::lone_sensor::{LoneSensor, Term};
use super::prediction::Predictor;
use crate::Error;
use crate::history::EPSILON;

/// The tolerance of the inversion, as a share of the widest delay's range.
const TOLERANCE: f64 = 1e-8;

/// How far the starting box reaches past the stamps, in ranges of the widest delay (Remark 6).
/// From four on, a term at its edge has no effect on the expectation or on either bound.
const REACH: f64 = 8.0;

/// Room for the inversions of a graph.
#[derive(Clone, Debug)]
pub(super) struct Solver {
    /// By variable: the guess, and then the solution.
    point: Vec<f64>,
    /// By incoming place of a sensor.
    times: Vec<f64>,
    terms: Vec<Term>,
}

impl Solver {
    pub(super) fn new(predictor: &Predictor) -> Self {
        let places = predictor.graph.places().len();
        Self {
            point: vec![EPSILON; predictor.waits.len()],
            times: vec![EPSILON; places],
            terms: vec![None; places],
        }
    }

    /// Moves a group's variables from their `predictions` to a solution (Algorithm 3), and returns
    /// the relaxation. With a `bound`, that stands in for the expectation.
    pub(super) fn solve(
        &mut self,
        group: Group,
        predictor: &mut Predictor,
        predictions: &[f64],
        bound: Option<&MomentBound>,
    ) -> Result<f64, Error> {
        // Working from a stamp makes the result the same for any origin of time.
        let origin = predictor.history.get(group.sensors[0], 0);
        let point = &mut self.point[..group.variables.len()];
        for (x, &event) in point.iter_mut().zip(group.variables) {
            *x = predictions[event] - origin;
        }
        let frame = Frame::new(group, predictor, origin);
        let relaxation = if let [sensor] = *group.sensors {
            let places = predictor.graph.incoming(sensor);
            let (times, terms) = (
                &mut self.times[..places.len()],
                &mut self.terms[..places.len()],
            );
            for (k, place) in places.enumerate() {
                terms[k] = group.column(place);
                times[k] = match terms[k] {
                    Some(_) => EPSILON,
                    None => predictor.history.entered(place) - origin,
                };
            }
            let lone = LoneSensor {
                wait: &predictor.waits[sensor],
                bound,
                times,
                terms,
                play: TOLERANCE / 2.0 * frame.scale,
            };
            lone.invert(point)
        } else {
            frame.invert(group, predictor, bound, point)?
        };

        for (&event, &x) in group.variables.iter().zip(&*point) {
            let is_unmoved = x == predictions[event] - origin;
            predictor.fix(
                event,
                if is_unmoved {
                    predictions[event]
                } else {
                    origin + x
                },
            );
        }
        let rounding = 4.0 * (TOLERANCE * frame.scale + f64::EPSILON * origin.abs());
        Ok(if relaxation > rounding {
            relaxation
        } else {
            0.0
        })
    }
}

/// The origin, the scale and the starting box of an inversion.
struct Frame {
    origin: f64,
    scale: f64,
    floor: f64,
    ceiling: f64,
}

impl Frame {
    fn new(group: Group, predictor: &Predictor, origin: f64) -> Self {
        let (mut scale, mut least, mut most) = (0.0_f64, f64::INFINITY, EPSILON);
        for &sensor in group.sensors {
            let stamp = predictor.history.get(sensor, 0) - origin;
            let wait = &predictor.waits[sensor];
            scale = scale.max(wait.widest);
            for delay in &wait.delays {
                // The mean stands in for the range of a constant, which has none.
                scale = scale.max(1e-6 * delay.mean.abs());
                least = least.min(stamp - delay.mean);
                most = most.max(stamp - delay.mean);
            }
        }
        let scale = scale.max(1e-6 * (most - least)).max(1e-30);
        Self {
            origin,
            scale,
            floor: least - REACH * scale,
            ceiling: most + REACH * scale,
        }
    }

    /// Algorithm 3 for sensors that share events, which may contradict each other.
    fn invert(
        &self,
        group: Group,
        predictor: &Predictor,
        bound: Option<&MomentBound>,
        point: &mut [f64],
    ) -> Result<f64, Error> {
        let Predictor {
            graph,
            waits,
            history,
            ..
        } = predictor;
        let side = |&guess: &f64| {
            let lower = if guess == EPSILON {
                self.floor
            } else {
                self.floor.min(guess)
            };
            Interval::new(lower, self.ceiling)
        };
        let bounds = point.iter().map(side).collect::<Result<Vec<_>, _>>()?;
        let terms_of = |&sensor: &usize| {
            let places = graph.incoming(sensor);
            places
                .map(|place| (history.entered(place) - self.origin, group.column(place)))
                .unzip()
        };
        let mut rows: Vec<(Vec<f64>, Vec<Term>)> = group.sensors.iter().map(terms_of).collect();
        let expected = |row: usize, x: &[f64]| {
            let (wait, (times, terms)) = (&waits[group.sensors[row]], &mut rows[row]);
            for (time, term) in times.iter_mut().zip(&*terms) {
                *time = term.map_or(*time, |column| x[column]);
            }
            bound.map_or_else(|| wait.expected(times), |bound| bound.evaluate(wait, times))
        };
        let targets = group
            .sensors
            .iter()
            .map(|&sensor| Interval::point(history.get(sensor, 0) - self.origin))
            .collect::<Result<Vec<_>, _>>()?;
        let found = IsotoneContractor::new(point.len(), expected, targets, TOLERANCE * self.scale)?
            .invert(&bounds, point)?;
        for (guess, &x) in point.iter_mut().zip(&found.point) {
            if *guess > EPSILON || x != self.floor {
                *guess = x;
            }
        }
        Ok(found.relaxation)
    }
}
