//! Checks that keep NaN and overflow out of every later computation.

use crate::{Distribution, Error, EventGraph};

/// The greatest magnitude of a time. Variances square it, and sums of those must stay finite.
pub(crate) const MAX_TIME: f64 = 1e100;

pub(crate) fn check_number(value: f64, what: impl FnOnce() -> String) -> Result<(), Error> {
    if value.abs() <= MAX_TIME {
        Ok(())
    } else {
        Err(Error::OutOfRange {
            what: what(),
            found: value,
        })
    }
}

pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if found == expected {
        Ok(())
    } else {
        Err(Error::Length {
            what,
            expected,
            found,
        })
    }
}

pub(crate) fn check_delay(
    delay: &Distribution,
    what: impl FnOnce() -> String,
) -> Result<(), Error> {
    let variance = delay.variance();
    if variance.is_infinite() {
        return Err(Error::InfiniteVariance { what: what() });
    }
    check_number(delay.mean().abs() + variance.sqrt(), what)
}

pub(crate) fn check_graph(graph: &EventGraph<Distribution>) -> Result<(), Error> {
    let name = |event: usize| graph.events()[event].name();
    if !graph.classes().is_empty() {
        crate::classes::check(graph, graph.classes())?;
    }
    for place in graph.places() {
        check_delay(&place.delay, || {
            format!(
                "the delay from `{}` to `{}`",
                name(place.from),
                name(place.to)
            )
        })?;
    }
    for event in graph
        .events()
        .iter()
        .filter(|event| event.initial().get().is_finite())
    {
        check_number(event.initial().get(), || {
            format!("the initial time of `{}`", event.name())
        })?;
    }
    Ok(())
}

/// By event, whether its number is among these.
pub(crate) fn chosen<D>(graph: &EventGraph<D>, numbers: &[usize]) -> Result<Vec<bool>, Error> {
    let events = graph.events().len();
    let mut is_chosen = vec![false; events];
    for &found in numbers {
        *is_chosen
            .get_mut(found)
            .ok_or(Error::UnknownEvent { found, events })? = true;
    }
    Ok(is_chosen)
}

pub(crate) fn check_stamps<D>(graph: &EventGraph<D>, stamps: &[Option<f64>]) -> Result<(), Error> {
    check_length(
        "cells, one for each event and input",
        graph.events().len(),
        stamps.len(),
    )?;
    graph
        .events()
        .iter()
        .zip(stamps)
        .try_for_each(|(event, stamp)| {
            check_number(stamp.unwrap_or(0.0), || {
                format!("the time of `{}`", event.name())
            })
        })
}
