//! The shapes that a fitted delay may take.

use particle_density::Error;

use super::numbers::{round, round_by};
use super::simplex::Point;
use crate::Distribution;

/// The weight of the tails that a bounded law is given.
const TAILS: f64 = 0.01;

/// The first two parameters of each are about its mean and the logarithm of its deviation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Family {
    Constant,
    Exponential,
    LogNormal,
    Gamma,
    Normal,
    Weibull,
    Uniform,
    Triangular,
    Beta,
    /// Two lognormal laws, as of a machine that sometimes jams.
    Blend,
}

/// How a law is to be built.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// Whether the delay can be negative, like a sensor's noise.
    pub(super) is_signed: bool,
    /// Whether it is for the model: with short numbers, and with tails beyond any bounds.
    pub(super) is_final: bool,
}

impl Family {
    pub(super) const ALL: [Self; 10] = [
        Self::Constant,
        Self::Exponential,
        Self::LogNormal,
        Self::Gamma,
        Self::Normal,
        Self::Weibull,
        Self::Uniform,
        Self::Triangular,
        Self::Beta,
        Self::Blend,
    ];

    pub(super) fn parameters(self) -> usize {
        match self {
            Self::Constant | Self::Exponential => 1,
            Self::Triangular => 3,
            Self::Beta => 4,
            Self::Blend => 5,
            _ => 2,
        }
    }

    /// How much better than a common family it must fit, in log-likelihood. Where censoring hides the
    /// difference between two, the common one is the safer guess at what is hidden.
    pub(super) fn rarity(self) -> f64 {
        match self {
            Self::Weibull => 2.5,
            Self::Normal => 1.0,
            _ => 0.0,
        }
    }

    /// Parameters to start from, for values with this mean and deviation and a high quantile.
    pub(super) fn start(self, mean: f64, deviation: f64, high: f64) -> Point {
        let [third, fourth, fifth] = match self {
            Self::Beta => [0.7, 1.2, 0.0],
            Self::Blend => [-2.0, high.max(mean + deviation).ln(), -1.2],
            _ => [0.0; 3],
        };
        [mean, deviation.ln(), third, fourth, fifth]
    }

    /// `None` if the parameters give no law that a delay can have.
    pub(super) fn law(self, point: &Point, style: Style) -> Option<Distribution> {
        let (mean, sd) = (point[0], point[1].exp());
        let law = self.build(point, style).ok()??;
        if style.is_final && matches!(self, Self::Uniform | Self::Triangular | Self::Beta) {
            let tails = if style.is_signed {
                Self::Normal
            } else {
                Self::LogNormal
            };
            let wide = [mean, (1.5 * sd).ln(), 0.0, 0.0, 0.0];
            let parts = [(1.0 - TAILS, law), (TAILS, tails.law(&wide, style)?)];
            return Distribution::mixture(parts).ok();
        }
        Some(law)
    }

    fn build(self, point: &Point, style: Style) -> Result<Option<Distribution>, Error> {
        let (mean, sd) = (point[0], point[1].exp());
        let tidy = |x: f64, within: f64| if style.is_final { round(x, within) } else { x };
        let time = |x: f64| tidy(x, 0.002 * sd.min(x.abs()).max(0.1 * sd));
        let ratio = |x: f64| tidy(x, 0.002 * x);
        let end = |x: f64| time(if style.is_signed { x } else { x.max(0.0) });
        let lognormal = |mean: f64, square: f64| {
            Distribution::lognormal(time(mean / square.sqrt()), ratio(square.ln().sqrt()))
        };
        let variation = sd / mean;
        let is_positive = !style.is_signed && (1e-7..3.0).contains(&variation);
        // Far narrower laws are all but normal, and slow to compute.
        let is_broad = is_positive && variation > 0.03;
        let law = match self {
            Self::Constant => Distribution::constant(mean),
            Self::Exponential if !style.is_signed => Distribution::exponential(ratio(mean.recip())),
            Self::Normal if style.is_signed || mean > 6.0 * sd => {
                Distribution::normal(time(mean), ratio(sd))
            }
            Self::Normal if mean > -0.5 * sd => {
                Distribution::truncated_normal(time(mean), ratio(sd), 0.0, f64::INFINITY)
            }
            Self::LogNormal if is_positive => lognormal(mean, 1.0 + variation * variation),
            Self::Gamma if is_broad => {
                let shape = ratio(variation.powi(-2));
                Distribution::gamma(shape, tidy(mean / shape, 0.002 * sd / shape))
            }
            Self::Weibull if is_broad => {
                Distribution::weibull(ratio(variation.powf(-1.086)), time(mean + 0.3 * sd))
            }
            Self::Uniform => {
                let half = 3.0_f64.sqrt() * sd;
                Distribution::uniform(end(mean - half), end(mean + half))
            }
            Self::Triangular => {
                let peak = logistic(point[2]);
                let width = sd * (18.0 / (1.0 - peak + peak * peak)).sqrt();
                let min = mean - width * (1.0 + peak) / 3.0;
                Distribution::triangular(end(min), end(min + peak * width), end(min + width))
            }
            // A spike at an end would pass for a constant that another place has.
            Self::Beta if point[2..4].iter().all(|shape| (-0.1..4.0).contains(shape)) => {
                let (a, b) = (point[2].exp(), point[3].exp());
                let width = sd * (a + b) * ((a + b + 1.0) / (a * b)).sqrt();
                let min = mean - width * a / (a + b);
                Distribution::beta_between(ratio(a), ratio(b), end(min), end(min + width))
            }
            // A rare mode has too few rows to vouch for a short tail.
            Self::Blend
                if is_positive && point[4] < 0.3 && (point[2] > -2.0 || point[4] > -1.5) =>
            {
                let weight = logistic(point[2]);
                let weight = tidy(weight, 0.005 * weight.min(1.0 - weight));
                let (median, sigma) = (point[3].exp(), point[4].exp());
                let median = tidy(median, 0.002 * median * sigma);
                Distribution::mixture([
                    (1.0 - weight, lognormal(mean, 1.0 + variation * variation)?),
                    (weight, Distribution::lognormal(median, ratio(sigma))?),
                ])
            }
            _ => return Ok(None),
        };
        law.map(Some)
    }
}

/// The law of a delay whose cube root is normal. That is all but a gamma law (Wilson and Hilferty,
/// *The distribution of chi-square*), and a narrow one reads better as a lognormal.
pub(super) fn cubed(mean: f64, variance: f64) -> Result<Distribution, Error> {
    let square = mean * mean;
    let first = mean * (square + 3.0 * variance);
    let second = variance * (9.0 * square * square + variance * (36.0 * square + 15.0 * variance));
    let (sd, shape) = (second.sqrt(), first * first / second);
    if shape > 30.0 {
        let square = 1.0 + shape.recip();
        let median = round(first / square.sqrt(), 0.01 * sd);
        Distribution::lognormal(median, round_by(square.ln().sqrt(), 0.01))
    } else {
        let shape = round_by(shape, 0.01);
        Distribution::gamma(shape, round_by(first / shape, 0.002))
    }
}

fn logistic(x: f64) -> f64 {
    (1.0 + (-x).exp()).recip()
}
