//! Which transitions can fire next, as far as the tokens tell.

use std::collections::BTreeMap;

use particle_density::Distribution;

use super::Caveat;
use super::store::ones;
use crate::lists::{Lists, narrow};
use crate::net::Need;
use crate::{Fault, Kind, Net, Transition};

/// The rank of a transition that goes before no other.
const LAST: i64 = i64::MIN;

/// The transitions that have concession in a marking, kept up as its tokens change.
pub(super) struct Choice<'net> {
    transitions: &'net [Transition],
    /// For each place, the distinct needs on it, each with the number of its list of `sharers`.
    needs: Lists<(Need, usize)>,
    sharers: Lists<u32>,
    /// How many of each transition's needs are unmet.
    unmet: Vec<u32>,
    /// A bit for each transition, and a bit for each of those words that is not zero.
    conceded: Vec<u64>,
    occupied: Vec<u64>,
    /// A transition that is surely enabled bars those of lower rank.
    ranks: Vec<i64>,
    /// Whether each transition's guard has been left open by the tokens.
    undecided: Vec<bool>,
    /// Whether there is no guard and only one rank, so that concession is all.
    is_plain: bool,
}

impl<'net> Choice<'net> {
    pub(super) fn new(net: &'net Net, is_timed: bool, tokens: &[u64]) -> Self {
        let transitions = net.transitions();
        let rank = |transition: &Transition| {
            let goes_first = is_timed && net.is_continuous() && transition.is_immediate();
            if goes_first {
                transition.priority().into()
            } else {
                LAST
            }
        };
        let ranks: Vec<_> = transitions.iter().map(rank).collect();
        let mut choice = Self {
            transitions,
            needs: Lists::default(),
            sharers: Lists::default(),
            unmet: vec![0; transitions.len()],
            occupied: vec![0; transitions.len().div_ceil(64 * 64)],
            conceded: vec![0; transitions.len().div_ceil(64)],
            is_plain: ranks.windows(2).all(|pair| pair[0] == pair[1])
                && transitions.iter().all(|t| t.guard.is_none()),
            ranks,
            undecided: vec![false; transitions.len()],
        };
        let mut sharers = BTreeMap::<Need, Vec<u32>>::new();
        for (index, transition) in searched(net) {
            for need in &transition.needs {
                sharers.entry(*need).or_default().push(narrow(index));
                choice.unmet[index] += u32::from(!need.is_met(tokens));
            }
            if choice.unmet[index] == 0 {
                toggle(&mut choice.conceded, &mut choice.occupied, index);
            }
        }
        let mut needs = sharers.keys().copied().zip(0..).peekable();
        for place in 0..tokens.len() {
            let own = || needs.next_if(|(need, _)| need.place == place);
            choice.needs.push(std::iter::from_fn(own));
        }
        for all in sharers.into_values() {
            choice.sharers.push(all);
        }
        choice
    }

    /// Takes note that the tokens of `place` have changed from `old` to `new`.
    #[inline]
    pub(super) fn update(&mut self, place: usize, old: u64, new: u64) {
        for &(need, list) in &self.needs[place] {
            let is_met = need.is_met_by(new);
            if is_met == need.is_met_by(old) {
                continue;
            }
            for &index in &self.sharers[list] {
                let unmet = &mut self.unmet[index as usize];
                let was_conceded = *unmet == 0;
                *unmet = if is_met { *unmet - 1 } else { *unmet + 1 };
                if was_conceded || *unmet == 0 {
                    toggle(&mut self.conceded, &mut self.occupied, index as usize);
                }
            }
        }
    }

    /// Lists the transitions that can fire, or gives one whose guard is at fault.
    pub(super) fn list(
        &mut self,
        tokens: &[u64],
        next: &mut Vec<usize>,
    ) -> Result<(), (usize, Fault)> {
        next.clear();
        let mut least = LAST;
        let groups = self.occupied.iter().enumerate();
        for word in groups.flat_map(|(group, &bits)| ones(bits).map(move |bit| 64 * group + bit)) {
            for index in ones(self.conceded[word]).map(|bit| 64 * word + bit) {
                if !self.is_plain {
                    let transition = &self.transitions[index];
                    let passes = match &transition.guard {
                        Some(guard) => guard.by_tokens(tokens).map_err(|fault| (index, fault))?,
                        None => Some(true),
                    };
                    match passes {
                        Some(false) => continue,
                        Some(true) if transition.reads_densities() => {}
                        Some(true) => least = least.max(self.ranks[index]),
                        None => self.undecided[index] = true,
                    }
                }
                next.push(index);
            }
        }
        if least > LAST {
            next.retain(|&index| self.ranks[index] >= least);
        }
        Ok(())
    }

    /// The caveats, by kind, about the transitions that have `fired`.
    pub(super) fn caveats(&self, net: &Net, is_timed: bool, fired: &[bool]) -> Vec<Caveat> {
        let fired = || searched(net).filter(|&(index, _)| fired[index]);
        let mut claims = vec![[i32::MIN; 2]; net.symbolic_places().len()];
        for (_, transition) in fired() {
            for (place, side) in contested(net, transition) {
                claims[place][side] = claims[place][side].max(transition.priority());
            }
        }
        let mut caveats = Vec::new();
        for (index, transition) in fired() {
            let can_lose = contested(net, transition)
                .any(|(place, side)| claims[place][side] > transition.priority());
            let is_free = transition.is_immediate()
                || net.is_continuous() && transition.delay().is_some_and(ends_any_time);
            let doubts = [
                (self.undecided[index], Caveat::Guard(index)),
                (transition.reads_densities(), Caveat::Density(index)),
                (is_timed && !is_free, Caveat::Delay(index)),
                (
                    is_timed && !net.is_continuous() && can_lose,
                    Caveat::Priority(index),
                ),
            ];
            caveats.extend(doubts.iter().filter(|doubt| doubt.0).map(|doubt| doubt.1));
        }
        caveats.sort_unstable();
        caveats
    }
}

/// Turns the bit of the transition with this index.
#[inline]
fn toggle(conceded: &mut [u64], occupied: &mut [u64], index: usize) {
    let (word, bit) = (index / 64, index / 64 % 64);
    conceded[word] ^= 1 << (index % 64);
    let group = &mut occupied[word / 64];
    *group = *group & !(1 << bit) | u64::from(conceded[word] != 0) << bit;
}

/// The places for whose tokens (side 0) or room (side 1) a transition can have rivals.
fn contested(net: &Net, transition: &Transition) -> impl Iterator<Item = (usize, usize)> {
    let arcs = transition.symbolic();
    let outputs = arcs.outputs.iter().map(|arc| (arc.place, 1));
    let bounded = outputs.filter(|&(place, _)| net.symbolic_places()[place].capacity().is_some());
    arcs.inputs.iter().map(|arc| (arc.place, 0)).chain(bounded)
}

/// The transitions of the symbolic subnet, with their indices.
pub(super) fn searched(net: &Net) -> impl Iterator<Item = (usize, &Transition)> {
    let all = net.transitions().iter().enumerate();
    all.filter(|(_, transition)| transition.kind() != Kind::Numerical)
}

/// Whether the density is positive at every time after zero.
fn ends_any_time(delay: &Distribution) -> bool {
    let (least, most) = delay.support();
    least <= 0.0 && most == f64::INFINITY && !matches!(delay, Distribution::Mixture(_))
}
