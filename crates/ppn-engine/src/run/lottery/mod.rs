//! Draws one of the transitions that keep no timer: the immediate and the exponential ones.
//!
//! Transitions of one rank and of like weight share a *pool*, which lists those that are enabled
//! and is drawn from by rejection (Slepoy, Thompson and Plimpton's composition and rejection). The
//! pools are the leaves of a binary tree of sums. A need that many transitions share, such as a
//! free crew, is a *gate* that hides their subtree, so that it disables them all at once.
//! A few pools are scanned instead, which is quicker than keeping the tree up to date.

mod layout;

use std::hint::select_unpredictable;

use rand::Rng;

use crate::lists::narrow;
use crate::net::Need;

pub(super) use layout::{Entrant, Layout};

/// The total weight of the entrants of the highest rank under a node.
///
/// Rank 0 is that of exponential transitions, whose weights are their rates.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stake {
    pub(super) rank: u32,
    pub(super) weight: f64,
}

impl Stake {
    #[inline]
    fn at(self, rank: u32) -> f64 {
        let mask = u64::from(self.rank == rank).wrapping_neg();
        f64::from_bits(self.weight.to_bits() & mask)
    }

    #[inline]
    fn join(self, other: Self) -> Self {
        let rank = self.rank.max(other.rank);
        let weight = self.at(rank) + other.at(rank);
        Self { rank, weight }
    }
}

/// A need on one place that opens a gate, or that is one of those that enable a member.
#[derive(Clone, Copy, Debug)]
pub(super) struct Switch {
    pub(super) need: Need,
    target: u32,
    /// The member's bit for the need, or 0 for a gate.
    bit: u32,
}

impl Switch {
    /// The most switches of one member.
    pub(super) const MOST: usize = u32::BITS as usize;

    pub(super) fn gate(gate: usize, need: &Need) -> Self {
        Self {
            need: *need,
            target: narrow(gate),
            bit: 0,
        }
    }

    /// For the need of a transition that has this `number` among its switches.
    pub(super) fn member(transition: usize, number: usize, need: &Need) -> Self {
        Self {
            bit: 1 << number,
            ..Self::gate(transition, need)
        }
    }
}

/// A node of the tree. The root is node 1, and node i's sibling is i ^ 1.
#[derive(Clone, Debug, Default)]
struct Node {
    /// What its parent sees: nothing while one of its gates is shut.
    shown: Stake,
    held: Stake,
    shut_gates: u32,
    parent: u32,
    below: Below,
}

#[derive(Clone, Copy, Debug, Default)]
enum Below {
    #[default]
    Nothing,
    /// The first of two children.
    Pair(u32),
    Pool(u32),
    /// The busy servers of this transition, beyond the one that its pool stands for.
    Servers(u32),
}

#[derive(Clone, Debug)]
struct Pool {
    node: u32,
    /// Its part of [`Lottery::enabled`].
    start: u32,
    len: u32,
    rank: u32,
    /// The greatest weight of a member.
    bound: f64,
    /// For scanning: a bit for each gate above it, and the sum of the weights up to its own.
    gates: u64,
    sum: f64,
}

#[derive(Clone, Debug, Default)]
struct Member {
    pool: u32,
    /// Its place in [`Lottery::enabled`], while it is enabled.
    position: u32,
    /// A bit for each thing that keeps it from being enabled.
    unmet: u32,
    /// Its weight over its pool's bound, in units of 2⁻⁶⁴.
    odds: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lottery {
    nodes: Vec<Node>,
    pools: Vec<Pool>,
    /// By the index of the transition.
    members: Vec<Member>,
    enabled: Vec<u32>,
    /// The node of each gate, and whether the gate is open.
    gates: Vec<(u32, bool)>,
    /// Whether the pools, by falling rank, are scanned. The tree is then unused.
    is_flat: bool,
    /// For scanning: a bit for each gate that is shut.
    shut: u64,
}

impl Lottery {
    /// The stake of the whole tree. It counts each enabled member at its pool's bound.
    #[inline(always)]
    pub(super) fn total(&mut self) -> Stake {
        if !self.is_flat {
            return self.nodes[1].shown;
        }
        let (mut rank, mut weight) = (0, 0.0);
        for pool in &mut self.pools {
            if pool.rank != rank && weight > 0.0 {
                break;
            }
            let len = select_unpredictable(pool.gates & self.shut == 0, pool.len, 0);
            (rank, weight) = (pool.rank, weight + f64::from(len) * pool.bound);
            pool.sum = weight;
        }
        let rank = if weight > 0.0 { rank } else { 0 };
        Stake { rank, weight }
    }

    /// Sets a switch by the tokens that its place holds.
    #[inline(always)]
    pub(super) fn flip(&mut self, switch: &Switch, held: u64) {
        let is_met = switch.need.is_met_by(held);
        match switch.bit {
            0 => self.set_gate(switch.target as usize, is_met),
            bit => self.meet(switch.target, bit, is_met),
        }
    }

