//! A value for each firing of the last rows.

use std::ops::{Index, IndexMut};

use crate::EventGraph;

/// The most firings that are kept.
const MAX_FIRINGS: usize = 1 << 20;

/// An event in a row. Rows count from 1, and those before the log down from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Firing {
    pub(super) row: i64,
    pub(super) event: usize,
}

impl Firing {
    /// The firing whose token this one took from a place.
    pub(super) fn cause<D>(self, place: &maxplus_core::Place<D>) -> Self {
        Self {
            row: self.row - i64::from(place.tokens),
            event: place.from,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Recent<T> {
    values: Vec<T>,
    events: usize,
    /// A power of two.
    rows: usize,
    /// The last row.
    pub(super) row: i64,
}

impl<T: Clone + Default> Recent<T> {
    /// Keeps 64 rows more than a chain of the graph's places is likely to reach back.
    pub(super) fn new<D>(graph: &EventGraph<D>) -> Self {
        let tokens = graph.places().iter().map(|place| u64::from(place.tokens));
        let chain = (4 * tokens.clone().max().unwrap_or(0) + 128).min(tokens.sum());
        let events = graph.events().len().max(1);
        let most = 1 << (MAX_FIRINGS / events).max(2).ilog2();
        let rows = usize::try_from((64 + chain).next_power_of_two()).map_or(most, |r| r.min(most));
        Self {
            values: Vec::new(),
            events,
            rows,
            row: 0,
        }
    }

    /// Starts the next row, whose values are those of the row that it replaces, if any.
    pub(super) fn advance(&mut self) {
        self.row += 1;
        let len = (self.values.len() + self.events).min(self.rows * self.events);
        self.values.resize(len, T::default());
    }
}

impl<T> Recent<T> {
    pub(super) fn holds(&self, firing: Firing) -> bool {
        firing.row > 0 && self.row.abs_diff(firing.row) < self.rows as u64
    }

    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "only the low bits count"
    )]
    fn slot(&self, firing: Firing) -> usize {
        ((firing.row - 1) as usize & (self.rows - 1)) * self.events + firing.event
    }
}

impl<T> Index<Firing> for Recent<T> {
    type Output = T;

    fn index(&self, firing: Firing) -> &T {
        &self.values[self.slot(firing)]
    }
}

impl<T> IndexMut<Firing> for Recent<T> {
    fn index_mut(&mut self, firing: Firing) -> &mut T {
        let slot = self.slot(firing);
        &mut self.values[slot]
    }
}
