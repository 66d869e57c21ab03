//! The time–distance chart of a few rows.

use umpl_filter::{EventTime, Status};

use super::figure::{Figure, Frame};
use super::ink::{BLUE, DARK, GREY, Ink, Look, ORANGE, Path, RED};
use super::levels::Levels;
use super::quantile;
use super::scale::{Scale, Span};
use crate::TimeForm;
use crate::canvas::Point;

/// A pause this many times as long as a row, and as the time between rows, is cut out.
const PAUSE: f64 = 8.0;
const MAX_CUTS: usize = 7;
/// The width of a cut.
const CUT: f64 = 14.0;

/// An input that comes this many times as long before its row as that lasts, and as the time
/// between rows, is drawn faintly and left off the axis if need be.
const LONG_WAIT: f64 = 3.0;

/// A row, at the levels that are shown.
#[derive(Clone, Debug, Default)]
pub(super) struct Journey {
    /// From 1.
    pub(super) number: u64,
    pub(super) id: String,
    pub(super) is_forecast: bool,
    pub(super) form: TimeForm,
    pub(super) times: Vec<Option<EventTime>>,
    pub(super) stamps: Vec<Option<f64>>,
}

impl Journey {
    pub(super) fn span(&self) -> Span {
        Span::of(self.times.iter().flatten().map(|known| known.time))
    }

    fn name(&self) -> String {
        if self.id.is_empty() {
            self.number.to_string()
        } else {
            self.id.clone()
        }
    }

    /// With its intervals, as far as they lie within `reach` of its times.
    fn extent(&self, reach: f64) -> Span {
        let mut span = self.span();
        let (least, most) = (span.least - reach, span.most + reach);
        for (lower, upper) in self
            .times
            .iter()
            .flatten()
            .filter_map(|known| known.interval)
        {
            let ends = [lower, upper].into_iter().filter(|end| end.is_finite());
            ends.for_each(|end| span.add(end.clamp(least, most)));
        }
        span
    }
}

/// The median time from the start of one span to that of the next.
fn pace(spans: &[Span]) -> f64 {
    let spans: Vec<_> = spans.iter().filter(|span| !span.is_empty()).collect();
    quantile(
        spans
            .windows(2)
            .map(|pair| (pair[1].least - pair[0].least).abs()),
        0.5,
    )
}

/// Whether rows mostly end before the next begins, so that many would stand nearly upright.
pub(super) fn are_sparse(rows: &[&Journey]) -> bool {
    let spans: Vec<_> = rows.iter().map(|row| row.span()).collect();
    pace(&spans) > quantile(spans.iter().map(|span| span.length()), 0.5)
}

/// The rows without the inputs that waited long, whose lines would cover all others.
fn without_waits(rows: &[&Journey], levels: &Levels) -> Vec<Journey> {
    let inner = |row: &&Journey| {
        let events = row
            .times
            .iter()
            .zip(&levels.is_input)
            .filter(|(_, is_input)| !**is_input);
        Span::of(events.filter_map(|(known, _)| Some(known.as_ref()?.time)))
    };
    let spans: Vec<_> = rows.iter().map(inner).collect();
    let pace = pace(&spans);
    let trim = |(row, span): (&&Journey, Span)| {
        let mut row = (*row).clone();
        if pace > 0.0 && span.length() > 0.0 {
            let early = span.least - LONG_WAIT * span.length().max(pace);
            for known in &mut row.times {
                known.take_if(|known| known.time < early && known.status != Status::Outlier);
            }
        }
        row
    };
    rows.iter().zip(spans).map(trim).collect()
}

/// A time axis with long pauses, such as nights, cut out.
struct Axis(Vec<Scale>);

