//! The mass that particles cannot rule out, where they are sparse and beyond them.
//!
//! Another sample could well have had one more particle there. A result that this would change
//! is not known, however many particles stand behind the rest of it.

use rand::Rng;

use super::formula::Formula;
use crate::{
    Error, Particles, Region,
    bounds::Bounds,
    density::component::Component,
    estimate::{
        edges::{limits, room, walls_and_reach},
        smoothing::smooth,
    },
    gaussian::{Gaussian, GaussianSum},
    sampling::method::SEEDS,
};

/// The points at which the space around the particles is searched for the other factor.
pub(super) const PROBES: usize = 4096;
/// The kernels of least density, around which particles may be missing, and how many around each.
const SPARSEST: usize = 8;
const KERNEL_MASS: f64 = 0.5;
/// How many times more variance the missing mass has than what it lies around.
const SPREAD: f64 = 9.0;
/// The ever wider halos around the whole set. Each holds less, as Chebyshev's inequality has it.
const HALOS: i32 = 3;
/// The particles that a halo would hold if it were no wider than the set.
const HALO_MASS: f64 = 0.25;
/// The share of the missing mass that is allowed past one wall, or on the other side of 0.
const LEAK: f64 = 0.01;

#[derive(Clone, Debug)]
pub(crate) struct Unseen {
    density: GaussianSum,
    ln_mass: f64,
    /// Where it lies in full.
    likely: Region,
    /// Where any of it lies.
    possible: Region,
}

impl Unseen {
    pub(crate) fn around(particles: &Particles, support: &Bounds) -> Result<Self, Error> {
        let (mut kernels, outline) = (smooth(particles)?.0, particles.outline()?);
        let level = |(weight, kernel): &(f64, Gaussian)| weight.ln() - kernel.entropy();
        kernels.sort_by(|a, b| level(a).total_cmp(&level(b)));
        // A kernel reaches farther by about the same distance in any number of variables.
        let spread = 1.0 + (SPREAD - 1.0) / particles.dimension() as f64;
        let mut terms = Vec::new();
        for (_, kernel) in kernels.iter().take(SPARSEST.min(kernels.len() / 4)) {
            terms.push((KERNEL_MASS, kernel.widened(spread)?));
        }
        for by in (1..=HALOS).map(|k| SPREAD.powi(k)) {
            terms.push((HALO_MASS / by, outline.widened(by)?));
        }
        let walls = walls_and_reach(particles).0;
        let count: f64 = terms.iter().map(|term| term.0).sum();
        Ok(Self {
            density: GaussianSum::blend([(count.recip(), GaussianSum(terms))]),
            ln_mass: (count / particles.effective_size()).ln(),
            likely: Region::from_bounds(walls.intersection(&room(particles)).unwrap_or(walls)),
            possible: Region::from_bounds(limits(particles, support)),
        })
    }

    /// A sample of its product with `factor` and their log-overlap, unless they are not seen to meet.
    ///
    /// If the factor is the density of `other`, draws from that find it however narrow it is.
    pub(super) fn times(
        &self,
        factor: &Formula,
        other: Option<&Component>,
        rng: &mut impl Rng,
    ) -> Result<Option<(Particles, f64)>, Error> {
        let weigh = |points: Particles, mut levels: Vec<f64>| {
            let [likely, possible] =
                [&self.likely, &self.possible].map(|part| part.ln_indicator(points.columns()));
            for ((level, likely), possible) in levels.iter_mut().zip(likely).zip(possible) {
                *level = level.min(f64::MAX) + likely.max(LEAK.ln()) + possible + self.ln_mass;
            }
            points.reweighted(&levels)
        };
        let probes = self.density.draw_evenly(PROBES, rng);
        let levels = factor.ln_density(&probes);
        let mut found = vec![weigh(Particles::equally_weighted(probes), levels)?];
        if let Some(draws) = other.map(|other| other.draw(SEEDS, rng)) {
            let levels = self.density.ln_density(draws.columns());
            found.push(weigh(draws, levels)?);
        }
        Ok(found
            .into_iter()
            .flatten()
            .max_by(|a, b| a.1.total_cmp(&b.1)))
    }
}
