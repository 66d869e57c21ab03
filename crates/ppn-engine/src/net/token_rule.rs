//! The rule for tokens, which both clocks and the state space share.

use std::collections::BTreeMap;

use super::{Net, Place, Transition};
use crate::lists::{Lists, narrow};
use crate::{Error, Fault, Part};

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
        self.is_met_by(tokens[self.place])
    }

    #[inline]
    pub(crate) fn is_met_by(&self, held: u64) -> bool {
        (self.least..=self.most).contains(&held)
    }
}

/// What a firing does to one place (Eq. 1).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effect {
    place: u32,
    resets: bool,
    pub(crate) input: u64,
    pub(crate) output: u64,
}

impl Effect {
    #[inline(always)]
    pub(crate) fn place(&self) -> usize {
        self.place as usize
    }

    /// How much of the place's free room it needs. After a reset it needs none.
    pub(crate) fn gain(&self) -> u64 {
        self.clear(self.output.saturating_sub(self.input))
    }

    #[inline(always)]
    fn take(&self, held: u64) -> u64 {
        held - self.input
    }

    #[inline(always)]
    fn clear(&self, held: u64) -> u64 {
        if self.resets { 0 } else { held }
    }

    #[inline(always)]
    fn give(&self, held: u64) -> Result<u64, Overflow> {
        held.checked_add(self.output).ok_or(Overflow(self.place()))
    }
}

/// The effects of each transition, in the order of the places.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effects {
    /// Those that can change a place.
    changes: Lists<Effect>,
    /// Those that put back what they take, which tells only if another firing resets the place.
    loops: Lists<Effect>,
}

impl Effects {
    pub(super) fn new(transitions: &[Transition]) -> Self {
        let mut all = Self::default();
        for transition in transitions {
            let (changes, loops): (Vec<_>, _) = (transition.effects())
                .partition(|effect| effect.resets || effect.input != effect.output);
            all.changes.push(changes);
            all.loops.push(loops);
        }
        all
    }

    /// What the transition with this index does to each place that it takes from, resets or fills.
    #[inline]
    pub(crate) fn all(&self, transition: usize) -> impl Iterator<Item = &Effect> {
        self.changes[transition]
            .iter()
            .chain(&self.loops[transition])
    }

    /// The symbolic places whose tokens the transition with this index can change.
    #[inline(always)]
    pub(crate) fn changes(&self, transition: usize) -> impl ExactSizeIterator<Item = usize> {
        self.changes[transition].iter().map(Effect::place)
    }
}

/// A firing would put more tokens in this symbolic place than can be counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Overflow(usize);

impl Overflow {
    /// The error for a firing of the transition with this index from marking `step`.
    #[cold]
    pub(crate) fn in_step(self, step: u64, net: &Net, transition: usize) -> Error {
        let place = net.symbolic_places()[self.0].name().to_owned();
        Fault::Overflow.in_step(step, net.transition_site(transition, Part::Output(place)))
    }
}

impl Net {
    /// Fires a transition that has concession: takes the inputs, empties the places that it resets,
    /// and then gives the outputs. `note` is told what each place that can change now holds.
    /// After an error `tokens` is part way.
    #[inline(always)]
    pub(crate) fn fire_one(
        &self,
        transition: usize,
        tokens: &mut [u64],
        mut note: impl FnMut(usize, u64),
    ) -> Result<(), Overflow> {
        for effect in &self.effects.changes[transition] {
            let held = &mut tokens[effect.place()];
            *held = effect.give(effect.clear(effect.take(*held)))?;
            note(effect.place(), *held);
        }
        Ok(())
    }

    /// Fires the transitions with these indices as one, from marking `step`: all the inputs, then
    /// all the resets, then all the outputs.
    #[inline]
    pub(crate) fn fire(&self, fired: &[usize], tokens: &mut [u64], step: u64) -> Result<(), Error> {
        if let [index] = *fired {
            let outcome = self.fire_one(index, tokens, |_, _| {});
            return outcome.map_err(|overflow| overflow.in_step(step, self, index));
        }
        for part in [Effect::take, Effect::clear] {
            (fired.iter().flat_map(|&index| self.effects.all(index)))
                .for_each(|effect| tokens[effect.place()] = part(effect, tokens[effect.place()]));
        }
        for &index in fired {
            for effect in self.effects.all(index) {
                let held = &mut tokens[effect.place()];
                *held = (effect.give(*held)).map_err(|full| full.in_step(step, self, index))?;
            }
        }
        Ok(())
    }
}

impl Transition {
    /// Whether `tokens` covers every input and test arc (Eq. 3) and no inhibitor arc, and leaves
    /// room for the outputs.
    #[inline]
    pub(crate) fn has_concession(&self, tokens: &[u64]) -> bool {
        self.needs.iter().all(|need| need.is_met(tokens))
    }

    fn effects(&self) -> impl Iterator<Item = Effect> {
        let mut effects = BTreeMap::<usize, Effect>::new();
        for arc in &self.symbolic.inputs {
            effects.entry(arc.place).or_default().input = arc.weight;
        }
        for arc in &self.symbolic.outputs {
            effects.entry(arc.place).or_default().output = arc.weight;
        }
        for &place in &self.resets {
            effects.entry(place).or_default().resets = true;
        }
        effects.into_iter().map(|(place, effect)| Effect {
            place: narrow(place),
            ..effect
        })
    }

    /// What the arcs and the capacities ask of each place, in the order of the places.
    pub(super) fn list_needs(&self, places: &[Place<u64>]) -> Vec<Need> {
        let need = |place, least, most| Need { place, least, most };
        let covered = self.symbolic.inputs.iter().chain(&self.tests);
        let mut needs: Vec<_> = covered.map(|a| need(a.place, a.weight, u64::MAX)).collect();
        needs.extend((self.inhibitors.iter()).map(|a| need(a.place, 0, a.weight - 1)));
        for effect in self.effects().filter(|effect| effect.output > 0) {
            let place = effect.place();
            match places[place].capacity.map(|c| c.checked_sub(effect.output)) {
                Some(None) => needs.push(need(place, 1, 0)),
                Some(Some(room)) if !effect.resets => {
                    needs.push(need(place, 0, room.saturating_add(effect.input)));
                }
                _ => {}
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
