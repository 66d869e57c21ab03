//! A kernel estimate beside its particles, which testify whether a result drawn from it is right.
//!
//! A result that enough particles stand behind must agree with them. Any other rests on the density
//! being smooth. The estimate is then tried on a window around the result that is wide enough to
//! hold many particles, and the error that those leave open is carried over to the result.

use std::sync::OnceLock;

use nalgebra::{DMatrix, DVector, Vector4};
use rand::Rng;

use super::{compact, edges, kernel_estimate::KernelEstimate, smoothing::smooth, warp::Warp};
use crate::{
    Error, Particles, Region,
    bounds::Bounds,
    conjunction::update::SUFFICIENT,
    gaussian::{Gaussian, GaussianSum},
    kernels,
    sampling::importance::temper,
};

/// The effective size from which reweighted particles are believed, whatever the weights.
pub(crate) const CREDIBLE: f64 = 150.0;
/// The effective size from which they can refute another result.
pub(crate) const VOCAL: f64 = 8.0;
/// The standard errors by which two results may differ.
const CHANCE: f64 = 4.0;
/// A result that is wider by this factor of variance has smeared a curve or a lattice.
const SMEARED: f64 = 2.5;
/// A difference of moments, in standard deviations of their terms, that does no harm once.
const HARMLESS: f64 = 0.05;
/// The standard error that a result may have, over that of one with `CREDIBLE` particles behind it.
/// It is small because the estimate may be wrong by `CHANCE` times as much, and not be caught.
const DOUBT: f64 = 0.5;
/// The same for the logarithm of its overlap.
const LEVEL_DOUBT: f64 = 6.0;
/// The same for the mean under a bell, which errs far less than that unless it only seems to be one.
const BELL_DOUBT: f64 = 2.5;
/// The difference of log-overlaps that does no harm.
const LEVEL_SLACK: f64 = 0.15;
/// The standard deviations by which the results from two halves of the particles may differ.
const DISCORD: f64 = 0.25;
/// The draws that stand for the estimate within a window.
const DRAWS: usize = 4096;

#[derive(Debug)]
pub(crate) struct Testimony {
    pub(crate) particles: Particles,
    warp: Warp,
    /// The particles on the scales of the warp, which are those of the estimate.
    warped: Particles,
    estimate: KernelEstimate,
    /// The box at which the estimate is cut off.
    pub(crate) bounds: Bounds,
    /// The faces of that box at which the particles end abruptly.
    pub(crate) walls: Bounds,
    /// Whether the estimate has few parameters, so that all the particles bear on every part of it.
    is_compact: bool,
    /// The kernel estimates of two halves of the warped particles.
    halves: OnceLock<Option<[GaussianSum; 2]>>,
}

impl PartialEq for Testimony {
    fn eq(&self, other: &Self) -> bool {
        self.warp == other.warp && self.estimate == other.estimate
    }
}

impl Testimony {
    pub(crate) fn new(particles: &Particles, support: Bounds) -> Result<Self, Error> {
        let mut particles = particles.clone();
        particles.support = support;
        let mut warp = Warp::fitting(&particles);
        let mut warped = warp.apply(&particles);
        let mut estimate = KernelEstimate::new(&warped)?;
        let (mut bounds, walls) = (warp.undo(&estimate.bounds), warp.undo(&estimate.walls));
        let mut is_compact = false;
        if estimate.kernels.0.len() > 1
            && let Some((scale, mixture)) = compact::fit(&particles, &warp, estimate.has_tails)?
        {
            (warped, warp) = (scale.apply(&particles), scale);
            estimate = KernelEstimate::of_mixture(mixture, &warped);
            (bounds, is_compact) = (edges::walls_and_reach(&particles).1, true);
        }
        Ok(Self {
            bounds: bounds.intersection(&particles.support).unwrap_or(bounds),
            walls,
            is_compact,
            halves: OnceLock::new(),
            particles,
            warp,
            warped,
            estimate,
        })
    }

