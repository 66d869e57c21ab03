//! Why a transition fires.

use std::collections::HashSet;

use super::{Chooser, Run};

/// What enabled a transition, besides its tokens.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// Each figure that its guard read, such as `mean(health, wear)`, with the value that it saw.
    pub figures: Vec<(String, f64)>,
    /// The readings that it applies.
    pub readings: Vec<f64>,
}

impl Run<'_> {
    /// Keeps the figures that guards read from now on, for [`reason`](Self::reason). The run itself
    /// is not changed by it.
    pub fn keep_reasons(&mut self) {
        let enabling = match &mut self.chooser {
            Chooser::Stepped(rounds) => &mut rounds.enabling,
            Chooser::Continuous(race) => &mut race.enabling,
        };
        let transitions = self.marking.net().transitions().len();
        enabling.figures.resize(transitions, Vec::new());
    }

    /// Why the transition with this index is among those that are [firing](Self::firing). It is
    /// empty if the net has no such transition.
    pub fn reason(&self, transition: usize) -> Reason {
        let enabling = match &self.chooser {
            Chooser::Stepped(rounds) => &rounds.enabling,
            Chooser::Continuous(race) => &race.enabling,
        };
        let mut figures = (enabling.figures.get(transition).cloned()).unwrap_or_default();
        let mut seen = HashSet::new();
        figures.retain(|(name, value)| seen.insert((name.clone(), value.to_bits())));
        Reason {
            figures,
            readings: self.marking.readings_for(transition).collect(),
        }
    }
}
