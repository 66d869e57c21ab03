//! A layered layout: each edge has a slot in every row that it crosses.
//!
//! layout-rs untangles and places the slots. Its own layering is not used, since it looks for
//! cycles by walking every path, in exponential time.

use layout::adt::dag::{DAG, NodeHandle};
use layout::core::base::Orientation;
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use layout::topo::optimizer::EdgeCrossOptimizer;
use layout::topo::placer::Placer;

use super::{Diagram, Edge};
use crate::Error;

/// The most slots and loops. Placing them takes quadratic time.
const MAX_PARTS: usize = 3000;

/// The free space around a slot.
const GAP: Point = Point { x: 18.0, y: 30.0 };

/// The search for fewer crossings costs the cube of each row's length, and is left out past this.
const MAX_SEARCH: usize = 200_000;

/// A box, and the room that its loops take on its right.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) size: Point,
    pub(super) aside: f64,
}

/// A centre, and the half height of its row.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) at: Point,
    pub(super) reach: f64,
}

pub(super) struct Layout {
    pub(super) nodes: Vec<Slot>,
    /// The slots between each edge's ends, from the top down. The middle one holds the label. A
    /// loop has none.
    pub(super) routes: Vec<Vec<Slot>>,
}

impl Edge {
    /// The upper end and the lower end.
    pub(super) fn ends(&self) -> (usize, usize) {
        (self.from.min(self.to), self.from.max(self.to))
    }
}

impl Layout {
    pub(super) fn new(
        diagram: &Diagram,
        nodes: &[Extent],
        labels: &[Point],
    ) -> Result<Self, Error> {
        let levels = levels(diagram);
        let crossed = |(upper, lower): (usize, usize)| levels[upper] + 1..levels[lower];
        let spans = diagram
            .edges
            .iter()
            .map(|edge| crossed(edge.ends()).len().max(1));
        let parts = nodes.len() + spans.sum::<usize>();
        if parts > MAX_PARTS {
            return Err(Error::TooLargeToDraw {
                parts,
                limit: MAX_PARTS,
            });
        }

        let mut graph = VisualGraph::new(Orientation::TopToBottom);
        let mut rows = Vec::new();
        let mut slot = |graph: &mut VisualGraph, row: usize, extent| {
            let slot = graph.add_node(element(extent));
            rows.resize(rows.len().max(row + 1), Vec::new());
            rows[row].push(slot);
            slot
        };
        let nodes = levels.iter().zip(nodes);
        let nodes: Vec<_> = nodes
            .map(|(&row, &node)| slot(&mut graph, row, node))
            .collect();
        let mut routes = vec![Vec::new(); labels.len()];
        for ((edge, &label), route) in diagram.edges.iter().zip(labels).zip(&mut routes) {
            let (upper, lower) = edge.ends();
            let crossed = crossed((upper, lower));
            let middle = crossed.start + crossed.len() / 2;
            let mut above = nodes[upper];
            for row in crossed {
                let size = if row == middle {
                    label
                } else {
                    Point::splat(1.0)
                };
                let next = slot(&mut graph, row, Extent { size, aside: 0.0 });
                graph
                    .dag
                    .add_edge(std::mem::replace(&mut above, next), next);
                route.push(next);
            }
            if upper != lower {
                graph.dag.add_edge(above, nodes[lower]);
            }
        }

        graph.dag.set_validate(false);
        if !rows.is_empty() {
            untangle(&mut graph.dag, rows);
            Placer::new(&mut graph).layout(false);
        }
        let slots = placed(&graph);
        let find =
            |handles: &Vec<NodeHandle>| handles.iter().map(|h| slots[h.get_index()]).collect();
        Ok(Self {
            nodes: find(&nodes),
            routes: routes.iter().map(find).collect(),
        })
    }
}

/// Nodes take every other row. Each is as high as it can be, except that a source sinks.
fn levels(diagram: &Diagram) -> Vec<usize> {
    let ends = diagram.edges.iter().map(Edge::ends);
    let mut ends: Vec<_> = ends.filter(|(upper, lower)| upper != lower).collect();
    ends.sort_unstable();
    let mut levels = vec![0; diagram.nodes.len()];
    for &(upper, lower) in &ends {
        levels[lower] = levels[lower].max(levels[upper] + 2);
    }
    for leaving in ends.chunk_by(|a, b| a.0 == b.0) {
        if levels[leaving[0].0] == 0 {
            let highest = leaving.iter().map(|&(_, lower)| levels[lower] - 2).min();
            levels[leaving[0].0] = highest.unwrap_or(0);
        }
    }
    levels
}

fn element(Extent { size, aside }: Extent) -> Element {
    let (look, flow) = (StyleAttr::simple(), Orientation::TopToBottom);
    let whole = Point::new(size.x + aside, size.y);
    Element {
        pos: Position::new(Point::zero(), whole, Point::new(-aside / 2.0, 0.0), GAP),
        ..Element::create(ShapeKind::None, look, flow, whole)
    }
}

/// Sorts each row by the mean position of its neighbours, sweeping down and up.
fn untangle(dag: &mut DAG, mut rows: Vec<Vec<NodeHandle>>) {
    let mut position = vec![0.0; dag.len()];
    for neighbours in [DAG::predecessors, DAG::successors].repeat(4) {
        for row in &mut rows {
            for &slot in &*row {
                let others = neighbours(dag, slot);
                if !others.is_empty() {
                    let sum: f64 = others.iter().map(|other| position[other.get_index()]).sum();
                    position[slot.get_index()] = sum / others.len() as f64;
                }
            }
            row.sort_by(|a, b| position[a.get_index()].total_cmp(&position[b.get_index()]));
            for (index, slot) in row.iter().enumerate() {
                position[slot.get_index()] = (index as f64 + 0.5) / row.len() as f64;
            }
        }
        rows.reverse();
    }
    let search: usize = rows.iter().map(|row| row.len().pow(3)).sum();
    *dag.ranks_mut() = rows;
    if search <= MAX_SEARCH {
        EdgeCrossOptimizer::new(dag).optimize();
    }
}

fn placed(graph: &VisualGraph) -> Vec<Slot> {
    let centres = graph.iter_nodes().map(|slot| graph.pos(slot).center());
    let mut slots: Vec<_> = centres.map(|at| Slot { at, reach: 0.0 }).collect();
    for row in graph.dag.ranks() {
        let heights = row.iter().map(|&slot| graph.pos(slot).size(false).y);
        let reach = heights.fold(0.0, f64::max) / 2.0;
        for slot in row {
            slots[slot.get_index()].reach = reach;
        }
    }
    slots
}