    pub(crate) fn has_tails(&self) -> bool {
        self.estimate.has_tails
    }

    /// Whether the estimate is more than one Gaussian, and so has the bias of smoothing.
    pub(crate) fn is_smoothed(&self) -> bool {
        self.estimate.kernels.0.len() > 1 || matches!(self.warp, Warp::Scores(_))
    }

    pub(crate) fn ln_density(&self, points: &[Vec<f64>]) -> Vec<f64> {
        if self.warp.is_identity() {
            return self.estimate.kernels.ln_density(points);
        }
        let (warped, mut total) = self.warp.points(points);
        let levels = self.estimate.kernels.ln_density(&warped);
        total
            .iter_mut()
            .zip(levels)
            .for_each(|(sum, level)| *sum += level);
        total
    }

    /// Whether the estimate has data where `result` lies.
    pub(crate) fn is_informed_about(&self, result: &Particles) -> bool {
        self.estimate.is_informed_about(&self.warp.apply(result))
    }

    /// The standard error of `ln_overlap`, if the particles bear out both it and `result`: the
    /// product of their estimate and a factor whose logarithm at each of them is `ln_factor`.
    pub(crate) fn level_error(
        &self,
        result: &Particles,
        ln_overlap: f64,
        ln_factor: &[f64],
        rng: &mut impl Rng,
    ) -> Result<Option<f64>, Error> {
        let result = &self.warp.apply(result);
        let credible = CREDIBLE.min(0.25 * self.warped.effective_size());
        let mut direct_error = f64::INFINITY;
        if let Ok(Some((direct, ln_seen))) = self.warped.reweighted(ln_factor) {
            let size = direct.effective_size();
            direct_error = size.sqrt().recip();
            let is_off = (ln_seen - ln_overlap).abs() > LEVEL_SLACK + 3.0 * direct_error;
            if size >= SUFFICIENT && is_off || differ(&direct, result)? {
                return Ok(None);
            }
            if size >= credible {
                return Ok(Some(direct_error));
            }
        }
        let unit = credible.sqrt().recip();
        if self.estimate.has_tails {
            let doubt = Doubt::of(result, &self.warped)?;
            // The tail of a bell that is known not to be normal is the more of a guess.
            let is_level_known = !self.is_smoothed() || doubt.level <= 0.5 * LEVEL_DOUBT * unit;
            if is_level_known && doubt.mean.max(doubt.skew) <= BELL_DOUBT * unit {
                return Ok(Some(doubt.level.min(direct_error)));
            }
        }
        let outline = result.outline()?;
        let ln_window = outline.ln_density(self.warped.columns());
        for size in [credible, 3.0 * credible, 9.0 * credible] {
            let beta = temper(self.warped.ln_weights(), &ln_window, size).min(0.5);
            let tempered: Vec<_> = ln_window.iter().map(|ln| beta * ln).collect();
            let Some((seen, _)) = self.warped.reweighted(&tempered)? else {
                break;
            };
            let window = Gaussian::new(outline.mean.clone(), &outline.covariance / beta);
            match window.and_then(|window| self.draw_under(&window, rng)) {
                Ok(Some(drawn)) if !differ(&seen, &drawn)? => {}
                _ => break,
            }
            let doubt = Doubt::of(result, &seen)?;
            if doubt.mean <= DOUBT * unit && doubt.level <= LEVEL_DOUBT * unit {
                let is_settled =
                    self.has_tails() || self.is_compact || self.halves_agree(result)?;
                return Ok(is_settled.then_some(doubt.level.min(direct_error)));
            }
        }
        Ok(None)
    }

