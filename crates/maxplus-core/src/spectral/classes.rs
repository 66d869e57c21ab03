//! The best circuit of each strongly connected component.

use super::howard::Howard;
use super::integer::{Integer, TooNarrow, widening};
use super::network::{Network, Ratio, Step};
use crate::{Circuit, Direction, Error, Weight};

/// A ratio by its place among those of a graph, from the least. `None` is below them all.
pub(super) type Rank = Option<usize>;

/// The components of a graph, ranked by their greatest cycle ratio.
#[derive(Clone, Debug)]
pub(super) struct Classes {
    /// A circuit for each rank.
    pub(super) circuits: Vec<Vec<Step>>,
    /// The ratio of each rank, rounded.
    pub(super) values: Vec<f64>,
    /// The rank of each component.
    pub(super) ranks: Vec<Rank>,
    /// For each component with a circuit, a node on its best one.
    pub(super) roots: Vec<u32>,
}

impl Classes {
    /// Every circuit must hold a token.
    pub(super) fn new(network: &Network) -> Self {
        widening!(rank(network))
    }

    /// The rank of the greatest ratio.
    pub(super) fn top(&self) -> Rank {
        self.circuits.len().checked_sub(1)
    }

    /// A circuit of the greatest ratio, in a network whose weights were oriented by `D`.
    pub(super) fn best_circuit<W: Weight, D: Direction>(
        &self,
        network: &Network,
    ) -> Result<Option<Circuit<W>>, Error> {
        let circuit = |steps: &Vec<Step>| Circuit::new::<D>(network, steps);
        self.circuits.last().map(circuit).transpose()
    }

    /// The same rank for every component.
    pub(super) fn all_at(&self, rank: Rank) -> Vec<Rank> {
        vec![rank; self.ranks.len()]
    }

    pub(super) fn ratios<Z: Integer>(&self, network: &Network) -> Result<Vec<Ratio<Z>>, TooNarrow> {
        let ratios = self.circuits.iter().map(|circuit| network.ratio(circuit));
        ratios.collect()
    }

    /// For each component, the greatest rank of those that lead to it, itself included.
    pub(super) fn upstream(&self, network: &Network) -> Vec<Rank> {
        let mut ranks = self.ranks.clone();
        for (from, to) in network.components.iter().flat_map(|c| joins(network, c)) {
            ranks[to] = ranks[to].max(ranks[from]);
        }
        ranks
    }

    /// For each component, its rank if it leads to no greater one.
    pub(super) fn dominant(&self, network: &Network) -> Vec<Rank> {
        let mut below = self.ranks.clone();
        let backwards = network.components.iter().rev();
        for (from, to) in backwards.flat_map(|c| joins(network, c)) {
            below[from] = below[from].max(below[to]);
        }
        let pairs = self.ranks.iter().zip(below);
        pairs
            .map(|(&own, below)| own.filter(|_| own == below))
            .collect()
    }
}

/// The components at both ends of each arc that leaves one of `members`.
fn joins<'a>(network: &'a Network, members: &'a [u32]) -> impl Iterator<Item = (usize, usize)> {
    let from = network.component(members[0]);
    let links = members.iter().flat_map(|&node| network.leaving(node));
    links.map(move |link| (from, network.component(link.to)))
}

fn rank<Z: Integer>(network: &Network) -> Result<Classes, TooNarrow> {
    let mut howard = Howard::<Z>::new(network)?;
    let mut found = Vec::new();
    for (component, members) in network.components.iter().enumerate() {
        if let Some(circuit) = howard.search(members, None)? {
            found.push((network.ratio::<Z>(&circuit)?, component, circuit));
        }
    }
    found.sort_by(|a, b| a.0.compare(b.0));
    let mut classes = Classes {
        circuits: Vec::new(),
        values: Vec::new(),
        ranks: vec![None; network.components.iter().len()],
        roots: found.iter().map(|(.., circuit)| circuit[0].0).collect(),
    };
    let mut previous = None;
    for (ratio, component, circuit) in found {
        if (previous.replace(ratio)).is_none_or(|previous| previous.compare(ratio).is_lt()) {
            classes.circuits.push(circuit);
            classes.values.push(network.to_f64(ratio.weight, ratio));
        }
        classes.ranks[component] = classes.top();
    }
    Ok(classes)
}
