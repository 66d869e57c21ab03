//! Howard's policy iteration on one strongly connected component, in exact arithmetic.
//!
//! A policy gives each node one incoming arc. Evaluating it finds its best circuit, of ratio λ, and
//! labels each node with the gain Σ (weight − λ · tokens) of the policy's path to it. Improving it
//! takes any arc that raises a label. When none does, no circuit has a positive gain, so λ is the
//! maximum (Cochet-Terrasson et al., *Numerical computation of spectral elements
//! in max-plus algebra*).
//!
//! Two things differ from the plain method. A path may start anywhere, so labels are at least 0 and a
//! change stays local. And improvement follows its own changes for as long as an evaluation takes,
//! so news crosses a chain in one round, not in a round per node.
//!
//! It terminates: λ only rises, through finitely many circuits. At one λ the labels are integers
//! that only rise, and paths bound them until the policy holds a better circuit.

use super::integer::{Integer, TooNarrow};
use super::network::{Link, Network, Ratio, Step};

/// After so many rounds the graph is taken to be deep, like a grid whose arcs all run one way.
const SHALLOW_ROUNDS: usize = 10;

const BATCH: usize = 128;

/// The label that an arc from a node would give.
type Offer<'a, Z> = (Z, u32, &'a Link);

/// The state of the iteration, which serves each component in turn.
pub(super) struct Howard<'a, Z> {
    network: &'a Network,
    /// After a search, label(to) ≥ label(from) + gain on every arc of the component.
    pub(super) labels: Vec<Z>,
    /// The policy: where the chosen arc into each node comes from, and the arc.
    parents: Vec<u32>,
    choices: Vec<Link>,
    /// The component's nodes, each before the one that its policy comes from, but for circuits.
    order: Vec<u32>,
    children: Vec<u32>,
    /// Whether a node's label has changed since its arcs were scanned.
    stale: Vec<bool>,
    queue: Vec<u32>,
    raised: Vec<u32>,
    offers: Vec<Offer<'a, Z>>,
    circuit: Vec<Step>,
}

impl<'a, Z: Integer> Howard<'a, Z> {
    pub(super) fn new(network: &'a Network) -> Result<Self, TooNarrow> {
        network.fits::<Z>(1)?;
        let nodes = network.node_count();
        Ok(Self {
            network,
            labels: vec![Z::ZERO; nodes],
            parents: vec![0; nodes],
            choices: vec![Link::default(); nodes],
            order: Vec::new(),
            children: vec![0; nodes],
            stale: vec![false; nodes],
            queue: Vec::new(),
            raised: Vec::new(),
            offers: network
                .any_link()
                .map_or(Vec::new(), |link| vec![(Z::ZERO, 0, link); BATCH]),
            circuit: Vec::new(),
        })
    }

    /// The best circuit of a component, if its ratio is above `floor`. The labels are left for the
    /// greater of the two. A component is searched at most once.
    pub(super) fn search(
        &mut self,
        members: &[u32],
        floor: Option<Ratio<Z>>,
    ) -> Result<Option<Vec<Step>>, TooNarrow> {
        let network = self.network;
        if network.within(members).next().is_none() {
            return Ok(None);
        }
        // Each node starts with its heaviest arc, whose weight is lifted above the least label.
        let lift = network.weight(&network.heaviest(), 1);
        let arcs = self.scan(members, |_, link| network.weight::<Z>(link, 1) + lift);
        let (mut ratio, mut best) = (floor, None);
        let mut restart = true;
        let (mut round, mut downstream) = (0, Vec::new());
        loop {
            restart |= self.find_circuits(members, &mut ratio, &mut best)?;
            let ratio = ratio.expect("a policy has a circuit");
            if std::mem::take(&mut restart) {
                for &node in members {
                    (self.labels[node as usize], self.stale[node as usize]) = (Z::ZERO, true);
                }
            }
            self.label_along_policy(ratio);
            if self.improve(members, ratio, arcs / 2) {
                return Ok(best);
            }
            round += 1;
            if round == SHALLOW_ROUNDS {
                downstream = members.to_vec();
                downstream.sort_unstable_by_key(|&node| !network.components.finish[node as usize]);
            }
            // One node at a time in this order is slow, but settles whatever has no circuit.
            for &node in &downstream {
                if self.stale[node as usize] {
                    self.scan(&[node], |start, link| start + network.gain(link, ratio));
                }
            }
        }
    }

    /// After a search, sums `cost` into `sums` along the path that gives each node its label.
    pub(super) fn sum_along_paths(
        &mut self,
        members: &[u32],
        sums: &mut [f64],
        cost: impl Fn(&Link) -> f64,
    ) -> Result<(), TooNarrow> {
        self.find_circuits(members, &mut None, &mut None)?;
        // A path may run past the place where its circuit was cut, which takes a second lap.
        for &node in self.order.iter().chain(&self.order).rev() {
            let (from, link) = (self.parents[node as usize], &self.choices[node as usize]);
            if self.labels[node as usize] > Z::ZERO {
                sums[node as usize] = sums[from as usize] + cost(link);
            }
        }
        Ok(())
    }

