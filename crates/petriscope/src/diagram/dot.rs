use std::io::{self, BufWriter, Write};

use super::{Diagram, colours, escaped};

impl Diagram {
    /// Writes the drawing in the DOT language, at any size.
    ///
    /// # Errors
    /// Those of `output`.
    pub fn write_dot(&self, output: impl Write) -> io::Result<()> {
        let mut dot = BufWriter::new(output);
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
            let shape = if node.round { ", shape=ellipse" } else { "" };
            let mark = if node.marked { &marked_node } else { "" };
            let label = text(&node.label);
            writeln!(dot, "  n{index} [label=\"{label}\"{shape}{mark}];")?;
        }
        for edge in &self.edges {
            let mark = if edge.marked { &marked_edge } else { "" };
            // Graphviz points every edge down if it can, so one that points up is given reversed.
            let back = if edge.from > edge.to {
                ", dir=back"
            } else {
                ""
            };
            let ((upper, lower), label) = (edge.ends(), text(&edge.label));
            writeln!(
                dot,
                "  n{upper} -> n{lower} [label=\"{label}\"{back}{mark}];"
            )?;
        }
        writeln!(dot, "}}")?;
        dot.flush()
    }
}

fn text(label: &str) -> String {
    escaped(label).replace('\\', "\\\\").replace('"', "\\\"")
}
