//! Sampling a region by rejection, which weighs every piece of it fairly whatever its shape.

use rand::Rng;

use super::importance::Sampler;
use crate::{
    Error, MAX_VALUES, Particles, Region, density::component::Component, particles::with_room,
};

/// Draws in one batch, few enough to stay in the cache.
const BATCH: usize = 1 << 13;
/// Draws that show whether rejection will do.
const TRIAL: usize = 1 << 20;
/// The effective hits within the trial from which it will: an acceptance rate of 5 · 10⁻⁵.
const ENOUGH: f64 = 50.0;
/// The hits that are sought of a rarer region, so that each of its main pieces has one.
const LANDMARKS: f64 = 32.0;
/// The most draws for one purpose.
const BUDGET: usize = 1 << 24;

/// Where draws come from.
pub(crate) enum Source {
    Exact(Component),
    Weighted(Sampler),
}

/// The draws from a source that have fallen in a region so far.
pub(crate) struct Sieve {
    source: Source,
    region: Region,
    hits: Vec<Vec<f64>>,
    ln_weights: Vec<f64>,
    draws: usize,
}

impl Sieve {
    pub(crate) fn new(source: Source, region: Region) -> Self {
        Self {
            source,
            hits: with_room(0, region.dimension()),
            region,
            ln_weights: Vec::new(),
            draws: 0,
        }
    }

    /// Whether the region is common enough for rejection. If it is not, but is hit at all, the
    /// search goes on for hits that can guide another method.
    pub(crate) fn suffices(&mut self, rng: &mut impl Rng) -> bool {
        let size = self.sift(8.0 * ENOUGH, TRIAL, rng);
        if size > 0.0 && size < LANDMARKS {
            self.sift(LANDMARKS, BUDGET, rng);
        }
        size >= ENOUGH
    }

    /// The hits, whose evidence is the logarithm of the source's mass in the region.
    pub(crate) fn hits(&self) -> Option<Particles> {
        let found = self.ln_weights.len();
        let ln_rate = (found as f64 / self.draws as f64).ln();
        let ln_weights: Vec<_> = self.ln_weights.iter().map(|w| w + ln_rate).collect();
        let mut hits = (found > 0).then(|| Particles::equally_weighted(self.hits.clone()))?;
        hits.reweight(&ln_weights).ok().map(|_| hits)
    }

    /// `count` particles, or as many as the budget yields, and the logarithm of the mass.
    pub(crate) fn draw(
        mut self,
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<(Particles, f64), Error> {
        self.sift(count as f64, BUDGET.max(16 * count), rng);
        let mut particles = self.hits().ok_or(Error::Intractable)?;
        let ln_mass = particles.ln_evidence();
        if particles.count() > count {
            particles.resample(count, rng)?;
        }
        Ok((particles, ln_mass))
    }

    /// Draws until `wanted` hits are effective or `budget` is spent, and gives their number.
    fn sift(&mut self, wanted: f64, budget: usize, rng: &mut impl Rng) -> f64 {
        let room = (16.0 * wanted).min((MAX_VALUES / self.hits.len()) as f64);
        loop {
            let size = self.hits().map_or(0.0, |hits| hits.effective_size());
            if size >= wanted || self.draws >= budget || self.ln_weights.len() as f64 >= room {
                return size;
            }
            for _ in 0..=self.draws / (8 * BATCH) {
                self.add_batch(rng);
            }
        }
    }

    fn add_batch(&mut self, rng: &mut impl Rng) {
        let (points, ln_weights) = match &self.source {
            Source::Exact(component) => {
                let mut points = with_room(BATCH, self.hits.len());
                component.draw_onto(&mut points, BATCH, rng);
                let ln_indicator = self.region.ln_indicator(&points);
                (points, ln_indicator)
            }
            Source::Weighted(sampler) => sampler.draw_within(&self.region, BATCH, rng),
        };
        for (i, ln_weight) in ln_weights.into_iter().enumerate() {
            if ln_weight.is_finite() {
                self.ln_weights.push(ln_weight);
                for (hits, column) in self.hits.iter_mut().zip(&points) {
                    hits.push(column[i]);
                }
            }
        }
        self.draws += BATCH;
    }
}
