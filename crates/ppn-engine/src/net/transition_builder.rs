//! Describes a transition, and checks the description.

use std::collections::HashSet;
use std::sync;

use particle_density::{Density, Distribution};

use super::builder::check_dimension;
use super::{Arc, Arcs, Memory, Place, Servers, Transition};
use crate::clock::count;
use crate::error::{positive, require};
use crate::names::Names;
use crate::{Condition, Error, Fault, Guard, Part, PlaceId, Sensor, Site, region};

/// The heaviest symbolic arc, 2⁵³: above it a float no longer tells whole numbers apart.
const MAX_TOKEN_WEIGHT: f64 = 9_007_199_254_740_992.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Role {
    Input,
    Output,
    Inhibitor,
    Test,
    Reset,
}

impl Role {
    fn part(self, place: &str) -> Part {
        match self {
            Self::Input => Part::Input(place.to_owned()),
            Self::Output => Part::Output(place.to_owned()),
            Self::Inhibitor => Part::Inhibitor(place.to_owned()),
            Self::Test => Part::Test(place.to_owned()),
            Self::Reset => Part::Reset(place.to_owned()),
        }
    }
}

/// A transition's density, before the variables are known.
#[derive(Clone, Debug)]
enum Information {
    Density(Density),
    Region(String),
    /// The column, what is read and the noise.
    Reading(String, String, Distribution),
}

impl Information {
    /// The density of a transition with these numerical arcs, unless it is homogeneous.
    fn build(self, arcs: &Arcs<f64>, names: &Names) -> Result<Option<Density>, Fault> {
        let density = match self {
            Self::Density(density) if density.is_homogeneous() => return Ok(None),
            Self::Reading(..) => return Ok(None),
            _ if arcs.is_empty() => return Err(Fault::IdleDensity),
            Self::Density(density) => density,
            Self::Region(condition) => region(&condition, names.variables())?.into(),
        };
        check_dimension(density.dimension(), names)?;
        Ok(Some(density))
    }
}

/// The description of a transition, for [`NetBuilder::transition`](crate::NetBuilder::transition).
#[derive(Clone, Debug)]
#[must_use]
pub struct TransitionBuilder {
    pub(super) name: String,
    arcs: Vec<(Role, String, f64)>,
    density: Information,
    guard: Option<Guard>,
    delay: Option<Distribution>,
    priority: i32,
    weight: f64,
    servers: Servers,
    memory: Memory,
}

impl TransitionBuilder {
    /// Adds an arc from `place`. The weight is whole for a symbolic place, and otherwise positive.
    pub fn input(self, place: impl Into<String>, weight: impl Into<f64>) -> Self {
        self.arc(Role::Input, place.into(), weight.into())
    }

    /// Adds an arc to `place`. The weight is whole for a symbolic place, and otherwise positive.
    pub fn output(self, place: impl Into<String>, weight: impl Into<f64>) -> Self {
        self.arc(Role::Output, place.into(), weight.into())
    }

    /// Disables the transition while the symbolic `place` holds `weight` tokens or more.
    pub fn inhibitor(self, place: impl Into<String>, weight: impl Into<f64>) -> Self {
        self.arc(Role::Inhibitor, place.into(), weight.into())
    }

    /// Enables the transition only while the symbolic `place` holds `weight` tokens or more, and
    /// leaves them there.
    pub fn test(self, place: impl Into<String>, weight: impl Into<f64>) -> Self {
        self.arc(Role::Test, place.into(), weight.into())
    }

    /// Empties the symbolic `place` in each firing, after the inputs and before the outputs.
    pub fn reset(self, place: impl Into<String>) -> Self {
        self.arc(Role::Reset, place.into(), 1.0)
    }

    /// Sets the density that the transition conjoins with its numerical inputs.
    ///
    /// With no numerical input, the transition conveys this density itself.
    pub fn density(mut self, density: impl Into<Density>) -> Self {
        self.density = Information::Density(density.into());
        self
    }

    /// Sets the density to the indicator of the [`region`] where an expression holds.
    ///
    /// For a closure, give a [`Region`](particle_density::Region) to [`density`](Self::density).
    pub fn region(mut self, condition: impl Into<String>) -> Self {
        self.density = Information::Region(condition.into());
        self
    }

    /// Makes the transition fire only when a reading in `column` [arrives](crate::Run::inspect).
    ///
    /// A reading is the expression `of`, over the variables and `t`, plus `noise`. Its likelihood is
    /// the transition's density, so each numerical input is left with its Bayesian update. Readings
    /// that arrive together are applied one after another, before any other flow. A wild one is
    /// applied too, and [reported](crate::Run::take_surprises).
    pub fn reading(
        mut self,
        column: impl Into<String>,
        of: impl Into<String>,
        noise: Distribution,
    ) -> Self {
        self.density = Information::Reading(column.into(), of.into(), noise);
        self
    }

    /// Enables the transition only in markings that pass `guard`: an expression or a closure.
    pub fn guard(mut self, guard: impl Into<Guard>) -> Self {
        self.guard = Some(guard.into());
        self
    }

    /// Makes the transition wait, from when it becomes enabled, for a time drawn from `delay`.
    ///
    /// On the stepped clock it fires from the first marking at or after that time. Once it has
    /// fired, the next wait is drawn afresh. A delay must be non-negative, but for a tail such as
    /// the normal's, whose negative draws count as zero.
    pub fn delay(mut self, delay: Distribution) -> Self {
        self.delay = Some(delay);
        self
    }

