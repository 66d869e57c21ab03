//! A kernel estimate of the density behind some particles, and how far to trust it.

use statrs::consts::LN_SQRT_2PIE;

use super::{edges, smoothing::smooth, tails};
use crate::{Error, Particles, bounds::Bounds, gaussian::GaussianSum};

/// A level of density counts as well observed once this many particles lie at or below it.
const WITNESSES: f64 = 10.0;
/// The particles that a result against a face needs, since kernels overstate the density there.
const EDGE_WITNESSES: f64 = 50.0;
/// Levels are judged on about this many particles at most.
const MAX_PROBES: usize = 1 << 14;
/// The particles that must bear out a Gaussian once the moments of all of them do.
const GLANCE: usize = 1 << 11;
/// The share of a result that may lie at levels which are not observed.
const MAX_EXTRAPOLATED: f64 = 0.05;
/// A log-density with less variance than this over a result does little to shape it.
const FLAT: f64 = 0.25;
/// A result whose mean is within this many standard deviations of a face is pressed against it.
/// A uniform that ends there is at √3.
const CLEARANCE: f64 = 2.0;

#[derive(Debug, PartialEq)]
pub(crate) struct KernelEstimate {
    pub(crate) kernels: GaussianSum,
    /// The box around the particles, open on the sides where the estimate has a tail.
    pub(crate) bounds: Bounds,
    /// Whether the particles form a bell, whose tails are believed some way beyond them.
    pub(crate) has_tails: bool,
    /// The lowest log-density at any particle.
    lowest: f64,
    /// Below this log-density the estimate shows the shape of its kernels, and not of the data.
    floor: f64,
    /// The effective number of particles.
    size: f64,
}

/// The kernels of an estimate, before the work of mirroring and judging them.
pub(crate) struct Draft {
    pub(crate) kernels: GaussianSum,
    /// How normal they are, if they form a bell.
    pub(crate) normality: Option<f64>,
    /// The faces at which the particles end abruptly.
    pub(crate) walls: Bounds,
    bounds: Bounds,
    probes: Particles,
}

impl Draft {
    pub(crate) fn new(particles: &Particles) -> Result<Self, Error> {
        let (frame, a) = (particles.outline()?, tails::departure(particles)?);
        let of_bell = |(kernels, normality), probes| {
            Ok(Self {
                bounds: tails::opened(&kernels, particles)?,
                walls: Bounds::everywhere(frame.dimension()),
                normality: Some(normality),
                kernels,
                probes,
            })
        };
        if a == 0.0 {
            let probes = thinned(particles, GLANCE);
            if let Some(bell) = tails::bell(&smooth(&probes)?, &frame, a, &probes)? {
                return of_bell(bell, probes);
            }
        }
        let (kernels, probes) = (smooth(particles)?, thinned(particles, MAX_PROBES));
        if let Some(bell) = tails::bell(&kernels, &frame, a, &probes)? {
            return of_bell(bell, probes);
        }
        let (walls, bounds) = edges::walls_and_reach(particles);
        Ok(Self {
            kernels,
            normality: None,
            walls,
            bounds,
            probes,
        })
    }

    pub(crate) fn finish(mut self, particles: &Particles) -> Result<KernelEstimate, Error> {
        edges::mirror(&mut self.kernels, &self.walls)?;
        Ok(KernelEstimate::judged(
            self.kernels,
            self.bounds,
            self.normality,
            &self.probes,
            particles,
        ))
    }
}

impl KernelEstimate {
    /// A `mixture` that was fitted to the particles, and is believed no farther than they reach.
    pub(crate) fn of_mixture(mixture: GaussianSum, particles: &Particles) -> Self {
        let (reach, probes) = (
            edges::walls_and_reach(particles).1,
            thinned(particles, MAX_PROBES),
        );
        Self::judged(mixture, reach, None, &probes, particles)
    }

    /// The estimate with the levels that `probes`, some of the `particles`, vouch for.
    fn judged(
        kernels: GaussianSum,
        bounds: Bounds,
        normality: Option<f64>,
        probes: &Particles,
        particles: &Particles,
    ) -> Self {
        let mut levels = levels(&kernels, probes);
        levels.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let size = probes.effective_size();
        let level_above = |mut mass: f64| {
            let reached = levels.iter().find(|&(_, weight)| {
                mass -= weight;
                mass <= 0.0
            });
            reached.map_or(f64::NEG_INFINITY, |&(level, _)| level)
        };
        let floor_mass = (WITNESSES / size).min(0.02);
        let (lowest, mut floor) = (
            level_above(0.5 * floor_mass / WITNESSES),
            level_above(floor_mass),
        );
        if let Some(normality) = normality {
            let d = particles.dimension();
            let typical: f64 = levels.iter().map(|(level, weight)| level * weight).sum();
            floor = floor.min(typical - 0.5 * (tails::reach(d, normality).powi(2) - d as f64));
        }
        Self {
            kernels,
            bounds,
            has_tails: normality.is_some(),
            lowest,
            floor,
            size: particles.effective_size(),
        }
    }

    /// Whether the particles say enough about where `result` lies.
    ///
    /// It must lie where they are plentiful or in the believed part of a tail, or else be among them
    /// and so narrow that the estimate's slope hardly matters.
    pub(crate) fn is_informed_about(&self, result: &Particles) -> bool {
        let levels = levels(&self.kernels, result);
        let expect =
            |f: &dyn Fn(f64) -> f64| levels.iter().map(|&(level, w)| w * f(level)).sum::<f64>();
        let stays_above =
            |bound: f64| expect(&|level| f64::from(level < bound)) <= MAX_EXTRAPOLATED;
        let mean = expect(&|level| level);
        let is_observed = stays_above(self.floor)
            || stays_above(self.lowest) && expect(&|level| (level - mean).powi(2)) <= FLAT;
        is_observed && !self.cuts_short(result, mean)
    }

    /// Whether `result` is pressed against a face of the bounds that too few particles vouch for, as
    /// it is when it truly lies beyond them. `level` is the mean log-density under it.
    fn cuts_short(&self, result: &Particles, level: f64) -> bool {
        let (Ok(mean), Ok(variance)) = (result.mean(), result.variance()) else {
            return true;
        };
        let sd = variance.map(f64::sqrt);
        let is_pressed = self
            .bounds
            .0
            .iter()
            .enumerate()
            .any(|(variable, (min, max))| {
                (mean[variable] - min).min(max - mean[variable]) < CLEARANCE * sd[variable]
            });
        let widths = sd.iter().filter(|&&sd| sd > 0.0);
        let ln_volume: f64 = widths.map(|sd| sd.ln() + LN_SQRT_2PIE).sum();
        is_pressed && self.size * (level + ln_volume).exp() < EDGE_WITNESSES
    }
}

/// An even choice of at most `most` of the particles.
fn thinned(particles: &Particles, most: usize) -> Particles {
    let stride = particles.count().div_ceil(most);
    let subset = particles.subset(|i| i % stride == 0);
    subset.map_or_else(|| particles.clone(), |(subset, _)| subset)
}

/// The log-density and the weight of each particle that has any.
fn levels(kernels: &GaussianSum, particles: &Particles) -> Vec<(f64, f64)> {
    let levels = kernels.ln_density(particles.columns()).into_iter();
    levels
        .zip(particles.weights().iter().copied())
        .filter(|&(_, weight)| weight > 0.0)
        .collect()
}
