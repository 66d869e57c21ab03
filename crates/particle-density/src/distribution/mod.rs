//! Distributions of one real variable.
//!
//! [`Distribution`] is the type to use. The structs here are what its variants hold: they give the
//! parameters back, and can only be made by its constructors.

mod constant;
mod exponential;
mod family;
mod gamma;
mod lognormal;
mod normal;
mod parameters;
mod triangular;
mod uniform;
mod weibull;

use std::fmt;

use rand::Rng;

pub use self::{
    constant::Constant, exponential::Exponential, gamma::Gamma, lognormal::LogNormal,
    normal::Normal, triangular::Triangular, uniform::Uniform, weibull::Weibull,
};
use self::{family::Family, parameters::Check};
use crate::Error;

/// The law of one real variable: a delay, a noise or an opinion.
///
/// Every value is valid: its parameters, mean and variance are finite. A family asked for with no
/// spread, such as `uniform(2.0, 2.0)`, gives a [`Constant`](Self::Constant).
///
/// ```
/// use particle_density::Distribution;
///
/// let repair = Distribution::gamma(3.0, 2.0)?;
/// assert_eq!(repair.mean(), 6.0);
/// assert!((repair.cdf(repair.quantile(0.95)) - 0.95).abs() < 1e-12);
///
/// let reversed = Distribution::uniform(5.0, 2.0).unwrap_err();
/// assert_eq!(reversed.to_string(), "uniform: min (5) is above max (2)");
/// # Ok::<(), particle_density::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Distribution {
    /// All the mass at one value.
    Constant(Constant),
    /// A flat density between two bounds.
    Uniform(Uniform),
    /// A density that rises linearly to a mode and falls linearly from it.
    Triangular(Triangular),
    /// The Gaussian law.
    Normal(Normal),
    /// A positive variable whose logarithm is normal.
    LogNormal(LogNormal),
    /// The gamma law, by shape and scale.
    Gamma(Gamma),
    /// The waiting time at a constant rate.
    Exponential(Exponential),
    /// The Weibull law of lifetimes, by shape and scale.
    Weibull(Weibull),
}

/// Evaluates `$body` with `$family` bound to what the variant holds.
macro_rules! with_family {
    ($distribution:expr, $family:ident => $body:expr) => {
        match $distribution {
            Distribution::Constant($family) => $body,
            Distribution::Uniform($family) => $body,
            Distribution::Triangular($family) => $body,
            Distribution::Normal($family) => $body,
            Distribution::LogNormal($family) => $body,
            Distribution::Gamma($family) => $body,
            Distribution::Exponential($family) => $body,
            Distribution::Weibull($family) => $body,
        }
    };
}

impl Distribution {
    /// A point mass at `value`.
    ///
    /// # Errors
    /// If `value` is not finite.
    pub fn constant(value: f64) -> Result<Self, Error> {
        Check("constant").finite("value", value)?;
        Ok(Self::Constant(Constant { value }))
    }

    /// The density 1/(max − min) on \[min, max\].
    ///
    /// # Errors
    /// If `min` is above `max`, or a bound or the variance is not finite.
    pub fn uniform(min: f64, max: f64) -> Result<Self, Error> {
        let check = Check("uniform");
        check.ordered(("min", min), ("max", max))?;
        if min == max {
            return Self::constant(min);
        }
        check.moments(Self::Uniform(Uniform { min, max }))
    }

    /// The triangle over \[min, max\] with its peak at `mode`.
    ///
    /// # Errors
    /// Unless min ≤ mode ≤ max, and they and the variance are finite.
    pub fn triangular(min: f64, mode: f64, max: f64) -> Result<Self, Error> {
        let check = Check("triangular");
        check.ordered(("min", min), ("max", max))?;
        check.ordered(("min", min), ("mode", mode))?;
        check.ordered(("mode", mode), ("max", max))?;
        if min == max {
            return Self::constant(min);
        }
        check.moments(Self::Triangular(Triangular { min, mode, max }))
    }

    /// The density ∝ exp(−(x − mean)²/(2 sd²)).
    ///
    /// # Errors
    /// If `sd` is negative, or a parameter or the variance is not finite.
    pub fn normal(mean: f64, sd: f64) -> Result<Self, Error> {
        let check = Check("normal");
        check.finite("mean", mean)?;
        check.not_negative("sd", sd)?;
        if sd == 0.0 {
            return Self::constant(mean);
        }
        check.moments(Self::Normal(Normal { mean, sd }))
    }

