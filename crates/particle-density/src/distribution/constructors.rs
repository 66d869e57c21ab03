//! The constructors, which check their parameters.

use super::{
    Beta, Constant, Distribution, Empirical, Exponential, Gamma, LogNormal, Mixture, Normal,
    StudentT, Triangular, TruncatedNormal, Uniform, Weibull, parameters::Check,
};
use crate::{
    Error,
    limits::{MAX_PARTS, at_most},
    weights::Weights,
};

/// The greatest shape of a beta law and degrees of freedom of a Student law. Their tails keep
/// seven digits there, and would have fewer beyond.
const MAX_SHAPE: f64 = 1e9;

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
        check.peaked(min, mode, max)?;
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

    /// The normal law of `mean` and `sd`, given that it lies in \[min, max\]. An end may be infinite.
    ///
    /// # Errors
    /// If `sd` is negative, no number lies in the range, or a parameter or a moment is not finite.
    pub fn truncated_normal(mean: f64, sd: f64, min: f64, max: f64) -> Result<Self, Error> {
        let check = Check("truncated_normal");
        check.finite("mean", mean)?;
        check.not_negative("sd", sd)?;
        check.require(
            min <= max && min < f64::INFINITY && max > f64::NEG_INFINITY,
            || format!("no number lies from min ({min}) to max ({max})"),
        )?;
        if sd == 0.0 {
            check.within("mean", mean, min, max)?;
        }
        if sd == 0.0 || min == max {
            Self::constant(mean.clamp(min, max))
        } else if min.is_infinite() && max.is_infinite() {
            Self::normal(mean, sd)
        } else {
            check.moments(Self::TruncatedNormal(TruncatedNormal::new(
                mean, sd, min, max,
            )))
        }
    }

    /// The density ∝ x^(alpha − 1) (1 − x)^(beta − 1) on \[0, 1\].
    ///
    /// # Errors
    /// Unless both shapes are from 10⁻⁹ to 10⁹.
    pub fn beta(alpha: f64, beta: f64) -> Result<Self, Error> {
        Self::beta_between(alpha, beta, 0.0, 1.0)
    }

    /// The [`beta`](Self::beta) law, stretched over \[min, max\].
    ///
    /// # Errors
    /// As for that and for [`uniform`](Self::uniform).
    pub fn beta_between(alpha: f64, beta: f64, min: f64, max: f64) -> Result<Self, Error> {
        let check = Check("beta");
        for (name, shape) in [("alpha", alpha), ("beta", beta)] {
            check.positive(name, shape)?;
            check.within(name, shape, MAX_SHAPE.recip(), MAX_SHAPE)?;
        }
        check.ordered(("min", min), ("max", max))?;
        if min == max {
            return Self::constant(min);
        }
        check.moments(Self::Beta(Beta::new(alpha, beta, min, max)?))
    }

    /// The law of location + scale · T, where T has the density ∝ (1 + t²/dof)^(−(dof + 1)/2).
    ///
    /// Its variance is +∞ for dof ≤ 2, and it [has no mean](Self::has_mean) for dof ≤ 1.
    ///
    /// # Errors
    /// Unless `dof` is from 0.1 to 10⁹, `scale` is not negative, and it, its square and `location`
    /// are finite.
    pub fn student_t(dof: f64, location: f64, scale: f64) -> Result<Self, Error> {
        let check = Check("student_t");
        check.within("dof", dof, 0.1, MAX_SHAPE)?;
        check.finite("location", location)?;
        check.not_negative("scale", scale)?;
        if scale == 0.0 {
            return Self::constant(location);
        }
        check.moments(Self::Normal(Normal {
            mean: location,
            sd: scale,
        }))?;
        let law = Self::StudentT(StudentT::new(dof, location, scale)?);
        if dof > 2.0 {
            check.moments(law)
        } else {
            Ok(law)
        }
    }

    /// The law that picks one of `values`, each as likely as any other. It has atoms and no density.
    ///
    /// # Errors
    /// If there are none, or one or the variance is not finite.
    pub fn empirical(values: &[f64]) -> Result<Self, Error> {
        Self::weighted_empirical(values, &vec![1.0; values.len()])
    }

    /// The law that picks one of `values`, in proportion to `weights`. Costs O(n log n).
    ///
    /// # Errors
    /// As [`empirical`](Self::empirical), or unless each has a finite weight ≥ 0 and one is above 0.
    pub fn weighted_empirical(values: &[f64], weights: &[f64]) -> Result<Self, Error> {
        let check = Check("empirical");
        check.require(!values.is_empty(), || "there are no values".into())?;
        if let Some(index) = values.iter().position(|x| !x.is_finite()) {
            check.finite(&format!("the value at index {index}"), values[index])?;
        }
        let law = Empirical::new(values, &Weights::for_each_of(values.len(), weights)?)?;
        match *law.values() {
            [value] => Self::constant(value),
            _ => check.moments(Self::Empirical(law)),
        }
    }

    /// The law that follows one of several, chosen in proportion to its weight.
    ///
    /// A draw costs O(log parts). A function at a point costs that, and as much as those of the
    /// parts whose supports lie around it. Where one part ends and another starts, as the bars of
    /// a histogram do, the density is that of the one that starts.
    ///
    /// # Errors
    /// Unless the weights are finite and ≥ 0 and one is above 0, or if the variance overflows or
    /// there are more than [`MAX_PARTS`] parts.
    pub fn mixture(parts: impl IntoIterator<Item = (f64, Self)>) -> Result<Self, Error> {
        let check = Check("mixture");
        let parts = at_most("mixture", (MAX_PARTS, "parts"), parts)?;
        let (weights, laws): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        check.require(!laws.is_empty(), || "there are no parts".into())?;
        let weights = Weights::new(&weights)?;
        let flat = weights.shares().zip(&laws).flat_map(|(weight, law)| {
            let (inner, whole) = match law {
                Self::Mixture(inner) => (inner.parts(), None),
                _ => (&[][..], Some((weight, law))),
            };
            let inner = inner.iter().map(move |(share, law)| (weight * share, law));
            inner.chain(whole).map(|(share, law)| (share, law.clone()))
        });
        let mut parts = at_most("mixture", (MAX_PARTS, "parts"), flat)?;
        parts.retain(|part| part.0 > 0.0);
        if parts.iter().all(|part| part.1 == parts[0].1) {
            return Ok(parts.swap_remove(0).1);
        }
        let is_heavy = parts.iter().any(|part| part.1.variance().is_infinite());
        let law = Self::Mixture(Mixture::new(parts));
        if is_heavy {
            Ok(law)
        } else {
            check.moments(law)
        }
    }
}
