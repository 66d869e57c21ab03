//! The overruns that a firing has inherited along the chain of places that it waited for.

/// How many places are remembered.
const KEPT: usize = 6;

/// The places with the greatest net overruns since the chain left an input, and those overruns.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Debts([(usize, f64); KEPT]);

impl Debts {
    /// The debts after the chain has passed one more place.
    pub(super) fn after(mut self, place: usize, overrun: f64) -> Self {
        if let Some(debt) = self.0.iter_mut().find(|debt| debt.0 == place) {
            debt.1 = (debt.1 + overrun).max(0.0);
        } else if let Some(least) = self.0.iter_mut().min_by(|a, b| a.1.total_cmp(&b.1))
            && overrun > least.1
        {
            *least = (place, overrun);
        }
        self
    }

    /// What is left when those of another chain are taken off, so that their common past cancels.
    pub(super) fn beyond(self, other: &Self) -> [(usize, f64); KEPT] {
        self.0.map(|(place, debt)| {
            let same = other.0.iter().find(|theirs| theirs.0 == place);
            (place, (debt - same.map_or(0.0, |theirs| theirs.1)).max(0.0))
        })
    }
}
