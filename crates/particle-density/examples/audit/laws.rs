//! Random pairs of mixtures, of every family and on every scale.

use std::fmt;

use particle_density::{
    Density, Distribution, Error, Particles,
    rand::{Rng, RngExt},
};

use crate::PARTICLES;

/// Weighted laws, whose weights sum to 1.
#[derive(Clone)]
pub(crate) struct Mixture(pub(crate) Vec<(f64, Distribution)>);

impl Mixture {
    /// Two mixtures with these numbers of `modes`, whose first ones are up to `far` widths apart.
    pub(crate) fn pair(modes: [usize; 2], far: f64, rng: &mut impl Rng) -> [Self; 2] {
        let centre = log_between(1e-9, 1e9, rng);
        let width = centre * log_between(0.05, 1.5, rng);
        let other_width = width * log_between(0.01, 3.0, rng);
        let other_centre = centre + between(-far, far, rng) * width.hypot(other_width);
        [
            Self::near(centre, width, modes[0], rng),
            Self::near(other_centre, other_width, modes[1], rng),
        ]
    }

    fn near(centre: f64, width: f64, modes: usize, rng: &mut impl Rng) -> Self {
        let mut terms = vec![(1.0, law_near(centre, width, rng))];
        for _ in 1..modes {
            let centre = centre + width * between(-12.0, 12.0, rng);
            let width = width * log_between(0.05, 2.0, rng);
            terms.push((log_between(0.003, 1.0, rng), law_near(centre, width, rng)));
        }
        let total: f64 = terms.iter().map(|term| term.0).sum();
        Self(terms.into_iter().map(|(w, f)| (w / total, f)).collect())
    }

    pub(crate) fn ln_pdf(&self, x: f64) -> f64 {
        ln_sum(self.0.iter().map(|(w, f)| w.ln() + f.ln_pdf(x)))
    }

    /// As one mixture law or as a disjunction, by chance.
    pub(crate) fn formula(&self, rng: &mut impl Rng) -> Result<Density, Error> {
        if rng.random() {
            return Ok(Distribution::mixture(self.0.clone())?.into());
        }
        let terms: Vec<_> = self.0.iter().map(|(w, f)| (*w, f.clone().into())).collect();
        Density::disjunction(terms.iter().map(|(w, f)| (*w, f)), PARTICLES, rng)
    }

    /// Independent draws, with nothing known of their law or its support.
    pub(crate) fn particles(&self, rng: &mut impl Rng) -> Result<Density, Error> {
        let draw = |_| {
            let mut rest: f64 = rng.random();
            let chosen = self.0.iter().find(|(weight, _)| {
                rest -= weight;
                rest < 0.0
            });
            chosen.unwrap_or(&self.0[0]).1.sample(rng)
        };
        Ok(Particles::new(vec![(0..PARTICLES).map(draw).collect()])?.into())
    }
}

impl fmt::Display for Mixture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = self.0.iter().map(|(w, law)| format!("{w:.4} {law}"));
        f.write_str(&terms.collect::<Vec<_>>().join(" + "))
    }
}

/// ln Σ exp(term).
pub(crate) fn ln_sum(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = terms.clone().fold(f64::NEG_INFINITY, f64::max);
    if !top.is_finite() {
        return top;
    }
    top + terms.map(|term| (term - top).exp()).sum::<f64>().ln()
}

fn between(min: f64, max: f64, rng: &mut impl Rng) -> f64 {
    min + (max - min) * rng.random::<f64>()
}

fn log_between(min: f64, max: f64, rng: &mut impl Rng) -> f64 {
    between(min.ln(), max.ln(), rng).exp()
}

/// A law of a random family, near `c` and about `w` wide.
fn law_near(c: f64, w: f64, rng: &mut impl Rng) -> Distribution {
    let spread = (w / c).abs();
    loop {
        let law = match rng.random_range(0..10_u32) {
            0 => Distribution::normal(c, w),
            1 => Distribution::uniform(c - 1.7 * w, c + 1.7 * w),
            2 => {
                let mode = c + between(-2.4, 2.4, rng) * w;
                Distribution::triangular(c - 2.4 * w, mode, c + 2.4 * w)
            }
            3 if c > 0.0 => Distribution::lognormal(c, spread.min(2.0)),
            4 if c > 0.0 => {
                let shape = spread.powi(-2).max(0.55);
                Distribution::gamma(shape, c / shape)
            }
            5 if c > 0.0 && spread > 0.3 => Distribution::exponential(c.recip()),
            6 if c > 0.0 => Distribution::weibull((1.2 / spread).max(0.6), c),
            7 => {
                let min = c + w * between(-3.0, 1.0, rng);
                let max = if rng.random() {
                    f64::INFINITY
                } else {
                    c + w * between(1.2, 3.0, rng)
                };
                Distribution::truncated_normal(c, w, min, max)
            }
            8 => {
                let [a, b] = [(); 2].map(|()| log_between(0.6, 8.0, rng));
                Distribution::beta_between(a, b, c - 2.5 * w, c + 2.5 * w)
            }
            9 => Distribution::student_t(log_between(2.5, 12.0, rng), c, w),
            _ => continue,
        };
        if let Ok(law) = law {
            return law;
        }
    }
}
