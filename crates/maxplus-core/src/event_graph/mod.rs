//! Timed event graphs: building, matrix forms, firing times and the long-run pace.

mod builder;
mod class;
mod firing_times;
#[cfg(feature = "serde")]
mod serialization;
mod slack;
mod state_space;
mod steady_state;

use std::collections::HashMap;
use std::sync::Arc;

use crate::MaxPlus;
pub use builder::EventGraphBuilder;
pub use class::{Class, ClassDelay, HoldUp};
pub use state_space::{ExplicitForm, ImplicitForm};
pub use steady_state::SteadyState;

/// A timed event graph whose places each carry a delay of type `D`: a number, an interval or a
/// distribution.
///
/// The k-th firing of an event waits for each of its incoming places:
/// `to(k) = max over places of (delay + from(k − tokens))`. This is Eq. 4. A graph that has been
/// built is live: every cycle holds a token.
///
/// Events, inputs among them, are numbered from 0 in the order of their first mention. Clones
/// and [`map`](Self::map)s of a graph share them, and copy only the places.
#[derive(Clone, Debug, PartialEq)]
pub struct EventGraph<D> {
    pub(crate) events: Arc<[Event]>,
    pub(crate) places: Vec<Place<D>>,
    pub(crate) indices: Arc<HashMap<String, usize>>,
    pub(crate) order: Vec<usize>,
    pub(crate) classes: Vec<Class<D>>,
}

/// A transition of an event graph: something that happens once in every row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub(crate) name: String,
    pub(crate) is_input: bool,
    pub(crate) initial: MaxPlus,
    pub(crate) incoming: Vec<usize>,
    pub(crate) outgoing: Vec<usize>,
}

impl Event {
    /// The event's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether its times come from outside the system: the u of Eq. 4.
    pub fn is_input(&self) -> bool {
        self.is_input
    }

    /// The time of each of its firings before the first row; ε unless one was given.
    pub fn initial(&self) -> MaxPlus {
        self.initial
    }
}

/// A place: firing k of `to` comes no sooner than `delay` after firing k − `tokens` of `from`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place<D> {
    /// The event that fills the place.
    pub from: usize,
    /// The event that waits for it.
    pub to: usize,
    /// The tokens that it holds at the start.
    pub tokens: u32,
    /// The least time that a token stays.
    pub delay: D,
}

impl<D> EventGraph<D> {
    /// Starts an empty graph.
    pub fn builder() -> EventGraphBuilder<D> {
        EventGraphBuilder::default()
    }

    /// The events and inputs, by number.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The numbers of the inputs, ascending.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        (0..self.events.len()).filter(|&event| self.events[event].is_input)
    }

    /// The places, in the order in which they were added.
    pub fn places(&self) -> &[Place<D>] {
        &self.places
    }

    /// The number of the event or input with this name.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    /// The events in an order in which every token-free place leads forward. It makes A₀ strictly
    /// lower triangular (Eq. 20), and keeps the numbering wherever it can.
    pub fn firing_order(&self) -> &[usize] {
        &self.order
    }

    /// The places that an event waits for; none if there is no such event.
    pub fn incoming(&self, event: usize) -> impl ExactSizeIterator<Item = &Place<D>> {
        self.places_at(event, |event| &event.incoming)
    }

    /// The places that an event fills; none if there is no such event.
    pub fn outgoing(&self, event: usize) -> impl ExactSizeIterator<Item = &Place<D>> {
        self.places_at(event, |event| &event.outgoing)
    }

    /// The kinds of row, if they differ. A place's own delay then stands for all of them together.
    pub fn classes(&self) -> &[Class<D>] {
        &self.classes
    }

    /// The same graph with each delay replaced by `f` of it: those of the places in their order,
    /// then those of any classes.
    pub fn map<E>(&self, mut f: impl FnMut(&D) -> E) -> EventGraph<E> {
        let mut graph = self.with_delays(|place| f(&self.places[place].delay), Vec::new());
        graph.classes = self.classes.iter().map(|class| class.map(&mut f)).collect();
        graph
    }

    /// The same events and places, with a `delay` for each place by its number, and these classes.
    pub fn with_delays<E>(
        &self,
        mut delay: impl FnMut(usize) -> E,
        classes: Vec<Class<E>>,
    ) -> EventGraph<E> {
        let places = self.places.iter().enumerate().map(|(number, place)| Place {
            from: place.from,
            to: place.to,
            tokens: place.tokens,
            delay: delay(number),
        });
        EventGraph {
            events: Arc::clone(&self.events),
            places: places.collect(),
            indices: Arc::clone(&self.indices),
            order: self.order.clone(),
            classes,
        }
    }

    fn places_at(
        &self,
        event: usize,
        side: impl FnOnce(&Event) -> &[usize],
    ) -> impl ExactSizeIterator<Item = &Place<D>> {
        let places = self.events.get(event).map_or(&[][..], side);
        places.iter().map(|&place| &self.places[place])
    }
}
