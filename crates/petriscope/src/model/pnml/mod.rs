//! PNML, as the standard has it and as PIPE, TINA, TAPAAL, WoPeD, ProM and pm4py write it.
//!
//! Every label of a node or an arc is read, known to mean nothing, or refused.

#![expect(clippy::doc_markdown, reason = "the tools' names are in mixed case")]

mod arc;
mod document;
mod element;
mod entities;
mod extension;
mod interval;
mod outline;
mod place;
mod stochastic;
mod transition;
mod values;
mod write;

use ppn_engine::{Memory, Net, NetBuilder, Site};

use self::arc::{Arc, Role};
pub(super) use self::document::{Document, declared_encoding};
use self::element::Element;
use self::extension::{Clock, NetExtras};
use self::outline::Outline;
use self::place::Place;
use self::transition::{Conventions, Transition};
use self::values::Values;
pub use self::write::write_pnml;
use super::limits::{MAX_BYTES, MAX_EXPRESSION_BYTES};
use crate::text::over_limit;
use crate::{Error, list};

/// This project's name in `<toolspecific>`.
const TOOL: &str = "petriscope";

/// Labels that say only how a node or an arc is drawn.
const LAYOUT: [&str; 9] = [
    "angle",
    "displayName",
    "markingOffsetX",
    "markingOffsetY",
    "nameOffsetX",
    "nameOffsetY",
    "orientation",
    "positionX",
    "positionY",
];

pub(super) fn read(document: &Document) -> Result<Net, Error> {
    let root = Element::root(document);
    let mut values = Values::default();
    let outline = Outline::new(root, &mut values)?;
    let (clock, mut conventions) = settings(&outline)?;

    let (mut places, mut transitions) = (Vec::new(), Vec::new());
    for (&element, name) in outline.places.iter().zip(outline.names(&outline.places)?) {
        places.push(Place::read(element, name, &mut values)?);
    }
    let names = outline.names(&outline.transitions)?;
    for (&element, name) in outline.transitions.iter().zip(names) {
        transitions.push(Transition::read(element, name, &values, &mut conventions)?);
    }
    let mut takers = vec![0; places.len()];
    for &element in &outline.arcs {
        let arc = Arc::read(element, &outline, &mut values)?;
        takers[arc.place] += usize::from(arc.role == Role::Input);
        transitions[arc.transition].arcs.push(arc);
    }
    for transition in &mut transitions {
        transition.settle_arcs(&takers)?;
    }
    check_intervals(&places, &transitions)?;
    check_size(&places, &transitions).map_err(|cause| root.fault(cause))?;

    describe(clock, places, transitions)
        .build()
        .map_err(|error| match &error {
            ppn_engine::Error::Build { site, .. } => match **site {
                Site::Place(index, ..) => outline.places[index].fault(&error),
                Site::Transition(index, ..) => outline.transitions[index].fault(&error),
                _ => outline.pages[0].fault(&error),
            },
            _ => root.fault(&error),
        })
}

/// What the tools say of the net as a whole.
fn settings(outline: &Outline<'_>) -> Result<(Option<Clock>, Conventions), Error> {
    let (mut clock, mut conventions) = (None, Conventions::default());
    for page in &outline.pages {
        for (tool, block) in page.tools(&[TOOL, stochastic::TOOL, "WoPeD"])? {
            if tool == TOOL {
                clock = Some(extension::read::<NetExtras>(block)?.clock);
            } else if tool == stochastic::TOOL {
                conventions.is_prom = true;
                let is_policy = |p: &Element<'_>| p.attribute("key") == Some("executionPolicy");
                if let Some(policy) = block.children().find(is_policy) {
                    conventions.memory = memory(policy)?;
                }
            }
        }
    }
    Ok((clock, conventions))
}

fn memory(policy: Element<'_>) -> Result<Memory, Error> {
    let text = policy.text();
    match text.to_lowercase() {
        name if name.contains("enabling") => Ok(Memory::Enabling),
        name if name.contains("age") => Ok(Memory::Age),
        _ => Err(policy.refusal(format!("the execution policy {}", list([text])))),
    }
}

/// Where there are intervals, a transition with none may wait for any time, which no delay expresses.
/// A limit on the age of tokens holds only if they are sure to be taken in time.
fn check_intervals(places: &[Place<'_>], transitions: &[Transition<'_>]) -> Result<(), Error> {
    let mut taken_by = vec![f64::INFINITY; places.len()];
    let arcs = transitions.iter().flat_map(|transition| &transition.arcs);
    for (place, ages) in arcs.filter_map(|arc| Some((arc.place, arc.ages?))) {
        taken_by[place] = ages.latest;
    }
    for (place, taken_by) in places.iter().zip(taken_by) {
        if place.oldest.is_some_and(|oldest| oldest < taken_by) {
            let what = "an age invariant that no interval on the place's way out ensures";
            return Err(place.element.refusal(what));
        }
    }
    let unbound = transitions
        .iter()
        .find(|t| t.delay.is_none() && !t.is_urgent);
    match unbound.filter(|_| transitions.iter().any(|t| t.interval.is_some())) {
        None => Ok(()),
        Some(transition) => Err(transition.element.fault(
            "its interval [0, ∞) cannot be honoured beside bounded ones, since it has no uniform \
             delay; give it a latest time",
        )),
    }
}

/// Refuses text that would take far more memory than it does in the file.
fn check_size(places: &[Place<'_>], transitions: &[Transition<'_>]) -> Result<(), String> {
    let guards = transitions.iter().filter_map(|t| t.guard.as_ref());
    if guards.map(String::len).sum::<usize>() > MAX_EXPRESSION_BYTES {
        return Err(over_limit(MAX_EXPRESSION_BYTES >> 20, "MiB of expressions"));
    }
    let arcs = transitions.iter().flat_map(|transition| &transition.arcs);
    let names = arcs.map(|arc| places[arc.place].name.len() as u64);
    if names.sum::<u64>() > MAX_BYTES as u64 {
        return Err(over_limit(
            MAX_BYTES >> 20,
            "MiB of names, with a place's counted for each arc",
        ));
    }
    Ok(())
}

fn describe(
    clock: Option<Clock>,
    places: Vec<Place<'_>>,
    transitions: Vec<Transition<'_>>,
) -> NetBuilder {
    let mut net = match clock {
        Some(Clock::Step(length)) => Net::builder().step_length(length),
        None if transitions.iter().all(|t| t.delay.is_none()) => Net::builder(),
        _ => Net::builder().continuous(),
    };
    for transition in transitions {
        net = net.transition(transition.describe(&places));
    }
    for place in places {
        if let Some(capacity) = place.capacity {
            net = net.capacity(&place.name, capacity);
        }
        net = net.symbolic_place(place.name, place.tokens);
    }
    net
}
