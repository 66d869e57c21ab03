//! The four resampling schemes.

use rand::{Rng, RngExt};
use rand_distr::Binomial;

use crate::{
    Error, Particles,
    kernels::{
        self,
        offspring::{self, GUIDED, Guide, SPARE},
    },
    limits::check_count,
    weights::Weights,
};

/// How draws fall to weighted particles (Douc, Cappé and Moulines, *Comparison of resampling
/// schemes for particle filtering*).
///
/// Under each, a particle of weight w has count · w copies on average, and none if w is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scheme {
    /// Evenly spaced points with one random offset. The copies are count · w rounded up or down.
    #[default]
    Systematic,
    /// One independent point in each of `count` equal strata.
    Stratified,
    /// Independent draws, which add the most noise.
    Multinomial,
    /// The whole part of count · w, and multinomial draws for what remains.
    Residual,
}

/// Resamples by one [`Scheme`], and keeps its buffers so that repeated calls allocate nothing.
///
/// It returns each new particle's ancestor, by which other data can follow the particles:
///
/// ```
/// use particle_density::{Particles, Resampler, Scheme};
///
/// let rng = &mut particle_density::rng(1);
/// let mut particles = Particles::weighted(vec![vec![1.0, 2.0, 3.0]], &[3.0, 0.0, 1.0])?;
/// let modes = ["sound", "worn", "broken"];
///
/// let mut resampler = Resampler::new(Scheme::Systematic);
/// let ancestors = resampler.resample(&mut particles, 4, rng)?;
/// let modes: Vec<_> = ancestors.iter().map(|&i| modes[i as usize]).collect();
/// assert_eq!(particles.columns()[0], [1.0, 1.0, 1.0, 3.0]);
/// assert_eq!(modes, ["sound", "sound", "sound", "broken"]);
/// # Ok::<(), particle_density::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Resampler {
    scheme: Scheme,
    ancestors: Vec<u32>,
    /// Random offsets, or the fractions of offspring.
    scratch: Vec<f64>,
    multinomial: Multinomial,
}

impl Resampler {
    /// A resampler with no buffers yet.
    pub fn new(scheme: Scheme) -> Self {
        Self {
            scheme,
            ..Self::default()
        }
    }

    /// Replaces the particles by `count` equally weighted ones, and returns their ancestors.
    ///
    /// Costs O(particles × variables).
    ///
    /// # Errors
    /// If `count` is 0 or too large.
    pub fn resample(
        &mut self,
        particles: &mut Particles,
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<&[u32], Error> {
        check_count(count, particles.dimension())?;
        self.draw(particles.weights(), 1.0, count, rng);
        particles.descend(&self.ancestors[..count]);
        Ok(&self.ancestors[..count])
    }

    /// The indices of `count` draws in proportion to `weights`, which need not sum to 1.
    ///
    /// They ascend under the systematic and stratified schemes. Under none is their order random.
    /// Costs O(weights + count).
    ///
    /// # Errors
    /// If `count` is 0 or too large, a weight is negative or not finite, or none is above 0.
    pub fn ancestors(
        &mut self,
        weights: &[f64],
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<&[u32], Error> {
        check_count(count.max(weights.len()), 1).and(check_count(count, 1))?;
        let weights = Weights::new(weights)?;
        self.draw(&weights.values, weights.total, count, rng);
        Ok(&self.ancestors[..count])
    }

    fn draw(&mut self, weights: &[f64], total: f64, count: usize, rng: &mut impl Rng) {
        self.ancestors.resize(count + SPARE, 0);
        let (ancestors, scratch) = (&mut self.ancestors[..], &mut self.scratch);
        let given = match self.scheme {
            Scheme::Systematic => offspring::systematic(weights, total, rng.next_u64(), ancestors),
            Scheme::Stratified => {
                scratch.resize(count, 0.0);
                kernels::fill_bits(scratch, rng);
                offspring::stratified(weights, total, scratch, ancestors)
            }
            Scheme::Multinomial => self.multinomial.draw(weights, &mut ancestors[..count], rng),
            Scheme::Residual => {
                scratch.resize(weights.len(), 0.0);
                let whole = offspring::whole_parts(weights, total, scratch, ancestors);
                whole
                    + self
                        .multinomial
                        .draw(scratch, &mut ancestors[whole..count], rng)
            }
        };
        give_rest(weights, &mut ancestors[given..count]);
    }
}

/// Rounding can leave the last draw past the end, and it must not go to a weight of zero.
#[expect(clippy::cast_possible_truncation, reason = "indices are below 2³²")]
fn give_rest(weights: &[f64], rest: &mut [u32]) {
    if !rest.is_empty() {
        rest.fill(weights.iter().rposition(|&w| w > 0.0).unwrap_or(0) as u32);
    }
}

/// Independent draws. Binomials share them among blocks of weights, and each block is searched
/// while it is in the cache, so nothing needs sorting.
#[derive(Clone, Debug, Default)]
struct Multinomial {
    /// The weight of each block, and that of it and all before it.
    blocks: Vec<(f64, f64)>,
    bits: Vec<f64>,
    guide: Guide,
}

impl Multinomial {
    /// Returns how many were drawn: all, unless no weight is positive.
    #[expect(clippy::cast_possible_truncation, reason = "a share of a `usize`")]
    fn draw(&mut self, weights: &[f64], ancestors: &mut [u32], rng: &mut impl Rng) -> usize {
        let mut so_far = 0.0;
        self.blocks.clear();
        self.blocks.extend(weights.chunks(GUIDED).map(|block| {
            let mass = kernels::total_weight(block);
            so_far += mass;
            (mass, so_far)
        }));
        self.bits.resize(4 * GUIDED, 0.0);
        let mut left = ancestors.len();
        for (index, block) in weights.chunks(GUIDED).enumerate().rev() {
            let (mass, so_far) = self.blocks[index];
            let share = Binomial::new(left as u64, mass / so_far).map_or(0, |law| rng.sample(law));
            let end = left;
            left -= share as usize;
            for batch in ancestors[left..end].chunks_mut(self.bits.len()) {
                let bits = &mut self.bits[..batch.len()];
                kernels::fill_bits(bits, rng);
                self.guide.invert(block, mass, bits, index * GUIDED, batch);
            }
        }
        ancestors.len() - left
    }
}

/// The systematic ancestors of `count` draws, for weights that sum to 1.
pub(crate) fn systematic_ancestors(weights: &[f64], count: usize, rng: &mut impl Rng) -> Vec<u32> {
    let mut resampler = Resampler::default();
    if count > 0 {
        resampler.draw(weights, 1.0, count, rng);
    }
    resampler.ancestors.truncate(count);
    resampler.ancestors
}

/// How many of `count` draws fall to each weight: count · wᵢ, rounded up or down at random.
///
/// The weights sum to 1.
pub(crate) fn systematic_offspring(
    weights: &[f64],
    count: usize,
    rng: &mut impl Rng,
) -> Vec<usize> {
    let mut offspring = vec![0; weights.len()];
    for ancestor in systematic_ancestors(weights, count, rng) {
        offspring[ancestor as usize] += 1;
    }
    offspring
}
