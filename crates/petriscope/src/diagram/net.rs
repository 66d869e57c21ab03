use std::collections::VecDeque;

use ppn_engine::{Arc, Kind, Memory, Net, Servers, Transition};

use super::{Diagram, Edge, Node, Shape, Tip, dots};
use crate::text::{is_constant, mean_delay, rounded};

/// The most characters in a line beside a transition, unless one word is longer.
const WIDTH: usize = 48;

impl Diagram {
    /// Places as circles and transitions as bars, with double lines for those of the numerical subnet
    /// (Chiachío et al., Fig. 6). Beside each stand its name and whatever is not the default.
    pub fn of_net(net: &Net) -> Self {
        let mut nodes = places(net);
        let first = nodes.len();
        let mut edges = Vec::new();
        for (index, transition) in net.transitions().iter().enumerate() {
            nodes.push(Node {
                shape: Shape::Bar {
                    solid: transition.is_immediate() && transition.kind() == Kind::Symbolic,
                },
                double: transition.kind() != Kind::Symbolic,
                notes: notes(transition),
                ..Node::default()
            });
            edges.extend(arcs(net, transition, first + index));
        }

        let symbolic = net.symbolic_places().iter().map(|p| *p.initial() > 0);
        let numerical = net.numerical_places().iter();
        let held: Vec<_> = symbolic
            .chain(numerical.map(|p| !p.initial().is_empty()))
            .collect();
        let order = page_order(nodes.len(), &edges, &held);
        let mut node_of = vec![0; order.len()];
        for (position, &node) in order.iter().enumerate() {
            node_of[node] = position;
        }
        for edge in &mut edges {
            (edge.from, edge.to) = (node_of[edge.from], node_of[edge.to]);
        }
        let nodes = order.iter().map(|&node| std::mem::take(&mut nodes[node]));
        Self {
            caption: caption(net, &edges),
            nodes: nodes.collect(),
            edges,
        }
    }
}

/// The symbolic places and then the numerical ones.
fn places(net: &Net) -> Vec<Node> {
    let symbolic = net.symbolic_places().iter().map(|place| {
        let capacity = place.capacity().map(|most| format!("capacity {most}"));
        Node {
            label: dots(*place.initial()).unwrap_or_else(|| place.initial().to_string()),
            notes: [place.name().into()].into_iter().chain(capacity).collect(),
            shape: Shape::Circle,
            ..Node::default()
        }
    });
    let numerical = net.numerical_places().iter().map(|place| Node {
        label: if place.initial().is_empty() { "" } else { "f" }.into(),
        notes: vec![place.name().into()],
        shape: Shape::Circle,
        double: true,
        ..Node::default()
    });
    symbolic.chain(numerical).collect()
}

fn notes(transition: &Transition) -> Vec<String> {
    let guard = transition
        .guard()
        .map(|guard| guard.text().unwrap_or("a closure holds"));
    let delay = transition.delay().map(|delay| {
        let mean = mean_delay(delay, 4);
        if is_constant(delay) {
            return format!("delay {mean}");
        }
        let law = delay.to_string();
        match law.split_once('(') {
            Some((family, _)) if law.len() > WIDTH => format!("delay {family}, mean {mean}"),
            _ => format!("delay {law}"),
        }
    });
    let (priority, weight) = (transition.priority(), transition.weight());
    let remarks = [
        guard.map(|text| format!("if {text}")),
        transition.density().map(|_| "with a density".into()),
        transition
            .sensor()
            .map(|sensor| format!("reads {}", sensor.column())),
        delay,
        match transition.servers() {
            Servers::Finite(1) => None,
            Servers::Finite(count) => Some(format!("{count} servers")),
            Servers::Infinite => Some("∞ servers".into()),
        },
        (transition.memory() == Memory::Age).then(|| "age memory".into()),
        (priority != 0).then(|| format!("priority {priority}")),
        (weight != 1.0).then(|| format!("weight {}", rounded(weight, 3))),
    ];
    let mut lines = vec![transition.name().to_owned()];
    for remark in remarks.iter().flatten() {
        lines.extend(textwrap::wrap(remark, WIDTH).into_iter().map(Into::into));
    }
    lines
}

