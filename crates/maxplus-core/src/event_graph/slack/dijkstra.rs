use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::{Arc, narrow};
use crate::grouping::grouped;

/// Searching the whole graph both ways costs about as much as scanning each arc this many times.
const FULL_SEARCH: usize = 8;

/// Dijkstra's algorithm along or against the arcs, one node at a time.
pub(super) struct Dijkstra {
    spans: Vec<Span>,
    /// The other end and the cost of each arc. After a shift, a node's cheapest arcs come first.
    steps: Vec<(usize, f64)>,
    pub(super) distance: Vec<f64>,
    labelled: Vec<usize>,
    frontier: BinaryHeap<Reverse<Entry>>,
    work: usize,
    /// The nodes whose scans have cost more than searching the whole graph from them would.
    pub(super) crowded: Vec<usize>,
}

/// Where a node's arcs lie, and how many more scans of them make it crowded.
struct Span {
    start: u32,
    end: u32,
    allowance: usize,
}

impl Span {
    fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A distance above a node. Distances are not negative, so their bits have their order, and as one
/// integer the pair is compared without a branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u128);

impl Entry {
    fn new(distance: f64, node: usize) -> Self {
        Self(u128::from(distance.to_bits()) << 64 | node as u128)
    }

    fn distance(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64)
    }

    fn node(self) -> usize {
        self.0 as usize
    }
}

impl Dijkstra {
    pub(super) fn new(nodes: usize, arcs: &[Arc], ends: impl Fn(&Arc) -> (usize, usize)) -> Self {
        let step = |arc: &Arc| (narrow(ends(arc).0), (ends(arc).1, arc.cost));
        let (starts, steps) = grouped(nodes, arcs.iter().map(step));
        let span = |ends: &[usize]| Span {
            start: narrow(ends[0]),
            end: narrow(ends[1]),
            allowance: FULL_SEARCH * arcs.len(),
        };
        Self {
            spans: starts.windows(2).map(span).collect(),
            steps,
            distance: vec![f64::INFINITY; nodes],
            labelled: Vec::new(),
            frontier: BinaryHeap::new(),
            work: 0,
            crowded: Vec::new(),
        }
    }

    pub(super) fn steps(&self, node: usize) -> &[(usize, f64)] {
        &self.steps[self.spans[node].range()]
    }

    pub(super) fn shift(&mut self, potential: impl Fn(usize) -> f64) {
        for (node, span) in self.spans.iter().enumerate() {
            let steps = &mut self.steps[span.range()];
            for (next, cost) in &mut *steps {
                *cost = (*cost + potential(node) - potential(*next)).max(0.0);
            }
            steps.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        }
    }

    /// Lets no later search pass through a node.
    pub(super) fn close(&mut self, node: usize) {
        let span = &mut self.spans[node];
        (span.end, span.allowance) = (span.start, usize::MAX);
    }

    /// Forgets the last search.
    pub(super) fn clear(&mut self) {
        for node in self.labelled.drain(..) {
            self.distance[node] = f64::INFINITY;
        }
        self.frontier.clear();
        self.work = 0;
    }

    #[inline]
    pub(super) fn label(&mut self, node: usize, distance: f64) {
        self.distance[node] = distance;
        self.labelled.push(node);
        self.frontier.push(Reverse(Entry::new(distance, node)));
    }

    /// Every node nearer than this has been settled.
    pub(super) fn reach(&self) -> f64 {
        let nearest = self.frontier.peek();
        nearest.map_or(f64::INFINITY, |nearest| nearest.0.distance())
    }

    /// The arcs scanned so far and, at most, by the next advance.
    pub(super) fn next_work(&self) -> usize {
        let nearest = self.frontier.peek();
        self.work + nearest.map_or(0, |nearest| self.spans[nearest.0.node()].range().len())
    }

    pub(super) fn finish(&mut self) {
        while !self.frontier.is_empty() {
            self.advance(f64::INFINITY, |_, _| true);
        }
    }

    /// Settles the nearest node, and follows its arcs while they end before `horizon`. `keep` sees
    /// each distance that improves, and may decline it.
    pub(super) fn advance(&mut self, horizon: f64, mut keep: impl FnMut(usize, f64) -> bool) {
        let Some(Reverse(nearest)) = self.frontier.pop() else {
            return;
        };
        let (here, node) = (nearest.distance(), nearest.node());
        if here > self.distance[node] {
            return;
        }
        let mut scanned = 0;
        for step in self.spans[node].range() {
            let (next, cost) = self.steps[step];
            scanned += 1;
            if here + cost >= horizon {
                break;
            }
            if here + cost < self.distance[next] && keep(next, here + cost) {
                self.label(next, here + cost);
            }
        }
        self.work += scanned;
        let allowance = &mut self.spans[node].allowance;
        *allowance = allowance.checked_sub(scanned).unwrap_or_else(|| {
            self.crowded.push(node);
            usize::MAX
        });
    }
}
