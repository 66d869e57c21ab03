//! Resampling that keeps one tail of the particles populated.
//!
//! Where evidence keeps pulling one way, the coming results descend from the present tail on that
//! side. Half of the offspring therefore go evenly to slices of that tail, with weights that make
//! up for it. The noise of the dynamics parts the copies, so the tail deepens from step to step
//! with nothing assumed of its shape.

use nalgebra::DVector;
use rand::Rng;

use crate::{
    Error, Particles, estimate::tails::inner_ends, particles::with_room,
    resampling::systematic_offspring,
};

/// The width of a slice, in standard deviations.
const WIDTH: f64 = 0.25;
/// The last slice takes all that lies beyond the others.
const SLICES: usize = 32;
/// The standard deviations that any sample reaches without being split.
const SHALLOW: f64 = 3.5;
/// What is left of an exposure after one more generation.
const FADING: f64 = 0.98;

/// As many particles for the same density, crowded into the tail where `pull` · x is large.
///
/// `exposures` has a value for each particle, or none, and the offspring inherit them. Those of the
/// outermost particles get 1, since what lay beyond their parents is missing.
pub(crate) fn split(
    particles: &Particles,
    pull: &DVector<f64>,
    exposures: &mut Vec<f64>,
    rng: &mut impl Rng,
) -> Result<Particles, Error> {
    let (count, mean) = (particles.count(), particles.mean()?);
    let width = WIDTH * pull.dot(&(particles.covariance()? * pull)).sqrt();
    let depths = particles.along(&(pull / width), &mean);
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "the cast saturates, so slice 0 takes the whole of the other side"
    )]
    let slice = |depth: &f64| (*depth as usize).min(SLICES - 1);
    let mut masses = [0.0; SLICES];
    for (depth, weight) in depths.iter().zip(particles.weights()) {
        masses[slice(depth)] += weight;
    }
    let occupied = masses.iter().filter(|mass| mass.is_normal()).count() as f64;
    let favour = masses.map(|mass| {
        let even = if mass.is_normal() {
            (occupied * mass).recip()
        } else {
            0.0
        };
        f64::midpoint(1.0, even)
    });
    let favours = depths.iter().map(|depth| favour[slice(depth)]);
    let chances: Vec<_> = favours
        .zip(particles.weights())
        .map(|(f, w)| f * w)
        .collect();

    let (_, front) = inner_ends(&depths, particles.weights(), 0.0);
    let front = front.clamp(SHALLOW / WIDTH, (SLICES - 1) as f64);
    let inherited = std::mem::take(exposures);
    let (mut columns, mut weights) = (with_room(count, particles.dimension()), Vec::new());
    for (i, copies) in systematic_offspring(&chances, count, rng)
        .into_iter()
        .enumerate()
    {
        let end = weights.len() + copies;
        weights.resize(end, favour[slice(&depths[i])].recip());
        let exposure = inherited.get(i).map_or(0.0, |exposure| FADING * exposure);
        exposures.resize(end, if depths[i] > front { 1.0 } else { exposure });
        for (column, source) in columns.iter_mut().zip(particles.columns()) {
            column.resize(end, source[i]);
        }
    }
    Particles::weighted(columns, &weights)
}
