//! A law as its values at evenly spaced normal scores, which keeps far tails through sums.

use std::sync::LazyLock;

use particle_density::distribution::standard_normal_cdf;

use crate::Distribution;

const RUNGS: usize = 50;
const STEP: f64 = 0.25;

/// The rung whose score is 0.
const MEDIAN: usize = 19;

fn score(rung: usize) -> f64 {
    STEP * (rung as f64 - MEDIAN as f64)
}

/// The probability of the scores nearest each rung.
static WEIGHTS: LazyLock<[f64; RUNGS]> = LazyLock::new(|| {
    let above = |rung| match rung {
        0 => 1.0,
        RUNGS => 0.0,
        _ => standard_normal_cdf(0.5 * STEP - score(rung)),
    };
    std::array::from_fn(|rung| above(rung) - above(rung + 1))
});

#[derive(Clone, Debug)]
pub(super) struct Ladder([f64; RUNGS]);

impl Ladder {
    pub(super) fn of(law: &Distribution) -> Self {
        let value = |rung| law.quantile(standard_normal_cdf(score(rung)));
        Self(std::array::from_fn(value))
    }

    /// The law after `other`, which is independent, is added with this probability.
    pub(super) fn plus(&self, other: &Self, probability: f64) -> Self {
        let mut points = Vec::with_capacity(RUNGS * (RUNGS + 1));
        for (value, weight) in self.points() {
            points.push((value, weight * (1.0 - probability)));
            let sums = other.points();
            points.extend(sums.map(|(more, share)| (value + more, weight * share * probability)));
        }
        points.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mean, variance) = moments(points.iter().copied());

        // From the top, so that the least weights are not lost beside the greatest.
        let mut sums = [0.0; RUNGS];
        let (mut rung, mut room) = (RUNGS - 1, WEIGHTS[RUNGS - 1]);
        for (value, mut weight) in points {
            while weight > room && rung > 0 {
                sums[rung] += room * (value - mean);
                weight -= room;
                rung -= 1;
                room = WEIGHTS[rung];
            }
            sums[rung] += weight * (value - mean);
            room -= weight;
        }
        let centred = Self(std::array::from_fn(|rung| sums[rung] / WEIGHTS[rung]));
        // Averaging within the rungs loses a little variance, which would add up along a path.
        let kept = moments(centred.points()).1;
        let stretch = if kept > 0.0 { variance / kept } else { 1.0 };
        Self(centred.0.map(|offset| mean + offset * stretch.sqrt()))
    }

    /// The normal score of `value`, where a centred normal of this `variance` is added to the law.
    /// It is the lesser of two that are exact for a normal law, so that it errs low for any other.
    pub(super) fn score(&self, value: f64, variance: f64) -> f64 {
        let split = |rung: usize| {
            let rest = (value - self.0[rung]).max(0.0);
            score(rung).powi(2) + rest * rest / variance.max(f64::MIN_POSITIVE)
        };
        // The likeliest split between the two errs low where the law's tail is short.
        let likeliest = (MEDIAN..RUNGS).map(split).fold(f64::INFINITY, f64::min);
        let score = self
            .score_in_quadrature(value, variance)
            .min(likeliest.sqrt());
        // Only rounding gives a sum of constants any spread.
        if score > 1e9 { f64::INFINITY } else { score }
    }

    fn score_in_quadrature(&self, value: f64, variance: f64) -> f64 {
        let median = self.0[MEDIAN];
        let reach =
            |rung: usize| ((self.0[rung] - median).powi(2) + variance * score(rung).powi(2)).sqrt();
        let beyond = value - median;
        let Some(rung) = (MEDIAN..RUNGS).find(|&rung| reach(rung) >= beyond) else {
            let deviation = (moments(self.points()).1 + variance).sqrt();
            let slope = (reach(RUNGS - 1) - reach(RUNGS - 2)) / STEP;
            return score(RUNGS - 1) + (beyond - reach(RUNGS - 1)) / slope.max(deviation);
        };
        if rung == MEDIAN {
            return 0.0;
        }
        score(rung) - STEP * (reach(rung) - beyond) / (reach(rung) - reach(rung - 1))
    }

    fn points(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.0.iter().copied().zip(WEIGHTS.iter().copied())
    }
}

fn moments(points: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    let mean: f64 = points.clone().map(|(value, weight)| value * weight).sum();
    let squares = points.map(|(value, weight)| (value - mean).powi(2) * weight);
    (mean, squares.sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_of_exponentials_has_the_tail_of_a_gamma() {
        let one = Ladder::of(&Distribution::exponential(1.0).unwrap());
        let mut sum = one.clone();
        for count in 2..=40 {
            sum = sum.plus(&one, 1.0);
            let exact = Distribution::gamma(f64::from(count), 1.0).unwrap();
            for score in [2.0, 4.0, 6.5] {
                let found = sum.score(exact.quantile(standard_normal_cdf(score)), 0.0);
                assert!((found - score).abs() < 0.1, "{count}: {found} for {score}");
            }
        }
    }
}
