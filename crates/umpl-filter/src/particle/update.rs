//! Conditioning the particles on a row's stamps, one at a time.

use particle_density::Resampler;
use rand::{Rng, RngExt};
use rand_pcg::Pcg64Dxsm;

use super::cloud::{Cloud, Copies};
use super::column::Column;
use super::delay::{Delay, Room};
use super::plan::Plan;
use super::reach::Reach;
use super::recovery::{Jump, Record};
use super::resolution::Resolution;
use super::weights::{Stamp, Weights};
use crate::history::EPSILON;
use crate::moments::Moments;
use crate::state::{Persist, Tape};
use crate::{Distribution, Status};

/// A stamp this far into a tail of its prediction is checked for being possible at all.
const SUSPECT: f64 = 1e-6;
/// A stamp with a greater surprise counts against a reading of the log.
const MISFIT: f64 = 4.75;
/// With fewer effective particles than this, the weights say nothing.
const STARVED: f64 = 4.0;

/// The particles, and all that a row does to them.
#[derive(Clone, Debug)]
pub(super) struct Update {
    pub(super) cloud: Cloud,
    pub(super) ln_likelihood: f64,
    /// By event, how its last stamps fared.
    pub(super) records: Vec<Record>,
    /// The last lasting change, which other events may be about to show.
    pub(super) jump: Jump,
    /// How many stamps so far were impossible or nearly so, whether they were believed or not.
    pub(super) misfits: u64,
    pub(super) resolution: Resolution,
    seed: u64,
    pub(super) reach: Reach,
    pub(super) weights: Weights,
    pub(super) copies: Copies,
    pub(super) scratch: Vec<f64>,
    resampler: Resampler,
    rng: Pcg64Dxsm,
}

impl Update {
    pub(super) fn new(plan: &Plan, seed: u64) -> Self {
        let most_links = plan.links.iter().map(Vec::len).max().unwrap_or(0);
        let mut update = Self {
            cloud: Cloud::new(plan),
            ln_likelihood: 0.0,
            records: vec![Record::default(); plan.order.len()],
            jump: Jump::default(),
            misfits: 0,
            resolution: Resolution::new(plan.scale),
            seed,
            reach: Reach::new(plan),
            weights: Weights::new(plan.particles, most_links),
            copies: Copies::new(plan.particles),
            scratch: vec![0.0; plan.particles],
            resampler: Resampler::default(),
            rng: crate::rng(seed),
        };
        // This gives the resampler its buffers, so that not even the first step allocates.
        update.weights.values.fill(1.0);
        update.resample(plan, 0, plan.particles as f64);
        update
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.cloud.copy_from(&other.cloud);
        self.records.copy_from_slice(&other.records);
        (self.seed, self.ln_likelihood) = (other.seed, other.ln_likelihood);
        (self.jump, self.misfits) = (other.jump, other.misfits);
        self.resolution = other.resolution;
    }

    pub(super) fn seed(&self) -> u64 {
        self.seed
    }

    pub(super) fn start_row(&mut self, plan: &Plan, stamps: &[Option<f64>]) {
        self.cloud.row = self.cloud.row.wrapping_add(1);
        let key = self.cloud.row.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.rng = crate::rng(self.seed ^ key);
        self.reach.start_row(plan, stamps);
        self.jump.age();
        for (stamp, &grid) in stamps.iter().zip(&plan.grids) {
            if let &Some(stamp) = stamp {
                self.resolution.note(stamp, grid);
            }
        }
    }

    /// A generator for draws that only some settings make, so that those change nothing else.
    fn aside(&mut self) -> Pcg64Dxsm {
        Pcg64Dxsm::new(self.rng.next_u64().into(), 0)
    }

    /// Draws an event with no stamp, from `guess` if no place gives it a time.
    pub(super) fn predict(&mut self, plan: &Plan, event: usize, guess: impl FnOnce() -> Moments) {
        self.draw(plan, event);
        let firing = self.cloud.firing_mut(event, 0);
        (firing.status, firing.surprise) = (Status::Estimated, f64::NAN);
        if !firing.times.is_timed() {
            let guess = guess();
            if let Ok(law) = Distribution::normal(0.0, 1.0)
                && guess.mean > EPSILON
            {
                let deviation = guess.at(1.0) - guess.mean;
                law.fill(&mut firing.times.values, &mut self.rng);
                for time in &mut firing.times.values {
                    *time = guess.mean + deviation * *time;
                }
                firing.times.bound();
            }
        }
    }

    pub(super) fn draw(&mut self, plan: &Plan, event: usize) {
        let mut aside = self.aside();
        let rngs = [&mut self.rng, &mut aside];
        self.cloud
            .draw(event, &plan.links[event], &mut self.scratch, rngs);
    }

