//! Longest paths from given starting times, with arcs of either sign.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::components::Components;
use crate::sparse::index;
use crate::{Direction, Error, Semiring, SparseMatrix, Tropical, Weight};

/// A Bellman–Ford search that keeps the tree of its best paths (Tarjan's subtree disassembly; see
/// Cherkassky and Goldberg, *Negative-cycle detection algorithms*).
///
/// A node whose label rises takes its descendants out of the tree, as their labels are stale. If
/// the arc came from one of them, it closes a circuit. So each label is the weight of a simple
/// path, and the search ends whatever the rounding does. Components are settled in topological
/// order, so an acyclic graph takes one pass.
///
/// Within a component nodes are scanned first in, first out, which suits meshes. Whenever that has
/// cost a few scans a node, one sweep follows the depth-first order, which suits long chains of tasks.
pub(crate) struct Search<'a, W, D> {
    /// Row i holds the arcs that leave node i.
    arcs: &'a SparseMatrix<Tropical<W, D>>,
    pub(crate) components: Components,
    pub(crate) labels: Vec<Tropical<W, D>>,
    /// The nodes whose label is not ε.
    pub(crate) reached: Vec<u32>,
    /// The tree as a ring in preorder. The last entry is a root above all sources.
    tree: Vec<Link>,
    queued: Vec<bool>,
    current: VecDeque<u32>,
    /// By component.
    later: BinaryHeap<Reverse<(u32, u32)>>,
    /// The rest of a sweep, by the time at which the depth-first search left each node.
    sweep: BinaryHeap<(u32, u32)>,
    /// That time for the node that a sweep has come to, and otherwise 0.
    front: u32,
    /// The relative gain that is too small to follow. It is 0 until rounding has closed a circuit:
    /// then no exact fixed point need exist, and chasing last digits would take very long.
    negligible: f64,
}

#[derive(Clone, Copy, Default)]
struct Link {
    /// 0 outside the tree, and 1 for a source.
    depth: u32,
    parent: u32,
    previous: u32,
    next: u32,
}

impl<'a, W: Weight, D: Direction> Search<'a, W, D> {
    pub(crate) fn new(arcs: &'a SparseMatrix<Tropical<W, D>>) -> Self {
        let nodes = arcs.shape().0;
        Self {
            arcs,
            components: Components::new(&arcs.starts, &arcs.indices),
            labels: vec![Tropical::EPSILON; nodes],
            reached: Vec::new(),
            tree: vec![Link::default(); nodes + 1],
            queued: vec![false; nodes],
            current: VecDeque::new(),
            later: BinaryHeap::new(),
            sweep: BinaryHeap::new(),
            front: 0,
            negligible: 0.0,
        }
    }

    /// Labels each node with the greatest weight of a path from a source, its start included. The
    /// cost depends only on what is reached. An error ends the use of the search.
    pub(crate) fn run(
        &mut self,
        sources: impl IntoIterator<Item = (usize, Tropical<W, D>)>,
    ) -> Result<(), Error> {
        for node in self.reached.drain(..) {
            self.labels[node as usize] = Tropical::EPSILON;
            self.tree[node as usize].depth = 0;
        }
        let root = self.labels.len();
        (self.tree[root].previous, self.tree[root].next) = (index(root), index(root));
        for (node, start) in sources {
            if start != Tropical::EPSILON {
                self.attach(node, root, start, None);
            }
        }
        while let Some(&Reverse((component, _))) = self.later.peek() {
            while let Some(&Reverse((next, node))) = self.later.peek()
                && next == component
            {
                self.later.pop();
                self.current.push_back(node);
            }
            self.settle(component)?;
        }
        Ok(())
    }

    fn settle(&mut self, component: u32) -> Result<(), Error> {
        let mut scans = 0;
        while let Some(node) = self.current.pop_front() {
            scans += usize::from(self.tree[node as usize].depth > 0);
            self.scan(node as usize, component)?;
            if scans > 4 * self.reached.len() {
                let by_finish = |node| (self.components.finish[node as usize], node);
                self.sweep.extend(self.current.drain(..).map(by_finish));
                while let Some((finish, node)) = self.sweep.pop() {
                    self.front = finish;
                    self.scan(node as usize, component)?;
                }
                (scans, self.front) = (0, 0);
            }
        }
        Ok(())
    }

