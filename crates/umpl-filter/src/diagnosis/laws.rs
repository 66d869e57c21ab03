//! What is usual for each place in each class, and the law of a path of places.

use std::collections::HashMap;

use particle_density::distribution::standard_normal_cdf;

use super::ladder::Ladder;
use crate::moments::Moments;
use crate::{ClassDelay, Distribution, EventGraph};

/// The most paths whose laws are kept.
const CACHED: usize = 1 << 14;

/// A place's delay in one class. The figures leave its hold-ups out.
#[derive(Clone, Debug)]
pub(super) struct Law {
    delay: ClassDelay<Distribution>,
    pub(super) moments: Moments,
    pub(super) median: f64,
    /// The deviations of the normal laws whose lower and upper tails reach as far, or its own.
    pub(super) early: f64,
    pub(super) late: f64,
}

impl Law {
    fn new(delay: ClassDelay<Distribution>) -> Self {
        let moments = Moments::of(&delay.usual);
        let deviation = moments.variance.sqrt();
        let at = |score: f64| delay.usual.quantile(standard_normal_cdf(score));
        let reach = |score: f64| ((at(score) - moments.mean) / score).max(deviation);
        Self {
            moments,
            median: at(0.0),
            early: reach(-3.0),
            late: reach(4.0),
            delay,
        }
    }

    fn ladder(&self) -> Ladder {
        let usual = Ladder::of(&self.delay.usual);
        match &self.delay.hold_up {
            Some(hold_up) => usual.plus(&Ladder::of(&hold_up.extra), hold_up.probability),
            None => usual,
        }
    }
}

/// The sum of the delays along a path.
#[derive(Clone, Debug)]
struct Sum {
    /// As if they were independent.
    ladder: Ladder,
    /// How far each factor moves the sum.
    loadings: Vec<f64>,
    /// What the factors add to its variance.
    covariance: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Laws {
    /// By class and place. The last class is the law over all rows, which may be the only one.
    by_class: Vec<Vec<Law>>,
    pub(super) shares: Vec<f64>,
    sums: Vec<Sum>,
    /// The number of a sum, by its last class and place and the number of the sum before them.
    known: HashMap<(usize, usize, Option<usize>), usize>,
}

impl Laws {
    pub(super) fn new(graph: &EventGraph<Distribution>) -> Self {
        let classes = graph.classes().iter();
        let overall = graph.places().iter().map(|p| p.delay.clone().into());
        let delays = classes.clone().map(|class| class.delays.clone());
        let total: f64 = classes.clone().map(|class| class.share).sum();
        let mut shares: Vec<_> = classes.map(|class| class.share / total).collect();
        shares.resize(shares.len().max(1), 1.0);
        Self {
            by_class: delays
                .chain([overall.collect()])
                .map(|delays| delays.into_iter().map(Law::new).collect())
                .collect(),
            shares,
            sums: Vec::new(),
            known: HashMap::new(),
        }
    }

    /// The class that stands for a row of any class.
    pub(super) fn overall(&self) -> usize {
        self.by_class.len() - 1
    }

    pub(super) fn of(&self, class: usize, place: usize) -> &Law {
        &self.by_class[class][place]
    }

    /// The normal score at which a path of classes and places takes `time`, from a start that is
    /// known to within this `variance`.
    pub(super) fn score(
        &mut self,
        path: impl Iterator<Item = (usize, usize)>,
        time: f64,
        variance: f64,
    ) -> f64 {
        if self.sums.len() > CACHED {
            self.sums.clear();
            self.known.clear();
        }
        let sum = path.fold(None, |sum, (class, place)| {
            Some(self.extend(sum, class, place))
        });
        let sum = &self.sums[sum.expect("a path has a place")];
        sum.ladder.score(time, variance + sum.covariance.max(0.0))
    }

    fn extend(&mut self, before: Option<usize>, class: usize, place: usize) -> usize {
        if let Some(&known) = self.known.get(&(class, place, before)) {
            return known;
        }
        let sum = if let Some(before) = before {
            let own = self.extend(None, class, place);
            let (a, b) = (&self.sums[before], &self.sums[own]);
            let loading = |sum: &Sum, factor| sum.loadings.get(factor).copied().unwrap_or(0.0);
            let factors = 0..a.loadings.len().max(b.loadings.len());
            let pairs = factors.map(|factor| (loading(a, factor), loading(b, factor)));
            Sum {
                ladder: a.ladder.plus(&b.ladder, 1.0),
                loadings: pairs.clone().map(|(a, b)| a + b).collect(),
                covariance: a.covariance + pairs.map(|(a, b)| 2.0 * a * b).sum::<f64>(),
            }
        } else {
            let law = self.of(class, place);
            Sum {
                ladder: law.ladder(),
                loadings: law.delay.loadings.iter().map(|l| l * law.late).collect(),
                covariance: 0.0,
            }
        };
        self.known.insert((class, place, before), self.sums.len());
        self.sums.push(sum);
        self.sums.len() - 1
    }
}
