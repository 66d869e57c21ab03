//! What a set of particles says about the space beyond its last members.

use nalgebra::DVector;

use crate::{
    Distribution, Error, Particles,
    bounds::Bounds,
    gaussian::{Gaussian, GaussianSum},
    kernels,
};

/// The effective size below which no shape can be told from a bell.
const MIN_SIZE: f64 = 200.0;
/// The standard errors of skewness or kurtosis that may be put down to chance.
const CHANCE: f64 = 3.5;
/// The least share of the variance that each kernel must have, for its tail to mean anything.
const MIN_SPREAD: f64 = 0.3;
/// The particles that an estimate may expect where there are none, before it is refuted.
pub(crate) const MISSING: f64 = 12.0;
/// The outermost particles, whose spacing shows how abruptly a set ends.
const OUTERMOST: usize = 30;

/// How far out, in standard deviations, the tail of a bell in `dimension` variables is believed.
/// `normality` runs from 0, for no farther than its particles, to 1 for a Gaussian.
pub(crate) fn reach(dimension: usize, normality: f64) -> f64 {
    (dimension as f64).sqrt() + 2.3 * (1.0 + normality)
}

/// `kernels` drawn towards the fitted Gaussian as far as the particles allow, if they are close
/// enough to a bell for that to give them tails.
///
/// Each kernel N(m, S) becomes N(μ + a (m − μ), a² S + (1 − a²) Σ), which keeps the mean μ and the
/// covariance Σ, and scales the skewness by a³ and the excess kurtosis by a⁴. The least a is taken
/// that changes neither by more than chance would, so a normal sample gets a = 0. Returns the
/// kernels and their normality 1 − a².
pub(crate) fn bell(
    kernels: &GaussianSum,
    particles: &Particles,
) -> Result<Option<(GaussianSum, f64)>, Error> {
    let (d, size) = (particles.dimension(), particles.effective_size());
    let frame = particles.outline()?;
    let white = particles.whitened(&frame);
    let mut a = 0.0_f64;
    for axis in (0..d).filter(|&axis| white.moment(axis, 2) > 0.5) {
        for (order, normal, variance) in [(3, 0.0, 6.0), (4, 3.0, 24.0)] {
            let excess = (white.moment(axis, order) - normal).abs();
            let kept = 1.0 - CHANCE * (variance / size).sqrt() / excess;
            a = a.max(kept.max(0.0).powf(f64::from(order).recip()));
        }
    }
    if size < MIN_SIZE || 1.0 - a * a < MIN_SPREAD {
        return Ok(None);
    }
    let pull = |(weight, kernel): &(f64, Gaussian)| {
        let mean = &frame.mean + a * (&kernel.mean - &frame.mean);
        let covariance = a * a * &kernel.covariance + (1.0 - a * a) * &frame.covariance;
        Ok((*weight, Gaussian::new(mean, covariance)?))
    };
    let bell = GaussianSum(if a == 0.0 {
        vec![(1.0, frame.clone())]
    } else {
        kernels.0.iter().map(pull).collect::<Result<_, Error>>()?
    });
    // Other departures show in the likelihood, of which a parameter gains half a nat by chance.
    let fit = |sum: &GaussianSum| {
        let levels = sum.ln_density(particles.columns());
        kernels::weighted_sum(particles.weights(), &levels, 0.0)
    };
    let parameters = (kernels.0.len() * (d + 1) * (d + 2) / 2) as f64;
    Ok((fit(kernels) - fit(&bell) <= 0.5 * parameters / size).then_some((bell, 1.0 - a * a)))
}

/// The box around the particles, opened on each side where `bell` is not refuted by their absence.
pub(crate) fn opened(bell: &GaussianSum, particles: &Particles) -> Result<Bounds, Error> {
    let mut bounds = particles.hull();
    for (axis, (min, max)) in bounds.0.iter_mut().enumerate() {
        let (mut below, mut above) = (0.0, 0.0);
        for (weight, kernel) in &bell.0 {
            let sd = kernel.covariance[(axis, axis)].sqrt();
            let law = Distribution::normal(kernel.mean[axis], sd)?;
            below += weight * law.cdf(*min);
            above += weight * law.survival(*max);
        }
        if below * particles.effective_size() < MISSING {
            *min = particles.support.0[axis].0;
        }
        if above * particles.effective_size() < MISSING {
            *max = particles.support.0[axis].1;
        }
    }
    Ok(bounds)
}

/// Where some whitened particles are plentiful: the part of a box that lies within a radius.
#[derive(Clone, Debug)]
pub(crate) struct Core {
    sides: Vec<(f64, f64)>,
    radius: f64,
}

impl Core {
    /// For the particles that weigh more than `floor`, which must be less than their mean weight.
    pub(crate) fn of(white: &Particles, floor: f64) -> Self {
        let mut squares = vec![0.0; white.count()];
        for column in white.columns() {
            for (sum, z) in squares.iter_mut().zip(column) {
                *sum += z * z;
            }
        }
        let ends = |values: &Vec<f64>| inner_ends(&mut white.heavier_than(floor, values));
        Self {
            sides: white.columns().iter().map(ends).collect(),
            radius: ends(&squares).1.sqrt(),
        }
    }

    /// Makes it hold at least the ball of this radius.
    pub(crate) fn widen(&mut self, radius: f64) {
        self.radius = self.radius.max(radius);
        for (min, max) in &mut self.sides {
            (*min, *max) = (min.min(-radius), max.max(radius));
        }
    }

    /// How far `z` lies outside.
    pub(crate) fn excess(&self, z: &DVector<f64>) -> f64 {
        let sides = z.iter().zip(&self.sides);
        let beyond = sides.map(|(z, (min, max))| (min - z).max(z - max));
        beyond.fold(z.norm() - self.radius, f64::max).max(0.0)
    }
}

/// The values that leave the outermost particles below and above them. `values` are reordered.
pub(crate) fn inner_ends(values: &mut [f64]) -> (f64, f64) {
    let (last, rank) = (values.len() - 1, OUTERMOST.min(values.len() / 50));
    let mut nth = |n| *values.select_nth_unstable_by(n, f64::total_cmp).1;
    (nth(rank), nth(last - rank))
}

/// A box beyond which the density is taken to vanish. It ends at the particles on a side where they
/// stop abruptly, and well past them where they thin out.
pub(crate) fn fringe(particles: &Particles) -> Result<Bounds, Error> {
    let (mut bounds, covariance) = (particles.hull(), particles.covariance()?);
    for (axis, (min, max)) in bounds.0.iter_mut().enumerate() {
        let mut values = particles.heavier_than(0.0, &particles.columns()[axis]);
        let (low, high) = inner_ends(&mut values);
        // Three times the room that the outermost particles take up in a uniform sample.
        let share = (OUTERMOST as f64 / values.len() as f64).min(0.02);
        let abrupt = 10.0 * share * covariance[(axis, axis)].sqrt();
        let margin = |gap: f64| if gap > abrupt { 3.0 * gap } else { 0.0 };
        (*min, *max) = (*min - margin(low - *min), *max + margin(*max - high));
    }
    Ok(bounds)
}
