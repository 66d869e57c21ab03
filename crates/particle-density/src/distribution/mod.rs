//! Distributions of one real variable.
//!
//! [`Distribution`] is the type to use. The structs here are what its variants hold: they give the
//! parameters back, and can only be made by its constructors.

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
            Distribution::TruncatedNormal($family) => $body,
            Distribution::Beta($family) => $body,
            Distribution::StudentT($family) => $body,
            Distribution::Empirical($family) => $body,
            Distribution::Mixture($family) => $body,
        }
    };
}

mod beta;
mod constant;
mod constructors;
mod empirical;
mod exponential;
mod family;
mod gamma;
pub(crate) mod inversion;
mod lognormal;
mod mixture;
mod mixture_entropy;
mod normal;
mod opinion;
mod parameters;
#[cfg(feature = "serde")]
mod serial;
mod slices;
mod special;
mod student;
mod triangular;
mod truncated_normal;
mod uniform;
mod weibull;

use std::fmt;

use rand::Rng;

use self::family::Family;
pub use self::{
    beta::Beta,
    constant::Constant,
    empirical::Empirical,
    exponential::Exponential,
    gamma::Gamma,
    lognormal::LogNormal,
    mixture::Mixture,
    normal::{Normal, standard_normal_cdf},
    student::StudentT,
    triangular::Triangular,
    truncated_normal::TruncatedNormal,
    uniform::Uniform,
    weibull::Weibull,
};

/// The law of one real variable: a delay, a noise or an opinion.
///
/// Every value is valid: its mean is finite, and so is its variance unless it has the tails of a
/// [Student law](Self::student_t) with at most two degrees of freedom. A family asked for with no
/// spread, such as `uniform(2.0, 2.0)`, gives a [`Constant`](Self::Constant). Clones are cheap.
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
    /// A normal law within bounds.
    TruncatedNormal(TruncatedNormal),
    /// The beta law, on any bounded range.
    Beta(Beta),
    /// Student's t law, whose tails fall as a power.
    StudentT(StudentT),
    /// Atoms at given values.
    Empirical(Empirical),
    /// A weighted choice among other laws.
    Mixture(Mixture),
}

impl Distribution {
    /// E\[X\]. Where a law [has no mean](Self::has_mean), this is its principal value.
    pub fn mean(&self) -> f64 {
        with_family!(self, family => family.mean())
    }

    /// Whether E\[|X|\] is finite, as it is unless a Student law has dof ≤ 1.
    pub fn has_mean(&self) -> bool {
        match self {
            Self::StudentT(law) => law.dof() > 1.0,
            Self::Mixture(law) => law.parts().iter().all(|part| part.1.has_mean()),
            _ => true,
        }
    }

    /// Whether there is no atom: no single value with a probability above 0.
    pub fn has_density(&self) -> bool {
        match self {
            Self::Constant(_) | Self::Empirical(_) => false,
            Self::Mixture(law) => law.parts().iter().all(|part| part.1.has_density()),
            _ => true,
        }
    }

    /// P(X = x), which is above 0 only at an atom.
    pub fn mass_at(&self, x: f64) -> f64 {
        with_family!(self, family => family.mass_at(x))
    }

    /// E\[(X − E\[X\])²\], which is +∞ for a Student law with dof ≤ 2.
    pub fn variance(&self) -> f64 {
        with_family!(self, family => family.variance())
    }

    /// The differential entropy −∫ f ln f, in nats. It is −∞ if there is an atom.
    pub fn entropy(&self) -> f64 {
        with_family!(self, family => family.entropy())
    }

    /// The ends of the smallest closed interval that holds all the mass. They may be infinite.
    pub fn support(&self) -> (f64, f64) {
        with_family!(self, family => family.support())
    }

    /// The density at `x`. It is +∞ at an atom.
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

    /// ln P(X ≤ x), which stays finite long after the probability underflows.
    pub fn ln_cdf(&self, x: f64) -> f64 {
        self.ln_tails(x).0
    }

    /// ln P(X > x), likewise.
    pub fn ln_survival(&self, x: f64) -> f64 {
        self.ln_tails(x).1
    }

    fn tails(&self, x: f64) -> (f64, f64) {
        self.outer_tails(x)
            .unwrap_or_else(|| with_family!(self, family => family.tails(x)))
    }

    fn ln_tails(&self, x: f64) -> (f64, f64) {
        match self.outer_tails(x) {
            Some((below, above)) => (below.ln(), above.ln()),
            None => with_family!(self, family => family.ln_tails(x)),
        }
    }

    /// Both tails, unless there is mass on each side of `x`.
    fn outer_tails(&self, x: f64) -> Option<(f64, f64)> {
        let (min, max) = self.support();
        if x.is_nan() {
            Some((x, x))
        } else if x >= max {
            Some((1.0, 0.0))
        } else {
            (x < min || x == min && self.mass_at(x) == 0.0).then_some((0.0, 1.0))
        }
    }

    /// The least x with P(X ≤ x) ≥ p. At p ≤ 0 and p ≥ 1 it is an end of the support.
    ///
    /// Accurate down to p = 10⁻³⁰⁰. Where there is no closed form, it usually costs two or three
    /// evaluations of the distribution function, and 64 for a mixture.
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
    /// All but truncated normal, empirical and mixture draws are made on vectors, and for 128 or
    /// more of them `rng` only seeds a vector of xoshiro256++ generators.
    pub fn fill(&self, values: &mut [f64], rng: &mut impl Rng) {
        with_family!(self, family => family.fill(values, rng));
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_family!(self, family => family.fmt(f))
    }
}
