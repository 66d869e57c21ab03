//! A weighted choice among laws.

use std::{fmt, sync::Arc};

use rand::{Rng, RngExt};

use super::{
    Distribution,
    family::Family,
    special::{both_tails, ln_sum, quadrature},
    standard_normal_cdf,
};
use crate::kernels::LogSum;

/// The parts of [`Distribution::mixture`]. Clones share them.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    parts: Arc<[(f64, Distribution)]>,
    support: (f64, f64),
    /// Where the parts that have a density start, in ascending order.
    starts: Arc<[f64]>,
}

impl Mixture {
    /// Each weight and its law. The weights are above 0 and sum to 1, and no law is a mixture.
    pub fn parts(&self) -> &[(f64, Distribution)] {
        &self.parts
    }

    pub(super) fn new(parts: Vec<(f64, Distribution)>) -> Self {
        let supports = parts.iter().map(|(_, law)| law.support());
        let support = supports.fold((f64::INFINITY, f64::NEG_INFINITY), |hull, (min, max)| {
            (hull.0.min(min), hull.1.max(max))
        });
        let dense = parts.iter().filter(|(_, law)| law.has_density());
        let mut starts: Vec<_> = dense.map(|(_, law)| law.support().0).collect();
        starts.sort_unstable_by(f64::total_cmp);
        Self {
            starts: starts.into(),
            parts: parts.into(),
            support,
        }
    }

    /// The end of a part's density, if another's starts there and so takes that point over.
    pub(crate) fn seam(&self, part: &Distribution) -> Option<f64> {
        let end = part.support().1;
        let next = self.starts.partition_point(|&start| start < end);
        (part.has_density() && self.starts.get(next) == Some(&end)).then_some(end)
    }

    fn average(&self, f: impl Fn(&Distribution) -> f64) -> f64 {
        self.parts.iter().map(|(weight, law)| weight * f(law)).sum()
    }

    fn ln_average(&self, ln_f: impl Fn(&Distribution) -> f64) -> f64 {
        ln_sum(
            self.parts
                .iter()
                .map(|(weight, law)| weight.ln() + ln_f(law)),
        )
    }

    /// [`ln_average`](Self::ln_average) over a slice, for a function that works in place.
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

    /// The entropy of the choice of part once the value is known, averaged from `from` to `to`.
    fn confusion(&self, from: f64, to: f64) -> f64 {
        let (mut sum, mut mass) = (0.0, 0.0);
        for (x, width) in quadrature(from, to - from) {
            let ln_density = self.ln_pdf(x);
            let ln_shares = self
                .parts
                .iter()
                .map(|(w, law)| w.ln() + law.ln_pdf(x) - ln_density);
            let entropy: f64 = ln_shares
                .filter(|s| s.is_finite())
                .map(|s| -s * s.exp())
                .sum();
            let weight = (width.ln() + ln_density).exp();
            sum += weight * entropy;
            mass += weight;
        }
        if mass.is_normal() { sum / mass } else { 0.0 }
    }
}

impl Family for Mixture {
    fn mean(&self) -> f64 {
        self.average(Distribution::mean)
    }

    fn variance(&self) -> f64 {
        let mean = self.mean();
        self.average(|law| law.variance() + (law.mean() - mean).powi(2))
    }

    /// H(X) = H(X | part) + H(part) − H(part | X). Only the last, which is bounded, is a quadrature.
    fn entropy(&self) -> f64 {
        let apart: f64 = self
            .parts
            .iter()
            .map(|(w, law)| w * (law.entropy() - w.ln()))
            .sum();
        if apart.is_infinite() {
            return apart;
        }
        let scores = (-16..=16).map(|k| standard_normal_cdf(0.4 * f64::from(k)));
        let levels: Vec<_> = scores.chain([0.0, 1.0]).collect();
        let cuts = self
            .parts
            .iter()
            .flat_map(|(_, law)| levels.iter().map(|&p| law.quantile(p)));
        let mut cuts: Vec<_> = cuts.filter(|x| x.is_finite()).collect();
        cuts.sort_unstable_by(f64::total_cmp);
        cuts.dedup();
        let piece = |cut: &[f64]| {
            (self.tails(cut[1]).0 - self.tails(cut[0]).0) * self.confusion(cut[0], cut[1])
        };
        apart - cuts.windows(2).map(piece).sum::<f64>()
    }

    fn support(&self) -> (f64, f64) {
        self.support
    }

    fn mass_at(&self, x: f64) -> f64 {
        self.average(|law| law.mass_at(x))
    }

    fn ln_pdf(&self, x: f64) -> f64 {
        self.ln_average(|law| {
            if self.seam(law) == Some(x) {
                f64::NEG_INFINITY
            } else {
                law.ln_pdf(x)
            }
        })
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        let (below, above) = self.parts.iter().fold((0.0, 0.0), |sum, (weight, law)| {
            let tails = law.tails(x);
            (sum.0 + weight * tails.0, sum.1 + weight * tails.1)
        });
        (below.min(1.0), above.min(1.0))
    }

    fn ln_tails(&self, x: f64) -> (f64, f64) {
        let ln_below = self.ln_average(|law| law.ln_cdf(x));
        if ln_below < -0.5 {
            both_tails(ln_below, true)
        } else {
            both_tails(self.ln_average(|law| law.ln_survival(x)), false)
        }
    }

    fn quantile(&self, p: f64) -> f64 {
        // Near 1, the rounding of p alone can carry it past an atom and on to the next.
        let has_atoms = self.starts.len() < self.parts.len();
        self.search(p, if has_atoms { f64::EPSILON } else { 0.0 })
    }

    fn sample(&self, rng: &mut impl Rng) -> f64 {
        let (point, mut sum) = (rng.random::<f64>(), 0.0);
        let passed = self.parts[..self.parts.len() - 1]
            .iter()
            .filter(|(weight, _)| {
                sum += weight;
                sum <= point
            });
        self.parts[passed.count()].1.sample(rng)
    }
}

impl fmt::Display for Mixture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self
            .parts
            .iter()
            .map(|(weight, law)| format!("{weight} {law}"))
            .collect();
        write!(f, "mixture({})", parts.join(", "))
    }
}
