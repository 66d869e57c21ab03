//! What a study found.

use super::moments::{Amounts, Mean, Times};
use super::observation::Observation;
use crate::Net;

/// Why a run of a study ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The condition held.
    Until,
    /// Nothing could ever fire again, and the condition, if any, could not come to hold.
    Deadlock,
    /// It was cut off before either, so its own end is only known to be later.
    Censored,
}

/// The figures of a [`Study`](crate::Study).
///
/// A figure over time is the total over all runs divided by their total time, so a long run counts
/// for more than a short one. It is `None` if no time passed, if the total overflows, or if the
/// index is out of range.
///
/// With the `serde` feature, each job of a cluster can save the summary of its own range of runs,
/// to be [`merged`](Self::merged) with the others.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Summary {
    firings: u64,
    /// The end times, by [`Ending`].
    endings: [Times; 3],
    watched: Times,
    /// By symbolic place.
    tokens: Vec<Amounts>,
    marked: Vec<Amounts>,
    /// By transition.
    fired: Vec<Amounts>,
}

impl Summary {
    pub(super) fn new(net: &Net) -> Self {
        let places = vec![Amounts::default(); net.symbolic_places().len()];
        Self {
            firings: 0,
            endings: Default::default(),
            watched: Times::default(),
            tokens: places.clone(),
            marked: places,
            fired: vec![Amounts::default(); net.transitions().len()],
        }
    }

    /// The number of runs.
    pub fn runs(&self) -> u64 {
        self.watched.runs
    }

    /// The firings of all the runs together.
    pub fn firings(&self) -> u64 {
        self.firings
    }

    /// The time over which all the runs together were watched. A run that deadlocks is watched up
    /// to the horizon, if there is one.
    pub fn total_time(&self) -> f64 {
        self.watched.mean * self.runs() as f64
    }

    /// The time at which a run ended, for whatever reason.
    ///
    /// A censored run counts with the time at which it was cut off. So unless there is
    /// [none](Self::count), this is below the mean time until the condition or a deadlock.
    pub fn end_time(&self) -> Mean {
        let mut all = Times::default();
        for times in self.endings {
            all.absorb(times);
        }
        all.estimate()
    }

    /// How many runs ended in this way.
    pub fn count(&self, ending: Ending) -> u64 {
        self.endings[ending as usize].runs
    }

    /// The probability that a run ends in this way.
    pub fn share(&self, ending: Ending) -> Mean {
        Mean::share(self.count(ending), self.runs())
    }

    /// The end time of the runs that ended in this way, if any did.
    pub fn time(&self, ending: Ending) -> Option<Mean> {
        (self.count(ending) > 0).then(|| self.endings[ending as usize].estimate())
    }

    /// The tokens of the symbolic place with this index, averaged over time.
    pub fn mean_tokens(&self, place: usize) -> Option<Mean> {
        self.tokens.get(place)?.per(self.watched)
    }

    /// The share of the time in which the symbolic place with this index held a token.
    pub fn occupancy(&self, place: usize) -> Option<Mean> {
        Some(self.marked.get(place)?.per(self.watched)?.at_most_one())
    }

    /// The firings per unit of time of the transition with this index.
    pub fn throughput(&self, transition: usize) -> Option<Mean> {
        self.fired.get(transition)?.per(self.watched)
    }

    /// The summary of two ranges of runs of one study, or `None` if their nets differ in size.
    pub fn merged(mut self, other: &Self) -> Option<Self> {
        let size = |of: &Self| [&of.tokens, &of.marked, &of.fired].map(Vec::len);
        (size(&self) == size(other)).then(|| {
            self.absorb(other);
            self
        })
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.firings = self.firings.saturating_add(other.firings);
        for (ours, theirs) in self.endings.iter_mut().zip(other.endings) {
            ours.absorb(theirs);
        }
        let amounts = other.tokens.iter().chain(&other.marked).chain(&other.fired);
        self.absorb_amounts(other.watched, amounts.copied());
    }

    pub(super) fn add(&mut self, run: &Observation) {
        self.firings += run.firings.iter().sum::<u64>();
        self.endings[run.ending as usize].absorb(Times::one(run.end_time));
        let amounts = (run.levels.iter().map(|level| level.area))
            .chain(run.levels.iter().map(|level| level.marked))
            .chain(run.firings.iter().map(|&firings| firings as f64));
        self.absorb_amounts(Times::one(run.watched), amounts.map(Amounts::one));
    }

    fn absorb_amounts(&mut self, watched: Times, amounts: impl Iterator<Item = Amounts>) {
        let union = self.watched.absorb(watched);
        let ours = self.tokens.iter_mut().chain(&mut self.marked);
        for (ours, theirs) in ours.chain(&mut self.fired).zip(amounts) {
            ours.absorb(theirs, union);
        }
    }
}
