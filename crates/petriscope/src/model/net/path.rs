//! The JSON path of a spot in a net.

use ppn_engine::{Part, Site};

use crate::Error;

pub(super) const ROOT: &str = "plausible_net";

pub(super) fn place(index: usize) -> String {
    format!("{ROOT}.places[{index}]")
}

pub(super) fn transition(index: usize) -> String {
    format!("{ROOT}.transitions[{index}]")
}

/// A fault that the net's validation found, at its path in the file.
pub(super) fn locate(error: ppn_engine::Error) -> Error {
    match error {
        ppn_engine::Error::Build { site, cause } => Error::model(of_site(&site), cause),
        other => Error::model(ROOT, other),
    }
}

fn of_site(site: &Site) -> String {
    match site {
        Site::Variable(index) => format!("{ROOT}.variables[{index}]"),
        Site::StepLength => format!("{ROOT}.clock.step"),
        Site::Domain => format!("{ROOT}.domain"),
        Site::Place(index, _, part) => place(*index) + &of_part(part),
        Site::Transition(index, _, part) => transition(*index) + &of_part(part),
        Site::Dynamics(name, Part::Name) => format!("{ROOT}.dynamics.{name}"),
        Site::Dynamics(name, part) => format!("{ROOT}.dynamics.{name}{}", of_part(part)),
        _ => ROOT.to_owned(),
    }
}

fn of_part(part: &Part) -> String {
    match part {
        Part::Input(place) => format!(".inputs.{place}"),
        Part::Output(place) => format!(".outputs.{place}"),
        Part::Inhibitor(place) => format!(".inhibitors.{place}"),
        Part::Test(place) => format!(".tests.{place}"),
        Part::Reset(_) => ".resets".to_owned(),
        Part::Draw(name) => format!(".draws.{name}"),
        Part::Term(name) => format!(".terms.{name}"),
        Part::Reading => ".density.reading".to_owned(),
        Part::Next(variable) => format!(".next.{variable}"),
        // The other parts are called what their keys are.
        other => format!(".{other}"),
    }
}
