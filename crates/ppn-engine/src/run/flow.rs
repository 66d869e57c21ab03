//! The flow of information through the transitions that fire (Chiachío et al., Definition 8).

use particle_density::{Density, Error::Improper};
use rand::Rng;

use crate::marking::has_moments;
use crate::{Error, Fault, Marking, Part, Step, Transition};

/// What the arcs of one step bring to a place.
#[derive(Clone, Debug, Default)]
struct Inflow {
    is_input: bool,
    is_output: bool,
    /// The weight of the arcs that convey the place's own density unchanged (Lemma 1).
    unchanged: f64,
    /// The weighted densities that the other arcs convey. None is empty.
    terms: Vec<(f64, Density)>,
}

impl Inflow {
    fn add(&mut self, weight: f64, density: &Density) {
        if !density.is_empty() {
            self.terms.push((weight, density.clone()));
        }
    }

    /// Eq. 15 for one place. Gives γ (Eq. 16) and β (Eq. 17), and is left ready for the next step.
    fn settle(
        &mut self,
        density: &mut Density,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<(bool, f64), Fault> {
        let gamma = self.is_output || !self.is_input;
        let own = if density.is_empty() {
            0.0
        } else {
            f64::from(gamma) + self.unchanged
        };
        let total = own + self.terms.iter().map(|(weight, _)| weight).sum::<f64>();
        if !self.terms.is_empty() {
            let conveyed = self.terms.iter().map(|(weight, term)| (*weight, term));
            *density = Density::disjunction(conveyed.chain([(own, &*density)]), particles, rng)?;
        }
        self.terms.clear();
        (self.is_input, self.is_output, self.unchanged) = (false, false, 0.0);
        Ok(if total > 0.0 {
            (gamma, total.recip())
        } else {
            (true, 1.0)
        })
    }
}

/// The inflow of each numerical place, kept from step to step for its memory.
#[derive(Clone, Debug)]
pub(super) struct Flow(Vec<Inflow>);

impl Flow {
    pub(super) fn new(places: usize) -> Self {
        Self(vec![Inflow::default(); places])
    }

    /// Applies the flows of all of `step`'s transitions at once, and records its γ and β.
    pub(super) fn apply(
        &mut self,
        marking: &mut Marking<'_>,
        step: &mut Step,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        let (net, k) = (marking.net(), marking.tick.k);
        for &index in &step.fired {
            self.convey(marking, &net.transitions()[index], rng)
                .map_err(|fault| {
                    let part = match &fault {
                        Fault::Unbounded(place) => Part::Input(place.clone()),
                        _ => Part::Density,
                    };
                    fault.in_step(k, net.transition_site(index, part))
                })?;
        }
        for (j, (inflow, density)) in self.0.iter_mut().zip(&mut marking.densities).enumerate() {
            (step.gamma[j], step.beta[j]) = inflow
                .settle(density, marking.particles, rng)
                .map_err(|fault| fault.in_step(k, net.numerical_places()[j].site(Part::Density)))?;
        }
        Ok(())
    }

    fn convey(
        &mut self,
        marking: &Marking<'_>,
        transition: &Transition,
        rng: &mut impl Rng,
    ) -> Result<(), Fault> {
        let arcs = transition.numerical();
        let mut only_input = None;
        for arc in &arcs.inputs {
            let inflow = &mut self.0[arc.place];
            inflow.is_input = true;
            if transition.density().is_none() {
                inflow.unchanged += arc.weight;
                continue;
            }
            let conjunction = marking.through(transition, &marking.densities[arc.place], rng)?;
            inflow.add(arc.weight, &conjunction);
            only_input = (arcs.inputs.len() == 1).then_some(conjunction);
        }
        if !arcs.outputs.is_empty() {
            // A lone input is the whole pre-set, so its conjunction need not be taken again.
            let output = only_input.map_or_else(|| marking.output_of(transition, rng), Ok)?;
            for arc in &arcs.outputs {
                self.0[arc.place].is_output = true;
                self.0[arc.place].add(arc.weight, &output);
            }
        }
        Ok(())
    }
}

impl Marking<'_> {
    /// The conjunction of `density` with that of `transition`.
    fn through(
        &self,
        transition: &Transition,
        density: &Density,
        rng: &mut impl Rng,
    ) -> Result<Density, Fault> {
        let Some(own) = transition.density() else {
            return Ok(density.clone());
        };
        let conjunction = density.conjunction(own, self.particles, rng)?;
        self.normalised(conjunction.density, rng)
    }

    /// What the output arcs of `transition` convey: the even mixture of its inputs that are not
    /// empty (Eq. 12), conjoined with its own density.
    pub(crate) fn output_of(
        &self,
        transition: &Transition,
        rng: &mut impl Rng,
    ) -> Result<Density, Fault> {
        let inputs = &transition.numerical().inputs;
        if let ([], Some(own)) = (&inputs[..], transition.density()) {
            return self.declared(own, rng);
        }
        let terms = inputs.iter().map(|arc| (1.0, &self.densities[arc.place]));
        let mixture = Density::disjunction(terms, self.particles, rng).map_err(|error| {
            let is_unbounded = |&place: &usize| {
                let density = &self.densities[place];
                !density.is_empty() && !has_moments(density)
            };
            match inputs.iter().map(|arc| arc.place).find(is_unbounded) {
                Some(place) if error == Improper => {
                    Fault::Unbounded(self.net().numerical_places()[place].name().to_owned())
                }
                _ => error.into(),
            }
        })?;
        self.through(transition, &mixture, rng)
    }
}
