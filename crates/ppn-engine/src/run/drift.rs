//! Moves the particles of each place by its dynamics.

use std::convert::Infallible;
use std::ops::Range;

use rand::Rng;

use crate::dynamics::{Motion, Rule};
use crate::expression::{BLOCK, Registers};
use crate::{Error, Fault, Marking, Part, Point, Tick};

/// Memory for moving one block of particles, kept from step to step.
///
/// Drawing, evaluating and checking a block before the next keeps it in the first-level cache.
#[derive(Clone, Debug, Default)]
pub(super) struct Drift {
    draws: Vec<[f64; BLOCK]>,
    /// For each variable that moves, its new values and what computes them.
    next: Vec<([f64; BLOCK], Registers)>,
    /// The variables and draws of one particle, for a closure.
    point: Vec<f64>,
}

impl Drift {
    /// Applies one step of dynamics to every place that has them and is not empty.
    pub(super) fn apply(
        &mut self,
        marking: &mut Marking<'_>,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        let (net, tick, count) = (marking.net(), marking.tick(), marking.particles);
        for (place, density) in net.numerical_places().iter().zip(&mut marking.densities) {
            let motion = place.dynamics.map(|index| &net.motions[index]);
            let Some(motion) = motion.filter(|m| !m.next.is_empty() && !density.is_empty()) else {
                continue;
            };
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

    fn prepare(&mut self, motion: &Motion, tick: Tick) {
        let (draws, next) = (motion.draws.len(), motion.next.len());
        self.draws.resize(draws.max(self.draws.len()), [0.0; BLOCK]);
        self.next.resize_with(next.max(self.next.len()), || {
            ([0.0; BLOCK], Registers::default())
        });
        for ((_, rule), (_, registers)) in motion.next.iter().zip(&mut self.next) {
            if let Rule::Expression(program) = rule {
                let Ok(()) = program.prepare(registers, &mut |input| {
                    Ok::<_, Infallible>(tick.read(input))
                });
            }
        }
    }

    fn evaluate(
        &mut self,
        motion: &Motion,
        tick: Tick,
        variables: &[&mut [f64]],
        block: Range<usize>,
        rng: &mut impl Rng,
    ) {
        let len = block.len();
        for (law, values) in motion.draws.iter().zip(&mut self.draws) {
            law.fill(&mut values[..len], rng);
        }
        let column = |index: usize| match variables.get(index) {
            Some(variable) => &variable[block.clone()],
            None => &self.draws[index - variables.len()][..len],
        };
        self.point.resize(variables.len() + motion.draws.len(), 0.0);
        for ((_, rule), (values, registers)) in motion.next.iter().zip(&mut self.next) {
            match rule {
                Rule::Expression(program) => program.run(registers, &column, &mut values[..len]),
                Rule::Closure(closure) => {
                    for (particle, value) in values[..len].iter_mut().enumerate() {
                        for (index, coordinate) in self.point.iter_mut().enumerate() {
                            *coordinate = column(index)[particle];
                        }
                        let (variables, draws) = self.point.split_at(variables.len());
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
            let values = &values[..block.len()];
            if let Some(value) = first_not_finite(values) {
                let variable = names[variable].clone();
                return Err(Fault::NotFinite { variable, value });
            }
            variables[variable][block.clone()].copy_from_slice(values);
        }
        Ok(())
    }
}

fn first_not_finite(values: &[f64]) -> Option<f64> {
    // A pass with no early exit runs on vectors, and nearly always settles it.
    let all_finite = values
        .iter()
        .fold(true, |all, x| all & (x * 0.0).is_finite());
    if all_finite {
        return None;
    }
    values.iter().copied().find(|x| !x.is_finite())
}
