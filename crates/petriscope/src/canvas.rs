//! An SVG 1.1 document that grows to hold what is drawn on it.

use core::fmt::NumBuffer;
use std::fmt::{self, Display, Write};

use crate::text::xml_text;

pub(crate) const MARGIN: f64 = 16.0;

/// The height of a line of text.
pub(crate) const LINE: f64 = 18.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
}

impl Point {
    pub(crate) fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub(crate) fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }

    pub(crate) fn scale(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// A length to a tenth, which prints several times as fast as a float does.
pub(crate) struct Tenths(pub(crate) f64);

impl Display for Tenths {
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = (self.0.abs() * 10.0 + 0.5) as u64;
        if self.0 < 0.0 && tenths > 0 {
            f.write_char('-')?;
        }
        f.write_str((tenths / 10).format_into(&mut NumBuffer::new()))?;
        match (tenths % 10) as u8 {
            0 => Ok(()),
            digit => f.write_char('.').and(f.write_char((b'0' + digit).into())),
        }
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", Tenths(self.x), Tenths(self.y))
    }
}

/// A generous guess at the room for a text, since the viewer picks the font.
pub(crate) fn text_size(text: &str) -> Point {
    let width = |letter: char| match letter {
        ' ' | '.' => 4.5,
        'm' | 'w' | 'M' | 'W' | '\u{1100}'.. => 13.0,
        _ if letter.is_uppercase() => 10.0,
        _ => 8.3,
    };
    Point::new(text.chars().map(width).sum::<f64>() + 6.0, LINE)
}

#[derive(Default)]
pub(crate) struct Canvas {
    elements: String,
    bounds: Option<(Point, Point)>,
}

impl Canvas {
    /// The corners of all that was drawn.
    pub(crate) fn bounds(&self) -> (Point, Point) {
        self.bounds.unwrap_or_default()
    }

    pub(crate) fn document(mut self) -> String {
        let (least, most) = self.bounds();
        let (x, y) = (least.x - MARGIN, least.y - MARGIN);
        let (width, height) = (most.x + MARGIN - x, most.y + MARGIN - y);
        let size = format!(r#"width="{width:.0}" height="{height:.0}""#);
        let head = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} \
             viewBox=\"{x:.0} {y:.0} {width:.0} {height:.0}\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" text-anchor=\"middle\">\n\
             <rect x=\"{x:.0}\" y=\"{y:.0}\" {size} fill=\"white\"/>\n"
        );
        self.elements.insert_str(0, &head);
        self.elements + "</svg>\n"
    }

    /// Adds an element that holds no text of the user's.
    pub(crate) fn push(&mut self, element: impl Display) {
        let _ = writeln!(self.elements, "{element}");
    }

    pub(crate) fn write(&mut self, at: Point, text: &str, style: impl Display) {
        let (x, y, text) = (Tenths(at.x), Tenths(at.y + 4.5), xml_text(text));
        self.push(format_args!(
            r#"<text x="{x}" y="{y}" {style}>{text}</text>"#
        ));
    }

    pub(crate) fn rect(&mut self, centre: Point, size: Point, style: impl Display) {
        self.cover(centre, size);
        let corner = centre.add(size.scale(-0.5));
        let [x, y, width, height] = [corner.x, corner.y, size.x, size.y].map(Tenths);
        self.push(format_args!(
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" {style}/>"#
        ));
    }

    pub(crate) fn cover(&mut self, centre: Point, size: Point) {
        let (a, b) = (centre.add(size.scale(-0.5)), centre.add(size.scale(0.5)));
        let (least, most) = self.bounds.unwrap_or((a, b));
        self.bounds = Some((
            Point::new(least.x.min(a.x), least.y.min(a.y)),
            Point::new(most.x.max(b.x), most.y.max(b.y)),
        ));
    }
}
