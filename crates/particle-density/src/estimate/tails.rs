//! What a set of particles says about the space beyond its last members.

use nalgebra::DVector;

use super::edges;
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
/// The outermost particles, beyond which a set is no longer plentiful.
const OUTERMOST: usize = 30;

/// How far out, in standard deviations, the tail of a bell in `dimension` variables is believed.
/// `normality` runs from 0, for no farther than its particles, to 1 for a Gaussian.
pub(crate) fn reach(dimension: usize, normality: f64) -> f64 {
    (dimension as f64).sqrt() + 2.3 * (1.0 + normality)
}

/// The least a by which the third moments about the mean can be scaled as a³, and the excess
/// kurtosis as a⁴, without changing any by more than chance would. It is 0 for a normal sample.
pub(crate) fn departure(particles: &Particles) -> Result<f64, Error> {
    let size = particles.effective_size();
    if size < MIN_SIZE {
        return Ok(1.0);
    }
    let white = particles.whitened(&particles.outline()?);
    let mean_of =
        |x: &[f64], y: &[f64]| kernels::weighted_product(white.weights(), (x, 0.0), (y, 0.0));
    let mut a = 0.0_f64;
    let mut allow = |excess: f64, variance: f64, order: f64| {
        let kept = 1.0 - CHANCE * (variance / size).sqrt() / excess.abs();
        a = a.max(kept.max(0.0).powf(order.recip()));
    };
    for (i, z) in white
        .columns()
        .iter()
        .enumerate()
        .filter(|(_, z)| mean_of(z, z) > 0.5)
    {
        let squares: Vec<_> = z.iter().map(|z| z * z).collect();
        allow(mean_of(&squares, &squares) - 3.0, 24.0, 4.0);
        for (j, other) in white.columns().iter().enumerate() {
            allow(
                mean_of(&squares, other),
                if i == j { 6.0 } else { 2.0 },
                3.0,
            );
        }
    }
    Ok(a)
}

/// `kernels` drawn towards the Gaussian `frame`, if the particles are close enough
/// to a bell for that to give them tails.
///
/// Each kernel N(m, S) becomes N(μ + a (m − μ), a² S + (1 − a²) Σ), which keeps the mean μ and the
/// covariance Σ, and scales the higher moments as the [`departure`] a allows. Returns the kernels
/// and their normality 1 − a².
pub(crate) fn bell(
    kernels: &GaussianSum,
    frame: &Gaussian,
    a: f64,
    particles: &Particles,
) -> Result<Option<(GaussianSum, f64)>, Error> {
    let (d, size) = (particles.dimension(), particles.effective_size());
    if 1.0 - a * a < MIN_SPREAD {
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
    let loss = kernels.mean_level(particles) - bell.mean_level(particles);
    let parameters = (kernels.0.len() * (d + 1) * (d + 2) / 2) as f64;
    Ok((loss <= 0.5 * parameters / size).then_some((bell, 1.0 - a * a)))
}

/// The box around the particles, opened on each side where `bell` is not refuted by their absence.
pub(crate) fn opened(bell: &GaussianSum, particles: &Particles) -> Result<Bounds, Error> {
    let mut bounds = particles.hull();
    let room = if bell.0.len() == 1 {
        particles.support.clone()
    } else {
        edges::room(particles)
    };
    for (variable, (min, max)) in bounds.0.iter_mut().enumerate() {
        let (mut below, mut above) = (0.0, 0.0);
        for (weight, kernel) in &bell.0 {
            let sd = kernel.covariance[(variable, variable)].sqrt();
            let law = Distribution::normal(kernel.mean[variable], sd)?;
            below += weight * law.cdf(*min);
            above += weight * law.survival(*max);
        }
        if below * particles.effective_size() < MISSING {
            *min = room.0[variable].0;
        }
        if above * particles.effective_size() < MISSING {
            *max = room.0[variable].1;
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
        let ends = |values: &Vec<f64>| inner_ends(values, white.weights(), floor);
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

/// The values that leave the outermost particles below and above them, of those that weigh more
/// than `floor`.
pub(crate) fn inner_ends(values: &[f64], weights: &[f64], floor: f64) -> (f64, f64) {
    let rank = OUTERMOST.min(
        weights
            .iter()
            .filter(|&&w| w > floor)
            .take(50 * OUTERMOST)
            .count()
            / 50,
    );
    let nth = |sign: f64| {
        // Few values pass the bar, which is the last of the least so far.
        let (mut least, mut bar) = (Vec::with_capacity(rank + 2), f64::INFINITY);
        for (values, weights) in values.chunks(16).zip(weights.chunks(16)) {
            // A pass with no early exit runs on vectors.
            if values.iter().filter(|&x| sign * x < bar).count() == 0 {
                continue;
            }
            for (x, &weight) in values.iter().zip(weights) {
                if sign * x < bar && weight > floor {
                    least.insert(least.partition_point(|&y| y < sign * x), sign * x);
                    least.truncate(rank + 1);
                    bar = least.get(rank).map_or(bar, |&last| last);
                }
            }
        }
        sign * bar
    };
    (nth(1.0), nth(-1.0))
}
