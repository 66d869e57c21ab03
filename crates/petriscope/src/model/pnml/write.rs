//! Writes a symbolic net as PNML.

use std::io::{self, BufWriter, Write};

use ppn_engine::{Guard, Memory, Net, Place, Servers, Transition};
use serde::Serialize;

use super::extension::{
    Clock, MemoryExtra, NetExtras, PlaceExtras, ServersExtra, TransitionExtras, VERSION,
};
use super::{TOOL, stochastic};
use crate::text::{is_unfit_for_xml, xml_text};
use crate::{Error, list};

const HEAD: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">
  <net id="net" type="http://www.pnml.org/version-2009/grammar/ptnet">"#;

/// Writes a symbolic net as PNML that [`Model::read`](crate::Model::read) gives back as the same net.
///
/// Arc types and capacities take the labels that other tools read, and a delay takes pm4py's form if
/// it has one. The rest goes in `<toolspecific tool="petriscope">`, which other tools skip.
///
/// # Errors
/// [`Error::Model`], before anything is written, for a numerical place or a guard that is a closure.
/// Otherwise those of `output`.
pub fn write_pnml(net: &Net, output: impl Write) -> Result<(), Error> {
    if let Some(place) = net.numerical_places().first() {
        let path = format!("place {}", list([place.name()]));
        return Err(Error::model(path, "PNML cannot hold a numerical place"));
    }
    let is_closure = |t: &&Transition| t.guard().is_some_and(|guard| guard.text().is_none());
    if let Some(transition) = net.transitions().iter().find(is_closure) {
        let path = format!("transition {}", list([transition.name()]));
        return Err(Error::model(
            path,
            "PNML cannot hold a guard that is a closure",
        ));
    }
    Ok(document(net, &mut BufWriter::new(output))?)
}

fn document(net: &Net, xml: &mut impl Write) -> io::Result<()> {
    let clock = if net.is_continuous() {
        Clock::Continuous
    } else {
        Clock::Step(net.step_length())
    };
    write!(xml, "{HEAD}\n    ")?;
    extras(xml, &NetExtras { clock })?;
    writeln!(xml, "\n    <page id=\"page\">")?;
    for (index, node) in net.symbolic_places().iter().enumerate() {
        place(xml, index, node)?;
    }
    for (index, node) in net.transitions().iter().enumerate() {
        transition(xml, index, node)?;
    }
    for (index, node) in net.transitions().iter().enumerate() {
        arcs(xml, index, node)?;
    }
    writeln!(xml, "    </page>\n  </net>\n</pnml>")?;
    xml.flush()
}

fn label(xml: &mut impl Write, name: &str, text: impl std::fmt::Display) -> io::Result<()> {
    write!(xml, "<{name}><text>{text}</text></{name}>")
}

/// Opens a node, and gives its name back if the label does not keep it whole.
fn open(xml: &mut impl Write, tag: &str, index: usize, name: &str) -> io::Result<Option<String>> {
    write!(xml, "      <{tag} id=\"{}{index}\">", &tag[..1])?;
    label(xml, "name", xml_text(name))?;
    Ok((name != name.trim() || name.contains(is_unfit_for_xml)).then(|| name.into()))
}

fn place(xml: &mut impl Write, index: usize, place: &Place<u64>) -> io::Result<()> {
    let name = open(xml, "place", index, place.name())?;
    if *place.initial() > 0 {
        label(xml, "initialMarking", place.initial())?;
    }
    let mut capacity = place.capacity();
    if let Some(capacity) = capacity.take_if(|capacity| *capacity > 0) {
        label(xml, "capacity", capacity)?;
    }
    extras(xml, &PlaceExtras { name, capacity })?;
    writeln!(xml, "</place>")
}

fn transition(xml: &mut impl Write, index: usize, transition: &Transition) -> io::Result<()> {
    let (priority, weight) = (transition.priority(), transition.weight());
    let mut rest = TransitionExtras {
        name: open(xml, "transition", index, transition.name())?,
        guard: transition.guard().and_then(Guard::text).map(Into::into),
        delay: transition.delay().cloned(),
        priority: (priority != 0).then_some(priority),
        weight: (weight != 1.0).then_some(weight),
        servers: match transition.servers() {
            Servers::Finite(1) => None,
            Servers::Finite(count) => Some(ServersExtra::Finite(count)),
            Servers::Infinite => Some(ServersExtra::Infinite),
        },
        memory: (transition.memory() == Memory::Age).then_some(MemoryExtra::Age),
    };
    let form = match transition.delay() {
        Some(delay) => stochastic::form(delay),
        None => (priority != 0 || weight != 1.0).then_some(("IMMEDIATE", Vec::new())),
    };
    if let Some((law, parameters)) = form {
        (rest.delay, rest.priority, rest.weight) = (None, None, None);
        let parameters: Vec<_> = parameters
            .iter()
            .map(|value| format!("{value:?}"))
            .collect();
        let properties = [
            ("distributionType", law.into()),
            ("distributionParameters", parameters.join(";")),
            ("priority", priority.to_string()),
            ("weight", format!("{weight:?}")),
        ];
        write!(
            xml,
            r#"<toolspecific tool="{}" version="0.2">"#,
            stochastic::TOOL
        )?;
        for (key, value) in properties.iter().filter(|(_, value)| !value.is_empty()) {
            write!(xml, r#"<property key="{key}">{value}</property>"#)?;
        }
        write!(xml, "</toolspecific>")?;
    }
    extras(xml, &rest)?;
    writeln!(xml, "</transition>")
}

fn arcs(xml: &mut impl Write, index: usize, transition: &Transition) -> io::Result<()> {
    let weighted = [
        ("input", &transition.symbolic().inputs[..]),
        ("output", &transition.symbolic().outputs),
        ("inhibitor", transition.inhibitors()),
        ("test", transition.tests()),
    ];
    let weighted = weighted
        .into_iter()
        .flat_map(|(kind, arcs)| arcs.iter().map(move |arc| (kind, arc.place, arc.weight)));
    let resets = transition.resets().iter().map(|&place| ("reset", place, 1));
    for (number, (kind, place, weight)) in weighted.chain(resets).enumerate() {
        write!(xml, "      <arc id=\"a{index}-{number}\" ")?;
        if kind == "output" {
            write!(xml, "source=\"t{index}\" target=\"p{place}\">")?;
        } else {
            write!(xml, "source=\"p{place}\" target=\"t{index}\">")?;
        }
        if weight > 1 {
            label(xml, "inscription", weight)?;
        }
        if !["input", "output"].contains(&kind) {
            // PIPE, TINA and TAPAAL read the first; ProM and pm4py the second.
            write!(xml, "<type value=\"{kind}\"/>")?;
            label(xml, "arctype", if kind == "test" { "read" } else { kind })?;
        }
        writeln!(xml, "</arc>")?;
    }
    Ok(())
}

/// Writes the extras that are given, if any are.
fn extras(xml: &mut impl Write, extras: &impl Serialize) -> io::Result<()> {
    let mut given: serde_json::Map<_, _> = serde_json::from_value(serde_json::to_value(extras)?)?;
    given.retain(|_, value| !value.is_null());
    if given.is_empty() {
        return Ok(());
    }
    let mut json = String::new();
    for letter in serde_json::to_string(&given)?.chars() {
        if is_unfit_for_xml(letter) {
            json.extend(["\\u", &format!("{:04x}", u32::from(letter))]);
        } else {
            json.push(letter);
        }
    }
    let json = xml_text(&json);
    write!(
        xml,
        r#"<toolspecific tool="{TOOL}" version="{VERSION}">{json}</toolspecific>"#
    )
}
