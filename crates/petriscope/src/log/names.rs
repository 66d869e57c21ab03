//! Matching the names in a log to the events of a model.

use std::collections::HashMap;

use super::header::{bare, fold};
use super::layout::LogLayout;
use crate::text::list;

/// How many parts of a name, as in `uk:rail:stop:A`, are tried as its prefix.
const PREFIX_PARTS: usize = 16;

pub(super) struct Names<'a> {
    pub(super) events: &'a [String],
    layout: &'a LogLayout,
    exact: HashMap<&'a str, usize>,
    /// `None` where events differ only in what is forgiven, and so have to be matched exactly.
    loose: HashMap<String, Option<usize>>,
}

impl<'a> Names<'a> {
    pub(super) fn new(events: &'a [String], layout: &'a LogLayout) -> Self {
        let mut loose = HashMap::new();
        for (index, event) in events.iter().enumerate() {
            let entry = loose.entry(fold(event));
            entry
                .and_modify(|index| *index = None)
                .or_insert(Some(index));
        }
        Self {
            events,
            layout,
            exact: events.iter().map(String::as_str).zip(0..).collect(),
            loose,
        }
    }

    pub(super) fn list(&self) -> String {
        list(self.events.iter().map(String::as_str))
    }

    /// The event of each heading. Exact names come first; case and spaces are forgiven for the
    /// events that these leave out.
    pub(super) fn of_columns(&self, headings: &[String]) -> Vec<Option<usize>> {
        let names = || headings.iter().map(|name| self.layout.translate(name));
        let mut taken = vec![false; self.events.len()];
        for event in names().filter_map(|name| self.exact(name)) {
            taken[event] = true;
        }
        let forgiven = |name| self.loose(name).filter(|&event| !taken[event]);
        names()
            .map(|name| self.exact(name).or_else(|| forgiven(name)))
            .collect()
    }

    /// The event of each label in a long log. If none names one, they may yet do so without a
    /// prefix that all of them have, such as `place-`.
    pub(super) fn of_labels(&self, labels: &[&str]) -> Vec<Option<usize>> {
        let names: Vec<_> = labels
            .iter()
            .map(|label| self.layout.translate(label))
            .collect();
        let first = names.first().copied().unwrap_or_default();
        let ends = first
            .match_indices(['-', '_', ':', '/', '.', ' '])
            .map(|(at, _)| at + 1)
            .take(PREFIX_PARTS);
        let shared = ends.filter(|&end| names.iter().all(|name| name.starts_with(&first[..end])));
        let without = |prefix: usize| -> Vec<_> {
            let rests = names.iter().map(|name| &name[prefix..]);
            rests
                .map(|name| self.exact(name).or_else(|| self.loose(name)))
                .collect()
        };
        let mut tries = [0].into_iter().chain(shared).map(without);
        let found = tries.find(|events| events.iter().any(Option::is_some));
        found.unwrap_or_else(|| vec![None; labels.len()])
    }

    fn exact(&self, name: &str) -> Option<usize> {
        self.exact
            .get(name)
            .or_else(|| self.exact.get(bare(name)))
            .copied()
    }

    fn loose(&self, name: &str) -> Option<usize> {
        self.loose.get(&fold(name)).copied().flatten()
    }
}
