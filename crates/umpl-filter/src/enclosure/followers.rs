//! Lower bounds that hold whichever place an event waited for.
//!
//! If several terms can reach z, a box raises none of them. But one of them does reach it, so a
//! firing that follows them all has a lower bound. Without these, a sensor fed by two events would
//! never bound an unknown start from below.

use std::collections::BTreeMap;

use super::ROUNDING;
use crate::{Distribution, EventGraph};

/// The most followers that are kept for each term, so that a sweep stays linear in the places.
const PER_TERM: usize = 2;

/// A firing that comes at least `gap` after another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Follower {
    pub(super) event: usize,
    /// How many rows before the other it is.
    pub(super) lag: isize,
    pub(super) gap: f64,
}

/// The firings that are, or directly wait for, each of the firings that an event waits for.
pub(super) fn followers(graph: &EventGraph<Distribution>, event: usize) -> Vec<Follower> {
    let terms = graph.incoming(event).len();
    let mut common: Option<BTreeMap<_, f64>> = None;
    for term in graph.incoming(event).filter(|_| terms > 1) {
        let most = term.delay.support().1;
        let outgoing = graph.outgoing(term.from);
        let onward = outgoing.map(|place| (place.to, place.tokens, place.delay.support().0));
        let mut gaps = BTreeMap::new();
        for (to, tokens, least) in onward.chain([(term.from, 0, 0.0)]) {
            let lag = (term.tokens as usize).cast_signed() - (tokens as usize).cast_signed();
            let gap = least - most - 2.0 * ROUNDING * (least.abs() + most.abs());
            let so_far = match &common {
                Some(common) => common.get(&(lag, to)).map(|other| other.min(gap)),
                None => Some(gap),
            };
            if let Some(gap) = so_far.filter(|gap| gap.is_finite() && (lag, to) != (0, event)) {
                let best = gaps.entry((lag, to)).or_insert(gap);
                *best = best.max(gap);
            }
        }
        common = Some(gaps);
    }
    let earliest_first = common.into_iter().flatten().rev();
    earliest_first
        .map(|((lag, event), gap)| Follower { event, lag, gap })
        .take(PER_TERM * terms)
        .collect()
}