    /// Conditions on the stamp of an event, or sets it aside as an outlier.
    pub(super) fn observe(&mut self, plan: &Plan, event: usize, time: f64, row: &[Option<f64>]) {
        let links = &plan.links[event];
        if !links.iter().any(|link| self.cloud.entered(link).is_timed()) {
            self.cloud.write_waits(event, |waits, _| {
                waits
                    .delays
                    .iter_mut()
                    .for_each(|delays| delays.fill(EPSILON));
            });
            return self.settle(event, time, f64::NAN);
        }
        let tolerance = self.resolution.tolerance(time);
        let (stamp, mut aside) = (Stamp { time, tolerance }, self.aside());
        let fit = self
            .weights
            .weigh(&self.cloud, links, stamp, plan.follows_places, &mut aside);
        let is_starved = fit.effective_size < STARVED.min(0.5 * plan.particles as f64);
        let mut surprise = normal_score(fit.rank);
        let mut miss = None;
        if is_starved || !(SUSPECT..1.0 - SUSPECT).contains(&fit.rank) {
            self.draw(plan, event);
            let found = self.measure(plan, event, stamp);
            if !surprise.is_finite() {
                surprise = found.score;
            }
            let is_misfit = found.is_impossible || surprise.abs() > MISFIT;
            self.misfits = self.misfits.wrapping_add(is_misfit.into());
            if !self.records[event].admits(found, &mut self.jump) {
                let firing = self.cloud.firing_mut(event, 0);
                (firing.status, firing.surprise) = (Status::Outlier, surprise);
                return;
            }
            miss = Some(found).filter(|miss| is_starved || miss.is_impossible);
        } else {
            self.records[event] = Record::default();
        }
        let moves = |other: usize| {
            let newest = usize::from(plan.turns[other] >= plan.turns[event]);
            match miss {
                Some(miss) => miss.is_impossible,
                None => self
                    .weights
                    .moves(&self.cloud.firing(other, newest).times, fit),
            }
        };
        self.reach.search(plan, event, row, moves);
        let mut likelihood = fit.likelihood;
        if let Some(miss) = miss {
            let nearby = self.recover(plan, event, stamp, miss);
            likelihood = if likelihood > 0.0 { likelihood } else { nearby };
        } else {
            self.resample(plan, plan.turns[event], fit.effective_size);
            self.meet(plan, event, time);
            self.draw_waits(plan, event, time, &mut aside);
        }
        self.ln_likelihood += likelihood.ln();
        self.settle(event, time, surprise);
    }

    /// Makes a stamp the event's time in every particle.
    pub(super) fn settle(&mut self, event: usize, time: f64, surprise: f64) {
        let firing = self.cloud.firing_mut(event, 0);
        firing.times.fill(time);
        firing.room = Room::default();
        (firing.status, firing.stamp, firing.surprise) = (Status::Observed, time, surprise);
    }

    /// Resamples by the weights the firings in reach that are drawn by `turn` and still needed.
    pub(super) fn resample(&mut self, plan: &Plan, turn: usize, effective_size: f64) {
        let (weights, count) = (&self.weights.values, plan.particles);
        let ancestors = self.resampler.ancestors(weights, count, &mut self.rng);
        self.copies.arrange(
            ancestors.expect("weights that are not starved"),
            effective_size,
        );
        for &event in self.reach.events() {
            let newest = usize::from(plan.turns[event] >= turn);
            let end = plan.depths[event] - usize::from(plan.last_uses[event] < turn);
            self.cloud.copy(event, newest..end, &self.copies);
        }
    }

    /// Moves each start that met the stamp only within a kernel to where it meets it exactly.
    fn meet(&mut self, plan: &Plan, event: usize, time: f64) {
        let links = (0..).zip(&plan.links[event]);
        let is_rough = |&(index, link): &(u32, _)| self.weights.is_rough(index as usize, link);
        if plan.follows_places || links.clone().any(|link| is_rough(&link)) {
            self.copies.apply(&mut self.weights.binders);
        }
        for (index, link) in links.filter(|&(i, link)| self.weights.is_rough(i as usize, link)) {
            link.delay.law.fill(&mut self.scratch, &mut self.rng);
            let starts = &mut self.cloud.firing_mut(link.from, link.tokens).times;
            let waits = self.weights.binders.iter().zip(&self.scratch);
            for (start, (&binder, delay)) in starts.values.iter_mut().zip(waits) {
                *start = if binder == index {
                    time - delay
                } else {
                    *start
                };
            }
            starts.bound();
        }
    }

    /// Draws the delays into a stamped event: one ends at the stamp, and the others before it.
    fn draw_waits(&mut self, plan: &Plan, event: usize, time: f64, rng: &mut Pcg64Dxsm) {
        self.cloud.write_waits(event, |waits, cloud| {
            waits.binders.copy_from_slice(&self.weights.binders);
            for ((index, link), delays) in (0..).zip(&plan.links[event]).zip(&mut waits.delays) {
                let starts: &Column = cloud.entered(link);
                if !starts.is_timed() {
                    delays.fill(EPSILON);
                    continue;
                }
                link.delay.law.fill(&mut delays.values, rng);
                let particles = starts.values.iter().zip(&waits.binders);
                for (delay, (start, &binder)) in delays.values.iter_mut().zip(particles) {
                    if binder == index {
                        *delay = time - start;
                    } else if *delay > time - start {
                        *delay = draw_below(&link.delay, time - start, rng);
                    }
                }
                delays.bound();
            }
        });
    }
}

impl Persist for Update {
    fn persist(&mut self, tape: &mut Tape) {
        tape.word(&mut self.seed);
        tape.float(&mut self.ln_likelihood);
        tape.word(&mut self.misfits);
        self.jump.persist(tape);
        self.resolution.persist(tape);
        self.cloud.persist(tape);
        for record in &mut self.records {
            record.persist(tape);
        }
    }
}

/// A draw that is at most `limit`. Rejection comes first, since a quantile can take a search.
fn draw_below(delay: &Delay, limit: f64, rng: &mut Pcg64Dxsm) -> f64 {
    let law = &delay.law;
    let drawn = (0..16)
        .map(|_| law.sample(rng))
        .find(|&delay| delay <= limit);
    drawn.unwrap_or_else(|| {
        let level = rng.random::<f64>() * law.cdf(limit);
        if level > 0.0 {
            law.quantile(level)
        } else {
            limit
        }
    })
}

/// The point of the standard normal law with this rank; infinite where rounding hides it.
fn normal_score(rank: f64) -> f64 {
    let rank = if rank > 1.0 - 1e-13 { 1.0 } else { rank };
    Distribution::normal(0.0, 1.0).map_or(f64::NAN, |law| law.quantile(rank))
}
