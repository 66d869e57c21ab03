//! Drawings of models, as SVG or in Graphviz's DOT language.

mod dot;
mod event_graph;
mod layout;
mod net;
mod shapes;
mod svg;

const INK: &str = "#37474f";
const PAPER: &str = "#eef3f7";
const MARKED_INK: &str = "#c62828";
const MARKED_PAPER: &str = "#fdecea";

/// A drawing of a model, before it is laid out.
#[derive(Clone, Debug)]
pub struct Diagram {
    caption: Vec<String>,
    /// From the top of the page down. An edge to an earlier node points up.
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    /// What stands within it.
    label: String,
    /// The lines that stand beside it.
    notes: Vec<String>,
    shape: Shape,
    double: bool,
    marked: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Shape {
    #[default]
    Box,
    Oval,
    Circle,
    Bar {
        solid: bool,
    },
}

/// How an edge ends.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Tip {
    Arrow,
    TwoArrows,
    Ring,
    Dot,
}

#[derive(Clone, Debug)]
struct Edge {
    from: usize,
    to: usize,
    label: String,
    tip: Tip,
    marked: bool,
}

/// The colours of lines and of fills.
fn colours(marked: bool) -> (&'static str, &'static str) {
    if marked {
        (MARKED_INK, MARKED_PAPER)
    } else {
        (INK, PAPER)
    }
}

/// A dot for each token, if they are few.
fn dots(tokens: u64) -> Option<String> {
    (tokens <= 3).then(|| (0..tokens).map(|_| '●').collect())
}
