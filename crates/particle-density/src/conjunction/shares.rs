//! Whether the terms of a conjunction are weighed well enough to give its moments.
//!
//! A term with share s, whose log-overlap is off by e, moves the mean by s e z standard deviations
//! and the variance by a factor of s e (E\[z²\] − 1), where z is its standard score in the whole. So
//! a light term matters if it lies far off.

use nalgebra::DVector;

use super::product::Product;
use crate::Error;

/// The greatest standard error of the mean, in standard deviations.
const MEAN: f64 = 0.12;
/// The greatest relative standard error of the variance.
const VARIANCE: f64 = 0.18;

/// Whether the errors in the `shares` of some products leave the moments of their sum as they are.
pub(super) fn are_firm(products: &[(f64, Product)], shares: &[f64]) -> Result<bool, Error> {
    if products.len() < 2 || products.iter().all(|(_, own)| own.level_error == 0.0) {
        return Ok(true);
    }
    let mut terms = Vec::new();
    for ((_, product), &share) in products.iter().zip(shares).filter(|(_, s)| **s > 0.0) {
        if let Some((mean, variance)) = product.moments()? {
            terms.push((share, product.level_error, mean, variance));
        }
    }
    let total: f64 = terms.iter().map(|term| term.0).sum();
    let dimension = terms.first().map_or(0, |(_, _, mean, _)| mean.len());
    Ok((0..dimension).all(|axis| {
        let origin = terms[0].2[axis];
        let offset = |mean: &DVector<f64>| mean[axis] - origin;
        let centre = terms.iter().map(|(s, _, m, _)| s * offset(m)).sum::<f64>() / total;
        let square = |m, v: &DVector<f64>| (offset(m) - centre).powi(2) + v[axis];
        let variance = terms
            .iter()
            .map(|(s, _, m, v)| s * square(m, v))
            .sum::<f64>()
            / total;
        let (mut of_mean, mut of_variance) = (0.0_f64, 0.0_f64);
        for (share, error, m, v) in &terms {
            of_mean = of_mean.hypot(share * error * (offset(m) - centre));
            of_variance = of_variance.hypot(share * error * (square(m, v) - variance));
        }
        // Infinite moments cannot be judged, and neither comparison holds for them.
        !(of_mean > MEAN * variance.sqrt() || of_variance > VARIANCE * variance)
    }))
}
