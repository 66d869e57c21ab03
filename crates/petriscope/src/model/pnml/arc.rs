//! Arcs, with their kinds and weights.

use super::LAYOUT;
use super::element::Element;
use super::interval::Interval;
use super::outline::{NodeId, Outline};
use super::values::Values;
use crate::{Error, list};

const LABELS: [&str; 10] = [
    "id",
    "name",
    "source",
    "target",
    "type",
    "arctype",
    "inscription",
    "hlinscription",
    "weight",
    "tagged",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Input,
    Output,
    Inhibitor,
    Test,
    Reset,
}

impl Role {
    /// The weight of one arc that does what two parallel ones do.
    pub(super) fn merge(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Input | Self::Output => a.saturating_add(b),
            Self::Inhibitor => a.min(b),
            Self::Test | Self::Reset => a.max(b),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Arc<'a> {
    pub(super) element: Element<'a>,
    pub(super) role: Role,
    pub(super) place: usize,
    pub(super) transition: usize,
    pub(super) weight: u64,
    /// The ages at which TAPAAL lets it take a token, unless any will do.
    pub(super) ages: Option<Interval>,
    /// WoPeD's chance of this branch, unless it is the default.
    pub(super) chance: Option<f64>,
}

impl<'a> Arc<'a> {
    pub(super) fn read(
        element: Element<'a>,
        outline: &Outline<'_>,
        values: &mut Values<'_>,
    ) -> Result<Self, Error> {
        let end = |side| {
            let id = element.required(side)?;
            let node = outline.nodes.get(id).copied();
            node.ok_or_else(|| element.fault(format!("no node has the id {}", list([id]))))
        };
        let (place, transition, is_output) = match (end("source")?, end("target")?) {
            (NodeId::Place(place), NodeId::Transition(transition)) => (place, transition, false),
            (NodeId::Transition(transition), NodeId::Place(place)) => (place, transition, true),
            (NodeId::Place(_), _) => return Err(element.refusal("an arc between two places")),
            _ => return Err(element.refusal("an arc or a priority between two transitions")),
        };
        let role = role(element, is_output)?;
        element.only(&LABELS, &LAYOUT)?;
        if element.flag("tagged")? {
            return Err(element.refusal("a tagged arc"));
        }

        let (mut inscription, mut ages) = (element.label("inscription")?, None);
        if let Some(text) = inscription.take_if(|text| text.starts_with(['[', '(', ']'])) {
            ages = Interval::of_text(element, text, values)?;
        }
        let weight = match (element.label("weight")?, inscription) {
            // TAPAAL inscribes 1 on every output arc, whatever its weight.
            (Some(weight), Some("1")) => Some(weight),
            (weight, inscription) => element.agreed("weight", weight, inscription)?,
        };
        if let Some(coloured) = element.child("hlinscription")
            && element.attribute("weight").is_none()
        {
            return Err(coloured.unknown());
        }
        let weight = weight.filter(|_| role != Role::Reset);
        let weight = weight.map(|text| values.tokens(element, "weight", text));

        let mut chance = None;
        for (_, block) in element.tools(&["WoPeD"])? {
            if let Some(text) = block.label("probability")? {
                let given = values.real(element, "probability", text)?;
                chance = Some(given).filter(|&chance| chance != 0.0 && chance != 1.0);
            }
        }
        Ok(Self {
            element,
            role,
            place,
            transition,
            weight: weight.transpose()?.unwrap_or(1),
            ages,
            chance,
        })
    }
}

fn role(element: Element<'_>, is_output: bool) -> Result<Role, Error> {
    let plain = if is_output { Role::Output } else { Role::Input };
    let mut role = (element.tag() == "inhibitorArc").then_some(Role::Inhibitor);
    for kind in [element.label("type")?, element.label("arctype")?]
        .into_iter()
        .flatten()
    {
        let named = match kind.to_lowercase().as_str() {
            "normal" | "regular" | "timed" => plain,
            "inhibitor" | "inhibition" | "inhibitory" | "tapninhibitor" => Role::Inhibitor,
            "test" | "read" => Role::Test,
            "reset" => Role::Reset,
            _ => return Err(element.refusal(format!("a {} arc", list([kind])))),
        };
        if role.replace(named).is_some_and(|other| other != named) {
            return Err(element.fault("it is given two different types"));
        }
    }
    match role {
        Some(Role::Inhibitor) if is_output => {
            Err(element.fault("an inhibitor arc must lead from a place to a transition"))
        }
        role => Ok(role.unwrap_or(plain)),
    }
}
