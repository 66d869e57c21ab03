//! The file form of a plausible net.

mod density;
mod path;
mod region;

use particle_density::Distribution;
use ppn_engine::{Dynamics, Memory, Net, NetBuilder, Servers, Transition, TransitionBuilder};
use serde::Deserialize;

use self::density::DensityFile;
use self::path::{ROOT, locate};
use self::region::BoxFile;
use super::entries::Entries;
use super::whole::Whole;
use crate::Error;

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a net: an object with `places` and `transitions`"
)]
pub(super) struct NetFile {
    #[serde(default)]
    variables: Vec<String>,
    clock: Option<ClockFile>,
    domain: Option<BoxFile>,
    #[serde(default)]
    dynamics: Entries<DynamicsFile>,
    places: Vec<PlaceFile>,
    #[serde(default)]
    transitions: Vec<TransitionFile>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = r#"expected a clock such as {"step": 0.1} or "continuous""#
)]
enum ClockFile {
    Stepped { step: f64 },
    Named(String),
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "dynamics: an object with `next` and perhaps `draws`"
)]
struct DynamicsFile {
    #[serde(default)]
    draws: Entries<Distribution>,
    #[serde(default)]
    terms: Entries<String>,
    next: Entries<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a place: an object with a `name`")]
struct PlaceFile {
    name: String,
    tokens: Option<Whole<u64>>,
    capacity: Option<Whole<u64>>,
    density: Option<DensityFile>,
    dynamics: Option<String>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a transition: an object with a `name`"
)]
struct TransitionFile {
    name: String,
    #[serde(default)]
    inputs: Entries<f64>,
    #[serde(default)]
    outputs: Entries<f64>,
    #[serde(default)]
    inhibitors: Entries<f64>,
    #[serde(default)]
    tests: Entries<f64>,
    #[serde(default)]
    resets: Vec<String>,
    density: Option<DensityFile>,
    guard: Option<String>,
    delay: Option<Distribution>,
    priority: Option<Whole<i32>>,
    weight: Option<f64>,
    servers: Option<ServersFile>,
    memory: Option<MemoryFile>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = r#"expected a whole number or "infinite""#)]
enum ServersFile {
    Finite(Whole<u64>),
    Infinite(Infinite),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Infinite {
    Infinite,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum MemoryFile {
    Enabling,
    Age,
}

impl NetFile {
    pub(super) fn build(self) -> Result<Net, Error> {
        let variables = &self.variables;
        let mut net = Net::builder().variables(variables);
        match self.clock {
            None => {}
            Some(ClockFile::Stepped { step }) => net = net.step_length(step),
            Some(ClockFile::Named(name)) if name == "continuous" => net = net.continuous(),
            Some(ClockFile::Named(name)) => {
                let cause =
                    format!(r#"unknown clock `{name}`; expected "continuous" or {{"step": 0.1}}"#);
                return Err(Error::model(format!("{ROOT}.clock"), cause));
            }
        }
        if let Some(domain) = self.domain {
            net = net.domain(domain.sides(variables, &format!("{ROOT}.domain"))?);
        }
        for (name, dynamics) in self.dynamics.0 {
            net = net.dynamics(name, dynamics.into());
        }
        for (index, place) in self.places.into_iter().enumerate() {
            net = place.add_to(net, variables, &path::place(index))?;
        }
        for (index, transition) in self.transitions.into_iter().enumerate() {
            net = net.transition(transition.convert(variables, &path::transition(index))?);
        }
        net.build().map_err(locate)
    }
}

impl From<DynamicsFile> for Dynamics {
    fn from(file: DynamicsFile) -> Self {
        let mut dynamics = Self::new();
        // The order of a JSON object's keys must not decide which draw gets which random numbers.
        for (name, distribution) in file.draws.0.sorted_by(|a, _, b, _| a.cmp(b)) {
            dynamics = dynamics.draw(name, distribution);
        }
        for (name, expression) in file.terms.0 {
            dynamics = dynamics.term(name, expression);
        }
        for (variable, formula) in file.next.0 {
            dynamics = dynamics.next(variable, formula);
        }
        dynamics
    }
}

impl PlaceFile {
    fn add_to(
        self,
        mut net: NetBuilder,
        variables: &[String],
        path: &str,
    ) -> Result<NetBuilder, Error> {
        let Some(density) = self.density else {
            if self.dynamics.is_some() {
                let cause =
                    r#"only a numerical place has dynamics; give it a `density`, if only "empty""#;
                return Err(Error::model(format!("{path}.dynamics"), cause));
            }
            if let Some(capacity) = self.capacity {
                net = net.capacity(&self.name, capacity.0);
            }
            return Ok(net.symbolic_place(self.name, self.tokens.unwrap_or_default().0));
        };
        if self.tokens.is_some() {
            let cause = "a place holds `tokens` or a `density`, not both";
            return Err(Error::model(format!("{path}.tokens"), cause));
        }
        if self.capacity.is_some() {
            let cause = "only a symbolic place has a `capacity`";
            return Err(Error::model(format!("{path}.capacity"), cause));
        }
        let density = density.convert(variables, &format!("{path}.density"))?;
        Ok(match self.dynamics {
            None => net.numerical_place(self.name, density),
            Some(dynamics) => net.dynamic_place(self.name, density, dynamics),
        })
    }
}

impl TransitionFile {
    fn convert(self, variables: &[String], path: &str) -> Result<TransitionBuilder, Error> {
        let mut transition = Transition::builder(self.name);
        for (place, weight) in self.inputs.0 {
            transition = transition.input(place, weight);
        }
        for (place, weight) in self.outputs.0 {
            transition = transition.output(place, weight);
        }
        for (place, weight) in self.inhibitors.0 {
            transition = transition.inhibitor(place, weight);
        }
        for (place, weight) in self.tests.0 {
            transition = transition.test(place, weight);
        }
        for place in self.resets {
            transition = transition.reset(place);
        }
        transition = match self.density {
            None => transition,
            Some(DensityFile::Reading(read)) => {
                transition.reading(read.column, read.of, read.noise)
            }
            Some(density) => {
                transition.density(density.convert(variables, &format!("{path}.density"))?)
            }
        };
        if let Some(guard) = self.guard {
            transition = transition.guard(guard);
        }
        if let Some(delay) = self.delay {
            transition = transition.delay(delay);
        }
        if let Some(priority) = self.priority {
            transition = transition.priority(priority.0);
        }
        if let Some(weight) = self.weight {
            transition = transition.weight(weight);
        }
        Ok(transition
            .servers(match self.servers {
                None => Servers::default(),
                Some(ServersFile::Finite(count)) => Servers::Finite(count.0),
                Some(ServersFile::Infinite(Infinite::Infinite)) => Servers::Infinite,
            })
            .memory(match self.memory {
                None | Some(MemoryFile::Enabling) => Memory::Enabling,
                Some(MemoryFile::Age) => Memory::Age,
            }))
    }
}