    /// Orders the nodes, and tells whether a circuit of the policy has replaced the best so far.
    fn find_circuits(
        &mut self,
        members: &[u32],
        ratio: &mut Option<Ratio<Z>>,
        best: &mut Option<Vec<Step>>,
    ) -> Result<bool, TooNarrow> {
        let (parents, children) = (&self.parents[..], &mut self.children[..]);
        for &node in members {
            children[parents[node as usize] as usize] += 1;
        }
        // Peeling leaves has no chain of dependent loads, and here no branch to mispredict.
        self.order.resize(members.len() + 1, 0);
        let order = &mut self.order[..];
        let (mut peeled, mut end) = (0, 0);
        for &node in members {
            order[end] = node;
            end += usize::from(children[node as usize] == 0);
        }
        while peeled < end {
            let parent = parents[order[peeled] as usize];
            children[parent as usize] -= 1;
            order[end] = parent;
            end += usize::from(children[parent as usize] == 0);
            peeled += 1;
        }
        self.order.truncate(end);
        let mut improved = false;
        for &start in members {
            if children[start as usize] == 0 {
                continue;
            }
            self.circuit.clear();
            let mut node = start;
            while std::mem::take(&mut children[node as usize]) > 0 {
                self.order.push(node);
                self.circuit
                    .push((parents[node as usize], self.choices[node as usize]));
                node = parents[node as usize];
            }
            let found = self.network.ratio(&self.circuit)?;
            if ratio.is_none_or(|ratio| found.compare(ratio).is_gt()) {
                let steps = self.circuit.iter().rev().copied();
                (*ratio, *best, improved) = (Some(found), Some(steps.collect()), true);
            }
        }
        Ok(improved)
    }

    fn label_along_policy(&mut self, ratio: Ratio<Z>) {
        let (labels, stale) = (&mut self.labels[..], &mut self.stale[..]);
        for &node in self.order.iter().rev() {
            let (from, link) = (self.parents[node as usize], &self.choices[node as usize]);
            let label = labels[from as usize] + self.network.gain(link, ratio);
            stale[node as usize] |= label > labels[node as usize];
            labels[node as usize] = labels[node as usize].max(label);
        }
    }

    /// Raises labels for about `budget` arcs, and tells whether none can rise further.
    fn improve(&mut self, members: &[u32], ratio: Ratio<Z>, budget: usize) -> bool {
        let network = self.network;
        let mut queue = std::mem::take(&mut self.queue);
        let mut scanned = 0;
        while scanned == 0 || scanned < budget && !self.raised.is_empty() {
            // A long queue is cheaper to follow in the order of memory.
            if scanned == 0 || self.raised.len() > members.len() / 16 {
                queue.resize(members.len(), 0);
                let mut end = 0;
                for &node in members {
                    queue[end] = node;
                    end += usize::from(self.stale[node as usize]);
                }
                queue.truncate(end);
            } else {
                std::mem::swap(&mut queue, &mut self.raised);
            }
            self.raised.clear();
            scanned += 1 + self.scan(&queue, |start, link| start + network.gain(link, ratio));
        }
        self.queue = queue;
        self.raised.is_empty()
    }

    /// Lets each arc that leaves the nodes offer a label, given that of its start, and counts them.
    ///
    /// Most arcs offer less than the least label. They are sifted out in batches and without a
    /// branch, so that the loads from memory for the rest can overlap.
    fn scan(&mut self, nodes: &[u32], offer: impl Fn(Z, &Link) -> Z) -> usize {
        let network = self.network;
        let mut offers = std::mem::take(&mut self.offers);
        let batch: &mut [_; BATCH] = offers.first_chunk_mut().expect("the graph has an arc");
        let (mut scanned, mut count) = (0, 0);
        for &from in nodes {
            self.stale[from as usize] = false;
            let (start, links) = (self.labels[from as usize], network.leaving(from));
            scanned += links.len();
            for link in links {
                let label = offer(start, link);
                batch[count] = (label, from, link);
                count += usize::from(label > Z::ZERO);
                if count == BATCH {
                    self.accept(batch);
                    count = 0;
                }
            }
        }
        self.accept(&mut batch[..count]);
        self.offers = offers;
        scanned
    }

    fn accept(&mut self, offers: &mut [Offer<Z>]) {
        let (network, labels) = (self.network, &mut self.labels[..]);
        let mut count = 0;
        for next in 0..offers.len() {
            let offer @ (label, _, link) = offers[next];
            offers[count] = offer;
            count += usize::from(label > labels[link.to as usize]);
        }
        for &(label, from, link) in &offers[..count] {
            let to = link.to as usize;
            if label > labels[to] && network.is_inner(from, link) {
                (labels[to], self.parents[to], self.choices[to]) = (label, from, *link);
                if !std::mem::replace(&mut self.stale[to], true) {
                    self.raised.push(link.to);
                }
            }
        }
    }
}
