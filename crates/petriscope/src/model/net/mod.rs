//! The file form of a plausible net.

mod density;
mod path;
mod region;

use particle_density::{Distribution, MAX_VALUES};
use ppn_engine::{
    Dynamics, MAX_VARIABLES, Memory, Net, NetBuilder, Servers, Transition, TransitionBuilder,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use self::density::DensityFile;
use self::path::{ROOT, locate};
use self::region::BoxFile;
use super::collections::{Entries, List};
use super::limits::{MAX_EXPRESSION_BYTES, MAX_TRANSITIONS};
use super::whole::Whole;
use crate::Error;
use crate::text::over_limit;

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a net: an object with `places` and `transitions`"
)]
#[schemars(inline)]
pub(super) struct NetFile {
    /// The names of the variables that the densities range over, other than `k`, `t` and `dt`.
    #[serde(default)]
    variables: List<String, MAX_VARIABLES>,
    /// Steps of a given length, or "continuous"; steps of 1 by default.
    clock: Option<ClockFile>,
    /// The range of each variable, on which "homogeneous" is uniform; unbounded by default.
    domain: Option<BoxFile>,
    /// Named rules by which the variables of a numerical place change in each step.
    #[serde(default)]
    dynamics: Entries<DynamicsFile>,
    /// The places. One with a `density` is numerical, and any other holds tokens.
    places: List<PlaceFile>,
    /// The transitions, with their arcs.
    #[serde(default)]
    transitions: List<TransitionFile, MAX_TRANSITIONS>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = r#"expected a clock such as {"step": 0.1} or "continuous""#
)]
#[schemars(inline)]
enum ClockFile {
    Stepped {
        /// The time that a step takes.
        #[schemars(extend("exclusiveMinimum" = 0))]
        step: f64,
    },
    #[schemars(extend("const" = "continuous"))]
    Named(String),
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "dynamics: an object with `next` and perhaps `draws`"
)]
#[schemars(inline)]
struct DynamicsFile {
    /// Named random values, which each particle draws afresh in each step.
    #[serde(default)]
    draws: Entries<Distribution>,
    /// Named expressions, in any order, for use in `next` and in each other.
    #[serde(default)]
    terms: Entries<String>,
    /// For a variable, the expression of its next value. Any other keeps its value.
    next: Entries<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a place: an object with a `name`")]
#[schemars(inline)]
struct PlaceFile {
    /// The name by which arcs and expressions refer to the place.
    name: String,
    /// The tokens that a symbolic place starts with; 0 by default.
    tokens: Option<Whole<u64>>,
    /// The most tokens that a symbolic place can hold; no limit by default.
    capacity: Option<Whole<u64>>,
    /// The density that the place starts with, which makes it numerical.
    density: Option<Box<DensityFile>>,
    /// The name of the dynamics that move the density in each step.
    dynamics: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a transition: an object with a `name`"
)]
#[schemars(inline)]
struct TransitionFile {
    /// The name of the transition in results.
    name: String,
    /// For a place, the tokens that a firing takes, or the weight of a numerical arc.
    #[serde(default)]
    #[schemars(schema_with = "arcs")]
    inputs: Entries<f64>,
    /// For a place, the tokens that a firing adds, or the weight of a numerical arc.
    #[serde(default)]
    #[schemars(schema_with = "arcs")]
    outputs: Entries<f64>,
    /// For a place, the tokens at which it disables the transition.
    #[serde(default)]
    #[schemars(schema_with = "arcs")]
    inhibitors: Entries<f64>,
    /// For a place, the tokens that it must hold, which a firing leaves there.
    #[serde(default)]
    #[schemars(schema_with = "arcs")]
    tests: Entries<f64>,
    /// The places that a firing empties.
    #[serde(default)]
    resets: List<String>,
    /// What a firing conjoins with its numerical inputs; "homogeneous" by default.
    density: Option<Box<DensityFile>>,
    /// A condition for firing, such as `probability(health, wear >= 10) > 0.05`.
    guard: Option<String>,
    /// The time from enabling to firing: a number or a distribution; 0 by default.
    delay: Option<Distribution>,
    /// Among rivals the highest wins; 0 by default.
    priority: Option<Whole<i32>>,
    /// The odds against rivals of the same priority; 1 by default.
    #[schemars(extend("exclusiveMinimum" = 0))]
    weight: Option<f64>,
    /// How many delays can run at once: a whole number or "infinite"; 1 by default.
    servers: Option<ServersFile>,
    /// What becomes of a delay when the transition is disabled; "enabling" by default.
    memory: Option<MemoryFile>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = r#"expected a whole number or "infinite""#)]
#[schemars(inline)]
enum ServersFile {
    Finite(Whole<u64>),
    Infinite(Infinite),
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Infinite {
    Infinite,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum MemoryFile {
    /// The delay is forgotten.
    Enabling,
    /// The delay pauses, and runs on when the transition is enabled again.
    Age,
}

fn arcs(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "additionalProperties": {"type": "number", "exclusiveMinimum": 0}})
}

impl NetFile {
    pub(super) fn build(self) -> Result<Net, Error> {
        self.check_size()?;
        let variables = &self.variables.0;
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
        for (index, place) in self.places.0.into_iter().enumerate() {
            net = place.add_to(net, variables, &path::place(index))?;
        }
        for (index, transition) in self.transitions.0.into_iter().enumerate() {
            net = net.transition(transition.convert(variables, &path::transition(index))?);
        }
        net.build().map_err(locate)
    }

    /// Refuses, before any is built, densities and expressions that would take too much memory.
    fn check_size(&self) -> Result<(), Error> {
        let (places, transitions) = (self.places.0.iter(), self.transitions.0.iter());
        let densities = (places.map(|place| &place.density))
            .chain(transitions.clone().map(|transition| &transition.density))
            .flatten();
        let dimension = self.variables.0.len() as u64;
        let numbers = densities.clone().map(|density| density.numbers(dimension));
        if numbers.sum::<u64>() > MAX_VALUES as u64 {
            let cause = over_limit(MAX_VALUES, "numbers in the densities of a net");
            return Err(Error::model(ROOT, cause));
        }
        let rules = (self.dynamics.0.iter())
            .flat_map(|(_, dynamics)| dynamics.terms.0.iter().chain(&dynamics.next.0));
        let guards = transitions.filter_map(|transition| transition.guard.as_ref());
        let lengths = (rules.map(|(_, text)| text).chain(guards).map(String::len))
            .chain(densities.map(|density| density.expression_bytes()));
        if lengths.sum::<usize>() > MAX_EXPRESSION_BYTES {
            let cause = over_limit(MAX_EXPRESSION_BYTES >> 20, "MiB of expressions");
            return Err(Error::model(ROOT, cause));
        }
        Ok(())
    }
}

impl From<DynamicsFile> for Dynamics {
    fn from(mut file: DynamicsFile) -> Self {
        let mut dynamics = Self::new();
        // The order of a JSON object's keys must not decide which draw gets which random numbers.
        file.draws.0.sort_by(|a, b| a.0.cmp(&b.0));
        for (name, distribution) in file.draws.0 {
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
        for place in self.resets.0 {
            transition = transition.reset(place);
        }
        transition = match self.density.map(|density| *density) {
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
