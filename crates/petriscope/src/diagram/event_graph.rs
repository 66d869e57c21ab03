use maxplus_core::{EventGraph, SteadyState};
use particle_density::Distribution;

use super::{Diagram, Edge, Node, Shape, Tip, dots};
use crate::text::{is_constant, mean_delay, rounded};

impl Diagram {
    /// Events as boxes, inputs as ovals, and places as arrows that show their delay and tokens.
    /// The circuits that set the cycle time are marked. `steady` must be this graph's at mean delays.
    pub fn of_event_graph(graph: &EventGraph<Distribution>, steady: &SteadyState) -> Self {
        let order = page_order(graph);
        let mut node_of = vec![0; order.len()];
        for (node, &event) in order.iter().enumerate() {
            node_of[event] = node;
        }
        let nodes = order.iter().map(|&event| Node {
            label: graph.events()[event].name().into(),
            shape: if graph.events()[event].is_input() {
                Shape::Oval
            } else {
                Shape::Box
            },
            ..Node::default()
        });
        let edges = graph.places().iter().map(|place| Edge {
            from: node_of[place.from],
            to: node_of[place.to],
            label: mean_delay(&place.delay, 4) + &tokens(place.tokens),
            tip: Tip::Arrow,
            marked: false,
        });
        let others = if steady.is_tied() { "s, which tie" } else { "" };
        let constant = graph.places().iter().all(|place| is_constant(&place.delay));
        let delays = if constant { "delays" } else { "mean delays" };
        let headline = match steady.cycle_time() {
            Some(time) => format!(
                "Cycle time {}, set by the red circuit{others}",
                rounded(time, 6)
            ),
            None => "No circuit".into(),
        };
        let mut diagram = Self {
            caption: vec![headline, format!("Arrows show {delays}; ● is a token")],
            nodes: nodes.collect(),
            edges: edges.collect(),
        };
        for &place in steady.critical_places() {
            if let Some(edge) = diagram.edges.get_mut(place) {
                edge.marked = true;
                diagram.nodes[edge.from].marked = true;
            }
        }
        diagram
    }
}

/// An order in which every place with no token leads forward. It follows places while it can, so
/// that a line stays a line where it holds tokens.
fn page_order(graph: &EventGraph<Distribution>) -> Vec<usize> {
    let events = 0..graph.events().len();
    let waits = |event| graph.incoming(event).filter(|p| p.tokens == 0).count();
    let mut waiting: Vec<_> = events.clone().map(waits).collect();
    let mut next: Vec<_> = events.rev().collect();
    let (mut order, mut done) = (Vec::new(), vec![false; waiting.len()]);
    let mut inputs = graph.inputs();
    while let Some(event) = inputs.next().or_else(|| next.pop()) {
        if waiting[event] > 0 || std::mem::replace(&mut done[event], true) {
            continue;
        }
        order.push(event);
        let mut leaving: Vec<_> = graph.outgoing(event).collect();
        leaving.sort_by_key(|place| place.tokens);
        for place in leaving.into_iter().rev() {
            waiting[place.to] -= usize::from(place.tokens == 0);
            next.push(place.to);
        }
    }
    order
}

fn tokens(count: u32) -> String {
    match dots(count.into()) {
        Some(none) if none.is_empty() => none,
        Some(dots) => format!(" {dots}"),
        None => format!(" ●×{count}"),
    }
}
