//! The maximum cycle ratio of a ring with four random arcs from each node.

use std::hint::black_box;

use anyhow::{Context, Result};
use maxplus_core::Digraph;

use super::uniform;
use crate::agreement::agree;
use crate::child::Child;
use crate::install;
use crate::race::{Contender, Timing, race};

const DEGREE: usize = 5;

/// With one token on each arc, since LEMON knows only the mean.
pub fn mean(nodes: usize) -> Result<Timing> {
    median(nodes, 1, beside_both)
}

/// With one to four tokens on each arc.
pub fn ratio(nodes: usize) -> Result<Timing> {
    median(nodes, 4, beside_boost)
}

/// The number of rounds varies severalfold between graphs, so where time allows five are raced.
fn median(nodes: usize, tokens: u32, compare: fn(&Graph) -> Result<Timing>) -> Result<Timing> {
    let seeds = 0..if nodes <= 100_000 { 5 } else { 1 };
    let timings = seeds.map(|seed| compare(&Graph::new(nodes, tokens, seed)));
    let mut timings = timings.collect::<Result<Vec<_>>>()?;
    timings.sort_by(|a, b| a.ratio.total_cmp(&b.ratio));
    Ok(timings.swap_remove(timings.len() / 2))
}

fn beside_both(graph: &Graph) -> Result<Timing> {
    let nodes = graph.nodes;
    let (mut lemon, mut boost) = (graph.lemon()?, graph.boost()?);
    let mut ours = || graph.ours();
    // Once calls take seconds, one of each tells which peer is the faster.
    let (lemon_time, boost_time) = (lemon.time(1)?, boost.time(1)?);
    let timing = if boost_time > 1.0 + 2.0 * lemon_time {
        race(nodes, &mut ours, [("LEMON", &mut lemon)])?
    } else {
        race(
            nodes,
            &mut ours,
            [("LEMON", &mut lemon), ("Boost", &mut boost)],
        )?
    };
    graph.check(&mut lemon).context("LEMON")?;
    graph.check(&mut boost).context("Boost")?;
    Ok(timing)
}

fn beside_boost(graph: &Graph) -> Result<Timing> {
    let mut boost = graph.boost()?;
    let timing = race(graph.nodes, &mut || graph.ours(), [("Boost", &mut boost)])?;
    graph.check(&mut boost)?;
    Ok(timing)
}

/// Arcs in the order of their sources, which both peers' static graphs need.
struct Graph {
    nodes: usize,
    arcs: Vec<(usize, usize, f64, u32)>,
}

impl Graph {
    fn new(nodes: usize, most_tokens: u32, seed: u64) -> Self {
        let count = DEGREE * nodes;
        let targets = uniform(count, 0.0..nodes as f64, 3 * seed + 1);
        let weights = uniform(count, 0.0..100.0, 3 * seed + 2);
        let tokens = uniform(count, 0.0..most_tokens.into(), 3 * seed + 3);
        let arc = |arc: usize| {
            let from = arc / DEGREE;
            let to = match arc % DEGREE {
                0 => (from + 1) % nodes,
                _ => targets[arc] as usize,
            };
            (from, to, weights[arc], 1 + tokens[arc] as u32)
        };
        let arcs = (0..count).map(arc).collect();
        Self { nodes, arcs }
    }

    /// Building the graph finds its components, so it counts for us, though not for the peers.
    fn ours(&self) -> Result<f64> {
        let graph = Digraph::new(self.nodes, black_box(&self.arcs).iter().copied())?;
        Ok(graph.max_cycle_ratio()?.context("no circuit")?.ratio())
    }

    fn check(&self, peer: &mut Child) -> Result<()> {
        let [theirs] = peer.answer()?;
        agree(&[self.ours()?], &theirs, 1e-9)
    }

    fn lemon(&self) -> Result<Child> {
        self.start("howard_lemon", "lemon=1.3.1")
    }

    fn boost(&self) -> Result<Child> {
        self.start("howard_boost", "libboost-headers=1.91.0")
    }

    fn start(&self, program: &str, package: &str) -> Result<Child> {
        let arcs = self.arcs.iter();
        let (from, to, weights, tokens): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = arcs
            .map(|&(from, to, weight, tokens)| (from as f64, to as f64, weight, f64::from(tokens)))
            .collect();
        let input = [&[self.nodes as f64], &from[..], &to, &weights, &tokens];
        Child::start(install::cpp(program, package)?, &input)
    }
}
