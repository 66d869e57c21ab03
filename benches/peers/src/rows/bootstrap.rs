//! One step of a bootstrap filter on a Gaussian model, beside `particles`.

use anyhow::Result;
use particle_density::{Distribution, Particles, Resampler};
use rand::SeedableRng;
use rand_pcg::Pcg64Dxsm;

use super::{PYTHON_PARTICLES, uniform};
use crate::agreement::agree;
use crate::child::Child;
use crate::install;
use crate::race::{Timing, race};

const PERSISTENCE: f64 = 0.9;
const DRIFT: f64 = 1.0;
const NOISE: f64 = 0.5;
const READINGS: usize = 10;
/// The particles that are moved and weighed at a time, while they are in the cache.
const BLOCK: usize = 2048;

struct Filter {
    particles: Particles,
    resampler: Resampler,
    scratch: Vec<f64>,
    rng: Pcg64Dxsm,
}

impl Filter {
    fn new(n: usize) -> Result<Self> {
        Ok(Self {
            particles: Particles::new(vec![vec![0.0; n]])?,
            resampler: Resampler::default(),
            scratch: vec![0.0; n],
            rng: Pcg64Dxsm::seed_from_u64(2),
        })
    }

    fn step(&mut self, reading: f64) -> Result<f64> {
        let Self {
            particles,
            resampler,
            scratch,
            rng,
        } = self;
        let (drift, noise) = (
            Distribution::normal(0.0, DRIFT)?,
            Distribution::normal(0.0, NOISE)?,
        );
        let [states] = particles.split_mut()?;
        for (states, block) in states.chunks_mut(BLOCK).zip(scratch.chunks_mut(BLOCK)) {
            drift.fill(block, rng);
            for (x, slot) in states.iter_mut().zip(&mut *block) {
                *x = PERSISTENCE * *x + *slot;
                *slot = reading - *x;
            }
            noise.ln_pdf_each(block);
        }
        let ln_likelihood = particles.reweight(scratch)?;
        resampler.resample(particles, scratch.len(), rng)?;
        Ok(ln_likelihood)
    }
}

pub fn compare(n: usize) -> Result<Timing> {
    let readings = uniform(READINGS, -1.0..1.0, 1);
    let (mut filter, mut stream) = (Filter::new(n)?, readings.iter().cycle());
    let mut ours = || stream.next().map(|&reading| filter.step(reading));

    let particles = install::python("bootstrap.py", PYTHON_PARTICLES)?;
    let model = [n as f64, PERSISTENCE, DRIFT, NOISE];
    let mut peer = Child::start(particles, &[&model, &readings])?;

    let timing = race(n, &mut ours, [("particles", &mut peer)])?;
    let [theirs] = peer.answer()?;
    let mut fresh = Filter::new(n)?;
    let ours = readings
        .iter()
        .map(|&y| fresh.step(y))
        .sum::<Result<f64>>()?;
    // On either side a step adds a variance of about n/ESS − 1 < 2, over n, to the log-evidence.
    let error = (4.0 * READINGS as f64 / n as f64).sqrt();
    agree(&[ours], &theirs, 4.0 * error)?;
    Ok(timing)
}
