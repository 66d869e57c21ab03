//! Min-plus Gaussian elimination of the nodes whose removal adds no arcs on balance.
//!
//! Removing v joins each arc i → v to each arc v → o by a shortcut, which keeps all distances. The
//! way back from v to i is then the least, over o, of v → o and the way back from o to i. So the
//! answers for the remaining core unwind into answers for every arc.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use super::Arc;

/// The most pairs of arcs that one removal joins, which keeps time and memory linear.
const MAX_PAIRS: usize = 64;

/// Two arcs through a removed node, and the arc beside them, unless they form a circuit.
struct Bypass {
    entry: usize,
    exit: usize,
    shortcut: Option<usize>,
}

/// The arcs on one side of a node. Those to removed nodes are dropped only when it is next tried.
#[derive(Clone, Default)]
struct Side {
    arcs: Vec<usize>,
    live: usize,
}

pub(super) struct Elimination {
    arcs: Vec<Arc>,
    between: HashMap<(usize, usize), usize>,
    entries: Vec<Side>,
    exits: Vec<Side>,
    removed: Vec<bool>,
    bypasses: Vec<Bypass>,
}

impl Elimination {
    pub(super) fn new(nodes: usize, arcs: usize) -> Self {
        Self {
            arcs: Vec::with_capacity(arcs),
            between: HashMap::with_capacity(arcs),
            entries: vec![Side::default(); nodes],
            exits: vec![Side::default(); nodes],
            removed: vec![false; nodes],
            bypasses: Vec::new(),
        }
    }

    /// The number of the arc, which parallel arcs share. A loop is no part of a shortest path.
    pub(super) fn insert(&mut self, arc: Arc) -> Option<usize> {
        if arc.from == arc.to {
            return None;
        }
        Some(match self.between.entry((arc.from, arc.to)) {
            Entry::Occupied(known) => {
                let cost = &mut self.arcs[*known.get()].cost;
                *cost = cost.min(arc.cost);
                *known.get()
            }
            Entry::Vacant(new) => {
                for side in [&mut self.exits[arc.from], &mut self.entries[arc.to]] {
                    side.arcs.push(self.arcs.len());
                    side.live += 1;
                }
                self.arcs.push(arc);
                *new.insert(self.arcs.len() - 1)
            }
        })
    }

    /// For each numbered arc, the distance from its head back to its tail. `solve` gives the same
    /// for the arcs that remain.
    pub(super) fn ways_back(mut self, solve: impl FnOnce(&[Arc]) -> Vec<f64>) -> Vec<f64> {
        self.reduce();
        drop((self.between, self.entries, self.exits));
        let remains = |arc: &Arc| !self.removed[arc.from] && !self.removed[arc.to];
        let numbered = self.arcs.iter().enumerate().filter(|(_, arc)| remains(arc));
        let (numbers, core): (Vec<usize>, Vec<Arc>) = numbered.map(|(n, &arc)| (n, arc)).unzip();
        let mut back = vec![f64::INFINITY; self.arcs.len()];
        for (number, distance) in numbers.into_iter().zip(solve(&core)) {
            back[number] = distance;
        }
        for bypass in self.bypasses.iter().rev() {
            let around = bypass.shortcut.map_or(0.0, |shortcut| back[shortcut]);
            for (arc, other) in [(bypass.entry, bypass.exit), (bypass.exit, bypass.entry)] {
                back[arc] = back[arc].min(around + self.arcs[other].cost);
            }
        }
        back
    }

    fn reduce(&mut self) {
        let mut queue: VecDeque<_> = (0..self.removed.len()).collect();
        let mut queued = vec![true; queue.len()];
        while let Some(node) = queue.pop_front() {
            queued[node] = false;
            if !self.is_cheap(node) {
                continue;
            }
            for neighbour in self.remove(node) {
                if !std::mem::replace(&mut queued[neighbour], true) {
                    queue.push_back(neighbour);
                }
            }
        }
    }

    fn is_cheap(&mut self, node: usize) -> bool {
        let (entries, exits) = (&mut self.entries[node], &mut self.exits[node]);
        if entries.live.saturating_mul(exits.live) > MAX_PAIRS {
            return false;
        }
        let arcs = &self.arcs;
        entries.arcs.retain(|&arc| !self.removed[arcs[arc].from]);
        exits.arcs.retain(|&arc| !self.removed[arcs[arc].to]);
        let freed = entries.live + exits.live;
        let onward = |&entry: &usize| {
            let heads = exits.arcs.iter().map(|&exit| arcs[exit].to);
            heads.map(move |to| (arcs[entry].from, to))
        };
        let pairs = entries.arcs.iter().flat_map(onward);
        let mut added = pairs.filter(|pair| pair.0 != pair.1 && !self.between.contains_key(pair));
        entries.live * exits.live <= freed || added.nth(freed).is_none()
    }

    /// Gives the node's neighbours.
    fn remove(&mut self, node: usize) -> impl Iterator<Item = usize> + use<> {
        self.removed[node] = true;
        let mut entries = std::mem::take(&mut self.entries[node]).arcs;
        let mut exits = std::mem::take(&mut self.exits[node]).arcs;
        for &entry in &entries {
            for &exit in &exits {
                let shortcut = self.insert(Arc {
                    from: self.arcs[entry].from,
                    to: self.arcs[exit].to,
                    cost: self.arcs[entry].cost + self.arcs[exit].cost,
                });
                self.bypasses.push(Bypass {
                    entry,
                    exit,
                    shortcut,
                });
            }
        }
        for entry in &mut entries {
            *entry = self.arcs[*entry].from;
            self.exits[*entry].live -= 1;
        }
        for exit in &mut exits {
            *exit = self.arcs[*exit].to;
            self.entries[*exit].live -= 1;
        }
        entries.into_iter().chain(exits)
    }
}
