//! An event graph is stored as its builder's arguments, and is built again when it is read.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Class, EventGraph, MaxPlus};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<Name, Delay, Classes> {
    events: Vec<StoredEvent<Name>>,
    places: Vec<StoredPlace<Name, Delay>>,
    classes: Classes,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredEvent<Name> {
    name: Name,
    #[serde(default)]
    input: bool,
    #[serde(default)]
    initial: MaxPlus,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPlace<Name, Delay> {
    from: Name,
    to: Name,
    #[serde(default)]
    tokens: u32,
    delay: Delay,
}

/// `events` as (`name`, `input`, `initial`), `places` as (`from`, `to`, `tokens`, `delay`) with the
/// events by name, and `classes`.
impl<D: Serialize> Serialize for EventGraph<D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let events = self.events.iter().map(|event| StoredEvent {
            name: event.name(),
            input: event.is_input,
            initial: event.initial,
        });
        let places = self.places.iter().map(|place| StoredPlace {
            from: self.events[place.from].name(),
            to: self.events[place.to].name(),
            tokens: place.tokens,
            delay: &place.delay,
        });
        let stored = Stored {
            events: events.collect(),
            places: places.collect(),
            classes: &self.classes,
        };
        stored.serialize(serializer)
    }
}

/// Refuses what the builder does, a place at an event that is not listed, and a class that does not
/// have one delay for each place.
impl<'de, D: Deserialize<'de>> Deserialize<'de> for EventGraph<D> {
    fn deserialize<De: Deserializer<'de>>(deserializer: De) -> Result<Self, De::Error> {
        let stored = Stored::<String, D, Vec<Class<D>>>::deserialize(deserializer)?;
        let mut builder = Self::builder();
        for event in &stored.events {
            builder = if event.input {
                builder.input(&event.name)
            } else {
                builder.event(&event.name)
            };
            if event.initial != MaxPlus::EPSILON {
                builder = builder.initial(&event.name, event.initial.get());
            }
        }
        for place in stored.places {
            builder = builder.place(&place.from, &place.to, place.tokens, place.delay);
        }
        let mut graph = builder.build().map_err(De::Error::custom)?;
        if let Some(event) = graph.events.get(stored.events.len()) {
            let fault = format!("a place names `{}`; list it among the events", event.name);
            return Err(De::Error::custom(fault));
        }
        graph.classes = stored.classes;
        let places = graph.places.len();
        if let Some(class) = graph.classes.iter().find(|c| c.delays.len() != places) {
            let expected = format!("{places} delays in `{}`, one for each place", class.name);
            return Err(De::Error::invalid_length(class.delays.len(), &&*expected));
        }
        Ok(graph)
    }
}
