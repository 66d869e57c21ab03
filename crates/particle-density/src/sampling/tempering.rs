//! Softening weights until enough particles count.

use crate::{kernels, particles::effective_size};

/// About the largest β ≤ 1 for which weights times ratiosᵝ have an effective size of `wanted`.
pub(crate) fn temper(ln_weights: &[f64], ln_ratios: &[f64], wanted: f64) -> f64 {
    let scaled = |ln_beta: f64| {
        let (beta, terms) = (ln_beta.exp(), ln_weights.iter().zip(ln_ratios));
        terms.map(|(w, ratio)| w + beta * ratio).collect::<Vec<_>>()
    };
    let mut weights = vec![0.0; ln_ratios.len()];
    let (mut enough, mut too_sharp) = (-700.0, 0.0);
    while too_sharp - enough > 0.05 {
        let middle = f64::midpoint(enough, too_sharp);
        kernels::normalise(&mut scaled(middle), &mut weights);
        if effective_size(&weights) >= wanted {
            enough = middle;
        } else {
            too_sharp = middle;
        }
    }
    if too_sharp == 0.0 { 1.0 } else { enough.exp() }
}
