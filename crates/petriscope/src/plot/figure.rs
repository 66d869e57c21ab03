//! A page of panels, one below the other, with their axes and legends.

use super::ink::{DARK, GREY, Ink, Look, PALE, Path};
use super::names::{NAME, shortened};
use super::scale::{Scale, Span, Tick};
use crate::canvas::{Canvas, Point, text_size};

/// The width of a panel that spans the page.
pub(super) const WIDTH: f64 = 840.0;

const GRID: Ink = Ink::new("grid", PALE, Look::Line(1.0));
const AXIS: Ink = Ink::new("axis", GREY, Look::Line(1.0));

/// The box of a panel.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) top: f64,
    pub(super) bottom: f64,
}

impl Frame {
    pub(super) fn across(self, span: Span) -> Scale {
        Scale::new(span, self.left, self.right)
    }

    pub(super) fn up(self, span: Span) -> Scale {
        Scale::new(span, self.bottom, self.top)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub(super) struct Figure {
    canvas: Canvas,
    /// Where the next thing goes.
    pub(super) y: f64,
    /// What has been drawn since the last legend.
    keys: Vec<(Ink, String)>,
}

/// The width of a label.
fn width(text: &str) -> f64 {
    text_size(text).x * 0.76
}

impl Figure {
    pub(super) fn svg(self) -> String {
        self.canvas.document()
    }

    /// A title, with a remark in lighter type below it.
    pub(super) fn heading(&mut self, title: &str, remark: &str) {
        self.title(Point::new(0.0, self.y + 14.0), title);
        self.y += 26.0;
        if !remark.is_empty() {
            self.label(
                "remark",
                Point::new(0.0, self.y + 5.0),
                Anchor::Start,
                remark,
            );
            self.y += 18.0;
        }
    }

    pub(super) fn title(&mut self, at: Point, title: &str) {
        let size = text_size(title);
        self.canvas
            .cover(at.add(Point::new(size.x / 2.0, 0.0)), size);
        let style = format!(r#"fill="{DARK}" font-weight="bold" text-anchor="start""#);
        self.canvas.write(at, title, &style);
    }

    pub(super) fn label(&mut self, class: &str, at: Point, anchor: Anchor, text: &str) {
        let (anchor, shift) = match anchor {
            Anchor::Start => ("start", 0.5),
            Anchor::Middle => ("middle", 0.0),
            Anchor::End => ("end", -0.5),
        };
        let size = Point::new(width(text), 12.0);
        self.canvas
            .cover(at.add(Point::new(shift * size.x, 0.0)), size);
        let style =
            format!(r##"class="{class}" fill="#455a64" font-size="11" text-anchor="{anchor}""##);
        self.canvas.write(at, text, &style);
    }

    /// Takes the room for a panel across the page.
    pub(super) fn frame(&mut self, height: f64) -> Frame {
        let top = self.y;
        self.y += height;
        let size = Point::new(WIDTH, height);
        self.canvas
            .cover(Point::new(0.0, top).add(size.scale(0.5)), size);
        Frame {
            left: 0.0,
            right: WIDTH,
            top,
            bottom: self.y,
        }
    }

    /// Draws the path, and gives it a `key` in the next legend unless either is empty.
    pub(super) fn draw(&mut self, path: &Path, key: &str) {
        if !path.is_empty() {
            self.canvas.push(path.element());
            self.key(path.ink, key);
        }
    }

    pub(super) fn key(&mut self, ink: Ink, key: &str) {
        if !key.is_empty() && self.keys.iter().all(|(_, other)| other != key) {
            self.keys.push((ink, key.into()));
        }
    }

    /// A line across the panel, with a name on its left.
    pub(super) fn level(&mut self, frame: Frame, y: f64, name: &str) {
        let mut line = GRID.path();
        line.line([frame.left, frame.right].map(|x| Point::new(x, y)));
        self.draw(&line, "");
        self.name(frame, y, name);
    }

    pub(super) fn name(&mut self, frame: Frame, y: f64, name: &str) {
        let at = Point::new(frame.left - 7.0, y);
        self.label("y", at, Anchor::End, name);
    }

    pub(super) fn y_axis(&mut self, frame: Frame, scale: &Scale) {
        for tick in scale.number_ticks(22.0) {
            self.level(frame, tick.at, &tick.label);
        }
    }

    /// The panel's base, and a line up it at each tick.
    pub(super) fn grid(&mut self, frame: Frame, ticks: &[Tick]) {
        let (mut grid, mut base) = (GRID.path(), AXIS.path());
        for tick in ticks {
            grid.line([frame.top, frame.bottom].map(|y| Point::new(tick.at, y)));
        }
        base.line([frame.left, frame.right].map(|x| Point::new(x, frame.bottom)));
        self.draw(&grid, "");
        self.draw(&base, "");
    }

    /// Labels the ticks below the panel, but none that would run into another.
    pub(super) fn x_axis(&mut self, frame: Frame, ticks: &[Tick], caption: &str) {
        let mut marks = AXIS.path();
        let (mut free, mut shown, mut depth) = ([f64::NEG_INFINITY; 2], "", 22.0);
        for tick in ticks {
            let is_new = tick.below != shown;
            let reach = [&tick.label, &tick.below].map(|text| width(text) / 2.0);
            if tick.at - reach[0] < free[0] || (is_new && tick.at - reach[1] < free[1]) {
                continue;
            }
            let below = |depth| Point::new(tick.at, frame.bottom + depth);
            marks.line([below(0.0), below(4.0)]);
            self.label("x", below(12.0), Anchor::Middle, &tick.label);
            free[0] = tick.at + reach[0];
            if is_new {
                self.label("below", below(26.0), Anchor::Middle, &tick.below);
                (free[1], shown, depth) = (tick.at + reach[1], &tick.below, 36.0);
            }
        }
        self.draw(&marks, "");
        if !caption.is_empty() {
            let middle = f64::midpoint(frame.left, frame.right);
            let at = Point::new(middle, frame.bottom + depth + 6.0);
            self.label("caption", at, Anchor::Middle, caption);
            depth += 18.0;
        }
        self.y = self.y.max(frame.bottom + depth);
    }

    /// Sets each name above the panel at its position, if there is room.
    pub(super) fn flags(&mut self, frame: Frame, mut names: Vec<(f64, String)>) {
        names.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut free = f64::NEG_INFINITY;
        for (x, name) in names {
            let (name, at) = (shortened(&name, NAME / 2), Point::new(x, frame.top - 7.0));
            if x - width(&name) / 2.0 >= free {
                self.label("flag", at, Anchor::Middle, &name);
                free = x + width(&name) / 2.0 + 4.0;
            }
        }
    }

    /// Explains what has been drawn since the last legend.
    pub(super) fn legend(&mut self) {
        if self.keys.is_empty() {
            return;
        }
        let mut at = Point::new(0.0, self.y + 10.0);
        for (ink, key) in std::mem::take(&mut self.keys) {
            let room = 34.0 + width(&key);
            if at.x > 0.0 && at.x + room > WIDTH {
                at = Point::new(0.0, at.y + 18.0);
            }
            let along = |x| at.add(Point::new(x, 0.0));
            let mut swatch = Ink::new("key", ink.colour, ink.look).path();
            match ink.look {
                Look::Line(_) | Look::Dashed => swatch.line([at, along(18.0)]),
                Look::Area(_) => swatch.rectangle([at.x, at.x + 18.0], [at.y - 5.0, at.y + 5.0]),
                Look::Arrows => swatch.mark(along(5.0)),
                _ => swatch.mark(along(12.0)),
            }
            self.draw(&swatch, "");
            self.label("key", along(23.0), Anchor::Start, &key);
            at.x += room;
        }
        self.y = at.y + 20.0;
    }
}
