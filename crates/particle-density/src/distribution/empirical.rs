//! A law on finitely many values.

use std::{fmt, sync::Arc};

use rand::{Rng, RngExt};
use rand_distr::weighted::WeightedAliasIndex;

use super::family::Family;
use crate::{Error, weights::Weights};

/// The values of [`Distribution::empirical`](super::Distribution::empirical). Clones share them.
#[derive(Clone)]
pub struct Empirical(Arc<Table>);

struct Table {
    values: Vec<f64>,
    masses: Vec<f64>,
    /// P(X ≤ x) and P(X > x) at each value.
    tails: Vec<(f64, f64)>,
    mean: f64,
    variance: f64,
    sampler: WeightedAliasIndex<f64>,
}

impl Empirical {
    /// The distinct values, in ascending order.
    pub fn values(&self) -> &[f64] {
        &self.0.values
    }

    /// The probability of each value, which is above 0.
    pub fn masses(&self) -> &[f64] {
        &self.0.masses
    }

    pub(super) fn new(values: &[f64], weights: &Weights) -> Result<Self, Error> {
        // Adding 0 turns −0 into 0, which would otherwise sort apart.
        let pairs = values
            .iter()
            .map(|x| x + 0.0)
            .zip(weights.values.iter().copied());
        let mut pairs: Vec<_> = pairs.filter(|pair| pair.1 / weights.total > 0.0).collect();
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let merged = pairs.chunk_by(|a, b| a.0 == b.0);
        let (values, counts): (Vec<_>, Vec<f64>) = merged
            .map(|same| (same[0].0, same.iter().map(|pair| pair.1).sum::<f64>()))
            .unzip();
        let weights = Weights::new(&counts)?;

        // Counts are summed before they are divided, so that k of n values give exactly k/n.
        let mut tails = vec![(0.0, 0.0); values.len()];
        let (mut below, mut above) = (0.0, 0.0);
        for (i, j) in (0..values.len()).zip((0..values.len()).rev()) {
            below += weights.values[i];
            tails[i].0 = (below / weights.total).min(1.0);
            tails[j].1 = f64::min(above / weights.total, 1.0);
            above += weights.values[j];
        }
        let (mean, masses) = (weights.mean(&values), weights.shares().collect::<Vec<_>>());
        Ok(Self(Arc::new(Table {
            variance: weights.variance_about(&values, mean),
            sampler: WeightedAliasIndex::new(masses.clone())
                .map_err(|cause| Error::invalid("empirical", cause.to_string()))?,
            values,
            masses,
            tails,
            mean,
        })))
    }
}

impl Family for Empirical {
    fn mean(&self) -> f64 {
        self.0.mean
    }

    fn variance(&self) -> f64 {
        self.0.variance
    }

    fn entropy(&self) -> f64 {
        f64::NEG_INFINITY
    }

    fn support(&self) -> (f64, f64) {
        (self.values()[0], self.values()[self.values().len() - 1])
    }

    fn mass_at(&self, x: f64) -> f64 {
        let index = self.values().partition_point(|&value| value < x);
        if self.values().get(index) == Some(&x) {
            self.masses()[index]
        } else {
            0.0
        }
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        if self.mass_at(x) > 0.0 {
            f64::INFINITY
        } else {
            f64::NEG_INFINITY
        }
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        self.0.tails[self.values().partition_point(|&value| value <= x) - 1]
    }

    fn quantile(&self, p: f64) -> f64 {
        let index = self.0.tails.partition_point(|tails| tails.0 < p);
        self.values()[index.min(self.values().len() - 1)]
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        self.values()[rng.sample(&self.0.sampler)]
    }
}

impl PartialEq for Empirical {
    fn eq(&self, other: &Self) -> bool {
        self.values() == other.values() && self.masses() == other.masses()
    }
}

/// A summary, since the values may run to millions.
impl fmt::Debug for Empirical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Empirical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, (min, max)) = (self.values().len(), self.support());
        write!(f, "empirical({count} values from {min} to {max})")
    }
}