impl Axis {
    fn new(rows: &[Journey], frame: Frame) -> Self {
        let spans = rows
            .iter()
            .map(Journey::span)
            .filter(|span| !span.is_empty());
        let length = quantile(spans.clone().map(Span::length), 0.5);
        let whole = Span::of(spans.flat_map(|span| [span.least, span.most])).length();
        let reach = if whole > 0.0 {
            2.0 * whole
        } else {
            f64::INFINITY
        };
        let mut spans: Vec<_> = rows.iter().map(|row| row.extent(reach)).collect();
        spans.retain(|span| !span.is_empty());
        spans.sort_by(|a, b| a.least.total_cmp(&b.least));
        let pace = if spans.len() > 2 || length == 0.0 {
            pace(&spans)
        } else {
            0.0
        };

        let mut pause = PAUSE * length.max(pace);
        let pieces = loop {
            let mut pieces: Vec<Span> = Vec::new();
            for &span in &spans {
                match pieces.last_mut() {
                    Some(last) if pause == 0.0 || span.least - last.most <= pause => {
                        last.join(span);
                    }
                    _ => pieces.push(span),
                }
            }
            if pieces.len() <= MAX_CUTS + 1 {
                break pieces;
            }
            pause *= 1.5;
        };
        let pad = 0.015 * pieces.iter().map(|piece| piece.length()).sum::<f64>();
        let pad = if pieces.len() > 1 {
            pad.min(pause / 3.0)
        } else {
            pad
        };
        let padded = |piece: &Span| Span::of([piece.least - pad, piece.most + pad]).padded(0.0);
        let mut pieces: Vec<_> = pieces.iter().map(padded).collect();
        if pieces.is_empty() {
            pieces.push(Span::default().padded(0.0));
        }
        let total: f64 = pieces.iter().map(|piece| piece.length()).sum();
        let room = frame.right - frame.left - CUT * (pieces.len() - 1) as f64;
        let mut from = frame.left;
        let scale = |piece: Span| {
            let scale = Scale::new(piece, from, from + room * (piece.length() / total));
            from = scale.to + CUT;
            scale
        };
        Self(pieces.into_iter().map(scale).collect())
    }

    /// The piece that holds a row.
    fn piece(&self, row: &Journey) -> &Scale {
        let start = row.span().least;
        let later = self.0.partition_point(|piece| piece.span.least <= start);
        &self.0[later.saturating_sub(1)]
    }
}

/// The paths of past rows, or of forecasts.
struct Strokes {
    band: Path,
    line: Path,
    dots: Path,
}

impl Strokes {
    fn new([band, line]: [&'static str; 2], colour: &'static str, look: Look) -> Self {
        Self {
            band: Ink::new(band, colour, Look::Area(0.24)).path(),
            line: Ink::new(line, colour, look).path(),
            dots: Ink::new("point", colour, Look::Dots(3.5)).path(),
        }
    }

    fn add(&mut self, row: &Journey, levels: &Levels, at: impl Fn(usize, f64) -> Point) {
        let edges = |level: usize, known: EventTime| {
            let ends: [f64; 2] = known.interval.unwrap_or((known.time, known.time)).into();
            ends.map(|end| at(level, if end.is_finite() { end } else { known.time }))
        };
        let mut is_linked = vec![false; row.times.len()];
        for chain in &levels.chains {
            let known = |&level: &usize| Some((level, row.times[level]?));
            let chain: Vec<_> = chain.iter().filter_map(known).collect();
            if chain.len() > 1 {
                self.line
                    .line(chain.iter().map(|&(level, known)| at(level, known.time)));
                let pairs: Vec<_> = chain
                    .iter()
                    .map(|&(level, known)| edges(level, known))
                    .collect();
                if pairs.iter().any(|[lower, upper]| lower != upper) {
                    self.band.band(&pairs);
                }
                for (level, _) in chain {
                    is_linked[level] = true;
                }
            }
        }
        for (level, known) in row.times.iter().enumerate() {
            if let Some(known) = known.filter(|k| !is_linked[level] && k.status != Status::Observed)
            {
                self.dots.mark(at(level, known.time));
                let [lower, upper] = edges(level, known);
                if lower != upper {
                    self.band
                        .rectangle([lower.x, upper.x], [lower.y - 5.0, lower.y + 5.0]);
                }
            }
        }
    }
}

/// What stands out at single events.
struct Marks {
    stamps: Path,
    outliers: Path,
    refused: Path,
    ties: Path,
    unbounded: Path,
    waits: Path,
}

impl Marks {
    fn new(dot: f64) -> Self {
        Self {
            stamps: Ink::new("stamp", DARK, Look::Dots(dot)).path(),
            outliers: Ink::new("outlier", RED, Look::Rings).path(),
            refused: Ink::new("refused", RED, Look::Crosses).path(),
            ties: Ink::new("tie", RED, Look::Dashed).path(),
            waits: Ink::new("wait", "#cfd8dc", Look::Line(0.7)).path(),
            unbounded: Ink::new("unbounded", GREY, Look::Arrows).path(),
        }
    }

    /// A line from an input to the event that took it, as far as the axis goes.
    fn wait(&mut self, input: EventTime, next: f64, scale: &Scale, [y, next_y]: [f64; 2]) {
        let shown = ((next - scale.span.least) / (next - input.time)).min(1.0);
        if shown == 1.0 {
            self.add(input, None, scale, y);
        }
        self.waits.line([
            Point::new(scale.at(input.time), next_y + (y - next_y) * shown),
            Point::new(scale.at(next), next_y),
        ]);
    }

