//! Places, with their tokens and capacities.

use super::element::Element;
use super::extension::{self, PlaceExtras};
use super::values::Values;
use super::{LAYOUT, TOOL};
use crate::{Error, list};

const LABELS: [&str; 8] = [
    "id",
    "name",
    "initialMarking",
    "capacity",
    "invariant",
    "type",
    "hlinitialMarking",
    "markingParameter",
];

pub(super) struct Place<'a> {
    pub(super) element: Element<'a>,
    pub(super) name: String,
    pub(super) tokens: u64,
    pub(super) capacity: Option<u64>,
    /// TAPAAL's limit on the age of its tokens.
    pub(super) oldest: Option<f64>,
}

impl<'a> Place<'a> {
    pub(super) fn read(
        element: Element<'a>,
        name: String,
        values: &mut Values<'_>,
    ) -> Result<Self, Error> {
        element.only(&LABELS, &LAYOUT)?;
        if let Some(sort) = element.label("type")?.filter(|&sort| sort != "dot") {
            return Err(element.refusal(format!("the colour type {}", list([sort]))));
        }
        // TAPAAL repeats a plain marking in the coloured form.
        if let Some(coloured) = element.child("hlinitialMarking")
            && element.attribute("initialMarking").is_none()
        {
            return Err(coloured.unknown());
        }
        let tokens = element.label("initialMarking")?;
        let tokens = tokens.map(|text| values.tokens(element, "marking", text));
        let capacity = element.label("capacity")?;
        let capacity = capacity.map(|text| values.whole(element, "capacity", text));
        let invariant = element.label("invariant")?;
        let bound = invariant.map(|text| text.trim_start_matches(['<', '=', ' ']));
        let bound = bound.filter(|&bound| bound != "inf");
        let oldest = bound.map(|bound| values.real(element, "invariant", bound));
        let mut place = Self {
            element,
            name,
            tokens: tokens.transpose()?.unwrap_or(0),
            // PIPE writes 0 for no limit.
            capacity: capacity.transpose()?.filter(|&capacity| capacity > 0),
            oldest: oldest.transpose()?,
        };
        for (_, block) in element.tools(&[TOOL])? {
            let extras: PlaceExtras = extension::read(block)?;
            place.name = extras.name.unwrap_or(place.name);
            place.capacity = extras.capacity.or(place.capacity);
        }
        Ok(place)
    }
}
