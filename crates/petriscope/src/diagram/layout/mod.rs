//! A layered layout of vertical bars. A node is a bar in one row. The edges between two nodes are
//! one bar through all the rows between them, so they bend only at their ends.

mod order;
mod place;

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Diagram, Edge};
use crate::Error;
use crate::canvas::{LINE, Point};

/// The most nodes, loops and crossings of a row by an edge. Time and memory grow with their number.
const MAX_PARTS: usize = 5_000_000;

/// The least space between two rows.
const ROW_GAP: f64 = 22.0;

/// A box, and the room that its loops or notes take on its right.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) size: Point,
    pub(super) aside: f64,
    /// Of the box or the notes, whichever is taller.
    pub(super) height: f64,
}

/// A centre, and the half height of the rows that it stands in.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub(super) at: Point,
    pub(super) reach: f64,
}

/// The straight part of an edge, and the centre of its label.
#[derive(Clone, Copy, Default)]
pub(super) struct Route {
    pub(super) run: Slot,
    pub(super) label: Point,
}

pub(super) struct Layout {
    pub(super) nodes: Vec<Slot>,
    /// By edge. That of a loop means nothing.
    pub(super) routes: Vec<Route>,
}

#[derive(Default)]
struct Bar {
    rows: Range<usize>,
    /// The row that holds its box or labels, and the room that they take to the left and right.
    wide_row: usize,
    wide: [f64; 2],
    /// Half its width in the other rows.
    narrow: f64,
    /// The bars that it joins above and below.
    joins: [Vec<usize>; 2],
    /// The number of nodes on the longest downward path through it.
    path: usize,
}

impl Edge {
    /// The upper end and the lower end.
    pub(super) fn ends(&self) -> (usize, usize) {
        (self.from.min(self.to), self.from.max(self.to))
    }
}

/// The edges between each upper node and lower node.
type Bundles = BTreeMap<(usize, usize), Vec<usize>>;

impl Layout {
    pub(super) fn new(
        diagram: &Diagram,
        nodes: &[Extent],
        labels: &[Point],
    ) -> Result<Self, Error> {
        let mut bundles = Bundles::new();
        for (index, edge) in diagram.edges.iter().enumerate() {
            if edge.from != edge.to {
                bundles.entry(edge.ends()).or_default().push(index);
            }
        }
        let bars = bars(nodes, labels, &bundles);
        let span = |edge: &Edge| bars[edge.from].wide_row.abs_diff(bars[edge.to].wide_row);
        let crossed = diagram.edges.iter().map(|edge| span(edge).max(2) - 1);
        let parts = nodes.len() + crossed.sum::<usize>();
        if parts > MAX_PARTS {
            return Err(Error::TooLargeToDraw {
                found: parts,
                limit: MAX_PARTS,
            });
        }

        let rows = order::untangled(&bars);
        let xs = place::centres(&bars, &rows);
        let bands = bands(&bars, nodes, &xs, rows.len());
        let slot = |x, rows: &Range<usize>| {
            let (top, bottom) = (bands[rows.start].start, bands[rows.end - 1].end);
            Slot {
                at: Point::new(x, f64::midpoint(top, bottom)),
                reach: (bottom - top) / 2.0,
            }
        };
        let mut routes = vec![Route::default(); labels.len()];
        for (index, edges) in (nodes.len()..).zip(bundles.values()) {
            let bar = &bars[index];
            let mut left = xs[index] - bar.wide[0];
            for &edge in edges {
                let x = left + labels[edge].x / 2.0;
                left += labels[edge].x;
                routes[edge] = Route {
                    run: slot(x, &bar.rows),
                    label: slot(x, &(bar.wide_row..bar.wide_row + 1)).at,
                };
            }
        }
        let nodes = (0..nodes.len()).map(|node| slot(xs[node], &bars[node].rows));
        Ok(Self {
            nodes: nodes.collect(),
            routes,
        })
    }
}

/// The nodes and then the bundles. Nodes take every other row, and each is as high as it can be,
/// except that a source sinks.
fn bars(nodes: &[Extent], labels: &[Point], bundles: &Bundles) -> Vec<Bar> {
    let (mut above, mut below) = (vec![0; nodes.len()], vec![0; nodes.len()]);
    for &(upper, lower) in bundles.keys() {
        above[lower] = usize::max(above[lower], above[upper] + 1);
    }
    for &(upper, lower) in bundles.keys().rev() {
        below[upper] = usize::max(below[upper], below[lower] + 1);
    }
    let node = |(node, extent): (usize, &Extent)| {
        let leaving = bundles.range((node, 0)..(node + 1, 0));
        let sunk = leaving.map(|(&(_, lower), _)| above[lower] - 1).min();
        let row = 2 * sunk.filter(|_| above[node] == 0).unwrap_or(above[node]);
        Bar {
            rows: row..row + 1,
            wide_row: row,
            wide: [0.0, extent.aside].map(|aside| extent.size.x / 2.0 + aside),
            path: above[node] + 1 + below[node],
            ..Bar::default()
        }
    };
    let mut bars: Vec<_> = nodes.iter().enumerate().map(node).collect();
    for (&(upper, lower), edges) in bundles {
        let rows = bars[upper].rows.end..bars[lower].rows.start;
        let half = edges.iter().map(|&edge| labels[edge].x).sum::<f64>() / 2.0;
        let index = bars.len();
        bars[upper].joins[1].push(index);
        bars[lower].joins[0].push(index);
        bars.push(Bar {
            wide_row: rows.start + rows.len() / 4 * 2,
            rows,
            wide: [half; 2],
            narrow: if edges.len() > 1 { half } else { 0.0 },
            joins: [vec![upper], vec![lower]],
            path: above[upper] + 2 + below[lower],
        });
    }
    bars
}

/// The top and bottom of each row. A gap grows where edges move far sideways, to keep them apart.
fn bands(bars: &[Bar], nodes: &[Extent], xs: &[f64], rows: usize) -> Vec<Range<f64>> {
    let (mut heights, mut shifts) = (vec![LINE; rows], vec![0.0_f64; rows]);
    for (bar, node) in bars.iter().zip(nodes) {
        heights[bar.wide_row] = heights[bar.wide_row].max(node.height);
    }
    for (bar, x) in bars.iter().zip(xs) {
        for &upper in &bar.joins[0] {
            let shift = (xs[upper] - x).abs() + bar.narrow + bars[upper].narrow;
            shifts[bar.rows.start] = shifts[bar.rows.start].max(shift);
        }
    }
    let mut bottom = 0.0;
    let band = |(height, shift): (f64, f64)| {
        let top = bottom + (2.5 * shift.sqrt()).max(ROW_GAP);
        bottom = top + height;
        top..bottom
    };
    heights.into_iter().zip(shifts).map(band).collect()
}
