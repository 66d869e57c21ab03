//! Shapes on which recursion would overflow the stack, and a round per node would never end.

use maxplus_core::Digraph;

use crate::oracle::{Arc, reweighted};

const MILLION: usize = 1_000_000;

/// A scrambled number below 1000.
fn noise(seed: usize) -> i64 {
    let mixed = (seed as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32).cast_signed() % 1000
}

/// The answer for a strongly connected graph is proved by a circuit and potentials that no arc beats.
fn certify(nodes: usize, arcs: &[Arc]) {
    let graph = Digraph::new(nodes, arcs.iter().copied()).unwrap();
    let best = graph.max_cycle_ratio().unwrap().unwrap();
    let steps = || best.arcs().iter().map(|&arc| arcs[arc]);
    let mut joints = steps().zip(steps().cycle().skip(1));
    assert!(joints.all(|(arc, next)| arc.1 == next.0));
    assert_eq!(steps().map(|arc| arc.2).sum::<i64>(), best.weight());
    let times = graph.cycle_times().unwrap();
    for &(from, to, weight, tokens) in arcs {
        let [start, end] = [from, to].map(|node| times[node].unwrap().potential);
        assert!(start + weight as f64 - best.ratio() * f64::from(tokens) <= end + 1e-6);
    }
}

#[test]
fn a_chain_has_no_circuit() {
    let chain = Digraph::new(MILLION, (1..MILLION).map(|v| (v - 1, v, 1.0, 0))).unwrap();
    assert_eq!(chain.max_cycle_ratio(), Ok(None));
    assert!(chain.cycle_times().unwrap().iter().all(Option::is_none));
}

#[test]
fn a_ring_is_its_own_critical_graph() {
    let arc = |v| ((v + 1) % MILLION, v, noise(v), 1);
    let ring: Vec<_> = (0..MILLION).map(arc).collect();
    certify(MILLION, &ring);
    let decimal = Digraph::new(MILLION, reweighted(&ring, |w| w as f64 / 10.0)).unwrap();
    assert_eq!(decimal.critical_graph().unwrap().cyclicity(), Ok(1_000_000));
}

#[test]
fn two_way_lines_and_rings_are_solved() {
    let n = MILLION / 5;
    let line = |v| {
        [
            (v - 1, v, noise(v), 0),
            (v, v - 1, 0, 2),
            (v, v, noise(v), 1),
        ]
    };
    certify(n, &(1..n).flat_map(line).collect::<Vec<_>>());
    let ring = |v| {
        [
            ((v + 1) % n, v, 2000, 1),
            (v, (v + 1) % n, 1001 + noise(v), 1),
        ]
    };
    certify(n, &(0..n).flat_map(ring).collect::<Vec<_>>());
}

#[test]
fn a_grid_is_solved() {
    let side = 300;
    let pairs = (0..side * side).flat_map(|v| [(v, v + 1), (v, v + side)]);
    let both = pairs.flat_map(|(u, v)| [(u, v % (side * side)), (v % (side * side), u)]);
    let arcs = both.enumerate().map(|(a, (u, v))| (u, v, noise(a), 1));
    certify(side * side, &arcs.collect::<Vec<_>>());
}

#[test]
fn an_offset_blurs_no_critical_graph() {
    let n = 50_000;
    let ends = |a: usize| (a % n, (a % n * (1 + a / n * 7919) + 1) % n);
    let arc = |a| (ends(a).0, ends(a).1, noise(a), 1);
    let arcs: Vec<_> = (0..5 * n).map(arc).collect();
    certify(n, &arcs);
    let moved = Digraph::new(n, reweighted(&arcs, |w| 1e9 + w as f64 / 100.0)).unwrap();
    let exact = Digraph::new(n, arcs).unwrap();
    assert_eq!(moved.critical_graph(), exact.critical_graph());
}

#[test]
fn a_one_way_grid_with_one_token_is_solved() {
    let (side, n) = (400, 160_000);
    let pairs = (0..n).flat_map(|v| [(v + 1, v), (v + side, v)]);
    let inner = pairs.filter(|&(from, _)| from < n).enumerate();
    let arcs = inner.map(|(a, (from, to))| (from, to, noise(a), 0));
    certify(n, &arcs.chain([(0, n - 1, 0, 1)]).collect::<Vec<_>>());
}

#[test]
fn whole_weights_leave_no_doubt_however_long_the_circuit() {
    const N: usize = 10_000;
    let pair = |i| [1000.0_f32, 999.0].map(|weight| (i, (i + 1) % N, weight, 1));
    let graph = Digraph::new(N, (0..N).flat_map(pair)).unwrap();
    assert_eq!(graph.critical_graph().unwrap().arcs().len(), N);
}
