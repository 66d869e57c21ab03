//! The way back along each arc, by bidirectional searches.
//!
//! Each component has a hub on its cheapest circuit, and the way through the hub bounds every
//! search. Howard's potentials leave long runs of free arcs, along which a search would never stop,
//! so they are first replaced by ones that spread a circuit's cost over its arcs.

use super::Arc;
use super::dijkstra::Dijkstra;

/// A node's distances from and to the hub of its component.
#[derive(Clone, Copy)]
struct Hub {
    from: f64,
    to: f64,
}

/// The distance from each arc's head to its tail. Every arc must lie on a circuit.
pub(super) fn ways_back(
    potentials: &[f64],
    arcs: &[Arc],
    mut progress: impl FnMut(usize, usize),
) -> Vec<f64> {
    if arcs.is_empty() {
        return Vec::new();
    }
    let nodes = potentials.len();
    let mut forward = Dijkstra::new(nodes, arcs, |arc| (arc.from, arc.to));
    let mut backward = Dijkstra::new(nodes, arcs, |arc| (arc.to, arc.from));
    let mut hubs = hubs(&mut forward, &mut backward);
    let shifts = shifts(&mut forward, &mut backward, &hubs, potentials);
    forward.shift(|node| shifts[node]);
    backward.shift(|node| -shifts[node]);
    for (hub, shift) in hubs.iter_mut().zip(&shifts) {
        (hub.from, hub.to) = (hub.from - shift, hub.to + shift);
    }

    let mut order: Vec<_> = (0..arcs.len()).collect();
    order.sort_by_key(|&arc| arcs[arc].to);
    let (mut back, mut done) = (vec![0.0; arcs.len()], 0);
    for entries in order.chunk_by(|&a, &b| arcs[a].to == arcs[b].to) {
        let head = arcs[entries[0]].to;
        forward.clear();
        forward.label(head, 0.0);
        for &arc in entries {
            let tail = arcs[arc].from;
            let searches = [&mut forward, &mut backward];
            let distance = meet(searches, &hubs, (head, tail), entries.len());
            back[arc] = (distance - shifts[head] + shifts[tail]).max(0.0);
        }
        done += entries.len();
        progress(done, arcs.len());
    }
    back
}

/// The distance from `head` to `tail`. The forward search is under way and serves `users` arcs, so
/// it does that many times the work of the backward one.
fn meet(
    [forward, backward]: [&mut Dijkstra; 2],
    hubs: &[Hub],
    (head, tail): (usize, usize),
    users: usize,
) -> f64 {
    backward.clear();
    backward.label(tail, 0.0);
    let (start, end) = (hubs[head], hubs[tail]);
    let mut best = forward.distance[tail].min(start.to + end.from);
    while forward.reach() + backward.reach() < best {
        if forward.next_work() <= backward.next_work() * users {
            forward.advance(|node, distance| {
                best = best.min(distance + backward.distance[node]);
                distance < start.to + hubs[node].from
            });
        } else {
            let reach = forward.reach();
            backward.advance(|node, distance| {
                best = best.min(distance + forward.distance[node]);
                distance + reach < best && {
                    let Hub { from, to } = hubs[node];
                    let least_rest = (from - start.from).max(start.to - to);
                    distance + least_rest < best && distance < to + end.from
                }
            });
        }
    }
    best
}

fn hubs(forward: &mut Dijkstra, backward: &mut Dijkstra) -> Vec<Hub> {
    let mut walked = vec![false; forward.distance.len()];
    for start in 0..walked.len() {
        if forward.distance[start].is_finite() {
            continue;
        }
        // The cheapest arcs into the nodes are those of Howard's policy, which ends in a circuit.
        let mut hub = start;
        while !std::mem::replace(&mut walked[hub], true)
            && let Some(step) = backward
                .steps(hub)
                .iter()
                .min_by(|a, b| a.1.total_cmp(&b.1))
        {
            hub = step.0;
        }
        for search in [&mut *forward, &mut *backward] {
            search.label(hub, 0.0);
            search.finish();
        }
    }
    let distances = forward.distance.iter().zip(&backward.distance);
    distances.map(|(&from, &to)| Hub { from, to }).collect()
}

/// The mean of four potentials, under which an arc is free only if it is free under all. The
/// distances from and to the hub suit a line. Those from and to the nearest of all nodes, at the
/// costs before Howard's `potentials`, suit a ring.
fn shifts(
    forward: &mut Dijkstra,
    backward: &mut Dijkstra,
    hubs: &[Hub],
    potentials: &[f64],
) -> Vec<f64> {
    for (search, sign) in [(&mut *forward, 1.0), (&mut *backward, -1.0)] {
        let offsets = potentials.iter().map(|potential| sign * potential);
        let least = offsets.clone().fold(0.0, f64::min);
        search.clear();
        for (node, offset) in offsets.enumerate() {
            search.label(node, (offset - least).abs());
        }
        search.finish();
    }
    let nearest = forward.distance.iter().zip(&backward.distance);
    let mean = |(hub, (from, to)): (&Hub, (&f64, &f64))| (hub.from - hub.to + (from - to)) / 4.0;
    hubs.iter().zip(nearest).map(mean).collect()
}
