//! Takes the bias of smoothing out of particles that were drawn from a kernel estimate.
//!
//! The reweighted particles are few but unbiased. The fresh ones are tilted by exp(λ · φ), the least
//! change in relative entropy that gives some features φ the same means under both. Without that,
//! each renewal would wear away a few per cent of the skewness.

use nalgebra::{DMatrix, DVector};

use crate::{Error, Particles, gaussian::Gaussian, kernels};

/// The effective particles that each feature needs.
const PER_FEATURE: f64 = 20.0;
/// The effective size from which they err less than the estimate, even if they cannot refute it.
const PRECISE: f64 = 1500.0;
/// Features level off at this many standard deviations, so that no stray particle takes the weight.
const CEILING: f64 = 4.0;
/// The most that a step adds to a log-weight. The step is fitted where the mass is, and would
/// otherwise hand it to a far draw that had next to none.
const MAX_TILT: f64 = 1.0;
/// Newton's method converges fast, since the tilt is slight.
const STEPS: usize = 2;

/// Tilts `fresh`, whose integral has the logarithm `ln_overlap`, and returns the corrected logarithm.
///
/// Each of the `witnesses` is the same product and its log-integral, with one estimate replaced by
/// its particles. It shows the bias of that estimate alone, so their corrections add up. One that is
/// too sparse to improve on the estimate is left out.
pub(crate) fn calibrate(
    fresh: &mut Particles,
    mut ln_overlap: f64,
    witnesses: &[(Particles, f64)],
) -> Result<f64, Error> {
    let d = fresh.dimension();
    let (count, most) = ((d * (d + 7) / 2) as f64, fresh.effective_size());
    let is_dense = |seen: &Particles| seen.effective_size().min(most) >= PER_FEATURE * count;
    let witnesses: Vec<_> = witnesses
        .iter()
        .filter(|(seen, _)| is_dense(seen))
        .collect();
    if witnesses.is_empty() {
        return Ok(ln_overlap);
    }
    let frame = fresh.outline()?;
    let means = |features: &[Vec<f64>], set: &Particles| {
        let mean = |values: &Vec<f64>| kernels::weighted_sum(set.weights(), values, 0.0);
        DVector::from_iterator(features.len(), features.iter().map(mean))
    };
    let (own, ln_smoothed) = (features(fresh, &frame), ln_overlap);
    let mut target = means(&own, fresh);
    for step in 0..STEPS {
        let mean = means(&own, fresh);
        let covariance = DMatrix::from_fn(own.len(), own.len(), |i, j| {
            if i < j {
                return 0.0;
            }
            let product =
                kernels::weighted_product(fresh.weights(), (&own[i], mean[i]), (&own[j], mean[j]));
            // The features of a variable with no spread of its own must stay as they are.
            product + 1e-4 * f64::from(i == j)
        });
        let Some(root) = covariance.cholesky() else {
            break;
        };
        if step == 0 {
            for (seen, ln_seen) in &witnesses {
                let (gap, size) = (
                    means(&features(seen, &frame), seen) - &mean,
                    seen.effective_size(),
                );
                let misfit = size * (root.solve(&gap).dot(&gap) + (ln_seen - ln_smoothed).powi(2));
                if size >= PRECISE || misfit >= count + 1.0 + 3.0 * (2.0 * count + 2.0).sqrt() {
                    target += gap;
                    ln_overlap += ln_seen - ln_smoothed;
                }
            }
            if target == mean {
                break;
            }
        }
        let slopes = root.solve(&(&target - &mean));
        let mut tilt = vec![-slopes.dot(&mean); fresh.count()];
        for (values, slope) in own.iter().zip(&slopes) {
            kernels::add_scaled(&mut tilt, *slope, (values, 0.0));
        }
        for value in &mut tilt {
            *value = value.min(MAX_TILT);
        }
        fresh.reweight(&tilt)?;
    }
    Ok(ln_overlap)
}

/// The first four powers of each whitened variable, and the product of each pair.
fn features(particles: &Particles, frame: &Gaussian) -> Vec<Vec<f64>> {
    let level_off = |z: &f64| z / (1.0 + (z / CEILING).powi(2)).sqrt();
    let white = particles.whitened(frame);
    let scores: Vec<Vec<_>> = white
        .columns()
        .iter()
        .map(|z| z.iter().map(level_off).collect())
        .collect();
    let times = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).collect::<Vec<_>>();
    let mut features = Vec::new();
    for (axis, z) in scores.iter().enumerate() {
        let square = times(z, z);
        features.extend(scores[..axis].iter().map(|other| times(z, other)));
        features.extend([
            z.clone(),
            times(&square, z),
            times(&square, &square),
            square,
        ]);
    }
    features
}
