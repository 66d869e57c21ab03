//! Graphs whose rows come in classes, and whose delays are correlated within a row.

use std::collections::HashSet;
use std::f64::consts::TAU;

use particle_density::distribution::standard_normal_cdf;

use crate::limits::check_delay;
use crate::{Class, ClassDelay, DelayFault, Distribution, Error, EventGraph, HoldUp};

/// The most classes in a graph.
pub const MAX_CLASSES: usize = 64;

/// The most factors in a class.
const MAX_FACTORS: usize = 16;

/// The graph with rows that come in these classes.
///
/// Each row draws its class by the shares, and a standard normal factor z for each loading. A place
/// with the loadings l then takes the quantile of its usual delay at the normal score
/// l·z + √(1 − |l|²) ε, for an ε of its own. This is a Gaussian copula: the delay keeps its law, and
/// the scores of two places have the correlation l·l′. A hold-up is added to that, independently.
///
/// [`Simulator`](crate::Simulator) and [`MomentFilter`](crate::MomentFilter) follow all of this. The
/// other estimators see only each place's `delay`, which becomes its law over all rows. That law is
/// exact without hold-ups; with them it has the exact mean and about the right tail.
///
/// ```
/// use umpl_filter::{Class, Distribution, Estimator, EventGraph, MomentFilter, with_classes};
///
/// let line = EventGraph::builder().input("A").place("A", "B", 0, ()).place("B", "C", 0, ());
/// let class = |name: &str, runs: [f64; 2]| Class {
///     name: name.into(),
///     share: 0.5,
///     delays: runs.map(|run| Distribution::normal(run, 2.0).unwrap().into()).into(),
/// };
/// let classes = vec![class("express", [30.0, 30.0]), class("stopping", [120.0, 40.0])];
/// let line = with_classes(&line.build()?, classes)?;
/// assert_eq!(line.places()[0].delay.mean(), 75.0);
///
/// // Only a stopping train takes this long, and it shares the 4 s that it lost between its runs.
/// let mut filter = MomentFilter::new(&line)?;
/// let passed = filter.step(&[Some(0.0), None, Some(164.0)])?.time(1).unwrap();
/// assert!((passed - 122.0).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// There must be 1 to 64 classes, with distinct names, positive shares and a delay for each place.
/// A place has at most 16 loadings, whose squares add up to at most 1. A hold-up has a probability
/// below 1, and loses no negative time.
pub fn with_classes<D>(
    graph: &EventGraph<D>,
    classes: Vec<Class<Distribution>>,
) -> Result<EventGraph<Distribution>, Error> {
    check(graph, &classes)?;
    let overall = (0..graph.places().len()).map(|place| overall(&classes, place));
    let overall = overall.collect::<Result<Vec<_>, _>>()?;
    Ok(graph.with_delays(|place| overall[place].clone(), classes))
}

pub(crate) fn check<D>(
    graph: &EventGraph<D>,
    classes: &[Class<Distribution>],
) -> Result<(), Error> {
    check_count(classes.len())?;
    let mut names = HashSet::new();
    for (index, class) in classes.iter().enumerate() {
        let Class { name, share, .. } = class;
        if !names.insert(name) {
            return Err(Error::DuplicateClass { name: name.clone() });
        }
        if !(1e-100..=1e100).contains(share) {
            return Err(Error::Share {
                name: name.clone(),
                found: *share,
            });
        }
        let what = "delays in a class, one for each place";
        crate::limits::check_length(what, graph.places().len(), class.delays.len())?;
        for (place, delay) in class.delays.iter().enumerate() {
            check_place(delay).map_err(|cause| Error::ClassDelay {
                class: index,
                place,
                cause,
            })?;
        }
    }
    Ok(())
}

pub(crate) fn check_count(found: usize) -> Result<(), Error> {
    if (1..=MAX_CLASSES).contains(&found) {
        Ok(())
    } else {
        Err(Error::ClassCount {
            found,
            limit: MAX_CLASSES,
        })
    }
}

