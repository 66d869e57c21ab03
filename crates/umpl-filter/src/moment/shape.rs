//! A time or a delay, known by its first four cumulants.

use std::ops::{Add, Deref};

use super::bound::Bound;
use super::normal::{normal, ramp};
use crate::history::EPSILON;
use crate::moments::Moments;

/// A lesser skewness is not worth a mixture.
const SKEWED: f64 = 0.5;

/// Up to this skewness two Gaussians are enough.
const MILD: f64 = 1.209;

/// A mixture of that skewness, as (weight, mean, deviation), that resembles a gamma law.
const LEANING: [[f64; 3]; 2] = [[0.72, 0.0, 1.0], [0.28, 2.8, 2.2]];

/// Mixtures of skewness 2 and 4, as (weight, mean, deviation), that resemble an exponential and a
/// lognormal law.
const TAILS: [[[f64; 3]; 3]; 2] = [
    [[0.45, 0.3, 0.2], [0.42, 1.1, 0.5], [0.13, 3.0, 1.35]],
    [[0.62, 0.3, 0.175], [0.33, 1.1, 0.5], [0.05, 3.75, 2.5]],
];

/// The 5% and 95% points of standardised laws of skewness 0, 1, … 6: normal, gamma, then lognormal.
const POINTS: [(f64, f64); 7] = [
    (-1.644_853_626_951_472_2, 1.644_853_626_951_472_2),
    (-1.317, 1.877),
    (-0.98, 1.97),
    (-0.82, 1.9),
    (-0.75, 1.8),
    (-0.71, 1.7),
    (-0.68, 1.64),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Shape {
    pub(super) mean: f64,
    pub(super) variance: f64,
    pub(super) third: f64,
    pub(super) fourth: f64,
}

/// One Gaussian of a mixture.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Component {
    pub(super) weight: f64,
    /// From the mean of the mixture.
    pub(super) offset: f64,
    pub(super) variance: f64,
}

/// Up to three Gaussians.
#[derive(Default)]
pub(super) struct Mixture {
    parts: [Component; 3],
    count: usize,
}

impl Deref for Mixture {
    type Target = [Component];

    fn deref(&self) -> &[Component] {
        &self.parts[..self.count]
    }
}

impl Shape {
    pub(super) const EPSILON: Self = Self::exact(EPSILON);

    pub(super) const fn exact(mean: f64) -> Self {
        Self::gaussian(mean, 0.0)
    }

    pub(super) const fn gaussian(mean: f64, variance: f64) -> Self {
        Self {
            mean,
            variance,
            third: 0.0,
            fourth: 0.0,
        }
    }

    /// With the fourth cumulant of a gamma law.
    pub(super) fn skewed(mean: f64, variance: f64, third: f64) -> Self {
        Self {
            mean,
            variance,
            third,
            fourth: 1.5 * third * (third / variance.at_least(f64::MIN_POSITIVE)),
        }
    }

    /// From the integrals of 1, x, … x⁴ against a measure.
    #[inline]
    pub(super) fn from_powers(sums: [f64; 5]) -> Self {
        let scale = sums[0].recip();
        let [_, mean, two, three, four] = sums.map(|sum| sum * scale);
        let variance = (two - mean * mean).at_least(0.0);
        let third = three - mean * (3.0 * variance + mean * mean);
        let lower = mean * (4.0 * third + mean * (6.0 * variance + mean * mean));
        Self {
            mean,
            variance,
            third,
            fourth: four - lower - 3.0 * variance * variance,
        }
    }

    /// E\[1\], E\[X\], … E\[X⁴\].
    pub(super) fn powers(self) -> [f64; 5] {
        let (m, v) = (self.mean, self.variance);
        [
            1.0,
            m,
            m * m + v,
            self.third + m * (3.0 * v + m * m),
            self.fourth + 3.0 * v * v + m * (4.0 * self.third + m * (6.0 * v + m * m)),
        ]
    }

    pub(super) fn moments(self) -> Moments {
        Moments {
            mean: self.mean,
            variance: self.variance,
        }
    }

    /// The same skewness and kurtosis with another variance.
    pub(super) fn rescaled(self, variance: f64) -> Self {
        let ratio = (variance / self.variance).at_most(1.0);
        Self {
            mean: self.mean,
            variance,
            third: self.third * ratio * ratio.sqrt(),
            fourth: self.fourth * ratio * ratio,
        }
    }

    pub(super) fn is_skewed(self) -> bool {
        self.third * self.third > SKEWED * SKEWED * self.variance.powi(3)
    }

