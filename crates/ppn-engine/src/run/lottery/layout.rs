//! Sorts transitions into pools, and the pools under gates.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::{Below, Lottery, Member, Node, Pool};
use crate::clock::count;
use crate::lists::narrow;
use crate::net::Need;

/// The most gates above a pool.
const MAX_NESTING: usize = 4;

/// The most pools that are scanned.
const MAX_FLAT: usize = 16;

/// A transition that the lottery draws.
#[derive(Clone, Debug)]
pub(in crate::run) struct Entrant {
    pub(in crate::run) transition: usize,
    pub(in crate::run) rank: u32,
    pub(in crate::run) weight: f64,
    /// The needs that a gate may see to.
    pub(in crate::run) needs: Vec<Need>,
    pub(in crate::run) has_servers: bool,
}

/// A lottery with nothing enabled, and what its parts stand for.
#[derive(Clone, Debug, Default)]
pub(in crate::run) struct Layout {
    pub(in crate::run) lottery: Lottery,
    /// What opens each gate.
    pub(in crate::run) gates: Vec<Need>,
    /// For each transition, the needs that gates see to.
    pub(in crate::run) gated: Vec<Vec<Need>>,
    /// For each transition with several servers, its leaf.
    pub(in crate::run) leaves: Vec<Option<u32>>,
}

/// A subtree that has no place among the nodes yet.
enum Tree {
    Pair(Box<[Tree; 2]>),
    Gate(Need, Box<Tree>),
    Pool(Vec<Entrant>),
    Servers(usize),
}

impl Tree {
    fn balanced(mut trees: Vec<Self>) -> Option<Self> {
        if trees.len() < 2 {
            return trees.pop();
        }
        let right = Self::balanced(trees.split_off(trees.len() / 2))?;
        Some(Self::Pair(Box::new([Self::balanced(trees)?, right])))
    }

    /// Puts each entrant under the gate of its most shared need, if `least` share it.
    fn gated(entrants: Vec<Entrant>, least: usize, nesting: usize) -> Option<Self> {
        let mut sharers = HashMap::<Need, usize>::new();
        for need in entrants.iter().flat_map(|entrant| &entrant.needs) {
            *sharers.entry(*need).or_default() += 1;
        }
        let mut gates = BTreeMap::<Need, Vec<Entrant>>::new();
        let mut pools = BTreeMap::<(u32, u64), Vec<Entrant>>::new();
        for mut entrant in entrants {
            let needs = entrant.needs.iter().copied();
            let shared = needs.max_by_key(|need| (sharers[need], Reverse(*need)));
            if let Some(need) = shared.filter(|n| sharers[n] >= least && nesting < MAX_NESTING) {
                entrant.needs.retain(|other| *other != need);
                gates.entry(need).or_default().push(entrant);
            } else {
                // Weights that agree up to the mantissa's first bit are within a factor of 1.5.
                let like = (entrant.rank, entrant.weight.to_bits() >> 51);
                pools.entry(like).or_default().push(entrant);
            }
        }
        let gates = gates.into_iter().filter_map(|(need, entrants)| {
            let inside = Self::gated(entrants, least, nesting + 1)?;
            Some(Self::Gate(need, Box::new(inside)))
        });
        let pools = pools.into_values().map(Self::Pool);
        let halves = [
            Self::balanced(pools.collect()),
            Self::balanced(gates.collect()),
        ];
        Self::balanced(halves.into_iter().flatten().collect())
    }
}

impl Layout {
    /// For a net of this many `transitions`.
    pub(in crate::run) fn new(entrants: Vec<Entrant>, transitions: usize) -> Self {
        let served = entrants.iter().filter(|entrant| entrant.has_servers);
        let servers = Tree::balanced(served.map(|e| Tree::Servers(e.transition)).collect());
        // A gate deepens the tree, so it pays only once it spares as many reviews as that costs.
        let least = entrants.len().max(8).ilog2() as usize;
        let halves = [Tree::gated(entrants, least, 0), servers];

        let mut layout = Self {
            gated: vec![Vec::new(); transitions],
            leaves: vec![None; transitions],
            ..Self::default()
        };
        layout.lottery.nodes = vec![Node::default(); 2];
        layout.lottery.members = vec![Member::default(); transitions];
        if let Some(tree) = Tree::balanced(halves.into_iter().flatten().collect()) {
            layout.plant(tree, 1, &mut Vec::new());
        }
        if layout.lottery.pools.len() <= MAX_FLAT && layout.leaves.iter().all(Option::is_none) {
            layout.flatten();
        }
        layout
    }

    fn flatten(&mut self) {
        let lottery = &mut self.lottery;
        lottery.is_flat = true;
        let mut pools: Vec<_> = (0..).zip(std::mem::take(&mut lottery.pools)).collect();
        pools.sort_by_key(|(_, pool): &(u32, Pool)| Reverse(pool.rank));
        for member in &mut lottery.members {
            let position = pools.iter().position(|&(index, _)| index == member.pool);
            member.pool = narrow(position.unwrap_or(0));
        }
        for (_, mut pool) in pools {
            let needs = &self.gated[lottery.enabled[pool.start as usize] as usize];
            let gates = self
                .gates
                .iter()
                .enumerate()
                .filter(|(_, need)| needs.contains(need));
            pool.gates = gates.fold(0, |bits, (gate, _)| bits | 1 << gate);
            lottery.pools.push(pool);
        }
    }

    fn plant(&mut self, tree: Tree, node: u32, gates: &mut Vec<Need>) {
        self.lottery.nodes[node as usize].below = match tree {
            Tree::Gate(need, inside) => {
                self.gates.push(need);
                self.lottery.gates.push((node, true));
                gates.push(need);
                self.plant(*inside, node, gates);
                gates.pop();
                return;
            }
            Tree::Pair(children) => {
                let first = narrow(self.lottery.nodes.len());
                let child = Node {
                    parent: node,
                    ..Node::default()
                };
                self.lottery.nodes.extend([child.clone(), child]);
                for (child, index) in (*children).into_iter().zip(first..) {
                    self.plant(child, index, gates);
                }
                Below::Pair(first)
            }
            Tree::Pool(entrants) => Below::Pool(self.add_pool(&entrants, node, gates)),
            Tree::Servers(transition) => {
                self.leaves[transition] = Some(node);
                Below::Servers(narrow(transition))
            }
        };
    }

    fn add_pool(&mut self, entrants: &[Entrant], node: u32, gates: &[Need]) -> u32 {
        let lottery = &mut self.lottery;
        let pool = narrow(lottery.pools.len());
        let bound = entrants.iter().map(|e| e.weight).fold(0.0, f64::max);
        lottery.pools.push(Pool {
            node,
            start: narrow(lottery.enabled.len()),
            len: 0,
            rank: entrants[0].rank,
            bound,
            gates: 0,
            sum: 0.0,
        });
        for entrant in entrants {
            lottery.enabled.push(narrow(entrant.transition));
            lottery.members[entrant.transition] = Member {
                pool,
                position: 0,
                unmet: 1,
                odds: count(entrant.weight / bound * 2f64.powi(64)),
            };
            self.gated[entrant.transition] = gates.to_vec();
        }
        pool
    }
}
