//! A weighted choice among laws.

use std::{fmt, sync::Arc};

use rand::{Rng, RngExt};

use super::{
    Distribution,
    family::Family,
    inversion::bisect,
    mixture_entropy::entropy,
    special::{both_tails, ln_sum},
};
use crate::kernels::LogSum;

/// The parts of [`Distribution::mixture`]. Clones share them.
#[derive(Clone, PartialEq)]
pub struct Mixture(Arc<Table>);

#[derive(PartialEq)]
struct Table {
    parts: Vec<(f64, Distribution)>,
    /// The weight up to and with each part.
    sums: Vec<f64>,
    /// The parts in the order in which their supports start.
    ranks: Vec<Rank>,
    /// Where the parts that have a density start, in ascending order.
    starts: Vec<f64>,
    /// Whether so few parts lie at any one point that looking them up beats going through all.
    is_sparse: bool,
    mean: f64,
    variance: f64,
}

#[derive(Default, PartialEq)]
struct Rank {
    part: usize,
    ln_weight: f64,
    start: f64,
    /// The farthest end of this part and of those before it.
    reach: f64,
    /// The weight of this part with those before it, and with those after it.
    tails: (f64, f64),
}

impl Mixture {
    /// Each weight and its law. The weights are above 0 and sum to 1, and no law is a mixture.
    pub fn parts(&self) -> &[(f64, Distribution)] {
        &self.0.parts
    }

    pub(super) fn new(parts: Vec<(f64, Distribution)>) -> Self {
        let rank = |(part, (weight, law)): (usize, &(f64, Distribution))| Rank {
            part,
            ln_weight: weight.ln(),
            start: law.support().0,
            ..Rank::default()
        };
        let mut ranks: Vec<_> = parts.iter().enumerate().map(rank).collect();
        ranks.sort_by(|a, b| a.start.total_cmp(&b.start));
        let (mut reach, mut below, mut above) = (f64::NEG_INFINITY, 0.0, 0.0);
        for (i, j) in (0..ranks.len()).zip((0..ranks.len()).rev()) {
            let (weight, law) = &parts[ranks[i].part];
            reach = reach.max(law.support().1);
            below += weight;
            above += parts[ranks[j].part].0;
            (ranks[i].reach, ranks[i].tails.0, ranks[j].tails.1) = (reach, below, above);
        }
        // A part costs about 16 times as much at one point as it does on vectors.
        let span = ranks.len() / 16;
        let is_sparse = span > 0
            && ranks
                .iter()
                .zip(&ranks[span..])
                .all(|(a, b)| a.reach < b.start);
        let dense = ranks.iter().filter(|rank| parts[rank.part].1.has_density());
        let sums = parts.iter().scan(0.0, |sum, part| {
            *sum += part.0;
            Some(*sum)
        });
        let moments: Vec<_> = parts
            .iter()
            .map(|(weight, law)| (weight, law.mean(), law.variance()))
            .collect();
        let mean: f64 = moments.iter().map(|&(w, mean, _)| w * mean).sum();
        let spreads = moments
            .iter()
            .map(|&(w, m, v)| w * (v + (m - mean).powi(2)));
        Self(Arc::new(Table {
            starts: dense.map(|rank| rank.start).collect(),
            sums: sums.collect(),
            variance: spreads.sum(),
            mean,
            is_sparse,
            ranks,
            parts,
        }))
    }

    /// The end of a part's density, if another's starts there and so takes that point over.
    pub(crate) fn seam(&self, part: &Distribution) -> Option<f64> {
        let (end, starts) = (part.support().1, &self.0.starts);
        let next = starts.partition_point(|&start| start < end);
        (part.has_density() && starts.get(next) == Some(&end)).then_some(end)
    }

    /// The parts that may reach `x`, each with its weight and the logarithm of that, and the
    /// weights of the others below and above it.
    fn around(
        &self,
        x: f64,
    ) -> (
        impl Iterator<Item = (f64, f64, &Distribution)> + Clone,
        (f64, f64),
    ) {
        let Table { parts, ranks, .. } = &*self.0;
        let (ended, rest) = ranks.split_at(ranks.partition_point(|rank| rank.reach < x));
        let (near, ahead) = rest.split_at(rest.partition_point(|rank| rank.start <= x));
        let near = near
            .iter()
            .map(|rank| (parts[rank.part].0, rank.ln_weight, &parts[rank.part].1));
        let below = ended.last().map_or(0.0, |rank| rank.tails.0);
        (
            near,
            (below, ahead.first().map_or(0.0, |rank| rank.tails.1)),
        )
    }