    fn scan(&mut self, from: usize, component: u32) -> Result<(), Error> {
        self.queued[from] = false;
        if self.tree[from].depth == 0 {
            return Ok(());
        }
        let start = self.labels[from];
        for (to, weight) in self.arcs.row(from) {
            let label = start.checked_product(weight)?;
            if label.level < self.labels[to].level {
                continue;
            }
            // Rounding can swallow an ancestor's rise, so a tie brings a node back into the tree.
            let is_free = self.tree[to].depth == 0
                || self.is_gain(start, label, to) && self.detach_unless_above(to, from)?;
            if is_free {
                self.attach(to, from, label, Some(component));
            }
        }
        Ok(())
    }

    fn is_gain(&self, start: Tropical<W, D>, label: Tropical<W, D>, node: usize) -> bool {
        if self.negligible == 0.0 || !label.is_finite() {
            return label != self.labels[node];
        }
        let [start, new, old] = [start, label, self.labels[node]].map(|x| x.level.to_f64());
        new - old > self.negligible * start.abs().max(new.abs())
    }

    fn attach(&mut self, node: usize, parent: usize, label: Tropical<W, D>, current: Option<u32>) {
        if std::mem::replace(&mut self.labels[node], label) == Tropical::EPSILON {
            self.reached.push(index(node));
        }
        let Link { depth, next, .. } = self.tree[parent];
        self.tree[node] = Link {
            depth: depth + 1,
            parent: index(parent),
            previous: index(parent),
            next,
        };
        self.tree[parent].next = index(node);
        self.tree[next as usize].previous = index(node);
        if !std::mem::replace(&mut self.queued[node], true) {
            let component = self.components.of[node];
            if Some(component) != current {
                self.later.push(Reverse((component, index(node))));
            } else if self.front > 0 && self.components.finish[node] < self.front {
                self.sweep.push((self.components.finish[node], index(node)));
            } else {
                self.current.push_back(index(node));
            }
        }
    }

    /// Takes `top` and its descendants out of the tree and returns true, unless `from` is one of
    /// them. Then the arc from it to `top` closes a circuit, which is positive or is rounding.
    fn detach_unless_above(&mut self, top: usize, from: usize) -> Result<bool, Error> {
        let Link {
            depth, previous, ..
        } = self.tree[top];
        let mut end = top;
        loop {
            if end == from {
                return self.judge_circuit(top, from).map(|()| false);
            }
            end = self.tree[end].next as usize;
            if self.tree[end].depth <= depth {
                break;
            }
        }
        let mut node = top;
        while node != end {
            self.tree[node].depth = 0;
            node = self.tree[node].next as usize;
        }
        self.tree[previous as usize].next = index(end);
        self.tree[end].previous = previous;
        Ok(true)
    }

    fn judge_circuit(&mut self, top: usize, bottom: usize) -> Result<(), Error> {
        let parent = |&node: &usize| (node != top).then(|| self.tree[node].parent as usize);
        let mut circuit: Vec<_> = std::iter::successors(Some(bottom), parent).collect();
        circuit.reverse();
        let arcs = circuit.iter().zip(circuit.iter().cycle().skip(1));
        let weights = arcs.filter_map(|(&from, &to)| self.arcs.get(from, to));
        if is_rounding(weights.map(|weight| weight.level)) {
            self.negligible = 16.0 * W::ROUNDOFF;
            Ok(())
        } else {
            Err(Error::PositiveCircuit { node: top, circuit })
        }
    }
}

/// Whether two roundings of each weight can explain why their sum is above 0.
fn is_rounding<W: Weight>(weights: impl Iterator<Item = W>) -> bool {
    let (mut sum, mut lost, mut allowed) = (0.0, 0.0, 0.0);
    for weight in weights.map(W::to_f64) {
        // Knuth's two-sum, so that a long circuit adds no error of its own.
        let next = sum + weight;
        let part = next - sum;
        lost += (sum - (next - part)) + (weight - part);
        sum = next;
        allowed += 2.0 * W::ROUNDOFF * weight.abs();
    }
    W::ROUNDOFF > 0.0 && sum + lost <= allowed
}
