//! A delay's law, in the forms that weighing a stamp needs.

use particle_density::kernels::exp;

use super::column::{greater, lesser};
use crate::Distribution;

/// A delay beyond this point of either tail counts as impossible.
const NEVER: f64 = 1e-9;

#[derive(Clone, Debug)]
pub(super) struct Delay {
    pub(super) law: Distribution,
    pub(super) mean: f64,
    pub(super) deviation: f64,
    pub(super) least: f64,
    pub(super) most: f64,
    /// The least that does not count as impossible.
    pub(super) shortest: f64,
    pub(super) has_atoms: bool,
    pub(super) room: Room,
}

/// How much earlier and later than any particle a time can honestly be, because some delay went
/// farther into a tail than so few draws reach.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Room {
    pub(super) early: f64,
    pub(super) late: f64,
}

impl Room {
    pub(super) fn widest(self, other: Self) -> Self {
        Self {
            early: self.early.max(other.early),
            late: self.late.max(other.late),
        }
    }
}

impl Delay {
    pub(super) fn new(law: &Distribution, particles: usize) -> Self {
        let (least, most) = law.support();
        let reached = (20.0 / particles as f64).min(0.5);
        Self {
            law: law.clone(),
            mean: law.mean(),
            deviation: law.variance().sqrt(),
            least,
            most,
            shortest: law.quantile(NEVER),
            has_atoms: !law.has_density(),
            room: Room {
                early: law.quantile(reached) - law.quantile(NEVER),
                late: law.quantile(1.0 - NEVER) - law.quantile(1.0 - reached),
            },
        }
    }

    /// Writes P(delay ≤ `stamp` − start) for each start.
    pub(super) fn cdf(&self, stamp: f64, starts: &[f64], out: &mut [f64]) {
        let (least, slope) = (self.least, 1.0 / (self.most - self.least));
        match &self.law {
            Distribution::Constant(_) => map(stamp, starts, out, |x| f64::from(x >= least)),
            Distribution::Uniform(_) => map(stamp, starts, out, |x| {
                lesser(greater((x - least) * slope, 0.0), 1.0)
            }),
            Distribution::Empirical(_) => map(stamp, starts, out, |x| self.law.cdf(x)),
            law => {
                map(stamp, starts, out, |x| x);
                law.ln_cdf_each(out);
                exp(out);
            }
        }
    }

    /// Writes the density at `stamp` − start for each start, and `ceiling` at a pole.
    pub(super) fn pdf(&self, stamp: f64, starts: &[f64], ceiling: f64, out: &mut [f64]) {
        if let Distribution::Uniform(_) = self.law {
            let (least, most) = (self.least, self.most);
            let height = 1.0 / (most - least);
            let density = |x| {
                if (least..=most).contains(&x) {
                    height
                } else {
                    0.0
                }
            };
            return map(stamp, starts, out, density);
        }
        map(stamp, starts, out, |x| x);
        self.law.ln_pdf_each(out);
        exp(out);
        for density in out {
            *density = lesser(*density, ceiling);
        }
    }

    /// Whether an atom lies within `radius` of `value`.
    pub(super) fn has_atom_near(&self, value: f64, radius: f64) -> bool {
        let is_near = |law: &Distribution| {
            !law.has_density() && law.cdf(value + radius) > law.cdf(value - radius)
        };
        match &self.law {
            Distribution::Mixture(mixture) => mixture.parts().iter().any(|part| is_near(&part.1)),
            law => is_near(law),
        }
    }
}

#[inline]
fn map(stamp: f64, starts: &[f64], out: &mut [f64], of_delay: impl Fn(f64) -> f64) {
    for (out, start) in out.iter_mut().zip(starts) {
        *out = of_delay(stamp - start);
    }
}