    /// Whether the estimates from two halves of the particles would put `result` in the same place.
    /// They do not where a few stray particles shape the kernels.
    fn halves_agree(&self, result: &Particles) -> Result<bool, Error> {
        let halves = self.halves.get_or_init(|| {
            let [a, b] = self.warped.halves(usize::MAX)?;
            Some([smooth(&a).ok()?, smooth(&b).ok()?])
        });
        let Some([a, b]) = halves else {
            return Ok(true);
        };
        // Half of their log-ratio stands for the error of the whole, in either direction.
        let levels = a.ln_density(result.columns()).into_iter();
        let ratios = levels.zip(b.ln_density(result.columns()));
        let tilt: Vec<_> = ratios.map(|(a, b)| 0.5 * (a - b)).collect();
        let white = result.whitened(&result.outline()?);
        Ok(match white.reweighted(&tilt) {
            Ok(Some((tilted, _))) => 2.0 * tilted.mean()?.amax() <= DISCORD,
            _ => false,
        })
    }

    /// Draws from the estimate times `window`, unless none is within its bounds.
    fn draw_under(
        &self,
        window: &Gaussian,
        rng: &mut impl Rng,
    ) -> Result<Option<Particles>, Error> {
        let (mut ln_masses, mut products) = (Vec::new(), Vec::new());
        for (weight, kernel) in &self.estimate.kernels.0 {
            let (product, ln_overlap) = kernel.product(window)?;
            ln_masses.push(weight.ln() + ln_overlap);
            products.push(product);
        }
        let mut weights = vec![0.0; products.len()];
        kernels::normalise(&mut ln_masses, &mut weights);
        let mut columns = GaussianSum(weights.into_iter().zip(products).collect()).draw(DRAWS, rng);
        for (column, &(min, max)) in columns.iter_mut().zip(&self.estimate.bounds.0) {
            if min == max {
                column.fill(min);
            }
        }
        let inside = Region::from_bounds(self.estimate.bounds.clone()).ln_indicator(&columns);
        let drawn = Particles::equally_weighted(columns).reweighted(&inside)?;
        Ok(drawn.map(|(drawn, _)| drawn))
    }
}

/// Whether the particles that are `kept` differ from `fresh` ones by more than chance,
/// in their first two moments or their thinness.
pub(crate) fn differ(kept: &Particles, fresh: &Particles) -> Result<bool, Error> {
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
struct Doubt {
    /// The standard error of its mean, in its own standard deviations.
    mean: f64,
    /// The shift of its mean, likewise, by any skewness of theirs that could pass for chance.
    skew: f64,
    /// The standard error of the log-density there.
    level: f64,
}

impl Doubt {
    /// Along the line from their mean to the result's, n particles fix the coefficient of each
    /// orthonormal Hermite polynomial hⱼ in the log-density to 1/√n. A change in it moves the level
    /// by hⱼ(z) and the mean by Cov(z, hⱼ(z)) under the result. The first four are counted.
    fn of(result: &Particles, seen: &Particles) -> Result<Self, Error> {
        let frame = seen.outline()?;
        let offset = &frame.whitener * (result.mean()? - &frame.mean);
        let direction = frame
            .whitener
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

impl Particles {
    /// Two disjoint parts of about `most` particles at most, unless one has no weight. They take
    /// turns in runs, which keeps the copies that resampling leaves on one side.
    pub(crate) fn halves(&self, most: usize) -> Option<[Self; 2]> {
        let turns = self.count().div_ceil(most).max(2);
        let part = |turn| self.subset(|i| i / 32 % turns == turn);
        Some([part(0)?.0, part(1)?.0])
    }

    /// `direction` · (x − `origin`) for each particle.
    pub(crate) fn along(&self, direction: &DVector<f64>, origin: &DVector<f64>) -> Vec<f64> {
        let mut values = vec![0.0; self.count()];
        for ((column, slope), origin) in self.columns().iter().zip(direction).zip(origin) {
            for (value, x) in values.iter_mut().zip(column) {
                *value += slope * (x - origin);
            }
        }
        values
    }
}
