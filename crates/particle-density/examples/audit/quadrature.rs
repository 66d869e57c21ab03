//! The integral and moments of a product of mixtures, by an adaptive midpoint rule.

use particle_density::{Distribution, Error};

use crate::laws::{Mixture, ln_sum};

/// A cell is halved until it can hold no more than the exponential of this share of the integral.
const FINE: f64 = -6.5;
/// In the first rounds so is any cell above this share, which may hide a peak.
const SLIGHT: f64 = -25.0;
const ROUNDS: usize = 40;

#[derive(Clone, Copy)]
pub(crate) struct Integral {
    pub(crate) ln_mass: f64,
    pub(crate) mean: f64,
    pub(crate) variance: f64,
}

struct Cell {
    middle: f64,
    ln_mass: f64,
    /// The same by the highest of its middle and its ends.
    ln_most: f64,
}

impl Integral {
    /// That of the product of `factors`, unless it vanishes.
    pub(crate) fn of(factors: &[&Mixture]) -> Result<Option<Self>, Error> {
        let ln_product = |x: f64| {
            let sum: f64 = factors.iter().map(|f| f.ln_pdf(x)).sum();
            if sum.is_finite() { sum } else { -f64::INFINITY }
        };
        let cell = |ends: &[f64]| {
            let width = ends[1] - ends[0];
            let [low, own, high] = [0.001, 0.5, 0.999].map(|t| ln_product(ends[0] + t * width));
            Cell {
                middle: ends[0] + 0.5 * width,
                ln_mass: own + width.ln(),
                ln_most: own.max(low).max(high) + width.ln(),
            }
        };
        let (mut knots, mut cells) = (knots(factors)?, Vec::new());
        for round in 0..ROUNDS {
            knots.sort_by(f64::total_cmp);
            knots.dedup();
            cells = knots.windows(2).map(cell).collect();
            let bar =
                ln_sum(cells.iter().map(|c| c.ln_most)) + if round < 3 { SLIGHT } else { FINE };
            let count = knots.len();
            knots.extend(cells.iter().filter(|c| c.ln_most > bar).map(|c| c.middle));
            if knots.len() == count {
                break;
            }
        }
        let ln_mass = ln_sum(cells.iter().map(|c| c.ln_mass));
        cells.retain(|c| c.ln_mass > ln_mass - 600.0);
        let shares = cells
            .iter()
            .map(|c| ((c.ln_mass - ln_mass).exp(), c.middle));
        let mean = shares.clone().map(|(share, x)| share * x).sum();
        Ok(ln_mass.is_finite().then(|| Self {
            ln_mass,
            mean,
            variance: shares.map(|(p, x)| p * f64::powi(x - mean, 2)).sum(),
        }))
    }
}

/// The ends and quantiles of every law, and points ever farther out in its tails.
fn knots(factors: &[&Mixture]) -> Result<Vec<f64>, Error> {
    let (normal, mut knots) = (Distribution::normal(0.0, 1.0)?, Vec::new());
    for (_, law) in factors.iter().flat_map(|f| &f.0) {
        knots.extend((-32..=32).map(|i| law.quantile(normal.cdf(f64::from(i) / 4.0))));
        knots.extend(<[f64; 2]>::from(law.support()));
        let (median, width) = (law.quantile(0.5), law.quantile(0.8) - law.quantile(0.2));
        let steps = (0..40).map(|i| width * 1.4_f64.powi(i));
        knots.extend(steps.flat_map(|step| [median - step, median + step]));
    }
    knots.retain(|x| x.is_finite());
    Ok(knots)
}
