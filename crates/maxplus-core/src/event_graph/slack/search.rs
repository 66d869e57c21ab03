//! The way back along each arc, by bidirectional searches.
//!
//! Each component has a hub on its cheapest circuit, and the way through the hub bounds every
//! search. Howard's potentials leave long runs of free arcs, along which a search would never stop,
//! so they are first replaced by ones that spread a circuit's cost over its arcs.
//!
//! A node with many arcs would make every search that meets it long. Once it has cost as much as a
//! search of the whole graph, that search bounds all ways through it, and it is closed.

use super::Arc;
use super::dijkstra::Dijkstra;

/// A node's distances from and to the hub of its component.
#[derive(Clone, Copy)]
struct Hub {
    from: f64,
    to: f64,
}

/// The node at which a forward search starts.
struct Head {
    hub: Hub,
    /// The arcs that share the search, which does that many times the work of a backward one.
    users: usize,
    /// None of their ways back is longer.
    horizon: f64,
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
    let through_hub = |arc: &Arc| hubs[arc.to].to + hubs[arc.from].from;
    let mut back: Vec<_> = arcs.iter().map(through_hub).collect();
    let mut done = 0;
    for entries in order.chunk_by(|&a, &b| arcs[a].to == arcs[b].to) {
        let head = Head {
            hub: hubs[arcs[entries[0]].to],
            users: entries.len(),
            horizon: entries.iter().map(|&arc| back[arc]).fold(0.0, f64::max),
        };
        forward.clear();
        forward.label(arcs[entries[0]].to, 0.0);
        for &arc in entries {
            let searches = [&mut forward, &mut backward];
            back[arc] = meet(searches, &hubs, &head, arcs[arc].from, back[arc]);
        }
        close_crowded([&mut forward, &mut backward], arcs, &mut back);
        done += entries.len();
        progress(done, arcs.len());
    }
    let unshifted = |(arc, back): (&Arc, f64)| (back - shifts[arc.to] + shifts[arc.from]).max(0.0);
    arcs.iter().zip(back).map(unshifted).collect()
}

/// Lowers each way `back` to that through any crowded node, and closes those nodes.
fn close_crowded([forward, backward]: [&mut Dijkstra; 2], arcs: &[Arc], back: &mut [f64]) {
    while let Some(node) = forward.crowded.pop().or_else(|| backward.crowded.pop()) {
        for search in [&mut *forward, &mut *backward] {
            search.clear();
            search.label(node, 0.0);
            search.finish();
            search.close(node);
        }
        for (arc, back) in arcs.iter().zip(&mut *back) {
            *back = back.min(backward.distance[arc.to] + forward.distance[arc.from]);
        }
    }
}

/// The distance from the head to `tail`, or `known` if no open way is shorter. The forward search
/// is under way.
fn meet(
    [forward, backward]: [&mut Dijkstra; 2],
    hubs: &[Hub],
    head: &Head,
    tail: usize,
    known: f64,
) -> f64 {
    backward.clear();
    backward.label(tail, 0.0);
    let (start, end) = (head.hub, hubs[tail]);
    let mut best = forward.distance[tail].min(known);
    while forward.reach() + backward.reach() < best {
        if forward.next_work() <= backward.next_work().saturating_mul(head.users) {
            forward.advance(head.horizon, |node, distance| {
                best = best.min(distance + backward.distance[node]);
                distance < start.to + hubs[node].from
            });
        } else {
            let reach = forward.reach();
            backward.advance(best - reach, |node, distance| {
                best = best.min(distance + forward.distance[node]);
                let Hub { from, to } = hubs[node];
                let least_rest = reach.max(from - start.from).max(start.to - to);
                distance + least_rest < best && distance < to + end.from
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
