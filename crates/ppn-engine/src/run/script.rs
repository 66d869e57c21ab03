//! A firing and all that follows from it, as one flat list.
//!
//! The general path goes from a transition to its arcs, its places and their watchers. Where those
//! are few and simple, a study reads them from one stretch of memory instead.

use super::plan::{Plan, Watcher};
use crate::{Place, Transition};

/// The most lines of one script.
const MAX_LINES: usize = 12;

/// With arcs no heavier and places no fuller than this, no count passes 2⁶³ within 2⁴⁶ firings,
/// which take weeks. So a script need not check for overflow.
const MAX_WEIGHT: u64 = 1 << 16;
const MAX_TOKENS: u64 = 1 << 62;

/// The marking from which scripts are no longer followed.
pub(super) const LAST_STEP: u64 = 1 << 46;

/// Adds `gain` to a place, and tells `target` whether the place now holds at least `threshold`
/// tokens, or else fewer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) place: u32,
    pub(super) gain: i32,
    pub(super) target: Target,
    pub(super) threshold: u32,
    pub(super) wants_fewer: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    Nobody,
    Member(u32),
    Gate(u32),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scripts {
    lines: Vec<Line>,
    /// Where the lines of each transition start, and where the last ones end.
    starts: Vec<usize>,
}

impl Scripts {
    pub(super) fn new(plan: &Plan, transitions: &[Transition], places: &[Place<u64>]) -> Self {
        let mut arcs = transitions.iter().flat_map(|t| &t.symbolic().outputs);
        let is_possible = plan.polled.is_empty()
            && arcs.all(|arc| arc.weight <= MAX_WEIGHT)
            && places.iter().all(|place| *place.initial() <= MAX_TOKENS);
        let mut scripts = Self::default();
        scripts.starts.push(0);
        for (index, transition) in transitions.iter().enumerate() {
            let lines = script(plan, index, transition).filter(|_| is_possible);
            scripts.lines.extend(lines.into_iter().flatten());
            scripts.starts.push(scripts.lines.len());
        }
        scripts
    }

    /// The script of the transition with this index, which is empty if it has none.
    #[inline]
    pub(super) fn of(&self, transition: usize) -> &[Line] {
        &self.lines[self.starts[transition]..self.starts[transition + 1]]
    }
}

fn script(plan: &Plan, index: usize, transition: &Transition) -> Option<Vec<Line>> {
    if plan.entries[index].timer.is_some() || !transition.resets().is_empty() {
        return None;
    }
    let (arcs, mut lines) = (transition.symbolic(), Vec::new());
    for &place in plan.changes(index) {
        let weight = |arcs: &[crate::Arc<u64>]| {
            let arc = arcs.iter().find(|arc| arc.place == place);
            i32::try_from(arc.map_or(0, |arc| arc.weight)).ok()
        };
        let mut line = Line {
            place: place.try_into().ok()?,
            gain: weight(&arcs.outputs)? - weight(&arcs.inputs)?,
            target: Target::Nobody,
            threshold: 0,
            wants_fewer: false,
        };
        let watchers = &plan.watchers[place];
        if lines.len() + watchers.len().max(1) > MAX_LINES {
            return None;
        }
        lines.extend(watchers.is_empty().then_some(line));
        for watcher in watchers {
            let (target, need) = match *watcher {
                Watcher::Member(index, need) => (Target::Member(index.try_into().ok()?), need),
                Watcher::Gate(gate, need) => (Target::Gate(gate.try_into().ok()?), need),
                Watcher::Transition(_) => return None,
            };
            (line.threshold, line.wants_fewer) = match (need.least, need.most) {
                (least, u64::MAX) => (least.try_into().ok()?, false),
                (0, most) => ((most + 1).try_into().ok()?, true),
                _ => return None,
            };
            lines.push(Line { target, ..line });
            line.gain = 0;
        }
    }
    Some(lines)
}