    /// The law of median · exp(sigma · Z), for a standard normal Z.
    ///
    /// # Errors
    /// If `median` is not positive, `sigma` is negative, or they or a moment is not finite.
    pub fn lognormal(median: f64, sigma: f64) -> Result<Self, Error> {
        let check = Check("lognormal");
        check.positive("median", median)?;
        check.not_negative("sigma", sigma)?;
        if sigma == 0.0 {
            return Self::constant(median);
        }
        check.moments(Self::LogNormal(LogNormal { median, sigma }))
    }

    /// The density ∝ x^(shape − 1) exp(−x/scale) on x > 0.
    ///
    /// # Errors
    /// If a parameter is not positive, or it or a moment is not finite.
    pub fn gamma(shape: f64, scale: f64) -> Result<Self, Error> {
        let check = Check("gamma");
        check.positive("shape", shape)?;
        check.positive("scale", scale)?;
        check.moments(Self::Gamma(Gamma::new(shape, scale)?))
    }

    /// The density rate · exp(−rate · x) on x ≥ 0.
    ///
    /// # Errors
    /// If `rate` is not positive, or it or a moment is not finite.
    pub fn exponential(rate: f64) -> Result<Self, Error> {
        let check = Check("exponential");
        check.positive("rate", rate)?;
        check.moments(Self::Exponential(Exponential { rate }))
    }

    /// The law with P(X > x) = exp(−(x/scale)^shape) on x ≥ 0.
    ///
    /// # Errors
    /// If a parameter is not positive, or it or a moment is not finite.
    pub fn weibull(shape: f64, scale: f64) -> Result<Self, Error> {
        let check = Check("weibull");
        check.positive("shape", shape)?;
        check.positive("scale", scale)?;
        check.moments(Self::Weibull(Weibull { shape, scale }))
    }

    /// E\[X\].
    pub fn mean(&self) -> f64 {
        with_family!(self, family => family.mean())
    }

    /// E\[(X − E\[X\])²\].
    pub fn variance(&self) -> f64 {
        with_family!(self, family => family.variance())
    }

    /// The differential entropy −∫ f ln f, in nats. It is −∞ for a constant.
    pub fn entropy(&self) -> f64 {
        with_family!(self, family => family.entropy())
    }

    /// The ends of the smallest closed interval that holds all the mass. They may be infinite.
    pub fn support(&self) -> (f64, f64) {
        with_family!(self, family => family.support())
    }

    /// The density at `x`. That of a constant is +∞ at its value and 0 elsewhere.
    pub fn pdf(&self, x: f64) -> f64 {
        self.ln_pdf(x).exp()
    }

    /// The logarithm of the density at `x`, which stays finite long after the density underflows.
    pub fn ln_pdf(&self, x: f64) -> f64 {
        let (min, max) = self.support();
        if x.is_nan() {
            x
        } else if x < min || x > max || x.is_infinite() {
            f64::NEG_INFINITY
        } else {
            with_family!(self, family => family.ln_pdf(x))
        }
    }

    /// P(X ≤ x).
    pub fn cdf(&self, x: f64) -> f64 {
        self.tails(x).0
    }

    /// P(X > x), which keeps its digits in the upper tail, where 1 − cdf(x) has none.
    pub fn survival(&self, x: f64) -> f64 {
        self.tails(x).1
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        let (min, max) = self.support();
        if x.is_nan() {
            (x, x)
        } else if x >= max {
            (1.0, 0.0)
        } else if x <= min {
            (0.0, 1.0)
        } else {
            with_family!(self, family => family.tails(x))
        }
    }

    /// The least x with P(X ≤ x) ≥ p. At p ≤ 0 and p ≥ 1 it is an end of the support.
    ///
    /// Accurate down to p = 10⁻³⁰⁰. It is a closed form for every family but the gamma, where it
    /// costs at most 63 evaluations of the distribution function.
    pub fn quantile(&self, p: f64) -> f64 {
        let (min, max) = self.support();
        if p.is_nan() {
            p
        } else if p <= 0.0 {
            min
        } else if p >= 1.0 {
            max
        } else {
            with_family!(self, family => family.quantile(p)).clamp(min, max)
        }
    }

    /// One draw.
    pub fn sample(&self, rng: &mut impl Rng) -> f64 {
        with_family!(self, family => family.sample(rng))
    }

    /// Overwrites `values` with independent draws.
    ///
    /// They follow the same law as [`sample`](Self::sample), but are not the same numbers.
    /// Uniform, normal and lognormal draws are made on vectors, and for 128 or more of them `rng`
    /// only seeds a vector of xoshiro256++ generators.
    pub fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        with_family!(self, family => family.fill(values, rng));
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_family!(self, family => family.fmt(f))
    }
}
