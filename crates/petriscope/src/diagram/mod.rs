//! Drawings of models, as SVG or in Graphviz's DOT language.

mod canvas;
mod dot;
mod event_graph;
mod layout;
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

#[derive(Clone, Debug)]
struct Node {
    label: String,
    round: bool,
    marked: bool,
}

#[derive(Clone, Debug)]
struct Edge {
    from: usize,
    to: usize,
    label: String,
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

/// Both formats read XML's entities, and XML has no way to hold these characters.
fn escaped(text: &str) -> String {
    let unfit = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(unfit, "�").replace('&', "&amp;")
}
