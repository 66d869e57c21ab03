//! Paths of the state into the future.

use rand::Rng;

use super::crossing::{Crossings, Gauge, gather};
use super::progress::Progress;
use super::{Life, MAX_STEPS, SCOUTING, Walk};
use crate::expression::Block;
use crate::run::Drift;
use crate::{Fault, Tick};

/// The paths that are moved at a time: few enough for a dozen terms to stay in the first-level cache.
const STRIDE: usize = 256;

/// The paths that have not met the limit, and the times at which the others did.
pub(super) struct Paths<'a> {
    life: &'a Life<'a>,
    columns: Vec<Vec<f64>>,
    start: f64,
    steps: u64,
    pub(super) tick: Tick,
    /// Counted from the start.
    pub(super) times: Vec<f64>,
    progress: Progress,
    drift: Drift,
    crossings: Crossings<'a>,
    /// The time before and after a step, the limit's truth, and its gap before and after.
    blocks: Box<[Block; 5]>,
}

impl<'a> Paths<'a> {
    pub(super) fn new(
        life: &'a Life<'a>,
        columns: Vec<Vec<f64>>,
        tick: Tick,
        rng: &mut impl Rng,
    ) -> Result<Self, Fault> {
        let mut paths = Self {
            life,
            columns,
            start: tick.t,
            steps: 0,
            tick,
            times: Vec::new(),
            progress: Progress::new(life.is_timeless),
            drift: Drift::default(),
            crossings: Crossings::new(life),
            blocks: Box::default(),
        };
        let truths = Gauge::new(&life.limit).at(&paths.columns, tick.t);
        if truths.iter().any(|truth| truth.is_nan()) {
            return Err(Fault::Undecided);
        }
        let open: Vec<_> = (0..truths.len()).filter(|&i| truths[i] == 0.0).collect();
        paths.times = vec![0.0; truths.len() - open.len()];
        if !paths.times.is_empty() {
            paths.columns = gather(&paths.columns, open.into_iter());
        }
        paths.crossings.detect_diffusion(&paths.columns, tick, rng);
        Ok(paths)
    }

    pub(super) fn left(&self) -> usize {
        self.columns[0].len()
    }

    pub(super) fn elapsed(&self) -> f64 {
        self.tick.t - self.start
    }

    /// Copies of `count` evenly spread paths.
    pub(super) fn sample(&self, count: usize) -> Self {
        let chosen = (0..count).map(|i| (2 * i + 1) * self.left() / (2 * count));
        Self {
            columns: gather(&self.columns, chosen),
            times: Vec::new(),
            progress: Progress::new(self.life.is_timeless),
            drift: Drift::default(),
            crossings: self.crossings.clone(),
            blocks: Box::default(),
            ..*self
        }
    }

    /// Steps on until `wanted` paths have met the limit, `most` steps are made, or they stall.
    pub(super) fn follow(
        &mut self,
        wanted: usize,
        most: u64,
        rng: &mut impl Rng,
    ) -> Result<(), Fault> {
        while self.times.len() < wanted && self.left() > 0 {
            let steps = self.steps;
            let is_checked = Progress::is_due(steps);
            if steps >= most || (is_checked && self.progress.has_stalled(self.gaps(), steps, most))
            {
                break;
            }
            self.step(rng)?;
        }
        Ok(())
    }

    /// Ends every path, by drawing its passage from the law of `walk`.
    pub(super) fn finish(&mut self, walk: &Walk, rng: &mut impl Rng) -> Result<(), Fault> {
        // The law counts whole steps. It is exact for a diffusion, and else right to within a step.
        let is_diffusion = self.crossings.is_diffusion();
        self.follow(usize::MAX, if is_diffusion { 1 } else { SCOUTING }, rng)?;
        let (elapsed, dt) = (self.elapsed(), self.life.net.clock.dt());
        for (i, gap) in self.gaps().into_iter().enumerate() {
            let steps = walk.passage(self.columns.iter().map(|x| x[i]), gap, is_diffusion, rng);
            if steps <= MAX_STEPS as f64 {
                self.times.push(elapsed + steps * dt);
            }
        }
        self.columns.iter_mut().for_each(Vec::clear);
        Ok(())
    }

    pub(super) fn gaps(&self) -> Vec<f64> {
        Gauge::new(&self.life.gap).at(&self.columns, self.tick.t)
    }

    /// Moves every path to the next tick, and retires those that meet the limit on the way.
    pub(super) fn step(&mut self, rng: &mut impl Rng) -> Result<(), Fault> {
        let (clock, motion) = (self.life.net.clock, self.life.motion());
        let next = clock.after(self.tick, 1);
        self.tick.dt = clock.span(self.tick.t, next.t);
        self.drift.prepare(motion, self.tick);
        let (left, d) = (self.left(), self.columns.len());
        let [before, after, truths, old_gaps, new_gaps] = &mut *self.blocks;
        before[..left.min(STRIDE)].fill(self.tick.t);
        after[..left.min(STRIDE)].fill(next.t);

        for start in (0..left).step_by(STRIDE) {
            let (block, len) = (start..left.min(start + STRIDE), STRIDE.min(left - start));
            self.drift
                .evaluate(motion, self.tick, &self.columns, block.clone(), rng);
            let old = |j: usize| {
                self.columns
                    .get(j)
                    .map_or(&before[..len], |x| &x[block.clone()])
            };
            let new = |j: usize| match self.drift.moved(motion, j) {
                Some(values) => &values[..len],
                None if j < d => old(j),
                None => &after[..len],
            };
            // A path is looked at closely unless this leaves it a zero.
            let flags = &mut truths[..len];
            self.crossings.limit.run(&new, flags);
            for &(j, _) in &motion.next {
                flags
                    .iter_mut()
                    .zip(new(j))
                    .for_each(|(flag, x)| *flag += 0.0 * x);
            }
            if let Some((gap, reach)) = self.crossings.reach(self.tick.dt) {
                gap.run(&old, &mut old_gaps[..len]);
                gap.run(&new, &mut new_gaps[..len]);
                for ((flag, a), b) in flags.iter_mut().zip(&**old_gaps).zip(&**new_gaps) {
                    *flag += f64::from(a * b < reach);
                }
            }
            if flags.iter().fold(0, |bits, flag| bits | flag.to_bits()) != 0 {
                self.crossings.note(start, flags, &old, &new);
            }
            for &(j, _) in &motion.next {
                if let Some(values) = self.drift.moved(motion, j) {
                    self.columns[j][block.clone()].copy_from_slice(&values[..len]);
                }
            }
        }

        for (index, share) in self.crossings.settle(self.tick, rng)?.into_iter().rev() {
            let time = share.map(|share| self.tick.t - self.start + share * self.tick.dt);
            self.times.extend(time);
            for column in &mut self.columns {
                column.swap_remove(index);
            }
        }
        (self.tick, self.steps) = (next, self.steps + 1);
        Ok(())
    }
}
