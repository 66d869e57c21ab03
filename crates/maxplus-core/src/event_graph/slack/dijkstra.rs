use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Arc, narrow};
use crate::grouping::grouped;

/// Dijkstra's algorithm along or against the arcs, one node at a time.
pub(super) struct Dijkstra {
    starts: Vec<usize>,
    steps: Vec<(usize, f64)>,
    pub(super) distance: Vec<f64>,
    labelled: Vec<usize>,
    /// Distances are not negative, so their bits have their order.
    frontier: BinaryHeap<Reverse<(u64, usize)>>,
    work: usize,
}

impl Dijkstra {
    pub(super) fn new(nodes: usize, arcs: &[Arc], ends: impl Fn(&Arc) -> (usize, usize)) -> Self {
        let step = |arc: &Arc| (narrow(ends(arc).0), (ends(arc).1, arc.cost));
        let (starts, steps) = grouped(nodes, arcs.iter().map(step));
        Self {
            starts,
            steps,
            distance: vec![f64::INFINITY; nodes],
            labelled: Vec::new(),
            frontier: BinaryHeap::new(),
            work: 0,
        }
    }

    pub(super) fn steps(&self, node: usize) -> &[(usize, f64)] {
        &self.steps[self.starts[node]..self.starts[node + 1]]
    }

    pub(super) fn shift(&mut self, potential: impl Fn(usize) -> f64) {
        for (node, range) in self.starts.windows(2).enumerate() {
            for (next, cost) in &mut self.steps[range[0]..range[1]] {
                *cost = (*cost + potential(node) - potential(*next)).max(0.0);
            }
        }
    }

    /// Forgets the last search.
    pub(super) fn clear(&mut self) {
        for node in self.labelled.drain(..) {
            self.distance[node] = f64::INFINITY;
        }
        self.frontier.clear();
        self.work = 0;
    }

    pub(super) fn label(&mut self, node: usize, distance: f64) {
        self.distance[node] = distance;
        self.labelled.push(node);
        self.frontier.push(Reverse((distance.to_bits(), node)));
    }

    /// Every node nearer than this has been settled.
    pub(super) fn reach(&self) -> f64 {
        let nearest = self.frontier.peek();
        nearest.map_or(f64::INFINITY, |nearest| f64::from_bits(nearest.0.0))
    }

    /// The arcs scanned so far and by the next advance.
    pub(super) fn next_work(&self) -> usize {
        let nearest = self.frontier.peek();
        self.work + nearest.map_or(0, |nearest| self.steps(nearest.0.1).len())
    }

    pub(super) fn finish(&mut self) {
        while !self.frontier.is_empty() {
            self.advance(|_, _| true);
        }
    }

    /// Settles the nearest node. `keep` sees each distance that improves, and may decline it.
    pub(super) fn advance(&mut self, mut keep: impl FnMut(usize, f64) -> bool) {
        let Some(Reverse((bits, node))) = self.frontier.pop() else {
            return;
        };
        let here = f64::from_bits(bits);
        if here > self.distance[node] {
            return;
        }
        self.work += self.steps(node).len();
        for step in self.starts[node]..self.starts[node + 1] {
            let (next, cost) = self.steps[step];
            if here + cost < self.distance[next] && keep(next, here + cost) {
                self.label(next, here + cost);
            }
        }
    }
}
