use std::f64::consts::TAU;
use std::ops::Add;

use particle_density::distribution::standard_normal_cdf;

use crate::Distribution;
use crate::history::EPSILON;

/// Beyond this many standard deviations the lesser of two Gaussians wins less than once in 10¹⁵.
const DOMINANT: f64 = 8.0;

/// The mean and variance of a time or a delay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moments {
    pub(crate) mean: f64,
    pub(crate) variance: f64,
}

impl Moments {
    pub(crate) const EPSILON: Self = Self::exact(EPSILON);

    pub(crate) const fn exact(mean: f64) -> Self {
        Self {
            mean,
            variance: 0.0,
        }
    }

    pub(crate) fn of(delay: &Distribution) -> Self {
        Self {
            mean: delay.mean(),
            variance: delay.variance(),
        }
    }

    /// The mean plus this many standard deviations.
    pub(crate) fn at(self, deviations: f64) -> f64 {
        self.mean + deviations * self.variance.max(0.0).sqrt()
    }

    /// The moments of the greater of two jointly Gaussian times, and the probability that it is
    /// `self` (C. E. Clark, *The greatest of a finite set of random variables*).
    ///
    /// When one term nearly always wins, the exact variance is so small that a Kalman update would
    /// move the other by many times a stamp's lateness. So the variance is raised until that gain
    /// is at most 2, at which an update cannot leave the loser further off than it was.
    pub(crate) fn max(self, other: Self, covariance: f64) -> (Self, f64) {
        let lead = self.mean - other.mean;
        let spread = (self.variance + other.variance - 2.0 * covariance)
            .max(0.0)
            .sqrt();
        if lead.abs() >= DOMINANT * spread {
            return if lead >= 0.0 {
                (self, 1.0)
            } else {
                (other, 0.0)
            };
        }
        let score = lead / spread;
        let wins = standard_normal_cdf(score);
        let loses = 1.0 - wins;
        let overlap = spread * (-0.5 * score * score).exp() / TAU.sqrt();
        // Written in differences, so that times near 10⁹ lose nothing to cancellation.
        let mean = other.mean + (lead * wins + overlap);
        let mixed = self.variance * wins + other.variance * loses;
        let exact = mixed + (lead * wins + overlap) * (lead * loses - overlap);
        let least = mixed - 0.5 * spread * spread * wins.min(loses);
        (
            Self {
                mean,
                variance: exact.max(least).max(0.0),
            },
            wins,
        )
    }
}

/// The sum of independent variables.
impl Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            mean: self.mean + other.mean,
            variance: self.variance + other.variance,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_maximum_of_two_gaussians_agrees_with_quadrature() {
        // a = 1 + 2u and b = 0.5 + 0.6u + v, for independent standard normals u and v.
        let grid = || (-800..=800).map(|i| f64::from(i) / 100.0);
        let mut sums = [0.0; 3];
        for (u, v) in grid().flat_map(|u| grid().map(move |v| (u, v))) {
            let weight = (-0.5 * (u * u + v * v)).exp() / TAU * 1e-4;
            let max = (1.0 + 2.0 * u).max(0.5 + 0.6 * u + v);
            for (sum, value) in sums.iter_mut().zip([max, max * max, max * u]) {
                *sum += weight * value;
            }
        }
        let (a, b) = (
            Moments {
                mean: 1.0,
                variance: 4.0,
            },
            Moments {
                mean: 0.5,
                variance: 1.36,
            },
        );
        let (max, wins) = a.max(b, 1.2);
        assert!((max.mean - sums[0]).abs() < 1e-5);
        assert!((max.variance - (sums[1] - sums[0] * sums[0])).abs() < 1e-5);
        assert!((2.0 * wins + 0.6 * (1.0 - wins) - sums[2]).abs() < 1e-5);
    }
}
