//! Longest paths from critical nodes, which are the eigenvectors and the potentials.

use std::collections::BinaryHeap;

use super::classes::{Classes, Rank};
use super::howard::Howard;
use super::integer::{Integer, TooNarrow, widening};
use super::network::Network;
use crate::Error;

/// How a node behaves in the long run: x(k) = potential + k · ratio solves the recurrence
/// x(to, k) = max (x(from, k − tokens) + weight) for all large k.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CycleTime {
    /// The greatest ratio of a circuit that leads to the node.
    pub ratio: f64,
    /// The greatest potential(from) + weight − ratio · tokens over the arcs that come from nodes
    /// with the same ratio. It is also called the bias.
    pub potential: f64,
}

/// The cycle time of each node that a circuit leads to.
pub(super) fn cycle_times(
    network: &Network,
    classes: &Classes,
) -> Result<Vec<Option<CycleTime>>, Error> {
    let ranks = classes.upstream(network);
    let sets_pace = |root: &u32| {
        let component = network.component(*root);
        ranks[component] == classes.ranks[component]
    };
    let sources: Vec<_> = classes.roots.iter().copied().filter(sets_pace).collect();
    longest_paths(network, classes, &ranks, &sources)
}

/// For each node, the greatest gain of a path from a source through components of one rank, at the
/// ratio of that rank. No component that is reached may hold a better circuit than its rank.
pub(super) fn longest_paths(
    network: &Network,
    classes: &Classes,
    ranks: &[Rank],
    sources: &[u32],
) -> Result<Vec<Option<CycleTime>>, Error> {
    let times = widening!(spread(network, classes, ranks, sources));
    let is_finite = |time: &CycleTime| time.ratio.is_finite() && time.potential.is_finite();
    let finite = times.iter().flatten().all(is_finite);
    finite.then_some(times).ok_or(Error::Overflow)
}

/// Dijkstra's algorithm in each component, on gains that Howard's labels make non-positive.
fn spread<Z: Integer>(
    network: &Network,
    classes: &Classes,
    ranks: &[Rank],
    sources: &[u32],
) -> Result<Vec<Option<CycleTime>>, TooNarrow> {
    let mut howard = Howard::<Z>::new(network)?;
    let ratios = classes.ratios::<Z>(network)?;
    let mut gains = vec![None; network.node_count()];
    let mut times = vec![None; network.node_count()];
    for &source in sources {
        gains[source as usize] = Some(Z::ZERO);
    }
    let mut heap = BinaryHeap::new();
    for (component, members) in network.components.iter().enumerate() {
        let reached = members.iter().any(|&node| gains[node as usize].is_some());
        let Some(rank) = ranks[component].filter(|_| reached) else {
            continue;
        };
        let ratio = ratios[rank];
        howard.search(members, Some(ratio))?;
        let entry = |node: u32, gain: Z| (gain - howard.labels[node as usize], node);
        let entries = members.iter();
        heap.extend(entries.filter_map(|&node| Some(entry(node, gains[node as usize]?))));
        while let Some((_, from)) = heap.pop() {
            let (None, Some(start)) = (times[from as usize], gains[from as usize]) else {
                continue;
            };
            times[from as usize] = Some(CycleTime {
                ratio: classes.values[rank],
                potential: network.to_f64(start, ratio),
            });
            for link in network.leaving(from) {
                let gain = start + network.gain(link, ratio);
                if Some(gain) <= gains[link.to as usize] {
                    continue;
                }
                let target = network.component(link.to);
                if ranks[target] == Some(rank) {
                    gains[link.to as usize] = Some(gain);
                }
                if target == component {
                    heap.push(entry(link.to, gain));
                }
            }
        }
    }
    Ok(times)
}
