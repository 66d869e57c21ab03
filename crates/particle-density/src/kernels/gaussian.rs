//! The Gaussian log-density.

use fearless_simd::prelude::*;
use nalgebra::DMatrix;

use super::lanes::{Lanes, load, starts, store, vectorised};

/// Writes `ln_peak` − ½ ‖W (x − mean)‖² for each point x, where W is lower triangular.
pub(crate) fn gaussian_ln_density(
    columns: &[Vec<f64>],
    mean: &[f64],
    whitener: &DMatrix<f64>,
    ln_peak: f64,
    out: &mut [f64],
) {
    let (d, whitener) = (mean.len(), whitener.as_slice());
    vectorised!(simd => for at in starts(out.len()) {
        let mut distance = Lanes::splat(simd, 0.0);
        for row in 0..d {
            let mut z = Lanes::splat(simd, 0.0);
            for variable in 0..=row {
                let offset = load(simd, &columns[variable], at, 0.0) - mean[variable];
                z = offset.mul_add(whitener[variable * d + row], z);
            }
            distance = z.mul_add(z, distance);
        }
        store(distance.mul_add(-0.5, ln_peak), out, at);
    });
}
