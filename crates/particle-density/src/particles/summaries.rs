//! Quantiles and probabilities of weighted particles.

use crate::{Error, KernelDensity, Particles, Region};

impl Particles {
    /// For each level p, the least value of a variable with a weight of p at or below it.
    ///
    /// Levels 0 and 1 give the extremes of the particles that have weight. It selects and does
    /// not sort, so it costs O(particles) for each level.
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
        let values = self.finite_column(variable)?.iter().copied();
        let mut pairs = Vec::with_capacity(self.count());
        pairs.extend(
            values
                .zip(self.weights().iter().copied())
                .filter(|pair| pair.1 > 0.0),
        );
        Ok(levels.map(|level| select(&mut pairs, level)))
    }

    /// The weight of the particles that lie in `region`.
    ///
    /// # Errors
    /// If the dimensions differ, or a value is not finite.
    pub fn probability(&self, region: &Region) -> Result<f64, Error> {
        Error::unless_same_dimension(self.dimension(), region.dimension())?;
        self.check_finite()?;
        let (mut inside, mut outside) = (0.0, 0.0);
        for (ln_indicator, weight) in region
            .ln_indicator(self.columns())
            .iter()
            .zip(self.weights())
        {
            let share = weight * f64::from(*ln_indicator == 0.0);
            inside += share;
            outside += weight - share;
        }
        Ok(inside / (inside + outside))
    }

    /// The kernel estimate of one variable's density.
    ///
    /// # Errors
    /// If there is no such variable, or as [`KernelDensity::new`].
    pub fn kernel_density(&self, variable: usize) -> Result<KernelDensity<'_>, Error> {
        KernelDensity::new(self.finite_column(variable)?, self.weights())
    }
}

/// The weighted quantile of (value, weight) pairs, which are left in another order.
fn select(mut pairs: &mut [(f64, f64)], level: f64) -> f64 {
    // A sum of equal weights must reach the level that it would reach without rounding.
    let mut wanted = if level < 1.0 {
        level * (1.0 - 1e-11)
    } else {
        f64::INFINITY
    };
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
