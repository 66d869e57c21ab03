//! PNML, as the standard has it and as PIPE, TINA, TAPAAL, WoPeD, ProM and pm4py write it.
//!
//! Every label of a node or an arc is read, known to mean nothing, or refused.

#![expect(clippy::doc_markdown, reason = "the tools' names are in mixed case")]

mod arc;
mod element;
mod extension;
mod interval;
mod outline;
mod place;
mod stochastic;
mod transition;
mod values;
mod write;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use ppn_engine::{Memory, Net, NetBuilder, Site};
use roxmltree::{Document, ParsingOptions};

use self::arc::{Arc, Role};
use self::element::Element;
use self::extension::{Clock, NetExtras};
use self::outline::Outline;
use self::place::Place;
use self::transition::{Conventions, Transition};
use self::values::Values;
pub use self::write::write_pnml;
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

/// Reads a file. `is_utf8` says that a byte order mark has settled its encoding.
pub(super) fn read(bytes: &[u8], is_utf8: bool) -> Result<Net, Error> {
    let text = decode(bytes, is_utf8)?;
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(&text, options).map_err(|error| {
        let line = match error {
            roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
                text.lines().count()
            }
            _ => error.pos().row as usize,
        };
        let cause = format!("this is not well-formed XML: {error}");
        Error::model(format!("line {line}"), cause)
    })?;
    net(Element(document.root_element()))
}

fn decode(bytes: &[u8], is_utf8: bool) -> Result<Cow<'_, str>, Error> {
    let declaration = bytes.split(|&byte| byte == b'>').next().unwrap_or_default();
    let declaration = String::from_utf8_lossy(declaration);
    let declared = declaration.strip_prefix("<?xml").filter(|_| !is_utf8);
    let label = declared.and_then(|text| text.split_once("encoding")?.1.split(['"', '\'']).nth(1));
    let encoding = label.map_or(Ok(UTF_8), |label| {
        let unknown = || Error::model("line 1", format!("unknown encoding {}", list([label])));
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)
    })?;
    // A declaration that could be read a byte at a time is not in UTF-16, whatever it says.
    let encoding = encoding.output_encoding();
    let (text, is_malformed) = encoding.decode_without_bom_handling(bytes);
    if is_malformed {
        let line = text
            .split('\u{fffd}')
            .next()
            .unwrap_or_default()
            .split('\n')
            .count();
        let cause = format!(
            "this is not {} text; declare the file's encoding",
            encoding.name()
        );
        return Err(Error::model(format!("line {line}"), cause));
    }
    Ok(text)
}

fn net(root: Element<'_>) -> Result<Net, Error> {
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

    describe(clock, &places, transitions)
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
        _ => Err(policy.refusal(format!("the execution policy {}", list([text.as_str()])))),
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

fn describe(
    clock: Option<Clock>,
    places: &[Place<'_>],
    transitions: Vec<Transition<'_>>,
) -> NetBuilder {
    let mut net = match clock {
        Some(Clock::Step(length)) => Net::builder().step_length(length),
        None if transitions.iter().all(|t| t.delay.is_none()) => Net::builder(),
        _ => Net::builder().continuous(),
    };
    for place in places {
        net = net.symbolic_place(&place.name, place.tokens);
        if let Some(capacity) = place.capacity {
            net = net.capacity(&place.name, capacity);
        }
    }
    for transition in transitions {
        net = net.transition(transition.describe(places));
    }
    net
}
