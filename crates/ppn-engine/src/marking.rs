//! The state of a run.

use particle_density::Density;
use rand::Rng;

use crate::{Condition, Error, Fault, Net, Part, Site, Tick, Transition};

/// What the places of a net hold at one step: Mₖ.
#[derive(Clone, Debug)]
pub struct Marking<'net> {
    net: &'net Net,
    /// How many particles stand for a density that has no closed form.
    pub(crate) particles: usize,
    pub(crate) tick: Tick,
    pub(crate) tokens: Vec<u64>,
    pub(crate) densities: Vec<Density>,
    /// The readings, by column, at the end of the step from this marking.
    pub(crate) arriving: Vec<(usize, f64)>,
}

impl<'net> Marking<'net> {
    pub(crate) fn initial(
        net: &'net Net,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let mut marking = Self {
            net,
            particles,
            tick: Tick {
                k: 0,
                t: 0.0,
                dt: net.step_length(),
            },
            tokens: net
                .symbolic_places()
                .iter()
                .map(|place| *place.initial())
                .collect(),
            densities: Vec::new(),
            arriving: Vec::new(),
        };
        for place in net.numerical_places() {
            let density = marking
                .declared(place.initial(), rng)
                .map_err(|fault| fault.in_step(0, place.site(Part::Density)))?;
            marking.densities.push(density);
        }
        Ok(marking)
    }

    /// The net.
    pub fn net(&self) -> &'net Net {
        self.net
    }

    /// The number and the time of this marking.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The tokens of each symbolic place.
    pub fn symbolic(&self) -> &[u64] {
        &self.tokens
    }

    /// The state of information of each numerical place.
    pub fn numerical(&self) -> &[Density] {
        &self.densities
    }

    /// The tokens of the symbolic place called `place`, if there is one.
    pub fn tokens(&self, place: &str) -> Option<u64> {
        Some(self.tokens[self.net.place(place)?.symbolic()?])
    }

    /// The state of information of the numerical place called `place`, if there is one.
    pub fn density(&self, place: &str) -> Option<&Density> {
        Some(&self.densities[self.net.place(place)?.numerical()?])
    }

    /// Whether the tokens alone rule out every transition, now and so for ever.
    pub fn is_dead(&self) -> bool {
        !self
            .net
            .transitions()
            .iter()
            .any(|t| t.has_concession(&self.tokens))
    }

    /// Whether `condition` holds. Only figures that have no closed form draw from `rng`.
    ///
    /// # Errors
    /// If the condition is NaN, or was made for another net.
    pub fn satisfies(&self, condition: &Condition, rng: &mut impl Rng) -> Result<bool, Error> {
        condition
            .holds(self, self.tick, None, rng)
            .map_err(|fault| fault.in_step(self.tick.k, Site::Condition))
    }

    /// The first time at which `condition` holds: this marking's own, or on the continuous clock
    /// one before `end`, until which the marking lasts.
    ///
    /// # Errors
    /// As [`satisfies`](Self::satisfies).
    pub fn first_satisfies(
        &self,
        condition: &Condition,
        end: f64,
        rng: &mut impl Rng,
    ) -> Result<Option<f64>, Error> {
        let mut tick = self.tick;
        let at = |fault: Fault| fault.in_step(self.tick.k, Site::Condition);
        while !condition.holds(self, tick, None, rng).map_err(at)? {
            if !self.net.is_continuous() {
                return Ok(None);
            }
            tick.t = condition.next_turn(self, tick, rng).map_err(at)?;
            if tick.t >= end || end.is_nan() {
                return Ok(None);
            }
        }
        Ok(Some(tick.t))
    }

    /// Notes the readings that arrive, in the order of their columns.
    pub(crate) fn expect(&mut self, mut readings: Vec<(usize, f64)>) {
        readings.sort_by_key(|&(column, _)| column);
        self.arriving = readings;
    }

    /// The readings that arrive for the transition with this index.
    pub(crate) fn readings_for(&self, transition: usize) -> impl Iterator<Item = f64> {
        let transition = self.net.transitions().get(transition);
        let own = (transition.filter(|_| !self.arriving.is_empty()))
            .and_then(Transition::sensor)
            .and_then(|sensor| self.net.columns.get(sensor.column()));
        let first = (self.arriving).partition_point(|&(column, _)| Some(column) < own);
        let rest = self.arriving[first..].iter();
        rest.map_while(move |&(column, value)| (Some(column) == own).then_some(value))
    }

    /// Makes the homogeneous state or a region the uniform density over its part of the domain,
    /// if that part is bounded. Any other state is normalised already.
    pub(crate) fn normalised(
        &self,
        mut density: Density,
        rng: &mut impl Rng,
    ) -> Result<Density, Fault> {
        if let Some(domain) = self.net.domain().filter(|_| !has_moments(&density)) {
            density = density.condition(domain, self.particles, rng)?;
        }
        Ok(density.normalised(self.particles, rng)?)
    }

    /// As [`Self::normalised`], for a density that the net declares, so that an empty region is a fault.
    pub(crate) fn declared(&self, density: &Density, rng: &mut impl Rng) -> Result<Density, Fault> {
        let Some(mut region) = density.as_region().cloned() else {
            return self.normalised(density.clone(), rng);
        };
        if let Some(domain) = self.net.domain() {
            region = region.intersection(domain).ok_or(Fault::OutsideDomain)?;
        }
        Ok(Density::from(region).normalised(self.particles, rng)?)
    }
}

/// Whether `density` integrates to 1, as the empty state and indicators do not.
pub(crate) fn has_moments(density: &Density) -> bool {
    density.component_count() > 0
}
