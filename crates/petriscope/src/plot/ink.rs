//! Lines, areas and marks, gathered into one SVG path for each meaning.

use std::fmt::Write;

use crate::canvas::{Point, Tenths};

// Okabe and Ito's colours, which stay apart under colour blindness.
pub(super) const BLUE: &str = "#0072b2";
pub(super) const ORANGE: &str = "#e69f00";
pub(super) const RED: &str = "#d55e00";
pub(super) const SERIES: [&str; 6] = [BLUE, RED, "#009e73", "#cc79a7", ORANGE, "#56b4e9"];
pub(super) const DARK: &str = "#263238";
pub(super) const GREY: &str = "#78909c";
pub(super) const PALE: &str = "#e3e8eb";

/// A point this near to the line between its neighbours is left out.
const UNSEEN: f64 = 0.1;

/// A line is simplified so many points at a time, since a square wave costs their square.
const STRETCH: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Look {
    /// Of this width.
    Line(f64),
    Dashed,
    /// Of this opacity.
    Area(f64),
    /// Of this diameter.
    Dots(f64),
    Rings,
    Crosses,
    Arrows,
}

/// How one kind of thing is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ink {
    /// The class of its path, by which a style sheet or a program can find it.
    pub(super) class: &'static str,
    pub(super) colour: &'static str,
    pub(super) look: Look,
}

impl Ink {
    pub(super) const fn new(class: &'static str, colour: &'static str, look: Look) -> Self {
        Self {
            class,
            colour,
            look,
        }
    }

    pub(super) fn path(self) -> Path {
        Path {
            ink: self,
            data: String::new(),
        }
    }
}

pub(super) struct Path {
    pub(super) ink: Ink,
    data: String,
}

impl Path {
    pub(super) fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    fn step(&mut self, command: char, to: Point) {
        let _ = write!(self.data, "{command}{to}");
    }

    /// A line, or the outline of an area.
    pub(super) fn line(&mut self, points: impl IntoIterator<Item = Point>) {
        let points: Vec<_> = points.into_iter().collect();
        if let [first, _, ..] = points[..] {
            self.step('M', first);
            for start in (0..points.len() - 1).step_by(STRETCH) {
                self.simplified(&points[start..points.len().min(start + STRETCH + 1)]);
            }
        }
    }

    /// Goes on from the first point to the last (Douglas and Peucker).
    fn simplified(&mut self, points: &[Point]) {
        let (first, last) = (points[0], points[points.len() - 1]);
        let (dx, dy) = (last.x - first.x, last.y - first.y);
        let square = |index: usize| {
            let (x, y) = (points[index].x - first.x, points[index].y - first.y);
            let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1e-12)).clamp(0.0, 1.0);
            ((x - along * dx).powi(2) + (y - along * dy).powi(2), index)
        };
        let inner = (1..points.len() - 1).map(square);
        match inner.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((far, index)) if far > UNSEEN * UNSEEN => {
                self.simplified(&points[..=index]);
                self.simplified(&points[index..]);
            }
            _ => self.step('L', last),
        }
    }

    /// The area between two lines, given as pairs of points.
    pub(super) fn band(&mut self, pairs: &[[Point; 2]]) {
        let back = pairs.iter().rev().map(|pair| pair[1]);
        self.line(pairs.iter().map(|pair| pair[0]).chain(back));
    }

    pub(super) fn rectangle(&mut self, [left, right]: [f64; 2], [top, bottom]: [f64; 2]) {
        self.step('M', Point::new(left, top));
        let [bottom, right, top] = [bottom, right, top].map(Tenths);
        let _ = write!(self.data, "V{bottom}H{right}V{top}");
    }

    /// The ink's mark. An arrow points right.
    pub(super) fn mark(&mut self, at: Point) {
        self.step('M', at);
        self.data += match self.ink.look {
            Look::Rings => "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
            Look::Crosses => "m-3.5-3.5l7 7m0-7l-7 7",
            Look::Arrows => "h11m-4-3l4 3l-4 3",
            _ => "h.01",
        };
    }

    pub(super) fn left_arrow(&mut self, at: Point) {
        self.step('M', at);
        self.data += "h-11m4-3l-4 3l4 3";
    }

    pub(super) fn element(&self) -> String {
        let Ink {
            class,
            colour,
            look,
        } = self.ink;
        let stroke = |width: f64| {
            format!(
                r#"fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="round" stroke-linejoin="round""#
            )
        };
        let style = match look {
            Look::Area(1.0) => format!(r#"fill="{colour}" shape-rendering="crispEdges""#),
            Look::Area(opacity) => format!(r#"fill="{colour}" fill-opacity="{opacity}""#),
            Look::Line(width) | Look::Dots(width) => stroke(width),
            Look::Dashed => stroke(1.2) + r#" stroke-dasharray="4 3""#,
            Look::Arrows => stroke(1.0),
            Look::Rings | Look::Crosses => stroke(1.6),
        };
        format!(r#"<path class="{class}" d="{}" {style}/>"#, self.data)
    }
}
