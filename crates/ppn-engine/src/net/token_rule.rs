//! The rule for tokens, which both clocks and the state space share.

use super::{Arc, Net, Place, Transition};
use crate::{Error, Fault, Part};

/// A firing would put more tokens in this symbolic place than can be counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Overflow(pub(crate) usize);

impl Overflow {
    /// The error for a firing of the transition with this index from marking `step`.
    #[cold]
    pub(crate) fn in_step(self, step: u64, net: &Net, transition: usize) -> Error {
        let place = net.symbolic_places()[self.0].name().to_owned();
        Fault::Overflow.in_step(step, net.transition_site(transition, Part::Output(place)))
    }
}

/// The tokens that a transition needs a place to hold: from `least` to `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Need {
    pub(crate) place: usize,
    pub(crate) least: u64,
    pub(crate) most: u64,
}

impl Need {
    #[inline]
    pub(crate) fn is_met(&self, tokens: &[u64]) -> bool {
        let held = tokens[self.place];
        (self.least..=self.most).contains(&held)
    }
}

impl Net {
    /// Fires the transitions with these indices as one, from marking `step`: all the inputs, then
    /// all the resets, then all the outputs.
    #[inline]
    pub(crate) fn fire(&self, fired: &[usize], tokens: &mut [u64], step: u64) -> Result<(), Error> {
        let all = || fired.iter().map(|&index| (index, &self.transitions[index]));
        if let [index] = *fired {
            let outcome = self.transitions[index].fire(tokens);
            return outcome.map_err(|overflow| overflow.in_step(step, self, index));
        }
        all().for_each(|(_, transition)| transition.take(tokens));
        all().for_each(|(_, transition)| transition.clear(tokens));
        all().try_for_each(|(index, transition)| {
            let outcome = transition.give(tokens);
            outcome.map_err(|overflow| overflow.in_step(step, self, index))
        })
    }
}

impl Transition {
    /// Whether `tokens` covers every input and test arc (Eq. 3) and no inhibitor arc, and leaves
    /// room for the outputs.
    #[inline]
    pub(crate) fn has_concession(&self, tokens: &[u64]) -> bool {
        self.needs.iter().all(|need| need.is_met(tokens))
    }

    /// Fires in place (Eq. 1): takes the inputs, empties the places that it resets, and then gives
    /// the outputs. The transition must have concession. After an error `tokens` is part way.
    #[inline]
    pub(crate) fn fire(&self, tokens: &mut [u64]) -> Result<(), Overflow> {
        self.take(tokens);
        self.clear(tokens);
        self.give(tokens)
    }

    #[inline]
    fn take(&self, tokens: &mut [u64]) {
        for arc in &self.symbolic.inputs {
            tokens[arc.place] -= arc.weight;
        }
    }

    #[inline]
    fn clear(&self, tokens: &mut [u64]) {
        for &place in &self.resets {
            tokens[place] = 0;
        }
    }

    #[inline]
    fn give(&self, tokens: &mut [u64]) -> Result<(), Overflow> {
        for arc in &self.symbolic.outputs {
            let held = &mut tokens[arc.place];
            *held = held.checked_add(arc.weight).ok_or(Overflow(arc.place))?;
        }
        Ok(())
    }

    /// What the arcs and the capacities ask of each place, in the order of the places.
    pub(super) fn list_needs(&self, places: &[Place<u64>]) -> Vec<Need> {
        let need = |arc: &Arc<u64>, least, most| Need {
            place: arc.place,
            least,
            most,
        };
        let covered = self.symbolic.inputs.iter().chain(&self.tests);
        let mut needs: Vec<_> = covered.map(|a| need(a, a.weight, u64::MAX)).collect();
        needs.extend(self.inhibitors.iter().map(|a| need(a, 0, a.weight - 1)));
        for arc in &self.symbolic.outputs {
            let Some(capacity) = places[arc.place].capacity else {
                continue;
            };
            let input = self.symbolic.inputs.iter().find(|a| a.place == arc.place);
            match capacity.checked_sub(arc.weight) {
                None => needs.push(need(arc, 1, 0)),
                Some(_) if self.resets.contains(&arc.place) => {}
                Some(room) => {
                    let most = room.saturating_add(input.map_or(0, |a| a.weight));
                    needs.push(need(arc, 0, most));
                }
            }
        }
        needs.sort_by_key(|need| need.place);
        needs.dedup_by(|next, kept| {
            let is_same = next.place == kept.place;
            if is_same {
                (kept.least, kept.most) = (kept.least.max(next.least), kept.most.min(next.most));
            }
            is_same
        });
        needs
    }
}
