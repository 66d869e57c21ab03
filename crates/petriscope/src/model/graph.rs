//! The file form of an event graph.

use std::collections::HashSet;

use maxplus_core::{Class, ClassDelay, EventGraph, HoldUp};
use particle_density::Distribution;
use schemars::JsonSchema;
use serde::Deserialize;
use umpl_filter::MAX_CLASSES;

use super::collections::{Entries, List};
use super::limits::MAX_ARCS;
use super::whole::Whole;
use crate::Error;
use crate::text::over_limit;

/// The name of the one class of a file that declares none.
pub(super) const ONLY_CLASS: &str = "all";

const NO_DELAY: &str = "missing field `delay`";

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an event graph: an object with `events` and `places`"
)]
#[schemars(inline)]
pub(super) struct GraphFile {
    /// The names of the events, in any order.
    #[schemars(length(min = 1))]
    events: List<String>,
    /// The names of events whose times come from outside. No place may lead to one.
    #[serde(default)]
    inputs: List<String>,
    /// For an event, the time of each of its firings before row 1; by default they hold nothing up.
    #[serde(default)]
    initial: Entries<f64>,
    /// The kinds of row, such as fast and stopping trains, each with its share of the rows.
    classes: Option<Entries<f64>>,
    /// What waits for what: to(k) = max over places of (delay + from(k − tokens)).
    places: List<PlaceFile, MAX_ARCS>,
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
    #[schemars(range(max = u32::MAX))]
    tokens: Whole<u32>,
    /// The wait: a number, or a distribution that is drawn afresh in every row.
    delay: Option<Distribution>,
    /// How the delay moves with each factor that the delays of a row share.
    loadings: Option<Vec<f64>>,
    /// Time that is lost now and then, on top of the delay.
    hold_up: Option<Box<HoldUpFile>>,
    /// For a class, the keys that it has instead of those of the place.
    #[serde(default)]
    by_class: Entries<ClassFile>,
}

/// What one class has in the place of a place's own keys.
#[derive(Deserialize, JsonSchema)]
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
    hold_up: Option<Box<HoldUpFile>>,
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
    /// Whether it has none of the keys that need classes.
    fn is_plain(&self) -> bool {
        self.loadings.as_ref().is_none_or(Vec::is_empty) && self.hold_up.is_none()
    }

    fn delay_in(&self, class: &str) -> Option<ClassDelay<Distribution>> {
        let own = self.by_class.get(class);
        let delay = own.and_then(|own| own.delay.as_ref());
        let loadings = own.and_then(|own| own.loadings.as_ref());
        let hold_up = own.and_then(|own| own.hold_up.as_ref());
        Some(ClassDelay {
            usual: delay.or(self.delay.as_ref())?.clone(),
            loadings: loadings
                .or(self.loadings.as_ref())
                .cloned()
                .unwrap_or_default(),
            hold_up: hold_up.or(self.hold_up.as_ref()).map(|file| HoldUp {
                probability: file.probability,
                extra: file.extra.clone(),
            }),
        })
    }
}

impl GraphFile {
    pub(super) fn build(self) -> Result<EventGraph<Distribution>, Error> {
        self.check_names()?;
        self.check_classes()?;
        if self.classes.is_some() || !self.places.0.iter().all(PlaceFile::is_plain) {
            return self.with_classes();
        }
        self.graph(|index, place| {
            let missing = || fault(format!("places[{index}]"), NO_DELAY);
            place.delay.clone().ok_or_else(missing)
        })
    }

    fn check_names(&self) -> Result<(), Error> {
        if self.events.0.is_empty() {
            return Err(fault("events", "a graph needs at least one event"));
        }
        let mut names = HashSet::new();
        for (key, list) in [("events", &self.events), ("inputs", &self.inputs)] {
            for (index, name) in list.0.iter().enumerate() {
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
        let mut timed = self.initial.0.iter();
        if let Some((name, _)) = timed.find(|(name, _)| !names.contains(name)) {
            return Err(fault(format!("initial.{name}"), unknown(name)));
        }
        for (index, place) in self.places.0.iter().enumerate() {
            for (key, name) in [("from", &place.from), ("to", &place.to)] {
                if !names.contains(name) {
                    return Err(fault(format!("places[{index}].{key}"), unknown(name)));
                }
            }
        }
        Ok(())
    }

    fn check_classes(&self) -> Result<(), Error> {
        let shares = self.classes.iter().flat_map(|shares| &shares.0);
        let names: HashSet<_> = shares.map(|(name, _)| name).collect();
        if names.len().saturating_mul(self.places.0.len()) > MAX_ARCS {
            return Err(fault("classes", over_limit(MAX_ARCS, "classes × places")));
        }
        for (index, place) in self.places.0.iter().enumerate() {
            let mut own = place.by_class.0.iter();
            if let Some((name, _)) = own.find(|(name, _)| !names.contains(name)) {
                let path = format!("places[{index}].by_class.{name}");
                return Err(fault(path, format!("`{name}` is not in `classes`")));
            }
        }
        Ok(())
    }

    fn graph<D>(
        &self,
        delay: impl Fn(usize, &PlaceFile) -> Result<D, Error>,
    ) -> Result<EventGraph<D>, Error> {
        let mut builder = EventGraph::builder();
        for name in &self.events.0 {
            builder = builder.event(name);
        }
        for name in &self.inputs.0 {
            builder = builder.input(name);
        }
        for (name, time) in &self.initial.0 {
            builder = builder.initial(name, *time);
        }
        for (index, place) in self.places.0.iter().enumerate() {
            builder = builder.place(&place.from, &place.to, place.tokens.0, delay(index, place)?);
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

    /// Loadings and hold-ups need a class, so a file that has none gets one.
    fn with_classes(&self) -> Result<EventGraph<Distribution>, Error> {
        let (graph, places) = (self.graph(|_, _| Ok(()))?, &self.places.0);
        let only = Entries(vec![(ONLY_CLASS.into(), 1.0)]);
        let shares = &self.classes.as_ref().unwrap_or(&only).0;
        if shares.len() > MAX_CLASSES {
            return Err(fault("classes", over_limit(MAX_CLASSES, "classes")));
        }
        let class = |(name, share): &(String, f64)| {
            let delays = places.iter().enumerate().map(|(index, place)| {
                place.delay_in(name).ok_or_else(|| {
                    let cause = if place.by_class.0.is_empty() {
                        NO_DELAY.into()
                    } else {
                        format!("the class `{name}` has no `delay`")
                    };
                    fault(format!("places[{index}]"), cause)
                })
            });
            Ok(Class {
                name: name.clone(),
                share: *share,
                delays: delays.collect::<Result<_, _>>()?,
            })
        };
        let classes = shares.iter().map(class).collect::<Result<_, Error>>()?;
        umpl_filter::with_classes(&graph, classes).map_err(|error| match error {
            umpl_filter::Error::ClassDelay {
                class,
                place,
                cause,
            } => match &shares[class].0 {
                name if places[place].by_class.get(name).is_some() => {
                    fault(format!("places[{place}].by_class.{name}"), cause)
                }
                _ => fault(format!("places[{place}]"), cause),
            },
            _ => fault("classes", error),
        })
    }
}

fn fault(path: impl AsRef<str>, cause: impl std::fmt::Display) -> Error {
    Error::model(format!("event_graph.{}", path.as_ref()), cause)
}
