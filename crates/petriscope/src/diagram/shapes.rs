//! The shapes of a drawing, as SVG 1.1 elements.

use std::fmt::{self, Display};

use super::{Node, Shape, Tip, colours};
use crate::canvas::{Canvas, LINE, MARGIN, Point, Tenths, text_size};

/// The length of an arrowhead.
pub(super) const HEAD: f64 = 8.0;

/// The gap between the two lines of a numerical node.
const DOUBLE: f64 = 3.5;

/// The radius of a place.
pub(super) const RADIUS: f64 = 19.0;

impl Canvas {
    /// Sets the caption above all that was drawn.
    pub(super) fn caption(&mut self, caption: &[String]) {
        let (least, most) = self.bounds();
        let mut at = Point::new(f64::midpoint(least.x, most.x), least.y - MARGIN);
        for line in caption.iter().rev() {
            at.y -= LINE;
            self.text(at, line, false);
        }
    }

    /// The node's outline and label, and its notes on the right.
    pub(super) fn node(&mut self, centre: Point, size: Point, node: &Node) {
        let (ink, paper) = colours(node.marked);
        let (radius, fill) = match node.shape {
            Shape::Box => (3.0, paper),
            Shape::Oval => (16.0, paper),
            Shape::Circle => (RADIUS, paper),
            Shape::Bar { solid } => (0.0, if solid { ink } else { paper }),
        };
        let stroke = stroke(node.marked);
        for inset in [0.0, DOUBLE].into_iter().take(1 + usize::from(node.double)) {
            let radius = Tenths(f64::max(radius - inset, 0.0));
            self.rect(
                centre,
                size.add(Point::new(inset, inset).scale(-2.0)),
                format_args!(r#"rx="{radius}" fill="{fill}" {stroke}"#),
            );
        }
        if !node.label.is_empty() {
            self.text(centre, &node.label, node.marked);
        }
        let first = Point::new(
            size.x / 2.0 + 5.0,
            (1.0 - node.notes.len() as f64) * LINE / 2.0,
        );
        for (index, note) in node.notes.iter().enumerate() {
            let start = centre.add(first).add(Point::new(0.0, LINE * index as f64));
            let size = text_size(note);
            self.cover(start.add(Point::new(size.x / 2.0, 0.0)), size);
            let slant = if index > 0 {
                r#" font-style="italic""#
            } else {
                ""
            };
            self.write(
                start,
                note,
                format_args!(r#"fill="{ink}" text-anchor="start"{slant}"#),
            );
        }
    }

    /// A text that hides the line behind it.
    pub(super) fn label(&mut self, centre: Point, text: &str, marked: bool) {
        self.rect(centre, text_size(text), r#"fill="white""#);
        self.text(centre, text, marked);
    }

    pub(super) fn text(&mut self, centre: Point, text: &str, marked: bool) {
        self.cover(centre, text_size(text));
        self.write(
            centre,
            text,
            format_args!(r#"fill="{}""#, colours(marked).0),
        );
    }

    /// A line through the points that is vertical at each of them.
    pub(super) fn flow(&mut self, points: &[Point], marked: bool) {
        let bend = |pair: &[Point]| {
            let y = f64::midpoint(pair[0].y, pair[1].y);
            [Point::new(pair[0].x, y), Point::new(pair[1].x, y), pair[1]]
        };
        let bends: Vec<_> = points.windows(2).flat_map(bend).collect();
        self.curve(points[0], &bends, marked);
    }

    /// Cubic Bézier curves, of three points each.
    pub(super) fn curve(&mut self, start: Point, points: &[Point], marked: bool) {
        for &point in points {
            self.cover(point, Point::default());
        }
        let points = fmt::from_fn(|f| points.iter().try_for_each(|point| write!(f, " {point}")));
        let stroke = stroke(marked);
        self.push(format_args!(
            r#"<path d="M{start}C{points}" fill="none" {stroke}/>"#
        ));
    }

    /// The end of an edge, which points `degrees` clockwise from the right.
    pub(super) fn tip(&mut self, tip: Tip, at: Point, degrees: i32, marked: bool) {
        let ink = colours(marked).0;
        let (arrow, r) = (Point::new(-HEAD, HEAD / 2.0), Tenths(HEAD / 2.0));
        let arrow = format_args!("l{arrow}v-{}z", Tenths(HEAD));
        let place = format_args!(r#"transform="translate({at}) rotate({degrees})""#);
        match tip {
            Tip::Arrow => self.push(format_args!(
                r#"<path d="M0 0{arrow}" {place} fill="{ink}"/>"#
            )),
            Tip::TwoArrows => self.push(format_args!(
                r#"<path d="M0 0{arrow}M-7 0{arrow}" {place} fill="{ink}"/>"#
            )),
            Tip::Ring | Tip::Dot => self.push(format_args!(
                r#"<circle cx="-{r}" r="{r}" {place} fill="{}" {}/>"#,
                if tip == Tip::Ring { "white" } else { ink },
                stroke(marked)
            )),
        }
    }
}

fn stroke(marked: bool) -> impl Display {
    let (ink, width) = (colours(marked).0, if marked { "2.4" } else { "1.2" });
    fmt::from_fn(move |f| write!(f, r#"stroke="{ink}" stroke-width="{width}""#))
}