    /// Replaces each x by ln Σ wₖ fₖ(x), for an `ln_f` that works in place.
    fn ln_average_each(&self, values: &mut [f64], ln_f: impl Fn(&Distribution, &mut [f64])) {
        const BLOCK: usize = 512;
        let mut buffers = [[0.0; BLOCK]; 3];
        for block in values.chunks_mut(BLOCK) {
            let [terms, peaks, scaled] = buffers.each_mut().map(|all| &mut all[..block.len()]);
            let mut sum = LogSum::within(peaks, scaled);
            for (weight, law) in self.parts() {
                terms.copy_from_slice(block);
                ln_f(law, terms);
                sum.add(weight.ln(), terms);
            }
            block.copy_from_slice(sum.finish());
        }
    }

    pub(super) fn is_sparse(&self) -> bool {
        self.0.is_sparse
    }

    pub(super) fn ln_pdf_each(&self, values: &mut [f64]) {
        self.ln_average_each(values, |law, points| {
            if let Some(seam) = self.seam(law) {
                for x in &mut *points {
                    *x = if *x == seam { f64::INFINITY } else { *x };
                }
            }
            law.ln_pdf_each(points);
        });
    }

    pub(super) fn ln_cdf_each(&self, values: &mut [f64]) {
        self.ln_average_each(values, Distribution::ln_cdf_each);
        // Rounding in the weights must not leave a probability above 1.
        for value in values {
            *value = if *value > 0.0 { 0.0 } else { *value };
        }
    }
}

impl Family for Mixture {
    fn mean(&self) -> f64 {
        self.0.mean
    }

    fn variance(&self) -> f64 {
        self.0.variance
    }

    fn entropy(&self) -> f64 {
        entropy(self.parts())
    }

    fn support(&self) -> (f64, f64) {
        let ranks = &self.0.ranks;
        (ranks[0].start, ranks[ranks.len() - 1].reach)
    }

    fn mass_at(&self, x: f64) -> f64 {
        self.around(x)
            .0
            .fold(0.0, |sum, (weight, _, law)| sum + weight * law.mass_at(x))
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        let yields = |law: &Distribution| law.support().1 == x && self.seam(law).is_some();
        let near = self.around(x).0.filter(|(_, _, law)| !yields(law));
        ln_sum(near.map(|(_, ln_weight, law)| ln_weight + law.ln_pdf(x)))
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        let (near, others) = self.around(x);
        let (below, above) = near.fold(others, |sum, (weight, _, law)| {
            let tails = law.tails(x);
            (sum.0 + weight * tails.0, sum.1 + weight * tails.1)
        });
        (below.min(1.0), above.min(1.0))
    }

    fn ln_tails(&self, x: f64) -> (f64, f64) {
        let (near, (below, above)) = self.around(x);
        let ln_tail = |others: f64, ln_f: fn(&Distribution, f64) -> f64| {
            let terms = near
                .clone()
                .map(|(_, ln_weight, law)| ln_weight + ln_f(law, x));
            ln_sum(terms.chain([others.ln()]))
        };
        let ln_below = ln_tail(below, Distribution::ln_cdf);
        if ln_below < -0.5 {
            both_tails(ln_below, true)
        } else {
            both_tails(ln_tail(above, Distribution::ln_survival), false)
        }
    }

    fn quantile(&self, p: f64) -> f64 {
        // Near 1, the rounding of p alone can carry it past an atom and on to the next.
        let has_atoms = self.0.starts.len() < self.parts().len();
        bisect(self, p, if has_atoms { f64::EPSILON } else { 0.0 })
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        let (point, sums) = (rng.random::<f64>(), &self.0.sums);
        let passed = sums[..sums.len() - 1].partition_point(|&sum| sum <= point);
        self.parts()[passed].1.sample(rng)
    }
}

impl fmt::Debug for Mixture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.parts()).finish()
    }
}

impl fmt::Display for Mixture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self
            .parts()
            .iter()
            .map(|(weight, law)| format!("{weight} {law}"))
            .collect();
        write!(f, "mixture({})", parts.join(", "))
    }
}
