//! The file form of an event graph.

use std::collections::HashSet;

use maxplus_core::{Class, ClassDelay, EventGraph, HoldUp};
use particle_density::Distribution;
use schemars::JsonSchema;
use serde::Deserialize;

use super::entries::Entries;
use super::whole::Whole;
use crate::Error;

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an event graph: an object with `events` and `places`"
)]
#[schemars(inline)]
pub(super) struct GraphFile {
    /// The names of the events, in any order.
    #[schemars(length(min = 1))]
    events: Vec<String>,
    /// The names of events whose times come from outside. No place may lead to one.
    #[serde(default)]
    inputs: Vec<String>,
    /// For an event, the time of each of its firings before row 1; by default they hold nothing up.
    #[serde(default)]
    initial: Entries<f64>,
    /// The kinds of row, such as fast and stopping trains, each with its share of the rows.
    classes: Option<Entries<f64>>,
    /// What waits for what: to(k) = max over places of (delay + from(k − tokens)).
    places: Vec<PlaceFile>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a place: an object with `from`, `to` and `delay`"
)]
#[schemars(inline, extend("anyOf" = [{"required": ["delay"]}, {"required": ["by_class"]}]))]
struct PlaceFile {
    /// The event or input that is waited for.
    from: String,
    /// The event that waits.
    to: String,
    /// How many rows back the place reaches; 0 by default. Every cycle needs a token.
    #[serde(default)]
    tokens: Whole<u32>,
    /// The wait: a number, or a distribution that is drawn afresh in every row.
    delay: Option<Distribution>,
    /// How the delay moves with each factor that the delays of a row share.
    loadings: Option<Vec<f64>>,
    /// Time that is lost now and then, on top of the delay.
    hold_up: Option<HoldUpFile>,
    /// For a class, the keys that it has instead of those of the place.
    #[serde(default)]
    by_class: Entries<ClassFile>,
}

/// What one class has in the place of a place's own keys.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with any of `delay`, `loadings` and `hold_up`"
)]
#[schemars(inline)]
struct ClassFile {
    /// The wait in rows of this class.
    delay: Option<Distribution>,
    /// How the delay moves with each shared factor in rows of this class.
    loadings: Option<Vec<f64>>,
    /// Time that is lost now and then in rows of this class.
    hold_up: Option<HoldUpFile>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a hold-up: an object with `probability` and `extra`"
)]
#[schemars(rename = "HoldUp")]
struct HoldUpFile {
    /// The probability that a row is held up here.
    #[schemars(range(min = 0, max = 1))]
    probability: f64,
    /// The time that it then loses.
    extra: Distribution,
}

impl PlaceFile {
    fn delay_in(&self, class: &str) -> Option<ClassDelay<Distribution>> {
        let none = ClassFile::default();
        let own = self.by_class.0.get(class).unwrap_or(&none);
        let hold_up = own.hold_up.as_ref().or(self.hold_up.as_ref());
        Some(ClassDelay {
            usual: own.delay.clone().or(self.delay.clone())?,
            loadings: own
                .loadings
                .clone()
                .or(self.loadings.clone())
                .unwrap_or_default(),
            hold_up: hold_up.map(|file| HoldUp {
                probability: file.probability,
                extra: file.extra.clone(),
            }),
        })
    }
}

