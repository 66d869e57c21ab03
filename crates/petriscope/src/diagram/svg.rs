//! Sizes the parts of a diagram, and paints them where the layout puts them.

use super::layout::{Extent, Layout, Route, Slot};
use super::shapes::{HEAD, RADIUS};
use super::{Diagram, Edge, Node, Shape, Tip};
use crate::Error;
use crate::canvas::{Canvas, LINE, Point, text_size};

/// The distance between two edges where they meet a node.
const PORT: f64 = 14.0;

/// The room that a loop takes beside its node, without its label.
const LOOP: Point = Point { x: 28.0, y: 26.0 };

/// The numbers of the edges that meet a node.
#[derive(Clone, Default)]
struct Sides {
    top: Vec<usize>,
    bottom: Vec<usize>,
    loops: Vec<usize>,
}

impl Diagram {
    /// Lays the drawing out from top to bottom, as an SVG document.
    ///
    /// # Errors
    /// A drawing of more than 5,000,000 parts is refused. A node or a loop is one part, and any other
    /// arrow is one for each row of nodes or labels that it crosses.
    pub fn svg(&self) -> Result<String, Error> {
        let mut sides = self.sides();
        let labels: Vec<_> = self
            .edges
            .iter()
            .map(|edge| text_size(&edge.label))
            .map(|size| Point::new(size.x.max(PORT), size.y))
            .collect();
        let nodes = self.nodes.iter().zip(&sides);
        let extents: Vec<_> = nodes
            .map(|(node, sides)| extent(node, sides, &labels))
            .collect();
        let Layout { nodes, routes } = Layout::new(self, &extents, &labels)?;
        for Sides { top, bottom, .. } in &mut sides {
            for side in [top, bottom] {
                side.sort_by(|&a, &b| routes[a].run.at.x.total_cmp(&routes[b].run.at.x));
            }
        }

        let mut canvas = Canvas::default();
        for (index, (edge, route)) in self.edges.iter().zip(&routes).enumerate() {
            let (upper, lower) = edge.ends();
            let (above, below) = (extents[upper].size, extents[lower].size);
            if upper == lower {
                let y = LOOP.y * offset(&sides[upper].loops, |&other| other < index);
                paint_loop(
                    &mut canvas,
                    edge,
                    nodes[upper].at.add(Point::new(above.x / 2.0, y)),
                );
            } else {
                let on_left = |&other: &usize| routes[other].run.at.x < route.run.at.x;
                let from = PORT * offset(&sides[upper].bottom, on_left);
                let to = PORT * offset(&sides[lower].top, on_left);
                let leave = Point::new(from, rim(&self.nodes[upper], above, from));
                let enter = Point::new(to, -rim(&self.nodes[lower], below, to));
                paint_edge(
                    &mut canvas,
                    edge,
                    route,
                    [(nodes[upper], leave), (nodes[lower], enter)],
                );
            }
        }
        for ((node, slot), extent) in self.nodes.iter().zip(nodes).zip(extents) {
            canvas.node(slot.at, extent.size, node);
        }
        canvas.caption(&self.caption);
        Ok(canvas.document())
    }

    fn sides(&self) -> Vec<Sides> {
        let mut sides = vec![Sides::default(); self.nodes.len()];
        for (index, (upper, lower)) in self.edges.iter().map(Edge::ends).enumerate() {
            if upper == lower {
                sides[upper].loops.push(index);
            } else {
                sides[upper].bottom.push(index);
                sides[lower].top.push(index);
            }
        }
        sides
    }
}

fn extent(node: &Node, sides: &Sides, labels: &[Point]) -> Extent {
    let ports = PORT * sides.top.len().max(sides.bottom.len()) as f64;
    let label = text_size(&node.label).x;
    let size = match node.shape {
        Shape::Box | Shape::Oval => Point::new(
            label.max(ports).max(LINE) + 24.0,
            LOOP.y * sides.loops.len().max(1) as f64 + 6.0,
        ),
        Shape::Circle => Point::new(ports.max(label).max(2.0 * RADIUS), 2.0 * RADIUS),
        Shape::Bar { solid } => Point::new(ports.max(44.0), if solid { 8.0 } else { 16.0 }),
    };
    let loops = sides.loops.iter().map(|&edge| LOOP.x + labels[edge].x);
    let notes = node.notes.iter().map(|note| text_size(note).x);
    Extent {
        size,
        aside: loops.chain(notes).fold(0.0, f64::max),
        height: size.y.max(LINE * node.notes.len() as f64),
    }
}

/// How far the outline of a node is above and below its centre, at `x` from that.
fn rim(node: &Node, size: Point, x: f64) -> f64 {
    if node.shape == Shape::Circle {
        let along_curve = (x.abs() + RADIUS - size.x / 2.0).max(0.0);
        (RADIUS * RADIUS - along_curve * along_curve).sqrt()
    } else {
        size.y / 2.0
    }
}

/// How many places an edge lies past the middle of its side.
fn offset(side: &[usize], comes_before: impl Fn(&usize) -> bool) -> f64 {
    let before = side.partition_point(comes_before);
    before as f64 - (side.len() - 1) as f64 / 2.0
}

fn paint_loop(canvas: &mut Canvas, edge: &Edge, side: Point) {
    let at = |x, y| side.add(Point::new(x, y));
    let points = [
        at(LOOP.x + 4.0, -12.0),
        at(LOOP.x + 4.0, 9.0),
        at(HEAD, 7.0),
    ];
    canvas.curve(at(0.0, -8.0), &points, edge.marked);
    canvas.tip(edge.tip, at(0.0, 7.0), 180, edge.marked);
    let label = at(LOOP.x + text_size(&edge.label).x / 2.0, 0.0);
    canvas.text(label, &edge.label, edge.marked);
}

/// Each end is a node and the offset at which the edge meets it. An edge bends only between rows,
/// so it crosses no node and no label.
fn paint_edge(canvas: &mut Canvas, edge: &Edge, route: &Route, ends: [(Slot, Point); 2]) {
    let [upper, lower] = ends.map(|(node, port)| node.at.add(port));
    let down = edge.from < edge.to;
    let (tip, degrees) = if down { (lower, 90) } else { (upper, -90) };
    let [first, last] = ends.map(|(node, port)| {
        let (meets, outward) = (node.at.add(port), port.y.signum());
        let head = if meets == tip { HEAD } else { 0.0 };
        let heads = if edge.tip == Tip::TwoArrows { 2.0 } else { 1.0 };
        let clear = node.reach.max(port.y.abs() + heads * head);
        [port.y + outward * head, outward * clear].map(|y| Point::new(meets.x, node.at.y + y))
    });
    let Slot { at, reach } = route.run;
    let run = [-reach, reach].map(|y| at.add(Point::new(0.0, y)));
    let mut points = first.to_vec();
    points.extend(run.into_iter().chain(last.into_iter().rev()));
    points.dedup();
    canvas.flow(&points, edge.marked);
    canvas.tip(edge.tip, tip, degrees, edge.marked);
    if !edge.label.is_empty() {
        canvas.label(route.label, &edge.label, edge.marked);
    }
}