    /// Sets `switches` by the `tokens` of the places.
    #[inline(never)]
    pub(super) fn flip_all(&mut self, switches: &[Switch], tokens: &[u64]) {
        for switch in switches {
            self.flip(switch, tokens[switch.need.place]);
        }
    }

    /// Lists a transition in its pool, or takes it out, as a switch with the lowest bit would.
    #[inline]
    pub(super) fn enable(&mut self, transition: usize, is_enabled: bool) {
        self.meet(narrow(transition), 1, is_enabled);
    }

    #[inline(always)]
    fn meet(&mut self, transition: u32, bit: u32, is_met: bool) {
        let member = &mut self.members[transition as usize];
        let was_enabled = member.unmet == 0;
        if is_met {
            member.unmet &= !bit;
            if was_enabled || member.unmet != 0 {
                return;
            }
        } else {
            member.unmet |= bit;
            if !was_enabled {
                return;
            }
        }
        let pool = &mut self.pools[member.pool as usize];
        if is_met {
            member.position = pool.start + pool.len;
            self.enabled[member.position as usize] = transition;
            pool.len += 1;
        } else {
            pool.len -= 1;
            let position = member.position;
            let last = self.enabled[(pool.start + pool.len) as usize];
            self.enabled[position as usize] = last;
            self.members[last as usize].position = position;
        }
        if self.is_flat {
            return;
        }
        let stake = Stake {
            rank: select_unpredictable(pool.len > 0, pool.rank, 0),
            weight: f64::from(pool.len) * pool.bound,
        };
        let node = pool.node;
        self.raise(node, stake);
    }

    /// Opens or shuts a gate.
    #[inline(always)]
    fn set_gate(&mut self, gate: usize, is_open: bool) {
        if self.is_flat {
            self.shut = self.shut & !(1 << gate) | u64::from(!is_open) << gate;
            return;
        }
        let (index, was_open) = &mut self.gates[gate];
        if *was_open != is_open {
            *was_open = is_open;
            let index = *index;
            let node = &mut self.nodes[index as usize];
            node.shut_gates = node.shut_gates + u32::from(!is_open) - u32::from(is_open);
            let held = node.held;
            self.raise(index, held);
        }
    }

    /// Sets the rate at a leaf for further servers.
    #[inline]
    pub(super) fn set_rate(&mut self, leaf: u32, weight: f64) {
        if self.nodes[leaf as usize].held.weight != weight {
            self.raise(leaf, Stake { rank: 0, weight });
        }
    }

    /// Sums afresh up to the root, so that no rounding error gathers.
    #[inline(never)]
    fn raise(&mut self, mut index: u32, mut stake: Stake) {
        loop {
            let node = &mut self.nodes[index as usize];
            node.held = stake;
            if node.shut_gates > 0 {
                if node.shown.weight == 0.0 {
                    return;
                }
                stake = Stake::default();
            }
            node.shown = stake;
            if index == 1 {
                return;
            }
            let parent = node.parent;
            stake = stake.join(self.nodes[index as usize ^ 1].shown);
            index = parent;
        }
    }

    /// Draws a transition in proportion to its weight, or else a blank for the part of
    /// the latest [`total`](Self::total) that is only bound. That total must be positive.
    #[inline(always)]
    pub(super) fn draw(&self, total: Stake, rng: &mut impl Rng) -> Option<usize> {
        let Stake { rank, weight } = total;
        // One word serves twice: times the golden ratio, any range of words is spread evenly.
        let word = rng.next_u64();
        let mut ticket = (word >> 11) as f64 * (f64::EPSILON / 2.0) * weight;
        let seat = word.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if self.is_flat {
            return self.draw_from(self.pools.iter().find(|pool| ticket < pool.sum)?, seat);
        }
        let mut index = 1;
        loop {
            match self.nodes[index].below {
                Below::Pair(first) => {
                    index = first as usize;
                    let left = self.nodes[index].shown.at(rank);
                    if ticket >= left && self.nodes[index + 1].shown.at(rank) > 0.0 {
                        ticket -= left;
                        index += 1;
                    }
                }
                Below::Pool(pool) => return self.draw_from(&self.pools[pool as usize], seat),
                Below::Servers(transition) => return Some(transition as usize),
                Below::Nothing => return None,
            }
        }
    }

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "a product has two halves")]
    fn draw_from(&self, pool: &Pool, seat: u64) -> Option<usize> {
        let product = u128::from(seat) * u128::from(pool.len);
        let transition = self.enabled[pool.start as usize + (product >> 64) as usize] as usize;
        (product as u64 <= self.members[transition].odds).then_some(transition)
    }
}
