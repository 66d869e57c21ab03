//! Moves the density of each place by its dynamics.

use std::convert::Infallible;
use std::mem;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rand::Rng;

use crate::dynamics::Rule;
use crate::expression::{BLOCK, Block, Input, Stack};
use crate::motion::{Affine, Compiled, Motion};
use crate::{Error, Fault, Marking, Net, Part, Point, Tick};

/// Memory for moving one block of particles, kept from step to step.
///
/// Drawing, evaluating and checking a block before the next keeps it in the first-level cache.
#[derive(Clone, Debug, Default)]
pub(crate) struct Drift {
    draws: Vec<Block>,
    /// The values of each term, and the scalars that its program reads.
    terms: Vec<(Box<Block>, Vec<f64>)>,
    /// Where a term is worked out, while the others are read.
    spare: Option<Box<Block>>,
    /// For each variable that moves, its new values and its scalars.
    next: Vec<(Block, Vec<f64>)>,
    stack: Stack,
    /// The closed form of each of the net's dynamics, if any, with the tick that it was found for.
    forms: Vec<Option<(Tick, Option<Affine>)>>,
    /// The variables and draws of each particle side by side, for closures.
    points: Vec<f64>,
}

impl Drift {
    /// Moves every place that has dynamics and is not empty, up to the time `end`.
    pub(super) fn apply(
        &mut self,
        marking: &mut Marking<'_>,
        end: f64,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        let (net, tick, count) = (marking.net(), marking.tick(), marking.particles);
        let moves = |m: &Motion| !m.next.is_empty() && (m.can_split || net.clock.is_tick(end));
        for &(j, dynamics) in &net.moving {
            let (place, motion) = (&net.numerical_places()[j], &net.motions[dynamics]);
            let density = &mut marking.densities[j];
            if !moves(motion) || density.is_empty() {
                continue;
            }
            if let Some(Affine { map, shift, noise }) = self.form(net, dynamics, tick)
                && let Some(moved) = density.affine_image(map, shift, noise)
            {
                *density = moved;
                continue;
            }
            let at = |fault: Fault| fault.in_step(tick.k, place.site(Part::Dynamics));
            let particles = density
                .particles_mut(count, rng)
                .map_err(|error| at(error.into()))?;
            let mut columns = particles.columns_mut();
            self.prepare(motion, tick);
            for start in (0..count).step_by(BLOCK) {
                let block = start..count.min(start + BLOCK);
                self.evaluate(motion, tick, &columns, block.clone(), rng);
                self.store(motion, &mut columns, block, net.variables())
                    .map_err(at)?;
            }
        }
        Ok(())
    }

    /// The closed form at `tick` of the dynamics with this index, which places and steps share.
    fn form(&mut self, net: &Net, index: usize, mut tick: Tick) -> Option<&Affine> {
        let motion = &net.motions[index];
        if !motion.reads_clock {
            (tick.k, tick.t) = (0, 0.0);
        }
        self.forms.resize(net.motions.len(), None);
        let known = &mut self.forms[index];
        known.take_if(|(known, _)| *known != tick);
        let find = || (tick, motion.affine(net.variables().len(), tick));
        known.get_or_insert_with(find).1.as_ref()
    }

    /// Makes ready to [`evaluate`](Self::evaluate) blocks in the step at `tick`.
    pub(crate) fn prepare(&mut self, motion: &Motion, tick: Tick) {
        let (draws, next) = (motion.draws.len(), motion.next.len());
        self.draws
            .resize_with(draws.max(self.draws.len()), Block::default);
        self.next
            .resize_with(next.max(self.next.len()), Default::default);
        self.terms
            .resize_with(motion.terms.len().max(self.terms.len()), Default::default);
        let read = &mut |input: &Input| Ok::<_, Infallible>(tick.read(input));
        for (index, term) in &motion.terms {
            let Ok(()) = term.program.prepare(&mut self.terms[*index].1, read);
        }
        for ((_, rule), (_, scalars)) in motion.next.iter().zip(&mut self.next) {
            if let Rule::Expression(Compiled { program, .. }) = rule {
                let Ok(()) = program.prepare(scalars, read);
            }
        }
    }

    /// The new values of `variable` in the block that was evaluated last, if it moves.
    pub(crate) fn moved(&self, motion: &Motion, variable: usize) -> Option<&[f64]> {
        let index = motion.next.binary_search_by_key(&variable, |&(own, _)| own);
        Some(&self.next[index.ok()?].0)
    }

    /// Works out the new values for a block of particles.
    pub(crate) fn evaluate(
        &mut self,
        motion: &Motion,
        tick: Tick,
        variables: &[impl AsRef<[f64]>],
        block: Range<usize>,
        rng: &mut impl Rng,
    ) {
        let len = block.len();
        for (law, values) in motion.draws.iter().zip(&mut self.draws) {
            law.fill(&mut values[..len], rng);
        }
        let width = variables.len() + motion.draws.len();
        let given = |index: usize| match variables.get(index) {
            Some(variable) => &variable.as_ref()[block.clone()],
            None => &self.draws[index - variables.len()][..len],
        };
        for (index, term) in &motion.terms {
            let values = self.spare.get_or_insert_default();
            let scalars = &self.terms[*index].1;
            let column = |j: usize| {
                j.checked_sub(width)
                    .map_or_else(|| given(j), |j| &self.terms[j].0[..len])
            };
            term.program
                .run(scalars, &mut self.stack, &column, &mut values[..len]);
            mem::swap(values, &mut self.terms[*index].0);
        }
        let column = |j: usize| {
            j.checked_sub(width)
                .map_or_else(|| given(j), |j| &self.terms[j].0[..len])
        };
        if motion
            .next
            .iter()
            .any(|(_, rule)| matches!(rule, Rule::Closure(_)))
        {
            self.points.resize(len * width, 0.0);
            for index in 0..width {
                for (point, &value) in self.points.chunks_exact_mut(width).zip(column(index)) {
                    point[index] = value;
                }
            }
        }
        for ((_, rule), (values, scalars)) in motion.next.iter().zip(&mut self.next) {
            match rule {
                Rule::Expression(Compiled { program, .. }) => {
                    program.run(scalars, &mut self.stack, &column, &mut values[..len]);
                }
                Rule::Closure(closure) => {
                    for (value, point) in values.iter_mut().zip(self.points.chunks_exact(width)) {
                        let (variables, draws) = point.split_at(variables.len());
                        *value = closure(&Point {
                            variables,
                            draws,
                            tick,
                        });
                    }
                }
            }
        }
    }

    fn store(
        &self,
        motion: &Motion,
        variables: &mut [&mut [f64]],
        block: Range<usize>,
        names: &[String],
    ) -> Result<(), Fault> {
        for (&(variable, _), (values, _)) in motion.next.iter().zip(&self.next) {
            let target = &mut variables[variable][block.clone()];
            if let Some(value) = copy_checked(&values[..block.len()], target) {
                let variable = names[variable].clone();
                return Err(Fault::NotFinite { variable, value });
            }
        }
        Ok(())
    }
}

/// Copies `values` to `target`, and gives the first that is not finite.
fn copy_checked(values: &[f64], target: &mut [f64]) -> Option<f64> {
    // A pass with no early exit runs on vectors, and nearly always settles it.
    let all_finite = dispatch!(Level::new(), _simd => {
        let mut all_finite = true;
        for (target, &value) in target.iter_mut().zip(values) {
            *target = value;
            all_finite &= value.is_finite();
        }
        all_finite
    });
    if all_finite {
        return None;
    }
    values.iter().copied().find(|value| !value.is_finite())
}
