//! Howard's policy iteration on one strongly connected component, in exact arithmetic.
//!
//! A policy gives each node one incoming arc. Evaluating it finds its best circuit, of ratio λ, and
//! labels each node with the gain Σ (weight − λ · tokens) of the policy's path to it. Improving it
//! takes any arc that raises a label. When none does, no circuit has a positive gain, so λ is the
//! maximum (Cochet-Terrasson et al., *Numerical computation of spectral elements
//! in max-plus algebra*).
//!
//! Two things differ from that paper. A path may start anywhere, so labels are at least 0 and a
//! change stays local. And improvement follows its own changes for as long as an evaluation takes,
//! so news crosses a chain in one round, not in a round per node.
//!
//! It terminates: λ only rises, through finitely many circuits. At one λ the labels are integers
//! that only rise, and paths bound them until the policy holds a better circuit.

use super::integer::{Integer, TooNarrow};
use super::network::{Link, Network, Ratio, Step};

/// The arcs that one improvement may scan, over those of the component.
const PASSES: usize = 2;

/// The state of the iteration, which serves each component in turn.
pub(super) struct Howard<'a, Z> {
    network: &'a Network,
    /// After a search, label(to) ≥ label(from) + gain on every arc of the component.
    pub(super) labels: Vec<Z>,
    policy: Vec<Step>,
    /// The component's nodes, each before the one that its policy comes from, but for circuits.
    order: Vec<u32>,
    children: Vec<u32>,
    /// Whether a node's label has changed since its arcs were scanned.
    stale: Vec<bool>,
    queues: [Vec<u32>; 2],
    circuit: Vec<Step>,
}

impl<'a, Z: Integer> Howard<'a, Z> {
    pub(super) fn new(network: &'a Network) -> Result<Self, TooNarrow> {
        network.fits::<Z>(1)?;
        let nodes = network.node_count();
        Ok(Self {
            network,
            labels: vec![Z::ZERO; nodes],
            policy: vec![Step::default(); nodes],
            order: Vec::new(),
            children: vec![0; nodes],
            stale: vec![false; nodes],
            queues: Default::default(),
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
        let arcs = self.choose_heaviest(members);
        if arcs == 0 {
            return Ok(None);
        }
        let (mut ratio, mut best) = (floor, None);
        let mut restart = true;
        loop {
            restart |= self.find_circuits(members, &mut ratio, &mut best)?;
            let ratio = ratio.expect("a policy has a circuit");
            if std::mem::take(&mut restart) {
                for &node in members {
                    (self.labels[node as usize], self.stale[node as usize]) = (Z::ZERO, true);
                }
            }
            self.label_along_policy(ratio);
            if self.improve(members, ratio, PASSES * arcs) {
                return Ok(best);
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
            let (from, link) = &self.policy[node as usize];
            if self.labels[node as usize] > Z::ZERO {
                sums[node as usize] = sums[*from as usize] + cost(link);
            }
        }
        Ok(())
    }

    /// Starts each node with its heaviest incoming arc, and counts the arcs.
    fn choose_heaviest(&mut self, members: &[u32]) -> usize {
        let mut arcs = 0;
        self.network.within(members).for_each(|(from, link)| {
            let (to, weight) = (link.to as usize, self.network.weight(&link, 1));
            if !self.stale[to] || weight > self.labels[to] {
                (self.labels[to], self.policy[to], self.stale[to]) = (weight, (from, link), true);
            }
            arcs += 1;
        });
        arcs
    }

    /// Orders the nodes, and tells whether a circuit of the policy has replaced the best so far.
    fn find_circuits(
        &mut self,
        members: &[u32],
        ratio: &mut Option<Ratio<Z>>,
        best: &mut Option<Vec<Step>>,
    ) -> Result<bool, TooNarrow> {
        let (policy, children) = (&self.policy[..], &mut self.children[..]);
        for &node in members {
            children[policy[node as usize].0 as usize] += 1;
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
            let parent = policy[order[peeled] as usize].0;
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
                self.circuit.push(policy[node as usize]);
                node = policy[node as usize].0;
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
            let (from, link) = &self.policy[node as usize];
            let label = labels[*from as usize] + self.network.gain(link, ratio);
            stale[node as usize] |= label > labels[node as usize];
            labels[node as usize] = labels[node as usize].max(label);
        }
    }

    /// Raises labels for about `budget` arcs, and tells whether none can rise further.
    fn improve(&mut self, members: &[u32], ratio: Ratio<Z>, budget: usize) -> bool {
        let network = self.network;
        let component = network.component(members[0]);
        let (labels, stale) = (&mut self.labels[..], &mut self.stale[..]);
        let [queue, next] = &mut self.queues;
        let mut scanned = 0;
        while scanned < budget {
            // A long queue is cheaper to follow in the order of memory.
            if scanned == 0 || next.len() > members.len() / 16 {
                queue.clear();
                queue.extend(members.iter().filter(|&&node| stale[node as usize]));
            } else {
                std::mem::swap(queue, next);
            }
            next.clear();
            for &from in &*queue {
                stale[from as usize] = false;
                let (start, links) = (labels[from as usize], network.leaving(from));
                scanned += links.len();
                for link in links {
                    let (to, label) = (link.to as usize, start + network.gain(link, ratio));
                    if label > labels[to] && network.component(link.to) == component {
                        (labels[to], self.policy[to]) = (label, (from, *link));
                        if !std::mem::replace(&mut stale[to], true) {
                            next.push(link.to);
                        }
                    }
                }
            }
            if next.is_empty() {
                return true;
            }
        }
        false
    }
}
