//! Adaptive importance sampling of a formula.
//!
//! Each round draws a pilot sample from a proposal q, weighs it by (π/q)^β with β ≤ 1 as large as
//! leaves enough effective particles, and fits the next proposal to the result. So the proposal
//! walks to the target π however far off that is. The final particles are draws with
//! exact weights: the integral is unbiased, and a poor fit shows in the effective size.

use rand::Rng;

use super::{
    chart::Chart,
    proposal::{ladder, looking_around, note, proposal_for},
    tempering::temper,
};
use crate::{
    Error, MAX_VALUES, Particles, Region,
    conjunction::formula::Formula,
    estimate::smoothing::smooth,
    gaussian::{Gaussian, GaussianSum},
    kernels,
};

/// With more variables, adaptation would run for minutes and seldom succeed.
const MAX_SAMPLED_DIMENSION: usize = 40;
const MAX_ROUNDS: usize = 80;
/// Rounds without one point of positive density, after which there is taken to be none.
const SEARCH_ROUNDS: usize = 8;
/// The same under a likelihood, for which there are no bounds or earlier hits to go by.
const BLIND_ROUNDS: usize = 128;
/// The efficiency (effective size over count) at which adaptation stops at once.
const GOOD: f64 = 0.6;
/// The efficiency from which one Gaussian will do for the shape.
const CLOSE: f64 = 0.88;
/// The efficiency below which another chart is tried.
const FAIR: f64 = 0.2;
/// The efficiency that tempering keeps.
const TEMPERED: f64 = 0.15;
/// The efficiency below which a proposal is not used.
const POOR: f64 = 0.03;
/// The share of the mean weight below which a final draw is dropped.
const SLIGHT: f64 = 1e-4;
/// The share of the final draws that goes where the factors themselves lie. A product with a heavy
/// tail has a faint second mode there, which can hold much of its variance.
const DEFENCE: f64 = 0.03;

/// A sampler and its pilot sample, unless the formula seems to vanish.
type Adapted = Option<(Sampler, Particles)>;

/// A formula, with a proposal that fits it.
pub(crate) struct Sampler {
    formula: Formula,
    chart: Chart,
    proposal: GaussianSum,
    /// The outline of each factor.
    factors: GaussianSum,
    efficiency: f64,
}

/// Draws from the proposal, and ln(π/q) at each.
struct Batch {
    coordinates: Vec<Vec<f64>>,
    variables: Vec<Vec<f64>>,
    ln_ratios: Vec<f64>,
}

impl Sampler {
    /// Adapts a proposal, starting from draws of the densities that were multiplied, and from
    /// any `hits` of a rare region that are known.
    ///
    /// Returns it with its last pilot sample, whose evidence is a rough ln ∫π, or `None` if no
    /// point of positive density is found.
    pub(crate) fn adapt(
        formula: &Formula,
        seeds: &[Particles],
        hits: Option<&Particles>,
        rng: &mut impl Rng,
    ) -> Result<Adapted, Error> {
        if formula.region.dimension() > MAX_SAMPLED_DIMENSION {
            return Err(Error::Intractable);
        }
        let efficiency = |outcome: &Result<Adapted, Error>| match outcome {
            Ok(Some((sampler, _))) => sampler.efficiency,
            _ => 0.0,
        };
        let chart = Chart::new(formula.bounds(), seeds);
        let straight = chart.straightened();
        let first = Self::adapt_in(chart, formula, seeds, hits, rng);
        // A chart bends a thin ridge, which a Gaussian would follow in the variables themselves.
        if let Some(chart) = straight
            && efficiency(&first) < FAIR
            && !matches!(first, Ok(None))
        {
            let second = Self::adapt_in(chart, formula, seeds, hits, rng);
            if efficiency(&second) > efficiency(&first) {
                return second;
            }
        }
        first
    }