fn arcs(net: &Net, transition: &Transition, node: usize) -> Vec<Edge> {
    let edge = |place, is_output, label, tip| Edge {
        from: if is_output { node } else { place },
        to: if is_output { place } else { node },
        label,
        tip,
        marked: false,
    };
    let (tokens, densities) = (transition.symbolic(), transition.numerical());
    let mut edges = Vec::new();
    for (arcs, is_output, tip) in [
        (&tokens.inputs[..], false, Tip::Arrow),
        (&tokens.outputs, true, Tip::Arrow),
        (transition.inhibitors(), false, Tip::Ring),
        (transition.tests(), false, Tip::Dot),
    ] {
        let label = |arc: &Arc<u64>| (arc.weight != 1).then(|| arc.weight.to_string());
        let edge = |arc: &Arc<u64>| edge(arc.place, is_output, label(arc).unwrap_or_default(), tip);
        edges.extend(arcs.iter().map(edge));
    }
    for (arcs, is_output) in [(&densities.inputs, false), (&densities.outputs, true)] {
        for arc in arcs {
            let label = (arc.weight != 1.0).then(|| rounded(arc.weight, 4));
            let place = net.symbolic_places().len() + arc.place;
            edges.push(edge(
                place,
                is_output,
                label.unwrap_or_default(),
                Tip::Arrow,
            ));
        }
    }
    let reset = |&place| edge(place, false, String::new(), Tip::TwoArrows);
    edges.extend(transition.resets().iter().map(reset));
    edges
}

fn caption(net: &Net, edges: &[Edge]) -> Vec<String> {
    let clock = if net.is_continuous() {
        "Continuous clock".into()
    } else {
        format!("Steps of {}", rounded(net.step_length(), 6))
    };
    let tips = [
        (Tip::Ring, "○ inhibits"),
        (Tip::Dot, "● tests"),
        (Tip::TwoArrows, "a double head resets"),
    ];
    let is_used = |tip| edges.iter().any(|edge| edge.tip == tip);
    let tips = tips.into_iter().filter(|tip| is_used(tip.0));
    let tips: Vec<_> = tips.map(|tip| tip.1).collect();
    let mut lines = vec![clock];
    if !net.numerical_places().is_empty() {
        lines.push("Double lines are numerical; f is a density".into());
    }
    if !tips.is_empty() {
        lines.push(format!("On an arc, {}", tips.join(", ")));
    }
    lines
}

/// An order that follows the flow from the places that `held` something at the start. A node comes
/// after all that feed it, and a cycle is cut at the place that was reached first.
fn page_order(count: usize, edges: &[Edge], held: &[bool]) -> Vec<usize> {
    let (mut waiting, mut fed) = (vec![0; count], vec![Vec::new(); count]);
    for edge in edges {
        if held.get(edge.to) != Some(&true) && edge.tip == Tip::Arrow {
            waiting[edge.to] += 1;
            fed[edge.from].push(edge.to);
        }
    }
    let mut ready: VecDeque<_> = (0..count).filter(|&node| waiting[node] == 0).collect();
    let (mut reached, mut rest) = (VecDeque::new(), 0..count);
    let (mut order, mut done) = (Vec::new(), vec![false; count]);
    while let Some(node) =
        (ready.pop_front().or_else(|| reached.pop_front())).or_else(|| rest.next())
    {
        if std::mem::replace(&mut done[node], true) {
            continue;
        }
        order.push(node);
        for &next in &fed[node] {
            waiting[next] -= 1;
            if waiting[next] == 0 {
                ready.push_back(next);
            } else if next < held.len() {
                reached.push_back(next);
            }
        }
    }
    order
}
