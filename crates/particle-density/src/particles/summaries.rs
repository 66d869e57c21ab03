//! Quantiles and probabilities of weighted particles.

use crate::{Error, KernelDensity, Particles, Region, kernels};

impl Particles {
    /// For each level p, the least value of a variable with a weight of p at or below it.
    ///
    /// Levels 0 and 1 give the extremes of the particles that have weight. It finds each level
    /// in a histogram and selects within that bin, so it costs O(particles) for each.
    ///
    /// # Errors
    /// If there is no such variable, a level is not from 0 to 1, or a value is not finite.
    pub fn quantiles<const N: usize>(
        &self,
        variable: usize,
        levels: [f64; N],
    ) -> Result<[f64; N], Error> {
        if let Some(level) = levels.iter().find(|p| !(0.0..=1.0).contains(*p)) {
            let cause = format!("the level ({level}) is not from 0 to 1");
            return Err(Error::invalid("quantiles", cause));
        }
        let (values, weights) = (self.finite_column(variable)?, self.weights());
        let (bins, mut masses) = (bins(values), [0.0; 256]);
        for (&bin, weight) in bins.iter().zip(weights) {
            masses[usize::from(bin)] += weight;
        }
        Ok(levels.map(|level| {
            // A sum of equal weights must reach the level that it would reach without rounding.
            let mut wanted = if level < 1.0 {
                level * (1.0 - 1e-11)
            } else {
                f64::INFINITY
            };
            let (mut chosen, mut held) = (0, 0.0);
            for (bin, mass) in (0..=u8::MAX).zip(masses).filter(|bin| bin.1 > 0.0) {
                (chosen, wanted, held) = (bin, wanted - held, mass);
                if mass >= wanted {
                    break;
                }
            }
            let inside = bins.iter().enumerate().filter(|&(_, &bin)| bin == chosen);
            let pairs = inside.map(|(i, _)| (values[i], weights[i]));
            select(
                &mut pairs.filter(|pair| pair.1 > 0.0).collect::<Vec<_>>(),
                wanted,
            )
        }))
    }

    /// The weight of the particles that lie in `region`.
    ///
    /// # Errors
    /// If the dimensions differ, or a value is not finite.
    pub fn probability(&self, region: &Region) -> Result<f64, Error> {
        Error::unless_same_dimension(self.dimension(), region.dimension())?;
        self.check_finite()?;
        let ln_indicator = region.ln_indicator(self.columns());
        Ok(kernels::sides(self.weights(), &ln_indicator, 0.0).above)
    }

    /// The kernel estimate of one variable's density.
    ///
    /// # Errors
    /// If there is no such variable, or as [`KernelDensity::new`].
    pub fn kernel_density(&self, variable: usize) -> Result<KernelDensity<'_>, Error> {
        KernelDensity::new(self.finite_column(variable)?, self.weights())
    }
}

/// A bin for each value, which rises with it. A few of them set the scale, so outliers do not.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the cast saturates"
)]
fn bins(values: &[f64]) -> Vec<u8> {
    let few = values.iter().copied().step_by(values.len() / 64 + 1);
    let min = few.clone().fold(f64::INFINITY, f64::min);
    let scale = 255.0 / (few.fold(min, f64::max) - min);
    values.iter().map(|x| ((x - min) * scale) as u8).collect()
}

/// The least value with a weight of `wanted` at or below it, or else the greatest, of some
/// (value, weight) pairs, which are left in another order.
fn select(mut pairs: &mut [(f64, f64)], mut wanted: f64) -> f64 {
    while pairs.len() > 1 {
        let middle = pairs.len() / 2;
        pairs.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
        let (lower, upper) = pairs.split_at_mut(middle);
        let below: f64 = lower.iter().map(|pair| pair.1).sum();
        if below >= wanted {
            pairs = lower;
        } else {
            wanted -= below;
            pairs = upper;
        }
    }
    pairs[0].0
}