    fn adapt_in(
        chart: Chart,
        formula: &Formula,
        seeds: &[Particles],
        hits: Option<&Particles>,
        rng: &mut impl Rng,
    ) -> Result<Adapted, Error> {
        let (mut sampler, scout) = Self::start(chart, formula.clone(), seeds.to_vec(), rng)?;
        let (count, d) = (sampler.pilot_count(), scout.dimension());
        let (opening, mut landmarks) = (sampler.proposal.clone(), Vec::new());
        if let Some(mut hits) = hits.cloned() {
            sampler.chart.to_coordinates(&mut hits, rng);
            note(&mut landmarks, &hits);
            sampler.proposal = looking_around(opening.clone(), &landmarks, &scout, 0.5)?;
        }
        let (mut found, mut untempered_rounds) = (hits.is_some(), 0);
        let mut searches = if formula.has_evidence() {
            BLIND_ROUNDS
        } else {
            SEARCH_ROUNDS
        };
        let mut round = 0;
        while round < MAX_ROUNDS {
            let Batch {
                coordinates,
                variables,
                ln_ratios,
            } = sampler.batch(count, rng);
            let alive = ln_ratios.iter().filter(|ratio| ratio.is_finite()).count();
            found |= alive > 0;
            round += usize::from(found);
            searches -= usize::from(!found);
            if searches == 0 {
                return Ok(None);
            }
            if alive == 0 {
                continue;
            }
            let pilot = weigh(variables, &ln_ratios)?;
            sampler.efficiency = pilot.effective_size() / count as f64;
            untempered_rounds += usize::from(sampler.efficiency >= TEMPERED);
            let last_chance = round > MAX_ROUNDS / 2 && sampler.efficiency >= POOR;
            if sampler.efficiency >= GOOD || untempered_rounds == 3 || last_chance {
                return Ok(Some((sampler, pilot)));
            }
            let wanted = (TEMPERED * count as f64).min(0.5 * alive as f64);
            let beta = temper(&vec![0.0; count], &ln_ratios, wanted);
            let tempered: Vec<_> = ln_ratios.iter().map(|ratio| beta * ratio).collect();
            let guide = weigh(coordinates, &tempered)?;
            if alive < 8 * (d + 1) {
                // Too few points for a covariance.
                note(&mut landmarks, &guide);
                sampler.proposal = looking_around(opening.clone(), &landmarks, &scout, 0.7)?;
            } else {
                if beta == 1.0
                    && landmarks.is_empty()
                    && let Some(pilot) = sampler.try_plainly(&guide, rng)?
                {
                    return Ok(Some((sampler, pilot)));
                }
                // A piece that the fit has dropped then shows as weights too large to accept.
                sampler.proposal = looking_around(proposal_for(&guide)?, &landmarks, &scout, 0.2)?;
            }
        }
        Err(Error::Intractable)
    }

    /// Proposes from the outline of `guide`, and gives a pilot sample if that fits closely.
    fn try_plainly(
        &mut self,
        guide: &Particles,
        rng: &mut impl Rng,
    ) -> Result<Option<Particles>, Error> {
        let outline = guide.outline()?;
        let wider = outline.widened(6.0)?;
        self.proposal = GaussianSum(vec![(0.92, outline), (0.08, wider)]);
        let batch = self.batch(self.pilot_count(), rng);
        let pilot = weigh(batch.variables, &batch.ln_ratios).ok();
        self.efficiency = pilot
            .as_ref()
            .map_or(0.0, |pilot| pilot.effective_size() / pilot.count() as f64);
        Ok(pilot.filter(|_| self.efficiency >= CLOSE))
    }

    /// A first proposal that covers each seed and all around them, and a Gaussian over all seeds.
    fn start(
        chart: Chart,
        formula: Formula,
        mut seeds: Vec<Particles>,
        rng: &mut impl Rng,
    ) -> Result<(Self, Gaussian), Error> {
        let mut pooled = vec![Vec::new(); formula.region.dimension()];
        let (mut parts, mut factors) = (Vec::new(), GaussianSum(Vec::new()));
        let share = (seeds.len() as f64).recip();
        for seed in &mut seeds {
            chart.to_coordinates(seed, rng);
            parts.push((0.7 * share, smooth(seed)?));
            factors.0.push((share, seed.outline()?));
            pooled
                .iter_mut()
                .zip(seed.columns())
                .for_each(|(all, column)| all.extend(column));
        }
        let scout = Particles::equally_weighted(pooled).outline()?;
        parts.push((0.3, ladder(&scout, 0..=6)?));
        let proposal = GaussianSum::blend(parts);
        Ok((
            Self {
                formula,
                chart,
                proposal,
                factors,
                efficiency: 0.0,
            },
            scout,
        ))
    }

    fn pilot_count(&self) -> usize {
        2048 + 384 * self.formula.region.dimension()
    }

