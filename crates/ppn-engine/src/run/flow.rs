//! The flow of information through the transitions that fire (Chiachío et al., Definition 8).

use std::collections::BTreeMap;

use particle_density::{Density, Error::Improper};
use rand::Rng;

use super::marks::Marks;
use crate::marking::has_moments;
use crate::{Error, Fault, Marking, Part, Step, Surprise, Tick, Transition};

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
pub(super) struct Flow {
    inflows: Vec<Inflow>,
    /// The places with an arc of a transition that fired in the last step.
    touched: Marks,
    pub(super) surprises: Vec<Surprise>,
}

impl Flow {
    pub(super) fn new(places: usize) -> Self {
        Self {
            inflows: vec![Inflow::default(); places],
            touched: Marks::default(),
            surprises: Vec::new(),
        }
    }

    /// Applies the flows of all of `step`'s transitions at once, and records its γ and β. The
    /// step ends at the time `end`.
    pub(super) fn apply(
        &mut self,
        marking: &mut Marking<'_>,
        step: &mut Step,
        end: f64,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        let (net, k) = (marking.net(), marking.tick.k);
        for position in 0..self.touched.take() {
            let j = self.touched.taken(position);
            (step.gamma[j], step.beta[j]) = (true, 1.0);
        }
        // Readings of one place are all true at once, so they are conjoined and not mixed.
        let mut evidence = BTreeMap::new();
        for &index in step
            .fired
            .iter()
            .filter(|&&i| net.transitions()[i].sensor().is_some())
        {
            let shares = self.read(marking, index, end, rng);
            let at = |fault: Fault| fault.in_step(k, net.transition_site(index, Part::Reading));
            evidence.insert(index, shares.map_err(at)?);
        }
        for &index in &step.fired {
            let transition = &net.transitions()[index];
            let arcs = transition.numerical();
            for arc in arcs.inputs.iter().chain(&arcs.outputs) {
                self.touched.mark(arc.place);
            }
            match evidence.get(&index) {
                Some(shares) => self.convey_read(marking, transition, shares, rng),
                None => self.convey(marking, transition, rng),
            }
            .map_err(|fault| {
                let part = match &fault {
                    Fault::Unbounded { place } => Part::Input(place.clone()),
                    _ => Part::Density,
                };
                fault.in_step(k, net.transition_site(index, part))
            })?;
        }
        self.touched.sort();
        for &j in self.touched.marked() {
            (step.gamma[j], step.beta[j]) = self.inflows[j]
                .settle(&mut marking.densities[j], marking.particles, rng)
                .map_err(|fault| fault.in_step(k, net.numerical_places()[j].site(Part::Density)))?;
        }
        Ok(())
    }

    /// Updates each input of a transition by its readings. Gives how likely each made them, up to
    /// a common factor.
    fn read(
        &mut self,
        marking: &mut Marking<'_>,
        index: usize,
        time: f64,
        rng: &mut impl Rng,
    ) -> Result<Vec<f64>, Fault> {
        let transition = &marking.net().transitions()[index];
        let (inputs, tick) = (
            &transition.numerical().inputs,
            Tick {
                t: time,
                ..marking.tick
            },
        );
        let values: Vec<_> = marking.readings_for(index).collect();
        let mut ln_shares = vec![0.0; inputs.len()];
        for (sensor, &value) in transition.sensor().into_iter().cycle().zip(&values) {
            for (arc, ln_share) in inputs.iter().zip(&mut ln_shares) {
                let density = &mut marking.densities[arc.place];
                let outcome = sensor.update(density, (value, tick), marking.particles, rng)?;
                *density = outcome.density;
                *ln_share += outcome.ln_evidence.max(f64::MIN);
                if outcome.is_wild || outcome.is_approximated {
                    self.surprises.push(Surprise {
                        transition: index,
                        time,
                        value,
                        expected: outcome.expected,
                        sd: outcome.sd,
                        is_wild: outcome.is_wild,
                        is_approximated: outcome.is_approximated,
                    });
                }
            }
        }
        let most = ln_shares.iter().copied().fold(f64::MIN, f64::max);
        Ok(ln_shares
            .iter()
            .map(|ln| (ln.max(f64::MIN) - most).exp())
            .collect())
    }

    /// The output arcs of a transition whose inputs have been updated. Their mixture by `shares` is
    /// the even mixture of the old ones, conjoined with the readings.
    fn convey_read(
        &mut self,
        marking: &Marking<'_>,
        transition: &Transition,
        shares: &[f64],
        rng: &mut impl Rng,
    ) -> Result<(), Fault> {
        let arcs = transition.numerical();
        let is_loop = |place| matches!(arcs.inputs[..], [only] if only.place == place);
        let mut outputs = arcs
            .outputs
            .iter()
            .filter(|arc| !is_loop(arc.place))
            .peekable();
        if outputs.peek().is_some() {
            let inputs = arcs.inputs.iter().map(|arc| &marking.densities[arc.place]);
            let output =
                Density::disjunction(shares.iter().copied().zip(inputs), marking.particles, rng)?;
            for arc in outputs {
                self.inflows[arc.place].is_output = true;
                self.inflows[arc.place].add(arc.weight, &output);
            }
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
            let inflow = &mut self.inflows[arc.place];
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
                self.inflows[arc.place].is_output = true;
                self.inflows[arc.place].add(arc.weight, &output);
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
                Some(place) if error == Improper => Fault::Unbounded {
                    place: self.net().numerical_places()[place].name().to_owned(),
                },
                _ => error.into(),
            }
        })?;
        self.through(transition, &mixture, rng)
    }
}