fn check_place(delay: &ClassDelay<Distribution>) -> Result<(), DelayFault> {
    let check_law = |law, what: &str| {
        check_delay(law, || what.into()).map_err(|error| DelayFault::Law(error.into()))
    };
    let (count, squares) = (delay.loadings.len(), shared(delay));
    check_law(&delay.usual, "the delay")?;
    if count > MAX_FACTORS {
        return Err(DelayFault::LoadingCount {
            found: count,
            limit: MAX_FACTORS,
        });
    }
    if !(0.0..=1.0 + 1e-9).contains(&squares) {
        return Err(DelayFault::Loadings { found: squares });
    }
    let Some(HoldUp { probability, extra }) = &delay.hold_up else {
        return Ok(());
    };
    if !(0.0..1.0).contains(probability) {
        return Err(DelayFault::Probability {
            found: *probability,
        });
    }
    if extra.support().0 < 0.0 {
        return Err(DelayFault::NegativeHoldUp);
    }
    check_law(extra, "the hold-up")
}

/// The share of the variance of a delay's normal score that comes from the factors.
pub(crate) fn shared(delay: &ClassDelay<Distribution>) -> f64 {
    delay.loadings.iter().map(|loading| loading * loading).sum()
}

/// The most loadings that any place has.
pub(crate) fn factors(classes: &[Class<Distribution>]) -> usize {
    let delays = classes.iter().flat_map(|class| &class.delays);
    delays.map(|delay| delay.loadings.len()).max().unwrap_or(0)
}

/// A quadrature of the standard normal law, as its weights, its scores and a delay's quantiles there.
pub(crate) fn by_score(delay: &Distribution) -> impl Iterator<Item = [f64; 3]> {
    const STEP: f64 = 0.25;
    (-20..28).map(move |node| {
        let score = STEP * (f64::from(node) + 0.5);
        let weight = STEP * (-0.5 * score * score).exp() / TAU.sqrt();
        [weight, score, delay.quantile(standard_normal_cdf(score))]
    })
}

/// The law of a place's delay over all rows.
fn overall(classes: &[Class<Distribution>], place: usize) -> Result<Distribution, Error> {
    let mut parts = Vec::new();
    // Classes with the same hold-up share its parts, which keeps the mixture short.
    let mut held: Vec<(&Distribution, Vec<_>)> = Vec::new();
    for class in classes {
        let ClassDelay { usual, hold_up, .. } = &class.delays[place];
        let mut share = class.share;
        if let Some(HoldUp { probability, extra }) =
            hold_up.as_ref().filter(|h| h.probability > 0.0)
        {
            let part = (share * probability, usual.clone());
            share -= part.0;
            match held.iter_mut().find(|(other, _)| *other == extra) {
                Some((_, bases)) => bases.push(part),
                None => held.push((extra, vec![part])),
            }
        }
        parts.push((share, usual.clone()));
    }
    for (extra, bases) in held {
        let share: f64 = bases.iter().map(|part| part.0).sum();
        let sums = sum(&Distribution::mixture(bases)?, extra)?;
        parts.extend(sums.into_iter().map(|(weight, law)| (share * weight, law)));
    }
    Ok(Distribution::mixture(parts)?)
}

/// The law of a sum, as one with the right mean and variance for each slice of `extra`.
fn sum(base: &Distribution, extra: &Distribution) -> Result<Vec<(f64, Distribution)>, Error> {
    let mut slices = [[0.0; 3]; 8];
    for [weight, score, value] in by_score(extra) {
        let edges = [0.0, 1.0, 1.75, 2.5, 3.25, 4.0, 5.0];
        let slice = &mut slices[edges.partition_point(|&edge| edge < score)];
        for (sum, power) in slice.iter_mut().zip([1.0, value, value * value]) {
            *sum += weight * power;
        }
    }
    let total = |power: usize| slices.iter().map(|slice| slice[power]).sum::<f64>();
    let stretch = extra.mean() * total(0) / total(1).max(f64::MIN_POSITIVE);
    let part = |[weight, first, second]: [f64; 3]| {
        let mean = base.mean() + stretch * first / weight;
        let variance = base.variance() + (second / weight - (first / weight).powi(2)).max(0.0);
        let law = if base.support().0 >= 0.0 {
            positive(mean, variance)
        } else {
            Distribution::normal(mean, variance.sqrt())
        };
        Ok((weight / total(0), law?))
    };
    slices.into_iter().map(part).collect()
}

/// The lognormal law with this mean and variance.
fn positive(mean: f64, variance: f64) -> Result<Distribution, particle_density::Error> {
    if variance <= 1e-14 * mean * mean {
        return Distribution::constant(mean);
    }
    let square = (variance / (mean * mean)).ln_1p();
    Distribution::lognormal(mean * (-0.5 * square).exp(), square.sqrt())
}