    fn add(&mut self, known: EventTime, stamp: Option<f64>, scale: &Scale, y: f64) {
        let at = Point::new(scale.at(known.time), y);
        match known.status {
            Status::Observed => self.stamps.mark(at),
            Status::Outlier => {
                self.outliers.mark(at);
                let is_shown = |stamp: &f64| (scale.span.least..=scale.span.most).contains(stamp);
                if let Some(stamp) = stamp.filter(is_shown) {
                    let refused = Point::new(scale.at(stamp), y);
                    self.refused.mark(refused);
                    self.ties.line([at, refused]);
                }
            }
            _ => {}
        }
        if let Some((lower, upper)) = known.interval {
            if lower.is_infinite() {
                self.unbounded.left_arrow(at);
            }
            if upper.is_infinite() {
                self.unbounded.mark(at);
            }
        }
    }
}

/// Draws a line for each row. `interval` says what the bands are.
pub(super) fn draw(figure: &mut Figure, rows: &[&Journey], levels: &Levels, interval: &str) {
    let form = &rows.last().map_or_default(|row| row.form);
    let count = levels.events.len() as f64;
    let pitch = (260.0 / count).clamp(13.0, 44.0);
    figure.y += 14.0;
    let frame = figure.frame(pitch * (count - 1.0) + 20.0);
    let y = |level: usize| frame.top + 10.0 + pitch * level as f64;
    for (level, name) in levels.names.iter().enumerate() {
        figure.level(frame, y(level), name);
    }
    let trimmed = without_waits(rows, levels);
    let axis = Axis::new(&trimmed, frame);
    let is_blank = rows.iter().all(|row| row.span().is_empty());
    let ticks = axis.0.iter().filter(|_| !is_blank);
    let ticks: Vec<_> = ticks.flat_map(|piece| piece.time_ticks(form)).collect();
    figure.grid(frame, &ticks);
    let caption = match form.offset() {
        _ if is_blank => "no event has a time".into(),
        offset if offset.is_empty() => "time".into(),
        offset => format!("time ({offset})"),
    };
    figure.x_axis(frame, &ticks, &caption);

    let mut past = Strokes::new(["band", "estimate"], BLUE, Look::Line(1.2));
    let mut ahead = Strokes::new(["forecast-band", "forecast"], ORANGE, Look::Dashed);
    let mut marks = Marks::new(if pitch < 20.0 { 3.5 } else { 4.5 });
    let mut starts = Vec::new();
    for (whole, row) in rows.iter().zip(&trimmed) {
        let scale = axis.piece(row);
        let strokes = if row.is_forecast {
            &mut ahead
        } else {
            &mut past
        };
        strokes.add(row, levels, |level, time| {
            Point::new(scale.at(time), y(level))
        });
        for (level, known) in row.times.iter().enumerate() {
            if let Some(known) = *known {
                marks.add(
                    known,
                    row.stamps.get(level).copied().flatten(),
                    scale,
                    y(level),
                );
            }
        }
        for link in levels.chains.iter().flat_map(|chain| chain.windows(2)) {
            let (from, to) = (link[0], link[1]);
            if let (None, Some(input), Some(next)) =
                (row.times[from], whole.times[from], row.times[to])
            {
                marks.wait(input, next.time, scale, [from, to].map(y));
            }
        }
        let top = row.times.iter().flatten().next();
        starts.extend(top.map(|known| (scale.at(known.time), row.name())));
    }
    let mut cuts = Ink::new("cut", "#cfd8dc", Look::Area(1.0)).path();
    for pair in axis.0.windows(2) {
        cuts.rectangle(
            [pair[0].to + 3.0, pair[1].from - 3.0],
            [frame.top, frame.bottom],
        );
    }
    let (lone, lone_ahead) = (past.line.is_empty(), ahead.line.is_empty());
    for (path, key) in [
        (&marks.waits, "long wait of an input"),
        (&past.band, interval),
        (&past.line, "estimate"),
        (&past.dots, if lone { "estimate" } else { "" }),
        (&ahead.band, &format!("forecast's {interval}")),
        (&ahead.line, "forecast"),
        (&ahead.dots, if lone_ahead { "forecast" } else { "" }),
        (&marks.unbounded, "no bound"),
        (&marks.stamps, "stamp"),
        (&marks.ties, ""),
        (&marks.outliers, "outlier's estimate"),
        (&marks.refused, "outlier's stamp"),
        (&cuts, "pause left out"),
    ] {
        figure.draw(path, key);
    }
    figure.flags(frame, starts);
}
