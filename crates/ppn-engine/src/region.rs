//! Regions of the state space that are given by a condition, and their probability.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use particle_density::{Density, Predicate, Region};
use rand::Rng;

use crate::Fault;
use crate::expression::{BLOCK, Block, Event, Input, Program, Scope, Stack, Type, parse};
use crate::names::{Declared, Numbered};

/// The probability below which it does not matter that a condition is NaN. Sampling looks far into
/// the tails, where even `ln(x)` of a normal with mean 100 is undefined.
const NEGLIGIBLE: f64 = 1e-9;

/// The region where `condition` holds, over `variables` (Chiachío et al., Definition 5).
///
/// Limits on single variables that are joined by `and` become the region's box, which densities
/// treat exactly. A point at which the rest of the condition is NaN lies outside.
///
/// ```
/// let region = ppn_engine::region("x >= 0 and x^2 + y^2 < 1", &["x", "y"])?;
/// assert_eq!(region.bounds()[0], (0.0, f64::INFINITY));
/// assert!(region.contains(&[0.5, 0.5]) && !region.contains(&[0.9, 0.9]));
/// # Ok::<(), ppn_engine::Fault>(())
/// ```
///
/// # Errors
/// If `variables` repeat, or the condition is malformed, names anything else, or has limits that
/// nothing meets. The fault lies at no site of a net, and `?` makes it an
/// [`Error::Region`](crate::Error::Region).
pub fn region(condition: &str, variables: &[impl AsRef<str>]) -> Result<Region, Fault> {
    let mut declared = Declared::default();
    (variables.iter()).try_for_each(|name| declared.add(name.as_ref()))?;
    let columns: Numbered = variables.iter().collect();
    let scope = Scope {
        columns: Some(&columns),
        clock: false,
        net: None,
    };
    let event = Event::new(parse(condition, Type::Condition, scope)?);
    let no_input = &mut |_: &Input| Ok::<_, Infallible>(f64::NAN);
    let Ok(bounds) = event.bounds(variables.len(), no_input);
    let mut region = Region::new(bounds)?;
    if let Some(program) = &event.rest {
        let Ok(test) = Test::new(program, Outcome::True, no_input);
        region = region.such_that(test);
    }
    Ok(region)
}

/// P(`event`) under `density`, or NaN if the event is undecided where the density has mass.
///
/// `read` supplies the inputs of the event other than the variables.
pub(crate) fn probability<R: Rng>(
    density: &Density,
    event: &Event,
    particles: usize,
    rng: &mut R,
    mut read: impl FnMut(&Input, &mut R) -> Result<f64, Fault>,
) -> Result<f64, Fault> {
    let dimension = density.dimension().unwrap_or(0);
    let bounds = event.bounds(dimension, &mut |input| read(input, rng))?;
    if bounds.iter().any(|(min, max)| min.is_nan() || max.is_nan()) {
        return Ok(f64::NAN);
    }
    let Ok(limits) = Region::new(bounds) else {
        return Ok(0.0);
    };
    let Some(program) = &event.rest else {
        return Ok(density.probability(&limits, particles, rng)?);
    };
    let mut measure = |selects| -> Result<_, Fault> {
        let test = Arc::new(Test::new(program, selects, &mut |input| read(input, rng))?);
        let region = limits.clone().such_that(test.clone());
        let probability = density.probability(&region, particles, rng)?;
        Ok((probability, test.met_nan.load(Ordering::Relaxed)))
    };
    let (probability, met_nan) = measure(Outcome::True)?;
    let is_undecided = met_nan && measure(Outcome::Undecided)?.0 > NEGLIGIBLE;
    Ok(if is_undecided { f64::NAN } else { probability })
}

#[derive(Clone, Copy)]
enum Outcome {
    True,
    Undecided,
}

/// Holds at the points where a condition has the outcome that it `selects`.
struct Test {
    program: Arc<Program>,
    scalars: Vec<f64>,
    selects: Outcome,
    met_nan: AtomicBool,
}

impl Test {
    fn new<E>(
        program: &Arc<Program>,
        selects: Outcome,
        read: &mut impl FnMut(&Input) -> Result<f64, E>,
    ) -> Result<Self, E> {
        let mut scalars = Vec::new();
        program.prepare(&mut scalars, read)?;
        Ok(Self {
            program: program.clone(),
            scalars,
            selects,
            met_nan: AtomicBool::new(false),
        })
    }
}

impl Predicate for Test {
    fn evaluate(&self, columns: &[&[f64]], holds: &mut [bool]) {
        let (mut stack, mut values) = (Stack::new(), Block::default());
        for (start, holds) in (0..).step_by(BLOCK).zip(holds.chunks_mut(BLOCK)) {
            let len = holds.len();
            let column = |index: usize| &columns[index][start..][..len];
            self.program
                .run(&self.scalars, &mut stack, &column, &mut values[..len]);
            let mut met_nan = false;
            for (holds, &value) in holds.iter_mut().zip(&*values) {
                *holds = match self.selects {
                    Outcome::True => value == 1.0,
                    Outcome::Undecided => value.is_nan(),
                };
                met_nan |= value.is_nan();
            }
            if met_nan {
                self.met_nan.store(true, Ordering::Relaxed);
            }
        }
    }
}
