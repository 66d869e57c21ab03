//! Information content, and how much of it a firing can bring about.

use particle_density::Density;
use rand::Rng;

use crate::{Error, Fault, Marking, Part, Transition, UnknownName};

/// These figures are in nats, and need a [`domain`](crate::NetBuilder::domain), which gives
/// μ = 1 / volume. The bounds take the densities as they are in this marking, before any dynamics,
/// and cost a few conjunctions for each arc.
impl Marking<'_> {
    /// ∫ f ln(f/μ) for the density of a numerical place (Chiachío et al., Eq. 30).
    ///
    /// # Errors
    /// If there is no such place or no domain, or the place is empty.
    pub fn information_content(&self, place: &str, rng: &mut impl Rng) -> Result<f64, Error> {
        let (net, index) = (self.net(), self.net().names.numerical(place)?);
        let content = net.domain().ok_or(Fault::NoDomain).and_then(|domain| {
            Ok(self.densities[index].information_content(domain, self.particles, rng)?)
        });
        content.map_err(|fault| {
            fault.in_step(
                self.tick.k,
                net.numerical_places()[index].site(Part::Density),
            )
        })
    }

    /// The bound of Theorem 1 on what firing `transition` leaves in its pre-set (Chiachío et al.,
    /// Eq. 13): Σⱼ aⱼ ln(aⱼ Eₜ\[fⱼ²\] Eⱼ\[fₜ²\] / (μ⁴ αⱼ³)), where αⱼ = ∫ fⱼ fₜ / μ.
    ///
    /// It bounds Σⱼ ∫ aⱼcⱼ ln(aⱼcⱼ/μ) for the conjunctions cⱼ = fⱼ ∧ fₜ, which is the information
    /// content of the places only if each input weight aⱼ is 1. An empty conjunction adds nothing.
    ///
    /// # Errors
    /// If there is no such transition or no domain, or a conjunction fails.
    pub fn pre_set_bound(&self, transition: &str, rng: &mut impl Rng) -> Result<f64, Error> {
        self.bound(transition, |transition, ln_mu| {
            // Scaling fₜ leaves the bound as it is, so an indicator can stand for it.
            let t = &transition
                .density()
                .cloned()
                .unwrap_or(Density::homogeneous());
            let mut ln_integral = |f: &[_]| Density::ln_product_integral(f, self.particles, rng);
            let mut bound = 0.0;
            for arc in &transition.numerical().inputs {
                let (f, a) = (&self.densities[arc.place], arc.weight);
                let ln_alpha = ln_integral(&[f, t])? - ln_mu;
                if ln_alpha == f64::INFINITY {
                    return Ok(f64::INFINITY);
                } else if ln_alpha > f64::NEG_INFINITY {
                    let ln_expectations = ln_integral(&[f, t, f])? + ln_integral(&[f, t, t])?;
                    bound += a * (a.ln() + ln_expectations - 4.0 * ln_mu - 3.0 * ln_alpha);
                }
            }
            Ok(bound)
        })
    }

    /// The bound of Theorem 2 on what firing `transition` leaves in its post-set (Chiachío et al.,
    /// Eq. 14): Σⱼ bⱼ ln ∫ fⱼ mⱼ/μ + (1 − bⱼ) ln ∫ c mⱼ/μ, where c is the density that the
    /// transition conveys, bⱼ = 1 / (1 + aⱼ) and mⱼ = bⱼ (fⱼ + aⱼ c).
    ///
    /// It bounds the information content of the places if no other arc touches them in that step.
    /// An empty fⱼ or c drops out, as it does in the step.
    ///
    /// # Errors
    /// If there is no such transition or no domain, or a conjunction fails.
    pub fn post_set_bound(&self, transition: &str, rng: &mut impl Rng) -> Result<f64, Error> {
        self.bound(transition, |transition, ln_mu| {
            let conveyed = self.output_of(transition, rng)?;
            let mut bound = 0.0;
            for arc in &transition.numerical().outputs {
                let mut terms = vec![(1.0, &self.densities[arc.place]), (arc.weight, &conveyed)];
                terms.retain(|(_, term)| !term.is_empty());
                let total: f64 = terms.iter().map(|(weight, _)| weight).sum();
                let mixture = Density::disjunction(terms.iter().copied(), self.particles, rng)?;
                for (weight, term) in terms {
                    let ln_mean =
                        Density::ln_product_integral(&[term, &mixture], self.particles, rng)?;
                    bound += weight / total * (ln_mean - ln_mu);
                }
            }
            Ok(bound)
        })
    }

    /// Applies `formula` to the transition called `name` and to ln μ.
    fn bound(
        &self,
        name: &str,
        formula: impl FnOnce(&Transition, f64) -> Result<f64, Fault>,
    ) -> Result<f64, Error> {
        let (net, transitions) = (self.net(), self.net().transitions());
        let known = transitions.iter().map(Transition::name);
        let index = known.clone().position(|known| known == name);
        let index = index.ok_or_else(|| UnknownName::new("transition", name, known))?;
        let bound = net.domain().ok_or(Fault::NoDomain).and_then(|domain| {
            let ln_volume: f64 = domain
                .bounds()
                .iter()
                .map(|(min, max)| (max - min).ln())
                .sum();
            formula(&transitions[index], -ln_volume)
        });
        bound.map_err(|fault| fault.in_step(self.tick.k, net.transition_site(index, Part::Density)))
    }
}
