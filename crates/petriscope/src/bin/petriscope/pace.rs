//! The steady state of an event graph with each delay at its mean.

use std::path::Path;

use anyhow::{Context, Result, bail};
use maxplus_core::{MaxPlus, SteadyState};
use petriscope::list;
use umpl_filter::{Distribution, EventGraph};

use crate::files::label;
use crate::note;

/// Every delay must have a mean.
pub(crate) fn at_means(
    graph: &EventGraph<Distribution>,
) -> Result<SteadyState, maxplus_core::Error> {
    let mean = |delay: &Distribution| MaxPlus::new(delay.mean()).expect("a mean is finite");
    graph.map(mean).steady_state()
}

/// That of the graph in this file.
pub(crate) fn steady_state(graph: &EventGraph<Distribution>, path: &Path) -> Result<SteadyState> {
    if let Some(place) = graph.places().iter().find(|place| !place.delay.has_mean()) {
        let [from, to] = [place.from, place.to].map(|event| list([graph.events()[event].name()]));
        bail!(
            "{}: the delay from {from} to {to} has no mean; give its Student law more than 1 \
             degree of freedom",
            label(path)
        );
    }
    if !graph.classes().is_empty() {
        note("mean delays are over all rows, of every class and with their hold-ups");
    }
    at_means(graph).with_context(|| label(path))
}
