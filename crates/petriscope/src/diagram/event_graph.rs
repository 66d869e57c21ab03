use maxplus_core::{EventGraph, MaxPlus, SteadyState};

use super::{Diagram, Edge, Node};
use crate::text::rounded;

impl Diagram {
    /// Events as boxes, inputs as ovals, and places as arrows that show their delay and tokens.
    /// The bottleneck of `steady`, which must be this graph's, is marked.
    pub fn of_event_graph(graph: &EventGraph<MaxPlus>, steady: &SteadyState) -> Self {
        let mut order = graph.firing_order().to_vec();
        order.sort_by_key(|&event| !graph.events()[event].is_input());
        let mut node_of = vec![0; order.len()];
        for (node, &event) in order.iter().enumerate() {
            node_of[event] = node;
        }
        let nodes = order.iter().map(|&event| Node {
            label: graph.events()[event].name().into(),
            round: graph.events()[event].is_input(),
            marked: false,
        });
        let edges = graph.places().iter().map(|place| Edge {
            from: node_of[place.from],
            to: node_of[place.to],
            label: rounded(place.delay.get(), 4) + &tokens(place.tokens),
            marked: false,
        });
        let others = if steady.is_tied() { " and others" } else { "" };
        let headline = match steady.cycle_time() {
            Some(time) => format!(
                "Cycle time {}, set by the red circuit{others}",
                rounded(time, 6)
            ),
            None => "No circuit".into(),
        };
        let mut diagram = Self {
            caption: vec![headline, "Arrows show mean delays; ● is a token".into()],
            nodes: nodes.collect(),
            edges: edges.collect(),
        };
        for &place in steady.bottleneck_places() {
            diagram.edges[place].marked = true;
            diagram.nodes[diagram.edges[place].from].marked = true;
        }
        diagram
    }
}

fn tokens(count: u32) -> String {
    match count {
        0 => String::new(),
        1..=3 => format!(" {}", "●".repeat(count as usize)),
        _ => format!(" ●×{count}"),
    }
}