/// Gives the graph its delays. It has classes only if the file uses a key that needs them.
fn add_delays(
    graph: &EventGraph<()>,
    shares: Option<Entries<f64>>,
    places: &[PlaceFile],
) -> Result<EventGraph<Distribution>, Error> {
    let shares = shares.map(|shares| shares.0);
    for (index, place) in places.iter().enumerate() {
        let is_known = |name: &String| shares.as_ref().is_some_and(|all| all.contains_key(name));
        if let Some(name) = place.by_class.0.keys().find(|name| !is_known(name)) {
            let path = format!("places[{index}].by_class.{name}");
            return Err(fault(path, format!("`{name}` is not in `classes`")));
        }
    }
    let has_classes = shares.is_some();
    let mut classes = Vec::new();
    for (name, share) in shares.unwrap_or_else(|| [("all".into(), 1.0)].into()) {
        let delays = places.iter().enumerate().map(|(index, place)| {
            place.delay_in(&name).ok_or_else(|| {
                let cause = if place.by_class.0.is_empty() {
                    "missing field `delay`".into()
                } else {
                    format!("the class `{name}` has no `delay`")
                };
                fault(format!("places[{index}]"), cause)
            })
        });
        let delays: Vec<_> = delays.collect::<Result<_, _>>()?;
        let is_plain = |delay: &ClassDelay<_>| delay.loadings.is_empty() && delay.hold_up.is_none();
        if !has_classes && delays.iter().all(is_plain) {
            return Ok(graph.with_delays(|place| delays[place].usual.clone(), Vec::new()));
        }
        classes.push(Class {
            name,
            share,
            delays,
        });
    }
    let names: Vec<_> = classes.iter().map(|class| class.name.clone()).collect();
    umpl_filter::with_classes(graph, classes).map_err(|error| match error {
        umpl_filter::Error::Class {
            at: Some((class, place)),
            cause,
        } => {
            if places[place].by_class.0.contains_key(&names[class]) {
                fault(format!("places[{place}].by_class.{}", names[class]), cause)
            } else {
                fault(format!("places[{place}]"), cause)
            }
        }
        _ => fault("classes", error),
    })
}

fn fault(path: impl AsRef<str>, cause: impl std::fmt::Display) -> Error {
    Error::model(format!("event_graph.{}", path.as_ref()), cause)
}

impl GraphFile {
    pub(super) fn build(self) -> Result<EventGraph<Distribution>, Error> {
        if self.events.is_empty() {
            return Err(fault("events", "a graph needs at least one event"));
        }
        let mut names = HashSet::new();
        for (key, list) in [("events", &self.events), ("inputs", &self.inputs)] {
            for (index, name) in list.iter().enumerate() {
                let cause = if name.trim().is_empty() {
                    "a name cannot be blank".into()
                } else if let Some(control) = name.chars().find(|c| c.is_control()) {
                    format!("the name {name:?} holds the control character {control:?}; remove it")
                } else if names.insert(name) {
                    continue;
                } else {
                    maxplus_core::Error::DuplicateEvent { name: name.clone() }.to_string()
                };
                return Err(fault(format!("{key}[{index}]"), cause));
            }
        }
        let unknown = |name| format!("`{name}` is in neither `events` nor `inputs`");

        let mut builder = EventGraph::builder();
        builder = self
            .events
            .iter()
            .fold(builder, |builder, name| builder.event(name));
        builder = self
            .inputs
            .iter()
            .fold(builder, |builder, name| builder.input(name));
        for (name, time) in self.initial.0 {
            if !names.contains(&name) {
                return Err(fault(format!("initial.{name}"), unknown(name)));
            }
            builder = builder.initial(&name, time);
        }
        for (index, place) in self.places.iter().enumerate() {
            let at = |key| format!("places[{index}].{key}");
            for (key, name) in [("from", &place.from), ("to", &place.to)] {
                if !names.contains(name) {
                    return Err(fault(at(key), unknown(name.clone())));
                }
            }
            builder = builder.place(&place.from, &place.to, place.tokens.0, ());
        }
        let graph = builder.build().map_err(|error| match error {
            maxplus_core::Error::PlaceIntoInput { place, .. } => {
                fault(format!("places[{place}].to"), error)
            }
            maxplus_core::Error::TokenFreeCycle { place, .. } => {
                fault(format!("places[{place}]"), error)
            }
            _ => Error::model("event_graph", error),
        })?;
        add_delays(&graph, self.classes, &self.places)
    }
}
