//! When, within a step, a path meets the limit.

use std::convert::Infallible;

use rand::{Rng, RngExt};
use rand_distr::InverseGaussian;

use super::Life;
use crate::expression::{Program, Stack};
use crate::run::Drift;
use crate::{Fault, Tick};

/// The halvings of a step that find a crossing on a straight line.
const HALVINGS: usize = 16;
/// The moves by which a diffusion is measured, and their share of a step: so small that a trend
/// adds nothing.
const PROBES: usize = 256;
const INSTANT: f64 = 1.0 / (1 << 20) as f64;
/// It is measured on the nearest one in this many of the paths that may have crossed.
const NEAREST: usize = 16;
/// A bridge touches the limit with probability exp(−2ab / σ²dt), which is negligible from here on.
const REACH: f64 = 5.0;

/// An expression of the variables and the time, ready to run.
#[derive(Clone)]
pub(super) struct Gauge<'a> {
    program: &'a Program,
    scalars: Vec<f64>,
    stack: Stack,
}

impl<'a> Gauge<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        let mut scalars = Vec::new();
        let Ok(()) = program.prepare(&mut scalars, &mut |_| Ok::<_, Infallible>(f64::NAN));
        Self {
            program,
            scalars,
            stack: Stack::new(),
        }
    }

    /// The values for one block.
    pub(super) fn run<'c>(&mut self, column: &dyn Fn(usize) -> &'c [f64], out: &mut [f64]) {
        self.program
            .run(&self.scalars, &mut self.stack, column, out);
    }

    /// The values for states that are all at one time.
    pub(super) fn at(&mut self, states: &[Vec<f64>], time: f64) -> Vec<f64> {
        let times = vec![time; states[0].len()];
        self.all(&states.iter().chain([&times]).collect::<Vec<_>>())
    }

    fn all(&mut self, columns: &[impl AsRef<[f64]>]) -> Vec<f64> {
        let mut out = vec![0.0; columns[0].as_ref().len()];
        self.program
            .run_all(&self.scalars, &mut self.stack, columns, &mut out);
        out
    }
}

/// The rows of `columns` with these indices.
pub(super) fn gather(columns: &[Vec<f64>], rows: impl Iterator<Item = usize>) -> Vec<Vec<f64>> {
    let rows: Vec<_> = rows.collect();
    let gather = |column: &Vec<f64>| rows.iter().map(|&i| column[i]).collect();
    columns.iter().map(gather).collect()
}

/// The paths that may have met the limit in the present step.
#[derive(Clone)]
pub(super) struct Crossings<'a> {
    life: &'a Life<'a>,
    pub(super) limit: Gauge<'a>,
    /// The gap to the limit, if it diffuses, and its variance per unit of time as last measured.
    diffusion: Option<(Gauge<'a>, f64)>,
    drift: Drift,
    indices: Vec<usize>,
    /// Their variables and time, before the step and after it.
    old: Vec<Vec<f64>>,
    new: Vec<Vec<f64>>,
}

impl<'a> Crossings<'a> {
    pub(super) fn new(life: &'a Life<'a>) -> Self {
        let columns = vec![Vec::new(); life.net.variables().len() + 1];
        Self {
            life,
            limit: Gauge::new(&life.limit),
            diffusion: None,
            drift: Drift::default(),
            indices: Vec::new(),
            old: columns.clone(),
            new: columns,
        }
    }

    /// Looks for noise whose variance is in proportion to the time, at two scales.
    pub(super) fn detect_diffusion(&mut self, states: &[Vec<f64>], tick: Tick, rng: &mut impl Rng) {
        let life = self.life;
        if life.is_comparison && !states[0].is_empty() {
            let mut gap = Gauge::new(&life.gap);
            let [coarse, fine] = [64.0 * INSTANT, INSTANT]
                .map(|share| probe(life, &mut self.drift, &mut gap, states, (tick, share), rng));
            self.diffusion = (0.25..4.0)
                .contains(&(coarse / fine))
                .then_some((gap, fine));
        }
    }

    pub(super) fn is_diffusion(&self) -> bool {
        self.diffusion.is_some()
    }

    /// The gap if it diffuses, and the product of its ends from which a step cannot touch zero.
    pub(super) fn reach(&mut self, dt: f64) -> Option<(&mut Gauge<'a>, f64)> {
        let (gap, rate) = self.diffusion.as_mut()?;
        Some((gap, REACH * *rate * dt))
    }

