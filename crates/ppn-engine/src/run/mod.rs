//! A run of a net, stepped from outside.

mod drift;
mod firing;
mod flow;

use particle_density::MAX_VALUES;
use rand::Rng;

use self::{drift::Drift, firing::Firing, flow::Flow};
use crate::{Error, Fault, Marking, Net, Part};

/// One history of a net (Chiachío et al., Algorithm 3).
///
/// The step from Mₖ to Mₖ₊₁ has three parts.
///
/// 1. **Choice**, on Mₖ (Definition 7). A transition is enabled if its input places have the
///    tokens, no inhibitor arc is met, its guard holds, and its density is homogeneous or overlaps
///    that of each numerical input. It fires, once, if its delay has passed and rivals leave it the
///    tokens. Rivals go by priority, then by whose delay ended first, then at random by weight.
/// 2. **Dynamics** move each place that has them. They turn a closed form into particles, unless
///    it is normal and they are affine with normal draws.
/// 3. **Flow** through all the chosen transitions at once, of tokens (Eq. 1) and of information
///    (Eq. 15). An arc whose density is empty conveys nothing, and a place to which nothing is
///    conveyed keeps its density.
///
/// A step costs O(places + arcs), plus O(particles) for each place that moves or is read. Memory
/// does not grow with the length of the run. A clone goes on independently from the same marking.
#[derive(Clone, Debug)]
pub struct Run<'net> {
    marking: Marking<'net>,
    phase: Phase,
    firing: Firing,
    drift: Drift,
    flow: Flow,
    step: Step,
}

#[derive(Clone, Debug)]
enum Phase {
    /// The marking is new.
    Arrived,
    /// What fires from it is settled.
    Chosen,
    /// A step broke off, so the marking may be part way to the next.
    Failed(Error),
}

/// What happened in one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    fired: Vec<usize>,
    gamma: Vec<bool>,
    beta: Vec<f64>,
}

impl Step {
    /// The indices in [`Net::transitions`] of the transitions that fired, in increasing order.
    pub fn fired(&self) -> &[usize] {
        &self.fired
    }

    /// γ (Chiachío et al., Eq. 16): whether each numerical place kept its old density as a term
    /// of its new one. A place to which nothing was conveyed did.
    pub fn gamma(&self) -> &[bool] {
        &self.gamma
    }

    /// β (Chiachío et al., Eq. 17): for each numerical place, one over the total weight of its
    /// terms that were not empty, or 1 if there were none.
    pub fn beta(&self) -> &[f64] {
        &self.beta
    }
}

impl<'net> Run<'net> {
    /// Starts at the initial marking. A density with no closed form will get `particles` particles.
    ///
    /// # Errors
    /// [`Error::Particles`] for fewer than two, or if the numerical places together could need more
    /// than [`MAX_VALUES`] values. [`Error::Step`] if a place's region cannot be sampled.
    pub fn new(net: &'net Net, particles: usize, rng: &mut impl Rng) -> Result<Self, Error> {
        let places = net.numerical_places().len();
        let max = MAX_VALUES / places.saturating_mul(net.variables().len()).max(1);
        if !(2..=max).contains(&particles) {
            return Err(Error::Particles {
                asked: particles,
                max,
            });
        }
        Ok(Self {
            marking: Marking::initial(net, particles, rng)?,
            phase: Phase::Arrived,
            firing: Firing::new(net),
            drift: Drift::default(),
            flow: Flow::new(places),
            step: Step {
                fired: Vec::new(),
                gamma: vec![true; places],
                beta: vec![1.0; places],
            },
        })
    }

    /// The present marking.
    pub fn marking(&self) -> &Marking<'net> {
        &self.marking
    }

    /// The transitions that the next [`step`](Self::step) will fire. The choice is made once, so
    /// asking changes nothing.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn firing(&mut self, rng: &mut impl Rng) -> Result<&[usize], Error> {
        match &self.phase {
            Phase::Arrived => {
                let outcome = self.choose(rng);
                self.enter(Phase::Chosen, outcome)?;
            }
            Phase::Chosen => {}
            Phase::Failed(error) => return Err(error.clone()),
        }
        Ok(self.firing.chosen())
    }

    /// Moves to the next marking.
    ///
    /// # Errors
    /// [`Error::Step`] if a guard or dynamics yield NaN, tokens overflow, or densities cannot be
    /// combined. The run is then over, and gives the same error again.
    pub fn step(&mut self, rng: &mut impl Rng) -> Result<&Step, Error> {
        self.firing(rng)?;
        let outcome = self.advance(rng);
        self.enter(Phase::Arrived, outcome)?;
        Ok(&self.step)
    }

    fn enter(&mut self, phase: Phase, outcome: Result<(), Error>) -> Result<(), Error> {
        self.phase = outcome.clone().map_or_else(Phase::Failed, |()| phase);
        outcome
    }

    fn choose(&mut self, rng: &mut impl Rng) -> Result<(), Error> {
        let (marking, net) = (&self.marking, self.marking.net());
        for index in 0..net.transitions().len() {
            let enabled = is_enabled(index, marking, rng)?;
            self.firing.observe(net, index, enabled, marking.k, rng);
        }
        self.firing.choose(net, &marking.tokens, rng);
        Ok(())
    }

    fn advance(&mut self, rng: &mut impl Rng) -> Result<(), Error> {
        let marking = &mut self.marking;
        self.firing.chosen().clone_into(&mut self.step.fired);
        self.drift.apply(marking, rng)?;
        self.flow.apply(marking, &mut self.step, rng)?;
        self.firing.fire(marking)?;
        marking.k += 1;
        Ok(())
    }
}

/// Whether the transition with this index is enabled in `marking`.
fn is_enabled(index: usize, marking: &Marking<'_>, rng: &mut impl Rng) -> Result<bool, Error> {
    let (net, transition) = (marking.net(), &marking.net().transitions()[index]);
    let at = |part, fault: Fault| fault.in_step(marking.k, net.transition_site(index, part));
    if !transition.has_concession(&marking.tokens) {
        return Ok(false);
    }
    if let Some(guard) = &transition.guard
        && !guard
            .holds(marking, rng)
            .map_err(|fault| at(Part::Guard, fault))?
    {
        return Ok(false);
    }
    if let Some(density) = transition.density() {
        for arc in &transition.numerical().inputs {
            let overlaps = marking.densities[arc.place].overlaps(density, rng);
            if !overlaps.map_err(|error| at(Part::Density, error.into()))? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
