//! All the rows of a long log, in columns of equally many.

use super::distance::Journey;
use super::figure::{Figure, Frame};
use super::ink::{BLUE, Ink, Look, RED};
use super::levels::Levels;
use super::scale::{Scale, Span, Tick, decimal, round_step};
use super::{grouped, quantile};
use crate::TimeForm;
use crate::canvas::Point;
use crate::text::{exact, rounded};

/// The most bins that are kept, and the most columns that are drawn.
const BINS: usize = 2000;
const COLUMNS: usize = 200;

const CAPTION: &str = "row, and when it starts";

/// From quicker than usual to slower, each with the multiple of the map's unit at which it starts.
const SHADES: [(f64, &str); 7] = [
    (f64::NEG_INFINITY, "#67a9cf"),
    (-2.0, "#d1e5f0"),
    (-1.0, "#f4f4f4"),
    (1.0, "#fddbc7"),
    (2.0, "#f4a582"),
    (4.0, "#d6604d"),
    (8.0, "#8e0f22"),
];

#[derive(Clone, Copy, Debug, Default)]
struct Mean {
    sum: f64,
    count: u64,
}

impl Mean {
    fn add(&mut self, sum: f64, count: u64) {
        self.sum += sum;
        self.count += count;
    }

    fn value(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

/// Some rows that follow each other.
#[derive(Clone, Debug, Default)]
struct Bin {
    /// When the last of them starts.
    start: Option<f64>,
    duration: Mean,
    durations: Span,
    outliers: u64,
    /// For each level, the time from the one that it waits for.
    legs: Vec<Mean>,
}

fn merged(bins: &[Bin], count: usize) -> Vec<Bin> {
    let merge = |bins: &[Bin]| {
        let mut all = bins[0].clone();
        for bin in &bins[1..] {
            all.start = bin.start;
            all.duration.add(bin.duration.sum, bin.duration.count);
            all.durations.join(bin.durations);
            all.outliers += bin.outliers;
            for (all, leg) in all.legs.iter_mut().zip(&bin.legs) {
                all.add(leg.sum, leg.count);
            }
        }
        all
    };
    bins.chunks(count).map(merge).collect()
}

#[derive(Clone, Debug)]
pub(super) struct Overview {
    bins: Vec<Bin>,
    /// The rows in a bin: a power of ten, so that round rows end one.
    size: u64,
    /// The rows that the last bin still takes.
    room: u64,
    rows: u64,
}

impl Overview {
    pub(super) fn new() -> Self {
        Self {
            bins: Vec::new(),
            size: 1,
            room: 0,
            rows: 0,
        }
    }

    /// Adds a row, and gives how long it took: from its first event to its last, or since the row
    /// before if no event waits for another.
    pub(super) fn add(&mut self, row: &Journey, levels: &Levels, outliers: u64) -> Option<f64> {
        let before = self.bins.last().and_then(|bin| bin.start);
        if self.room == 0 {
            if self.bins.len() == BINS {
                (self.bins, self.size) = (merged(&self.bins, 10), self.size * 10);
            }
            self.bins.push(Bin {
                legs: vec![Mean::default(); levels.above.len()],
                ..Bin::default()
            });
            self.room = self.size;
        }
        (self.room, self.rows) = (self.room - 1, self.rows + 1);
        let (bin, span) = (self.bins.last_mut()?, row.span());
        bin.outliers += outliers;
        bin.start = (!span.is_empty()).then_some(span.least);
        for ((leg, above), known) in bin.legs.iter_mut().zip(&levels.above).zip(&row.times) {
            if let (Some(from), Some(to)) = (above.and_then(|above| row.times[above]), known) {
                leg.add(to.time - from.time, 1);
            }
        }
        let duration = if levels.chains.is_empty() {
            bin.start? - before?
        } else {
            span.most - bin.start?
        };
        bin.duration.add(duration, 1);
        bin.durations.add(duration);
        Some(duration)
    }

    pub(super) fn draw(&self, figure: &mut Figure, levels: &Levels, form: &TimeForm) {
        let fits = |&count: &usize| self.bins.len() <= count * COLUMNS;
        let count = [1, 2, 5].into_iter().find(fits).unwrap_or(10);
        let columns = Columns {
            bins: merged(&self.bins, count),
            size: self.size * count as u64,
            scale: figure.frame(0.0).across(Span::of([0.0, self.rows as f64])),
            unit: if form.has_clock() { " s" } else { "" },
        };
        let ticks = self.ticks(&columns.scale, form);
        let what = if levels.chains.is_empty() {
            "Time since the row before"
        } else {
            "Time from a row's first event to its last"
        };
        let unit = if form.has_clock() { ", in seconds" } else { "" };
        let remark = match columns.size {
            1 => format!("All {} rows", grouped(self.rows)),
            size => format!(
                "All {} rows, {} to a column",
                grouped(self.rows),
                grouped(size)
            ),
        };
        figure.heading(&format!("{what}{unit}"), &remark);
        let mut frame = columns.durations(figure, &ticks);
        if self.bins.iter().any(|bin| bin.outliers > 0) {
            frame = columns.outliers(figure, &ticks);
        }
        figure.x_axis(frame, &ticks, CAPTION);
        figure.legend();
        if !levels.chains.is_empty() {
            let remark = "The time to each event from the one before it, against its median";
            figure.heading("Where rows were slow", remark);
            let frame = columns.map(figure, levels);
            figure.x_axis(frame, &ticks, CAPTION);
            figure.legend();
        }
    }

    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
    fn ticks(&self, scale: &Scale, form: &TimeForm) -> Vec<Tick> {
        let starts = Span::of(self.bins.iter().filter_map(|bin| bin.start));
        let spell = |time: f64| match form.face(time.floor()) {
            Some(face) => format!("{} {}", face.day, face.clock).trim().to_owned(),
            None if starts.length() > 1e3 => exact(time.round()),
            None => rounded(time, 4),
        };
        let tick = |row: f64| {
            let bin = (row as u64 / self.size).checked_sub(1)?;
            let start = self.bins.get(bin as usize)?.start;
            Some(Tick {
                at: scale.at(row),
                label: grouped(row as u64),
                below: start.map_or_default(spell),
            })
        };
        let rows = scale.round_values(
            if form.has_clock() { 125.0 } else { 80.0 },
            self.size as f64,
        );
        rows.into_iter().filter_map(tick).collect()
    }
}

struct Columns {
    bins: Vec<Bin>,
    size: u64,
    scale: Scale,
    unit: &'static str,
}

impl Columns {
    /// Each bin, with its left and right edges.
    fn iter(&self) -> impl Iterator<Item = ([f64; 2], &Bin)> {
        let edge = |index: usize| self.scale.at(index as f64 * self.size as f64);
        let bins = self.bins.iter().enumerate();
        bins.map(move |(index, bin)| ([edge(index), edge(index + 1)], bin))
    }

    fn durations(&self, figure: &mut Figure, ticks: &[Tick]) -> Frame {
        let frame = figure.frame(130.0);
        let ends = self
            .bins
            .iter()
            .flat_map(|bin| [bin.durations.least, bin.durations.most]);
        let y = frame.up(Span::of(ends).padded(0.06));
        figure.y_axis(frame, &y);
        figure.grid(frame, ticks);
        let (mut means, mut ranges) = (Vec::new(), Vec::new());
        for ([left, right], bin) in self.iter() {
            if let Some(mean) = bin.duration.value() {
                means.push(Point::new(f64::midpoint(left, right), y.at(mean)));
                let ends = [bin.durations.least, bin.durations.most];
                ranges.extend([left, right].map(|x| ends.map(|end| Point::new(x, y.at(end)))));
            }
        }
        let mut line = Ink::new("duration", BLUE, Look::Line(1.4)).path();
        line.line(means);
        if self.size > 1 {
            let mut range = Ink::new("durations", BLUE, Look::Area(0.18)).path();
            range.band(&ranges);
            figure.draw(&range, "least to greatest");
        }
        figure.draw(&line, if self.size > 1 { "mean" } else { "" });
        frame
    }

    fn outliers(&self, figure: &mut Figure, ticks: &[Tick]) -> Frame {
        figure.y += 14.0;
        let frame = figure.frame(30.0);
        let counts = self.bins.iter().map(|bin| bin.outliers);
        let most = counts.clone().max().unwrap_or(1);
        let y = frame.up(Span::of([0.0, most as f64]));
        figure.level(frame, frame.top, &grouped(most));
        figure.grid(frame, ticks);
        let mut bars = Ink::new("outliers", RED, Look::Area(1.0)).path();
        for (edges, bin) in self.iter().filter(|(_, bin)| bin.outliers > 0) {
            let top = y.at(bin.outliers as f64).min(frame.bottom - 2.0);
            bars.rectangle(edges, [top, frame.bottom]);
        }
        figure.draw(
            &bars,
            &format!("outliers ({} in all)", grouped(counts.sum())),
        );
        frame
    }

    fn map(&self, figure: &mut Figure, levels: &Levels) -> Frame {
        let legs = |level: usize| {
            self.bins
                .iter()
                .filter_map(move |bin| bin.legs[level].value())
        };
        let shown = (0..levels.above.len()).filter(|&level| levels.above[level].is_some());
        let usual: Vec<_> = shown
            .map(|level| (level, quantile(legs(level), 0.5)))
            .collect();
        // The unit hides both the usual scatter and differences too small to matter.
        let scatter = usual
            .iter()
            .flat_map(|&(level, usual)| legs(level).map(move |leg| (leg - usual).abs()));
        let size = quantile(usual.iter().map(|leg| leg.1.abs()), 0.5);
        let least = quantile(scatter, 0.75).max(0.05 * size);
        let (digit, power) = round_step(if least > 1e-12 { least } else { 1.0 });
        let unit = decimal(digit, power);

        let pitch = (160.0 / usual.len() as f64).clamp(12.0, 24.0).round();
        let frame = figure.frame(pitch * usual.len() as f64);
        let mut paths = SHADES.map(|(_, colour)| Ink::new("leg", colour, Look::Area(1.0)).path());
        for (index, &(level, usual)) in usual.iter().enumerate() {
            let top = frame.top + pitch * index as f64;
            figure.name(frame, top + pitch / 2.0, &levels.names[level]);
            let shade = |leg: f64| {
                SHADES
                    .iter()
                    .rposition(|shade| leg - usual >= shade.0 * unit)
            };
            let cells = self
                .iter()
                .map(|(edges, bin)| (edges, bin.legs[level].value().and_then(shade)));
            for run in cells.collect::<Vec<_>>().chunk_by(|a, b| a.1 == b.1) {
                if let Some(shade) = run[0].1 {
                    let edges = [run[0].0[0], run[run.len() - 1].0[1]];
                    paths[shade].rectangle(edges, [top, top + pitch - 1.0]);
                }
            }
        }
        for (path, (start, _)) in paths.iter().zip(SHADES) {
            let times = |multiple: f64| format!("{}{}", exact(multiple * unit), self.unit);
            let key = match start {
                ..-2.0 => format!("> {} quicker", times(2.0)),
                -2.0 => format!("> {} quicker", times(1.0)),
                -1.0 => "as usual".into(),
                _ => format!("> {} slower", times(start)),
            };
            figure.draw(path, &key);
        }
        frame
    }
}
