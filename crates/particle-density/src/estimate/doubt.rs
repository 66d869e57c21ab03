//! What a few weighted particles can refute about a result, and what they leave open.

use nalgebra::{DMatrix, DVector, Vector4};

use super::testimony::CREDIBLE;
use crate::{Error, Particles, gaussian::Gaussian};

/// The effective size from which particles can refute another result.
pub(super) const VOCAL: f64 = 8.0;
/// The standard errors by which two results may differ.
const CHANCE: f64 = 4.0;
/// A result that is wider by this factor of variance has smeared a curve or a lattice.
const SMEARED: f64 = 2.5;
/// A difference of moments, in standard deviations of their terms, that does no harm once.
const HARMLESS: f64 = 0.05;
/// The greatest relative standard error of a variance.
pub(crate) const VARIANCE: f64 = 0.15;

/// Whether the particles that are `kept` fix the variances of `result`, which they do not if a few
/// far ones carry them. The relative error is √Σ w² (z² − 1)², for standard scores z.
pub(crate) fn fixes_variance(kept: &Particles, result: &Particles) -> Result<bool, Error> {
    let (mean, variances) = (result.mean()?, result.variance()?);
    Ok(kept.columns().iter().enumerate().all(|(axis, column)| {
        let variance = variances[axis];
        let influence = |(x, w): (&f64, &f64)| w * ((x - mean[axis]).powi(2) / variance - 1.0);
        let influences = column.iter().zip(kept.weights()).map(influence);
        variance == 0.0 || influences.map(|e| e * e).sum::<f64>() <= VARIANCE * VARIANCE
    }))
}

/// Whether the particles that are `kept` differ from `fresh` ones by more than chance,
/// in their first two moments or their thinness.
pub(super) fn differ(kept: &Particles, fresh: &Particles) -> Result<bool, Error> {
    let size = kept.effective_size();
    if size < VOCAL {
        return Ok(false);
    }
    // A variable that is an affine function of others differs between the two only by rounding.
    let covariance = fresh.covariance()?;
    let rounding = DMatrix::from_diagonal(&(1e-6 * covariance.diagonal()));
    let frame = Gaussian::fitted(fresh.mean()?, covariance + rounding)?;
    let (kept, fresh) = (kept.whitened(&frame), fresh.whitened(&frame));
    let tolerance = HARMLESS + CHANCE * (size.recip() + fresh.effective_size().recip()).sqrt();
    let differs = |axis| {
        let (ours, theirs) = (powers(&kept, axis), powers(&fresh, axis));
        theirs[1] > 0.5
            && [(0, 1), (1, 3)].into_iter().any(|(order, twice)| {
                let spread = |m: [f64; 4]| (m[twice] - m[order].powi(2)).max(0.0);
                let (a, b) = (spread(ours), spread(theirs));
                (ours[order] - theirs[order]).abs() > tolerance * a.max(b).sqrt()
                    || size >= 0.9 * CREDIBLE && b > SMEARED * a
            })
    };
    Ok((0..kept.dimension()).any(differs))
}

/// E\[x\], E\[x²\], E\[x³\] and E\[x⁴\] along one axis.
fn powers(particles: &Particles, axis: usize) -> [f64; 4] {
    let terms = particles.columns()[axis].iter().zip(particles.weights());
    terms.fold([0.0; 4], |[a, b, c, d], (x, w)| {
        let square = x * x;
        [
            a + w * x,
            b + w * square,
            c + w * x * square,
            d + w * square * square,
        ]
    })
}

/// What some particles leave open about a result that lies among or beyond them.
pub(super) struct Doubt {
    /// The standard error of its mean, in its own standard deviations.
    pub(super) mean: f64,
    /// The shift of its mean, likewise, by any skewness of theirs that could pass for chance.
    pub(super) skew: f64,
    /// The standard error of the log-density there.
    pub(super) level: f64,
}

impl Doubt {
    /// Along the line from their mean to the result's, n particles fix the coefficient of each
    /// orthonormal Hermite polynomial hⱼ in the log-density to 1/√n. A change in it moves the level
    /// by hⱼ(z) and the mean by Cov(z, hⱼ(z)) under the result. The first four are counted.
    pub(super) fn of(result: &Particles, seen: &Particles) -> Result<Self, Error> {
        let frame = seen.outline()?;
        let offset = frame.whitener() * (result.mean()? - &frame.mean);
        let direction = frame
            .whitener()
            .tr_mul(&offset.try_normalize(0.0).unwrap_or(offset));
        let [m1, m2, m3, m4, m5] = moments_along(result, &direction, &frame.mean);
        let hermite = |[p0, p1, p2, p3, p4]: [f64; 5]| {
            let terms = [p1, p2 - p0, p3 - 3.0 * p1, p4 - 6.0 * p2 + 3.0 * p0];
            Vector4::from(terms).component_div(&Vector4::new(1.0, 2.0, 6.0, 24.0).map(f64::sqrt))
        };
        let variance = m2 - m1 * m1;
        // The spread of a result this narrow is lost in rounding, and no slope could move it.
        let shifts = if variance <= 1e-10 * m2 {
            Vector4::zeros()
        } else {
            hermite([0.0, variance, m3 - m1 * m2, m4 - m1 * m3, m5 - m1 * m4]) / variance.sqrt()
        };
        let noise = seen.effective_size().sqrt().recip();
        let skew = moments_along(seen, &direction, &frame.mean)[2].abs() / 6f64.sqrt();
        Ok(Self {
            mean: noise * shifts.norm(),
            skew: skew.min(CHANCE * noise) * shifts[2].abs(),
            level: noise * hermite([1.0, m1, m2, m3, m4]).norm(),
        })
    }
}

/// The first five moments of `direction` · (x − `origin`).
fn moments_along(set: &Particles, direction: &DVector<f64>, origin: &DVector<f64>) -> [f64; 5] {
    let mut moments = [0.0; 5];
    for (z, &weight) in set.along(direction, origin).into_iter().zip(set.weights()) {
        let mut term = weight;
        for moment in &mut moments {
            term *= z;
            *moment += term;
        }
    }
    moments
}
