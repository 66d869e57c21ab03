//! Every circuit of a small graph.

use std::cmp::Ordering;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) type Arc<W = i64> = (usize, usize, W, u32);

pub(crate) fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub(crate) fn reweighted<W>(arcs: &[Arc], weight: impl Fn(i64) -> W) -> Vec<Arc<W>> {
    let arc = |&(from, to, w, tokens): &Arc| (from, to, weight(w), tokens);
    arcs.iter().map(arc).collect()
}

/// The arcs of each elementary circuit, from its least node.
pub(crate) fn circuits(arcs: &[Arc]) -> Vec<Vec<usize>> {
    let mut paths: Vec<_> = (0..arcs.len()).map(|arc| vec![arc]).collect();
    let mut circuits = Vec::new();
    while let Some(path) = paths.pop() {
        let (start, end) = (arcs[path[0]].0, arcs[path[path.len() - 1]].1);
        if end == start {
            circuits.push(path);
        } else if end > start && path.iter().all(|&arc| arcs[arc].0 != end) {
            let onward = (0..arcs.len()).filter(|&arc| arcs[arc].0 == end);
            paths.extend(onward.map(|arc| [&path[..], &[arc]].concat()));
        }
    }
    circuits
}

/// (weight, tokens).
pub(crate) fn totals(arcs: &[Arc], circuit: &[usize]) -> (i64, u32) {
    let add = |(w, t), &arc: &usize| (w + arcs[arc].2, t + arcs[arc].3);
    circuit.iter().fold((0, 0), add)
}

pub(crate) fn ratio(arcs: &[Arc], circuit: &[usize]) -> f64 {
    let (weight, tokens) = totals(arcs, circuit);
    weight as f64 / f64::from(tokens)
}

fn compare(arcs: &[Arc], a: &[usize], b: &[usize]) -> Ordering {
    let (a, b) = (totals(arcs, a), totals(arcs, b));
    (i128::from(a.0) * i128::from(b.1)).cmp(&(i128::from(b.0) * i128::from(a.1)))
}

/// The circuits of the greatest ratio.
pub(crate) fn critical(arcs: &[Arc]) -> Vec<Vec<usize>> {
    let mut all = circuits(arcs);
    if let Some(best) = all.iter().max_by(|a, b| compare(arcs, a, b)).cloned() {
        all.retain(|circuit| compare(arcs, circuit, &best).is_eq());
    }
    all
}

/// Whether a path, perhaps empty, leads from one node to another.
pub(crate) fn leads(arcs: &[Arc], from: usize, to: usize) -> bool {
    let mut reached = vec![from];
    let leaves = |arc: &Arc, set: &[usize]| set.contains(&arc.0) && !set.contains(&arc.1);
    while let Some(arc) = arcs.iter().find(|arc| leaves(arc, &reached)) {
        reached.push(arc.1);
    }
    reached.contains(&to)
}
