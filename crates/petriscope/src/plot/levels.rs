//! The events down the side of a time–distance chart, and the lines between them.

use std::collections::BTreeSet;

use maxplus_core::EventGraph;

use super::names::{NAME, abbreviated};

/// The most events that a chart shows.
const MAX_LEVELS: usize = 40;

#[derive(Clone, Debug)]
pub(super) struct Levels {
    /// The events that are shown, from the top down.
    pub(super) events: Vec<usize>,
    pub(super) names: Vec<String>,
    pub(super) is_input: Vec<bool>,
    /// For each level, the nearest one above that it waits for within a row.
    pub(super) above: Vec<Option<usize>>,
    /// Runs of levels, each of which waits for the one before.
    pub(super) chains: Vec<Vec<usize>>,
}

impl Levels {
    /// Of too many events, those that are `stamped` are shown first.
    pub(super) fn new<D>(graph: &EventGraph<D>, stamped: impl Fn(usize) -> bool) -> Self {
        let order = order(graph);
        let events = chosen(&order, stamped);
        let mut level = vec![None; order.len()];
        for (index, &event) in events.iter().enumerate() {
            level[event] = Some(index);
        }
        // Linking only the nearest leaves out every place that a longer path implies.
        let (mut above, mut below) = (vec![None; order.len()], vec![None; order.len()]);
        for &event in &order {
            let nearest = before(graph, event).filter_map(|from| level[from].or(above[from]));
            above[event] = nearest.max();
        }
        for &event in order.iter().rev() {
            let nearest = after(graph, event).filter_map(|to| level[to].or(below[to]));
            below[event] = nearest.min();
        }
        let mut links = BTreeSet::new();
        for (index, &event) in events.iter().enumerate() {
            links.extend(above[event].map(|from| (from, index)));
            links.extend(below[event].map(|to| (index, to)));
        }
        let mut chains: Vec<Vec<usize>> = Vec::new();
        for (from, to) in links {
            match chains.iter_mut().find(|chain| chain.last() == Some(&from)) {
                Some(chain) => chain.push(to),
                None => chains.push(vec![from, to]),
            }
        }
        let name = |&event: &usize| graph.events()[event].name();
        Self {
            names: abbreviated(events.iter().map(name), NAME),
            is_input: events
                .iter()
                .map(|&event| graph.events()[event].is_input())
                .collect(),
            above: events.iter().map(|&event| above[event]).collect(),
            events,
            chains,
        }
    }
}

fn before<D>(graph: &EventGraph<D>, event: usize) -> impl Iterator<Item = usize> {
    let places = graph.incoming(event).filter(|place| place.tokens == 0);
    places.map(|place| place.from)
}

fn after<D>(graph: &EventGraph<D>, event: usize) -> impl Iterator<Item = usize> {
    let places = graph.outgoing(event).filter(|place| place.tokens == 0);
    places.map(|place| place.to)
}

/// An order of firing in which branches stay together: a short one comes right after the event
/// that it leaves, or right before the one that it joins.
fn order<D>(graph: &EventGraph<D>) -> Vec<usize> {
    let count = graph.events().len();
    let mut depth = vec![0; count];
    for &event in graph.firing_order() {
        depth[event] = before(graph, event)
            .map(|from| depth[from] + 1)
            .max()
            .unwrap_or(0);
    }
    let mut ends: Vec<_> = (0..count)
        .filter(|&e| after(graph, e).next().is_none())
        .collect();
    ends.sort_by_key(|&event| depth[event]);
    let mut stack: Vec<_> = ends.into_iter().rev().map(|end| (end, false)).collect();
    let (mut order, mut is_seen) = (Vec::new(), vec![false; count]);
    while let Some((event, is_ready)) = stack.pop() {
        if is_ready {
            order.push(event);
        } else if !std::mem::replace(&mut is_seen[event], true) {
            stack.push((event, true));
            let mut earlier: Vec<_> = before(graph, event).collect();
            earlier.sort_by_key(|&from| (depth[from], std::cmp::Reverse(from)));
            stack.extend(earlier.into_iter().map(|from| (from, false)));
        }
    }
    order
}

/// Events evenly along the order, each of which gives way to a stamped one nearby.
fn chosen(order: &[usize], stamped: impl Fn(usize) -> bool) -> Vec<usize> {
    if order.len() <= MAX_LEVELS {
        return order.into();
    }
    let rank = |slot: usize| slot * (order.len() - 1) / (MAX_LEVELS - 1);
    let choose = |slot: usize| {
        let own = rank(slot);
        let first = slot
            .checked_sub(1)
            .map_or(0, |last| rank(last).midpoint(own) + 1);
        let near = first..=own.midpoint(rank(slot + 1)).min(order.len() - 1);
        order[near
            .min_by_key(|&near| (!stamped(order[near]), near.abs_diff(own)))
            .unwrap_or(own)]
    };
    (0..MAX_LEVELS).map(choose).collect()
}
