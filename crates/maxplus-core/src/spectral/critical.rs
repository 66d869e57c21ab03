//! The critical graph and its cyclicity.

use super::classes::{Classes, Rank};
use super::howard::Howard;
use super::integer::{Integer, TooNarrow, widening};
use super::network::{Link, Network};
use crate::Error;
use crate::components::Components;
use crate::grouping::grouped;

/// The arcs that lie on a circuit of the best ratio.
///
/// With `i64` weights it is exact. With floats a circuit also counts if only the rounding of the
/// weights on and near it can tell it from the best, as 0.1 + 0.2 from 0.3.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CriticalGraph {
    arcs: Vec<usize>,
    ends: Vec<(usize, usize)>,
    components: Vec<Vec<usize>>,
    periods: Vec<u64>,
}

/// An arc that may be critical.
#[derive(Clone, Copy, Default)]
struct Candidate {
    from: u32,
    link: Link,
    /// By how much the arc fails to raise the label at its end.
    slack: f64,
    /// How far rounding may have moved its gain.
    doubt: f64,
}

impl CriticalGraph {
    /// The circuits of each component that reach the rank given for it.
    pub(super) fn new(network: &Network, classes: &Classes, ranks: &[Rank]) -> Self {
        let mut arcs = widening!(tight_arcs(network, classes, ranks));
        let parts = keep_circuits(network.node_count(), &mut arcs);
        arcs.sort_unstable_by_key(|arc| arc.link.index);
        let (starts, links) = grouped(parts.of.len(), arcs.iter().map(|arc| (arc.from, arc.link)));
        let leaving = |node: u32| &links[starts[node as usize]..starts[node as usize + 1]];
        let mut critical: Vec<_> = (parts.iter())
            .filter(|members| !leaving(members[0]).is_empty())
            .collect();
        critical.sort_unstable_by_key(|members| members[0]);
        let mut depths = vec![None; parts.of.len()];
        let widened = |members: &&[u32]| members.iter().map(|&node| node as usize).collect();
        let ends = |arc: &Candidate| (arc.from as usize, arc.link.to as usize);
        Self {
            arcs: arcs.iter().map(|arc| arc.link.index as usize).collect(),
            ends: arcs.iter().map(ends).collect(),
            components: critical.iter().map(widened).collect(),
            periods: (critical.iter())
                .map(|members| period(members[0], leaving, &mut depths))
                .collect(),
        }
    }

    /// The critical arcs by their place in the input, in ascending order.
    pub fn arcs(&self) -> &[usize] {
        &self.arcs
    }

    /// The nodes (from, to) of each of [`arcs`](Self::arcs). In a matrix, that is entry (to, from).
    pub fn ends(&self) -> &[(usize, usize)] {
        &self.ends
    }

    /// The critical nodes by strongly connected component, in ascending order.
    pub fn components(&self) -> &[Vec<usize>] {
        &self.components
    }

    /// The least common multiple, over the components, of the greatest common divisor of the
    /// tokens on their circuits; 1 if there is no circuit. An arc of a matrix holds one token.
    ///
    /// For an irreducible matrix it is the least c with A^(k+c) = λ^c ⊗ A^k for all large k.
    ///
    /// # Errors
    ///
    /// [`Error::Overflow`] if it exceeds `u64::MAX`.
    pub fn cyclicity(&self) -> Result<u64, Error> {
        let lcm = |a: u64, &b: &u64| (a / gcd(a, b)).checked_mul(b);
        self.periods.iter().try_fold(1, lcm).ok_or(Error::Overflow)
    }
}

/// The arcs whose slack is within the doubt of the paths that label their ends.
fn tight_arcs<Z: Integer>(
    network: &Network,
    classes: &Classes,
    ranks: &[Rank],
) -> Result<Vec<Candidate>, TooNarrow> {
    let mut howard = Howard::<Z>::new(network)?;
    let ratios = classes.ratios::<Z>(network)?;
    // Once for the weights as they were written, and once for the arithmetic that made them.
    let error = |link: &Link| 2.0 * network.roundoff * link.size();
    let ratio_doubts: Vec<_> = (classes.circuits.iter().zip(&ratios))
        .map(|(circuit, ratio)| {
            circuit.iter().map(|(_, link)| error(link)).sum::<f64>() / ratio.tokens as f64
        })
        .collect();
    let mut path_doubts = vec![0.0; network.node_count()];
    let mut arcs = Vec::new();
    for (component, members) in network.components.iter().enumerate() {
        let Some(rank) = classes.ranks[component].and(ranks[component]) else {
            continue;
        };
        let ratio = ratios[rank];
        let doubt = |link: &Link| error(link) + ratio_doubts[rank] * f64::from(link.tokens);
        howard.search(members, Some(ratio))?;
        howard.sum_along_paths(members, &mut path_doubts, doubt)?;
        // Most slacks are so far above every doubt that they need not be turned into floats.
        let paths = members.iter().map(|&node| path_doubts[node as usize]);
        let most = 2.0 * paths.fold(0.0, f64::max) + doubt(&network.heaviest());
        let far = network.gain_bound(most, ratio);
        network.within(members).for_each(|(from, link)| {
            let ends = [from as usize, link.to as usize];
            let [start, end] = ends.map(|node| howard.labels[node]);
            let slack = end - start - network.gain(&link, ratio);
            if far.is_some_and(|far| slack > far) {
                return;
            }
            let (slack, doubt) = (network.to_f64(slack, ratio), doubt(&link));
            if slack <= path_doubts[ends[0]] + doubt + path_doubts[ends[1]] {
                arcs.push(Candidate {
                    from,
                    link,
                    slack,
                    doubt,
                });
            }
        });
    }
    Ok(arcs)
}

/// Keeps the arcs on circuits, and returns the components that they form.
///
/// A huge weight on the way to a circuit says nothing of the circuit itself, so an arc also goes if
/// its slack exceeds the doubt that any circuit of its component can gather. That may split the
/// component and lower the bound again.
fn keep_circuits(nodes: usize, arcs: &mut Vec<Candidate>) -> Components {
    loop {
        let parts = Components::from_arcs(nodes, arcs.iter().map(|arc| (arc.from, arc.link.to)));
        let part = |node: u32| parts.of[node as usize] as usize;
        arcs.retain(|arc| part(arc.from) == part(arc.link.to));
        let mut greatest = vec![0.0; nodes];
        for arc in &*arcs {
            greatest[arc.from as usize] = arc.doubt.max(greatest[arc.from as usize]);
        }
        let sum = |members: &[u32]| members.iter().map(|&node| greatest[node as usize]).sum();
        let bounds: Vec<f64> = parts.iter().map(sum).collect();
        let before = arcs.len();
        arcs.retain(|arc| arc.slack <= bounds[part(arc.from)]);
        if arcs.len() == before {
            return parts;
        }
    }
}

/// The greatest common divisor of the tokens on the circuits of the component of `root`.
fn period<'a>(root: u32, leaving: impl Fn(u32) -> &'a [Link], depths: &mut [Option<u64>]) -> u64 {
    depths[root as usize] = Some(0);
    let mut stack = vec![(root, 0)];
    let mut period = 0;
    while let Some((from, start)) = stack.pop() {
        for link in leaving(from) {
            let depth = start + u64::from(link.tokens);
            if let Some(known) = depths[link.to as usize] {
                period = gcd(depth.abs_diff(known), period);
            } else {
                depths[link.to as usize] = Some(depth);
                stack.push((link.to, depth));
            }
        }
    }
    period
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