    /// Takes in the paths of a block whose flags are not zero.
    pub(super) fn note<'c>(
        &mut self,
        start: usize,
        flags: &[f64],
        old: &dyn Fn(usize) -> &'c [f64],
        new: &dyn Fn(usize) -> &'c [f64],
    ) {
        let known = self.indices.len();
        let flagged = (start..).zip(flags).filter(|(_, flag)| **flag != 0.0);
        self.indices.extend(flagged.map(|(index, _)| index));
        for (columns, source) in [(&mut self.old, old), (&mut self.new, new)] {
            for (j, column) in columns.iter_mut().enumerate() {
                let source = source(j);
                column.extend(self.indices[known..].iter().map(|i| source[i - start]));
            }
        }
    }

    /// The paths that end, in order, each with the share of the step after which it met the limit.
    /// One that has run off to infinity without meeting it has none.
    pub(super) fn settle(
        &mut self,
        tick: Tick,
        rng: &mut impl Rng,
    ) -> Result<Vec<(usize, Option<f64>)>, Fault> {
        if self.indices.is_empty() {
            return Ok(Vec::new());
        }
        let truths = self.limit.all(&self.new);
        let shares = if self.diffusion.is_some() {
            self.on_bridges(&truths, tick, rng)
        } else {
            self.on_lines(&truths)
        };
        let mut ends = Vec::new();
        for (i, (&index, share)) in self.indices.iter().zip(shares).enumerate() {
            let mut values = self.life.net.variables().iter().zip(&self.new);
            match values.find(|(_, column)| column[i].is_nan()) {
                _ if share.is_some() => ends.push((index, share)),
                Some((name, _)) => {
                    return Err(Fault::NotFinite {
                        variable: name.clone(),
                        value: f64::NAN,
                    });
                }
                None if self.new.iter().any(|x| x[i].is_infinite()) => ends.push((index, None)),
                None if truths[i].is_nan() => return Err(Fault::Undecided),
                None => {}
            }
        }
        self.indices.clear();
        self.old
            .iter_mut()
            .chain(&mut self.new)
            .for_each(Vec::clear);
        Ok(ends)
    }

    /// Bisects the straight line from each old state to the new.
    fn on_lines(&mut self, truths: &[f64]) -> Vec<Option<f64>> {
        let (mut middle, mut lower, mut width) = (self.old.clone(), vec![0.0; truths.len()], 1.0);
        for _ in 0..HALVINGS {
            width *= 0.5;
            for ((middle, old), new) in middle.iter_mut().zip(&self.old).zip(&self.new) {
                for (((x, a), b), lower) in middle.iter_mut().zip(old).zip(new).zip(&lower) {
                    *x = a + (lower + width) * (b - a);
                }
            }
            for (lower, truth) in lower.iter_mut().zip(self.limit.all(&middle)) {
                *lower += if truth == 1.0 { 0.0 } else { width };
            }
        }
        let share = |(lower, truth): (&f64, &f64)| (*truth == 1.0).then_some(lower + width);
        lower.iter().zip(truths).map(share).collect()
    }

    /// Draws each first passage of a Brownian bridge whose gaps at the ends are a and ±b. Its odds
    /// τ / (dt − τ) are inverse Gaussian, with mean a / b and shape a² / σ²dt.
    fn on_bridges(&mut self, truths: &[f64], tick: Tick, rng: &mut impl Rng) -> Vec<Option<f64>> {
        let Some((gap, rate)) = &mut self.diffusion else {
            return Vec::new();
        };
        // The noise may depend on the state, and it is that near the limit which counts.
        let before = gap.all(&self.old);
        let mut nearest: Vec<_> = (0..before.len()).collect();
        let last = before.len() / NEAREST;
        nearest.select_nth_unstable_by(last, |&i, &j| before[i].total_cmp(&before[j]));
        let states = gather(
            &self.old[..self.old.len() - 1],
            nearest[..=last].iter().copied(),
        );
        *rate = probe(
            self.life,
            &mut self.drift,
            gap,
            &states,
            (tick, INSTANT),
            rng,
        );
        let variance = *rate * tick.dt;
        let ends = before.into_iter().zip(gap.all(&self.new));
        let passage = |((a, b), truth): ((f64, f64), &f64)| {
            let is_met = *truth == 1.0 || rng.random::<f64>() < (-2.0 * a * b / variance).exp();
            is_met.then(|| {
                let law = InverseGaussian::new(a / b.abs(), a * a / variance);
                let drawn = law
                    .ok()
                    .map(|law| rng.sample(law))
                    .filter(|odds| *odds > 0.0);
                let odds = drawn.unwrap_or(a / b.abs());
                (1.0 + odds.recip()).recip().max(0.0)
            })
        };
        ends.zip(truths).map(passage).collect()
    }
}

/// The mean square change of the gap per unit of time, over a share of a step from some `states`.
fn probe(
    life: &Life<'_>,
    drift: &mut Drift,
    gap: &mut Gauge<'_>,
    states: &[Vec<f64>],
    (mut tick, share): (Tick, f64),
    rng: &mut impl Rng,
) -> f64 {
    let motion = life.motion();
    let mut states = gather(states, (0..PROBES).map(|i| i * states[0].len() / PROBES));
    let before = gap.at(&states, tick.t);
    tick.dt = share * life.net.clock.dt();
    drift.prepare(motion, tick);
    drift.evaluate(motion, tick, &states, 0..PROBES, rng);
    for (j, column) in states.iter_mut().enumerate() {
        if let Some(values) = drift.moved(motion, j) {
            column.copy_from_slice(&values[..PROBES]);
        }
    }
    let changes = gap.at(&states, tick.t).into_iter().zip(before);
    changes.map(|(a, b)| (a - b).powi(2)).sum::<f64>() / (PROBES as f64 * tick.dt)
}
