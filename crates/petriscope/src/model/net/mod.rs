//! The file form of a plausible net.

mod density;
mod path;
mod region;

use particle_density::Distribution;
use ppn_engine::{Dynamics, Memory, Net, NetBuilder, Servers, Transition, TransitionBuilder};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use self::density::DensityFile;
use self::path::{ROOT, locate};
use self::region::BoxFile;
use super::entries::Entries;
use super::whole::Whole;
use crate::Error;

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a net: an object with `places` and `transitions`"
)]
#[schemars(inline)]
pub(super) struct NetFile {
    /// The names of the variables that the densities range over, other than `k`, `t` and `dt`.
    #[serde(default)]
    variables: Vec<String>,
    /// Steps of a given length, or "continuous"; steps of 1 by default.
    clock: Option<ClockFile>,
    /// The range of each variable, on which "homogeneous" is uniform; unbounded by default.
    domain: Option<BoxFile>,
    /// Named rules by which the variables of a numerical place change in each step.
    #[serde(default)]
    dynamics: Entries<DynamicsFile>,
    /// The places. One with a `density` is numerical, and any other holds tokens.
    places: Vec<PlaceFile>,
    /// The transitions, with their arcs.
    #[serde(default)]
    transitions: Vec<TransitionFile>,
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
    density: Option<DensityFile>,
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
    resets: Vec<String>,
    /// What a firing conjoins with its numerical inputs; "homogeneous" by default.
    density: Option<DensityFile>,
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
