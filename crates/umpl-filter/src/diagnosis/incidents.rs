//! Which stamps came later than their spans allow.

use particle_density::distribution::standard_normal_cdf;

use super::laws::Laws;
use super::spans::Spans;
use crate::{Distribution, Estimate, EventGraph, Status};

/// A stamp that came far later than all that it waited for can explain.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Incident {
    /// The event that came late.
    pub event: usize,
    /// Its stamp.
    pub time: f64,
    /// The stamp since which the time was lost. One of the same row is preferred, and then the one
    /// that the event would have waited for.
    pub since: Stamp,
    /// The other stamps that the event waited for. The time may have been lost since one of them.
    pub or_since: Vec<Stamp>,
    /// The places on the way from `since`, in order.
    pub places: Vec<usize>,
    /// Whether that way is one place between two stamps, with no hidden event.
    pub is_place: bool,
    /// How much later the event came than at mean delays, without hold-ups.
    pub excess: f64,
    /// The score of a standard normal that is as rare. It is infinite if the delays are constant.
    pub surprise: f64,
    /// Whether the estimator set the stamp aside. No later stamp then bore it out, so it may be wrong.
    pub is_outlier: bool,
}

/// A stamp, as seen from a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Stamp {
    /// How many rows earlier it is.
    pub rows_back: u64,
    /// Its event.
    pub event: usize,
}

/// Whether a stamp that was set aside cannot be a loss of time: it is early, or the row went on
/// from its event, or from the hidden event that it senses, as if nothing had happened.
pub(super) fn is_refuted(
    graph: &EventGraph<usize>,
    estimate: &Estimate,
    event: usize,
    stamp: f64,
) -> bool {
    let has = |event, status| estimate.event(event).is_some_and(|at| at.status == status);
    if !has(event, Status::Outlier) {
        return false;
    }
    let sensed = graph.incoming(event).filter(|place| {
        let is_sensor = graph.incoming(event).len() == 1 && graph.outgoing(event).len() == 0;
        is_sensor && place.tokens == 0 && has(place.from, Status::Estimated)
    });
    let mut stack: Vec<_> = sensed.map(|place| place.from).chain([event]).collect();
    let mut is_after = vec![false; graph.events().len()];
    while let Some(from) = stack.pop() {
        for place in graph.outgoing(from).filter(|place| place.tokens == 0) {
            if has(place.to, Status::Observed) {
                return true;
            }
            if !std::mem::replace(&mut is_after[place.to], true) {
                stack.push(place.to);
            }
        }
    }
    estimate.time(event).is_some_and(|time| stamp < time)
}

/// A stamp this many usual deviations late has lost time beyond doubt.
const GROSS: f64 = 10.0;

/// How much likelier such a stamp may be. A fitted tail makes room for the worst of its own log.
const LENIENCE: f64 = 10.0;

/// Tests the spans of a row.
#[derive(Clone, Debug, Default)]
pub(super) struct Judge {
    /// A fixed bar, as a normal score.
    pub(super) least_surprise: Option<f64>,
    tested: f64,
    weights: Vec<f64>,
    path: Vec<(usize, usize)>,
}

impl Judge {
    /// The probability below which the next stamp is an incident. By default these add up to ½,
    /// before the lenience.
    fn next_level(&mut self, is_gross: bool) -> f64 {
        self.tested += 1.0;
        let first = if is_gross { 1e-4 * LENIENCE } else { 1e-4 };
        let rising = || first * (1e3 / self.tested).min(1.0).powf(1.25);
        self.least_surprise
            .map_or_else(rising, |least| standard_normal_cdf(-least))
    }

    pub(super) fn test(
        &mut self,
        (spans, at): (&Spans, usize),
        laws: &mut Laws,
        estimate: &Estimate,
    ) -> Option<Incident> {
        let (span, class) = (&spans.tested[at], spans.class());
        let due = spans.fits_of(at)[class].0;
        let level = self.next_level(span.stamp > due.at(GROSS));
        let mut surprise = self.surprise((spans, at), laws, level)?;
        let known = estimate.event(span.event);
        let is_outlier = known.is_some_and(|known| known.status == Status::Outlier);
        // Over several rows many paths compete, which the estimator allows for.
        if let Some(predicted) = known.and_then(|known| known.surprise)
            && span.is_wide
            && !is_outlier
        {
            surprise = surprise.min(predicted);
        }
        let is_rare = match self.least_surprise {
            Some(least) => surprise >= least,
            None => standard_normal_cdf(-surprise) <= level,
        };
        if !is_rare {
            return None;
        }

        let since = |entry: usize| {
            let stamped = spans.entries[entry].start.stamped;
            Stamp {
                rows_back: spans.row().abs_diff(stamped.row),
                event: stamped.event,
            }
        };
        let suspicion = |entry: &usize| {
            let due = spans.due_by(*entry, class);
            (due.variance > 0.0, since(*entry).rows_back == 0, due.mean)
        };
        let entry = span.entries.clone().reduce(|best, entry| {
            if suspicion(&entry) > suspicion(&best) {
                entry
            } else {
                best
            }
        })?;
        let mut or_since: Vec<_> = span.entries.clone().map(since).collect();
        or_since.retain(|&other| other != since(entry));
        or_since.sort_unstable();
        or_since.dedup();
        let places: Vec<_> = spans.path(entry).map(|(place, _)| place).collect();
        Some(Incident {
            event: span.event,
            time: span.stamp,
            since: since(entry),
            or_since,
            is_place: places.len() == 1 && spans.entries[entry].start.is_stamp,
            places,
            excess: span.stamp - due.mean,
            surprise,
            is_outlier,
        })
    }

    /// The normal score of a stamp, unless it is likelier than `level`. The chance of so late a
    /// stamp is at most the sum of those along each way to it.
    fn surprise(
        &mut self,
        (spans, at): (&Spans, usize),
        laws: &mut Laws,
        level: f64,
    ) -> Option<f64> {
        let span = &spans.tested[at];
        let stamp = span.stamp - 64.0 * f64::EPSILON * span.stamp.abs();
        spans.weigh_classes(Some(at), &mut self.weights);
        let classes = self.weights.iter().zip(spans.fits_of(at));
        let plain = classes.filter(|(_, (due, _))| stamp <= due.at(1.0));
        if plain.map(|(weight, _)| weight).sum::<f64>() > 10.0 * level {
            return None;
        }
        let (mut chance, mut least) = (0.0, f64::INFINITY);
        for (class, &weight) in self.weights.iter().enumerate() {
            let last = spans.last_entry(span, class);
            let others = span.entries.clone().filter(|&entry| entry != last);
            for entry in std::iter::once(last).chain(others) {
                let steps = spans.path(entry);
                self.path.clear();
                self.path
                    .extend(steps.map(|(place, into)| (spans.class_in(laws, class, into), place)));
                // From the stamp backwards, so that the ways into a span share their sums.
                let (path, start) = (self.path.iter().rev(), spans.entries[entry].start.time);
                let score = laws.score(path.copied(), stamp - start.mean, start.variance);
                chance += weight * standard_normal_cdf(-score);
                if chance > level {
                    return None;
                }
                least = least.min(score);
            }
        }
        let normal = Distribution::normal(0.0, 1.0).expect("it is the standard normal");
        Some(if chance > 1e-290 {
            -normal.quantile(chance)
        } else {
            least
        })
    }
}