    fn batch(&self, count: usize, rng: &mut impl Rng) -> Batch {
        self.assess(self.proposal.draw(count, rng))
    }

    /// Those of `count` draws that lie in `region`, and ln(π/q) at each.
    pub(crate) fn draw_within(
        &self,
        region: &Region,
        count: usize,
        rng: &mut impl Rng,
    ) -> (Vec<Vec<f64>>, Vec<f64>) {
        let mut coordinates = self.proposal.draw(count, rng);
        let mut variables = coordinates.clone();
        self.chart.to_variables(&mut variables);
        let ln_indicator = region.ln_indicator(&variables);
        for column in &mut coordinates {
            let mut verdicts = ln_indicator.iter();
            column.retain(|_| verdicts.next() == Some(&0.0));
        }
        let batch = self.assess(coordinates);
        (batch.variables, batch.ln_ratios)
    }

    fn assess(&self, coordinates: Vec<Vec<f64>>) -> Batch {
        let mut variables = coordinates.clone();
        let mut ln_ratios = self.chart.to_variables(&mut variables);
        let densities = self
            .formula
            .ln_density(&variables)
            .into_iter()
            .zip(self.proposal.ln_density(&coordinates));
        for (ratio, (target, proposal)) in ln_ratios.iter_mut().zip(densities) {
            let sum = *ratio + target - proposal;
            // An infinite ratio is a point that was rounded onto a pole.
            *ratio = if sum.is_finite() {
                sum
            } else {
                f64::NEG_INFINITY
            };
        }
        Batch {
            coordinates,
            variables,
            ln_ratios,
        }
    }

    /// `count` particles, and an estimate of ln ∫π.
    ///
    /// More are drawn and thinned if that is needed for an effective size of half the count.
    pub(crate) fn draw(
        mut self,
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<(Particles, f64), Error> {
        self.proposal = GaussianSum::blend([
            (1.0 - DEFENCE, self.proposal),
            (DEFENCE, self.factors.clone()),
        ]);
        let surplus = (1..16)
            .find(|&times| times as f64 * self.efficiency >= 0.5)
            .unwrap_or(16);
        let room = MAX_VALUES / self.formula.region.dimension();
        let draws = (count * surplus).max(self.pilot_count()).min(room);
        let Batch {
            variables,
            mut ln_ratios,
            ..
        } = self.assess(self.proposal.draw_evenly(draws, rng));
        // The far draws of a proposal count for nothing, but dynamics might not be defined there.
        let least = kernels::normalise(&mut ln_ratios.clone(), &mut vec![0.0; draws])
            + (SLIGHT / draws as f64).ln();
        for ratio in ln_ratios.iter_mut().filter(|ratio| **ratio < least) {
            *ratio = f64::NEG_INFINITY;
        }
        let mut particles = weigh(variables, &ln_ratios)?;
        if particles.effective_size() < (0.1 * POOR * particles.count() as f64).min(200.0) {
            return Err(Error::Intractable);
        }
        let ln_integral = particles.ln_evidence();
        // Capping weights at √n times their mean stops one stray draw from spoiling the moments.
        // The cap grows with n, so its bias vanishes.
        let ln_cap = -0.5 * (particles.count() as f64).ln();
        let excess: Vec<_> = particles
            .ln_weights()
            .iter()
            .map(|w| (ln_cap - w).min(0.0))
            .collect();
        particles.reweight(&excess)?;
        if particles.count() != count {
            particles.resample(count, rng)?;
        }
        Ok((particles, ln_integral))
    }
}

/// Points weighted by `ln_ratios`.
fn weigh(mut columns: Vec<Vec<f64>>, ln_ratios: &[f64]) -> Result<Particles, Error> {
    let alive = ln_ratios
        .iter()
        .position(|ratio| ratio.is_finite())
        .ok_or(Error::Intractable)?;
    // A point without weight may be infinite or outside the support, where no caller expects one.
    for column in &mut columns {
        let stand_in = column[alive];
        for (x, _) in column
            .iter_mut()
            .zip(ln_ratios)
            .filter(|(_, ratio)| !ratio.is_finite())
        {
            *x = stand_in;
        }
    }
    let mut particles = Particles::equally_weighted(columns);
    particles.reweight(ln_ratios)?;
    Ok(particles)
}
