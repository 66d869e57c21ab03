use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use crate::{Error, Event, EventGraph, MaxPlus, Place};

/// Collects the parts of an [`EventGraph`]. Naming an event anywhere creates it.
#[derive(Clone, Debug)]
#[must_use]
pub struct EventGraphBuilder<D> {
    events: Vec<Event>,
    places: Vec<Place<D>>,
    indices: HashMap<String, usize>,
    declared: Vec<bool>,
    first_error: Option<Error>,
}

impl<D> Default for EventGraphBuilder<D> {
    fn default() -> Self {
        Self {
            events: Vec::new(),
            places: Vec::new(),
            indices: HashMap::new(),
            declared: Vec::new(),
            first_error: None,
        }
    }
}

impl<D> EventGraphBuilder<D> {
    /// Declares an event, which fixes its number if it is new.
    pub fn event(self, name: &str) -> Self {
        self.declare(name, false)
    }

    /// Declares an input: an event whose times come from outside.
    pub fn input(self, name: &str) -> Self {
        self.declare(name, true)
    }

    /// Sets the time of an event's firings before the first row.
    pub fn initial(mut self, name: &str, time: f64) -> Self {
        let event = self.mention(name);
        if time.is_finite() {
            self.events[event].initial = MaxPlus::from_level(time);
        } else {
            self.first_error
                .get_or_insert(Error::InitialTime { event: name.into() });
        }
        self
    }

    /// Adds a place. Parallel places and self-loops are legal.
    pub fn place(mut self, from: &str, to: &str, tokens: u32, delay: D) -> Self {
        let (from, to) = (self.mention(from), self.mention(to));
        let place = self.places.len();
        self.events[from].outgoing.push(place);
        self.events[to].incoming.push(place);
        self.places.push(Place {
            from,
            to,
            tokens,
            delay,
        });
        self
    }

    /// Checks the graph and orders its events, in O(places + events · log events).
    ///
    /// # Errors
    /// A name declared twice, an initial time that is not finite, a place into an input, or a
    /// cycle that holds no token.
    pub fn build(self) -> Result<EventGraph<D>, Error> {
        self.first_error.map_or(Ok(()), Err)?;
        let mut graph = EventGraph {
            events: self.events.into(),
            places: self.places,
            indices: self.indices.into(),
            order: Vec::new(),
            classes: Vec::new(),
        };
        for event in graph.events.iter().filter(|event| event.is_input) {
            if let Some(&place) = event.incoming.first() {
                return Err(Error::PlaceIntoInput {
                    place,
                    input: event.name.clone(),
                });
            }
        }
        graph.order = firing_order(&graph)?;
        Ok(graph)
    }

    fn declare(mut self, name: &str, is_input: bool) -> Self {
        let event = self.mention(name);
        if std::mem::replace(&mut self.declared[event], true) {
            self.first_error
                .get_or_insert(Error::DuplicateEvent { name: name.into() });
        }
        self.events[event].is_input = is_input;
        self
    }

    fn mention(&mut self, name: &str) -> usize {
        self.indices.get(name).copied().unwrap_or_else(|| {
            let index = self.events.len();
            self.indices.insert(name.into(), index);
            self.events.push(Event {
                name: name.into(),
                is_input: false,
                initial: MaxPlus::EPSILON,
                incoming: Vec::new(),
                outgoing: Vec::new(),
            });
            self.declared.push(false);
            index
        })
    }
}

/// Kahn's topological sort over the token-free places, lowest number first.
fn firing_order<D>(graph: &EventGraph<D>) -> Result<Vec<usize>, Error> {
    let events = 0..graph.events.len();
    let token_free = |place: &&Place<D>| place.tokens == 0;
    let mut waits: Vec<_> = events
        .clone()
        .map(|event| graph.incoming(event).filter(token_free).count())
        .collect();
    let mut ready: BinaryHeap<_> = events
        .filter(|&event| waits[event] == 0)
        .map(Reverse)
        .collect();
    let mut order = Vec::with_capacity(waits.len());
    while let Some(Reverse(event)) = ready.pop() {
        order.push(event);
        for place in graph.outgoing(event).filter(token_free) {
            waits[place.to] -= 1;
            if waits[place.to] == 0 {
                ready.push(Reverse(place.to));
            }
        }
    }
    match waits.iter().position(|&count| count > 0) {
        None => Ok(order),
        Some(stuck) => Err(token_free_cycle(graph, &waits, stuck)),
    }
}

/// Every stuck event waits for another, so a walk back from one must come round.
fn token_free_cycle<D>(graph: &EventGraph<D>, waits: &[usize], stuck: usize) -> Error {
    let blocks =
        |&place: &usize| graph.places[place].tokens == 0 && waits[graph.places[place].from] > 0;
    let blocker = |event: usize| graph.events[event].incoming.iter().copied().find(blocks);
    let mut seen = vec![false; waits.len()];
    let (mut walk, mut event) = (Vec::new(), stuck);
    while !std::mem::replace(&mut seen[event], true)
        && let Some(place) = blocker(event)
    {
        walk.push(place);
        event = graph.places[place].from;
    }
    let cycle = walk
        .iter()
        .position(|&place| graph.places[place].to == event)
        .unwrap_or(0);
    let along = walk[cycle..]
        .iter()
        .rev()
        .map(|&place| graph.places[place].to);
    Error::TokenFreeCycle {
        events: [event]
            .into_iter()
            .chain(along)
            .map(|event| graph.events[event].name.clone())
            .collect(),
        place: walk[cycle],
    }
}