    /// Gaussians with this variance and about this skewness.
    #[inline(always)]
    pub(super) fn mixture(self) -> Mixture {
        if self.is_skewed() && self.variance > 0.0 {
            return self.split();
        }
        let whole = Component {
            weight: 1.0,
            offset: 0.0,
            variance: self.variance,
        };
        Mixture {
            parts: [whole; 3],
            count: 1,
        }
    }

    #[inline(always)]
    fn split(self) -> Mixture {
        let skewness = self.third.abs() / (self.variance * self.variance.sqrt());
        if skewness <= MILD {
            return self.diluted(LEANING, skewness * MILD.recip());
        }
        let heavy = (0.5 * skewness - 1.0).at_least(0.0).at_most(1.0);
        let parts: [[f64; 3]; 3] = std::array::from_fn(|k| {
            std::array::from_fn(|i| TAILS[0][k][i] + heavy * (TAILS[1][k][i] - TAILS[0][k][i]))
        });
        self.diluted(parts, (0.5 * skewness).at_most(1.0))
    }

    /// A Gaussian plus as much of a mixture as leaves this `ratio` of its skewness.
    #[inline(always)]
    fn diluted<const N: usize>(self, parts: [[f64; 3]; N], ratio: f64) -> Mixture {
        let mean: f64 = parts.iter().map(|[w, m, _]| w * m).sum();
        let spread = |[w, m, s]: &[f64; 3]| w * ((m - mean).powi(2) + s * s);
        // The ratio to the power 2/3, within 0.001 from 1/4 to 1.
        let share = 0.272 * ratio + 0.798 * ratio.sqrt() - 0.07;
        let scale = share * self.variance * parts.iter().map(spread).sum::<f64>().recip();
        let stretch = scale.sqrt().copysign(self.third);
        let mut mixture = Mixture {
            count: N,
            ..Mixture::default()
        };
        for (part, [weight, m, s]) in mixture.parts.iter_mut().zip(parts) {
            *part = Component {
                weight,
                offset: stretch * (m - mean),
                variance: (1.0 - share) * self.variance + scale * s * s,
            };
        }
        mixture
    }

    /// The 5% and 95% points.
    #[inline(always)]
    pub(super) fn interval(self) -> (f64, f64) {
        let deviation = self.variance.sqrt();
        let scale = (self.variance * self.variance).recip();
        if !scale.is_normal() {
            let half = POINTS[0].1 * deviation;
            return (self.mean - half, self.mean + half);
        }
        let skewness = (self.third.abs() * deviation * scale).at_most(5.999);
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
        let node = skewness as u8;
        let [from, to] = [node, node + 1].map(|node| POINTS[usize::from(node)]);
        let part = skewness - f64::from(node);
        // A uniform law, of excess kurtosis −1.2, has 90% within 5% fewer deviations.
        let flatness = (1.5 * skewness * skewness - self.fourth * scale - 0.75) * (1.0 / 0.45);
        let unit = deviation * (1.0 - 0.052 * flatness.at_least(0.0).at_most(1.0));
        let short = unit * (from.0 + part * (to.0 - from.0));
        let long = unit * (from.1 + part * (to.1 - from.1));
        if self.third >= 0.0 {
            (self.mean + short, self.mean + long)
        } else {
            (self.mean - long, self.mean - short)
        }
    }

    /// P(X > x).
    pub(super) fn survival(self, x: f64) -> f64 {
        let lead = self.mean - x;
        if self.variance <= 0.0 || lead.is_infinite() {
            return f64::from(lead > 0.0);
        }
        if !self.is_skewed() && self.fourth < -0.1 * self.variance * self.variance {
            // A uniform law with this fourth cumulant, plus a Gaussian.
            let flat = (-self.fourth / 1.2).sqrt().at_most(0.9999 * self.variance);
            let (half, blur) = ((3.0 * flat).sqrt(), (self.variance - flat).sqrt());
            let lead = lead.clamp(-half - 8.0 * blur, half + 8.0 * blur);
            let area = ramp((lead + half) / blur) - ramp((lead - half) / blur);
            return (area * blur / (2.0 * half)).clamp(0.0, 1.0);
        }
        let after = |c: &Component| c.weight * normal((lead + c.offset) / c.variance.sqrt()).0;
        self.mixture().iter().map(after).sum::<f64>().at_most(1.0)
    }
}

impl From<Moments> for Shape {
    fn from(moments: Moments) -> Self {
        Self::gaussian(moments.mean, moments.variance)
    }
}

/// The sum of independent variables.
impl Add for Shape {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            mean: self.mean + other.mean,
            variance: self.variance + other.variance,
            third: self.third + other.third,
            fourth: self.fourth + other.fourth,
        }
    }
}
