//! The file form of an event graph.

use std::collections::HashSet;

use maxplus_core::EventGraph;
use particle_density::Distribution;
use serde::Deserialize;

use super::entries::Entries;
use super::whole::Whole;
use crate::Error;

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "an event graph: an object with `events` and `places`"
)]
pub(super) struct GraphFile {
    events: Vec<String>,
    #[serde(default)]
    inputs: Vec<String>,
    #[serde(default)]
    initial: Entries<f64>,
    places: Vec<PlaceFile>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a place: an object with `from`, `to` and `delay`"
)]
struct PlaceFile {
    from: String,
    to: String,
    #[serde(default)]
    tokens: Whole<u32>,
    delay: Distribution,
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
        for (index, place) in self.places.into_iter().enumerate() {
            let at = |key| format!("places[{index}].{key}");
            for (key, name) in [("from", &place.from), ("to", &place.to)] {
                if !names.contains(name) {
                    return Err(fault(at(key), unknown(name.clone())));
                }
            }
            builder = builder.place(&place.from, &place.to, place.tokens.0, place.delay);
        }
        builder.build().map_err(|error| match error {
            maxplus_core::Error::PlaceIntoInput { place, .. } => {
                fault(format!("places[{place}].to"), error)
            }
            maxplus_core::Error::TokenFreeCycle { place, .. } => {
                fault(format!("places[{place}]"), error)
            }
            _ => Error::model("event_graph", error),
        })
    }
}