    /// Sets how many delays can run at once, 1 by default.
    pub fn servers(mut self, servers: Servers) -> Self {
        self.servers = servers;
        self
    }

    /// Sets what becomes of a delay if the transition is disabled. By default it is forgotten.
    pub fn memory(mut self, memory: Memory) -> Self {
        self.memory = memory;
        self
    }

    /// Sets the priority, 0 by default. When tokens are short, the higher one wins.
    pub fn priority(mut self, priority: i32) -> Self {
        self.priority = priority;
        self
    }

    /// Sets the weight, 1 by default. Rivals that tie win in proportion to their weights.
    pub fn weight(mut self, weight: f64) -> Self {
        self.weight = weight;
        self
    }

    fn arc(mut self, role: Role, place: String, weight: f64) -> Self {
        self.arcs.push((role, place, weight));
        self
    }

    pub(super) fn build(
        self,
        index: usize,
        names: &sync::Arc<Names>,
        places: &[Place<u64>],
    ) -> Result<Transition, Error> {
        let at = |part, fault: Fault| fault.at(Site::Transition(index, self.name.clone(), part));
        let mut transition = Transition {
            name: self.name.clone(),
            symbolic: Arcs::default(),
            numerical: Arcs::default(),
            inhibitors: Vec::new(),
            tests: Vec::new(),
            resets: Vec::new(),
            needs: Vec::new(),
            density: None,
            sensor: None,
            guard: self
                .guard
                .map(|guard| Condition::new(guard, names))
                .transpose()
                .map_err(|error| at(Part::Guard, error.into()))?,
            delay: self
                .delay
                .map(check_delay)
                .transpose()
                .map_err(|fault| at(Part::Delay, fault))?,
            priority: self.priority,
            weight: positive(self.weight).map_err(|fault| at(Part::Weight, fault))?,
            servers: self.servers,
            memory: self.memory,
        };
        let mut seen = HashSet::new();
        for (role, place, weight) in &self.arcs {
            if !seen.insert((role, place)) {
                return Err(at(
                    role.part(place),
                    Fault::Duplicate {
                        name: place.clone(),
                    },
                ));
            }
            transition
                .connect(*role, place, *weight, names)
                .map_err(|fault| at(role.part(place), fault))?;
        }
        transition.needs = transition.list_needs(places);
        check_servers(&transition).map_err(|fault| at(Part::Servers, fault))?;
        if let Information::Reading(column, of, noise) = self.density.clone() {
            let sensor = Sensor::new(column, &of, noise, &transition, names);
            transition.sensor = Some(sensor.map_err(|fault| at(Part::Reading, fault))?);
        }
        transition.density = self
            .density
            .build(&transition.numerical, names)
            .map_err(|fault| at(Part::Density, fault))?;
        Ok(transition)
    }
}

fn check_servers(transition: &Transition) -> Result<(), Fault> {
    let has_no_input = transition.symbolic.inputs.is_empty();
    match transition.servers {
        Servers::Finite(count) => require(count > 0, "1 or more", 0.0).map(drop),
        Servers::Infinite if has_no_input && !transition.is_immediate() => Err(Fault::AllServers),
        Servers::Infinite => Ok(()),
    }
}

fn check_delay(delay: Distribution) -> Result<Distribution, Fault> {
    let (least, _) = delay.support();
    let least = if least.is_finite() {
        least
    } else {
        delay.mean()
    };
    require(least >= 0.0, "a delay of zero or more", least)?;
    Ok(delay)
}

impl Transition {
    /// Starts a transition with no arcs, guard or delay, and the homogeneous density.
    pub fn builder(name: impl Into<String>) -> TransitionBuilder {
        TransitionBuilder {
            name: name.into(),
            arcs: Vec::new(),
            density: Information::Density(Density::homogeneous()),
            guard: None,
            delay: None,
            priority: 0,
            weight: 1.0,
            servers: Servers::default(),
            memory: Memory::default(),
        }
    }

    fn connect(
        &mut self,
        role: Role,
        place: &str,
        weight: f64,
        names: &Names,
    ) -> Result<(), Fault> {
        match (role, names.place(place)?) {
            (Role::Input, PlaceId::Symbolic(i)) => self.symbolic.inputs.push(whole(i, weight)?),
            (Role::Output, PlaceId::Symbolic(i)) => self.symbolic.outputs.push(whole(i, weight)?),
            (Role::Input, PlaceId::Numerical(i)) => self.numerical.inputs.push(real(i, weight)?),
            (Role::Output, PlaceId::Numerical(i)) => self.numerical.outputs.push(real(i, weight)?),
            (Role::Inhibitor, _) => self.inhibitors.push(whole(names.symbolic(place)?, weight)?),
            (Role::Test, _) => self.tests.push(whole(names.symbolic(place)?, weight)?),
            (Role::Reset, _) => self.resets.push(names.symbolic(place)?),
        }
        Ok(())
    }
}

fn whole(place: usize, weight: f64) -> Result<Arc<u64>, Fault> {
    let valid = (1.0..=MAX_TOKEN_WEIGHT).contains(&weight) && weight.fract() == 0.0;
    let weight = count(require(
        valid,
        "a whole number of tokens from 1 to 2^53",
        weight,
    )?);
    Ok(Arc { place, weight })
}

fn real(place: usize, weight: f64) -> Result<Arc<f64>, Fault> {
    // Within this range no sum of weights, nor its reciprocal, can overflow.
    let valid = (1e-100..=1e100).contains(&weight);
    let weight = require(valid, "a positive weight from 1e-100 to 1e100", weight)?;
    Ok(Arc { place, weight })
}
