//! Whether the terms of a conjunction are weighed well enough to give its moments.
//!
//! A term with share s, whose log-overlap is off by e, moves the mean by s e z standard deviations
//! and the variance by a factor of s e (E\[z²\] − 1), where z is its standard score in the whole. So
//! a light term matters if it lies far off.

use nalgebra::DVector;

use super::product::Product;
use crate::{Error, estimate::doubt::VARIANCE};

/// The greatest standard error of the mean, in standard deviations.
const MEAN: f64 = 0.12;
/// The greatest share of the overlap that the particles may have missed.
const MISSED: f64 = 0.25;

/// Whether the errors in the overlaps of some products, and what their particles may have missed,
/// leave their sum as it is. Each has the logarithm of its weight, and `ln_total` is that of the sum.
pub(super) fn are_firm(products: &[(f64, Product)], ln_total: f64) -> Result<bool, Error> {
    // The share of each term, the error in that, and its mean and variance.
    let (mut terms, mut missed) = (Vec::new(), 0.0);
    for (ln_weight, product) in products {
        for (ln_overlap, (mean, variance)) in &product.unseen {
            let share = (ln_weight + ln_overlap - ln_total).exp();
            terms.push((0.0, share, mean.clone(), variance.clone()));
            missed += share;
        }
    }
    let are_exact = products.iter().all(|(_, own)| own.level_error == 0.0);
    if missed > MISSED || terms.is_empty() && (products.len() < 2 || are_exact) {
        return Ok(missed <= MISSED);
    }
    for (ln_weight, product) in products {
        let share = (ln_weight + product.ln_overlap - ln_total).exp();
        if share > 0.0
            && let Some((mean, variance)) = product.moments()?
        {
            terms.push((share, share * product.level_error, mean, variance));
        }
    }
    let total: f64 = terms.iter().map(|term| term.0).sum();
    let dimension = terms.first().map_or(0, |(_, _, mean, _)| mean.len());
    Ok((0..dimension).all(|variable| {
        let origin = terms[terms.len() - 1].2[variable];
        let offset = |mean: &DVector<f64>| mean[variable] - origin;
        let centre = terms.iter().map(|(s, _, m, _)| s * offset(m)).sum::<f64>() / total;
        let square = |m, v: &DVector<f64>| (offset(m) - centre).powi(2) + v[variable];
        let variance = terms
            .iter()
            .map(|(s, _, m, v)| s * square(m, v))
            .sum::<f64>()
            / total;
        let (mut of_mean, mut of_variance) = (0.0_f64, 0.0_f64);
        for (_, error, m, v) in &terms {
            of_mean = of_mean.hypot(error * (offset(m) - centre));
            of_variance = of_variance.hypot(error * (square(m, v) - variance));
        }
        // Infinite moments cannot be judged, and neither comparison holds for them.
        !(of_mean > MEAN * variance.sqrt() || of_variance > VARIANCE * variance)
    }))
}
