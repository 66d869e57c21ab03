use std::fmt;

use super::{Diagram, Shape, Tip, colours};
use crate::text::escaped;

impl Diagram {
    /// The drawing in the DOT language, at any size.
    pub fn dot(&self) -> String {
        fmt::from_fn(|dot| self.write_dot(dot)).to_string()
    }

    fn write_dot(&self, dot: &mut fmt::Formatter<'_>) -> fmt::Result {
        let caption: Vec<_> = self.caption.iter().map(|line| text(line)).collect();
        let (ink, paper) = colours(false);
        let font = "fontname=\"Helvetica\"";
        writeln!(
            dot,
            "digraph {{\n  \
             graph [{font}, labelloc=t, label=\"{}\"];\n  \
             node [{font}, shape=box, style=filled, color=\"{ink}\", fillcolor=\"{paper}\"];\n  \
             edge [{font}, color=\"{ink}\"];",
            caption.join("\\n")
        )?;
        let (ink, paper) = colours(true);
        let marked_node = format!(", color=\"{ink}\", fillcolor=\"{paper}\", penwidth=2");
        let marked_edge = format!(", color=\"{ink}\", fontcolor=\"{ink}\", penwidth=2");
        for (index, node) in self.nodes.iter().enumerate() {
            let shape = match node.shape {
                Shape::Oval | Shape::Circle => ", shape=ellipse",
                Shape::Box | Shape::Bar { .. } => "",
            };
            let double = if node.double { ", peripheries=2" } else { "" };
            let mark = if node.marked { &marked_node } else { "" };
            let lines = node.notes.iter().chain([&node.label]);
            let lines: Vec<_> = lines.filter(|l| !l.is_empty()).map(|l| text(l)).collect();
            let label = lines.join("\\n");
            writeln!(dot, "  n{index} [label=\"{label}\"{shape}{double}{mark}];")?;
        }
        for edge in &self.edges {
            let mark = if edge.marked { &marked_edge } else { "" };
            // Graphviz points every edge down if it can, so one that points up is given reversed.
            let (back, end) = if edge.from > edge.to {
                (", dir=back", "arrowtail")
            } else {
                ("", "arrowhead")
            };
            let tip = match edge.tip {
                Tip::Arrow => String::new(),
                Tip::TwoArrows => format!(", {end}=normalnormal"),
                Tip::Ring => format!(", {end}=odot"),
                Tip::Dot => format!(", {end}=dot"),
            };
            let ((upper, lower), label) = (edge.ends(), text(&edge.label));
            writeln!(
                dot,
                "  n{upper} -> n{lower} [label=\"{label}\"{back}{tip}{mark}];"
            )?;
        }
        writeln!(dot, "}}")
    }
}

/// Graphviz reads XML's entities too.
fn text(label: &str) -> String {
    escaped(label).replace('\\', "\\\\").replace('"', "\\\"")
}
