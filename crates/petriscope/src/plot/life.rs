//! The plot of remaining lives.

use super::figure::{Anchor, Figure, Frame, WIDTH};
use super::ink::{BLUE, DARK, GREY, Ink, Look};
use super::names::{abbreviated, shortened};
use super::scale::{Scale, Span, Tick};
use super::{fan, grouped, quantile};
use crate::TimeForm;
use crate::canvas::Point;

/// The most units that are ranked, and the most that have a panel of their own.
const RANKED: usize = 24;
const PANELS: usize = 12;

/// The room beyond the end of an axis in which infinity lies.
const BEYOND: f64 = 20.0;

/// The room between panels, for the labels of an axis.
const GUTTER: f64 = 64.0;

/// An axis ends by this multiple of the medians' upper quartile, so that no long tail flattens it.
const TAIL: f64 = 4.0;

/// Up to this many forecasts of a unit are marked.
const FEW: usize = 40;

/// The most letters of a unit's name.
const UNIT: usize = 22;

const BAND: &str = "5% to 95%";
const EDGE: Ink = Ink::new("edge", GREY, Look::Dashed);

#[derive(Clone, Debug)]
struct History {
    unit: String,
    forecasts: Vec<(f64, Option<[f64; 3]>)>,
    latest: Option<[f64; 3]>,
}

/// The quantiles of each unit's remaining life against time, and a ranking by the latest.
///
/// Of a large fleet it keeps the units with the least life left, whatever order they come in.
///
/// ```
/// let mut plot = petriscope::LifePlot::default();
/// plot.unit("pump", vec![(0.0, Some([80.0, 120.0, f64::INFINITY])), (50.0, Some([40.0, 55.0, 75.0]))]);
/// assert!(plot.svg("wear >= 10").contains(">inf<"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct LifePlot {
    /// The most urgent first.
    kept: Vec<History>,
    units: u64,
}

impl LifePlot {
    /// Adds a unit: the times of its forecasts, each with the 5%, 50% and 95% quantiles if any.
    pub fn unit(&mut self, name: &str, forecasts: Vec<(f64, Option<[f64; 3]>)>) {
        self.units += 1;
        let latest = forecasts.last().and_then(|last| last.1);
        self.kept.push(History {
            unit: name.into(),
            // NaN has no rank.
            latest: latest.filter(|lives| !lives.iter().any(|life| life.is_nan())),
            forecasts,
        });
        self.kept.sort_by(|a, b| {
            let [left, right] = [a, b].map(|unit| (unit.latest.is_none(), unit.latest, &unit.unit));
            left.partial_cmp(&right)
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        self.kept.truncate(RANKED);
    }

    /// The SVG document. `limit` is the condition that ends a life.
    pub fn svg(&self, limit: &str) -> String {
        let mut figure = Figure::default();
        let shown = &self.kept[..self.kept.len().min(PANELS)];
        let title = format!("Time left until {}", shortened(limit, 70));
        figure.heading(&title, &self.share(shown.len()));
        let columns = if shown.len() == 4 {
            2
        } else {
            shown.len().clamp(1, 3)
        };
        let all = shown.iter().flat_map(|unit| &unit.forecasts);
        let times = Span::of(all.map(|at| at.0));
        let names = abbreviated(self.kept.iter().map(|unit| unit.unit.as_str()), UNIT);
        for (row, names) in shown.chunks(columns).zip(names.chunks(columns)) {
            figure.y += 28.0;
            let whole = figure.frame(if shown.len() > 3 { 150.0 } else { 260.0 });
            let pitch = (WIDTH + GUTTER) / columns as f64;
            for (column, unit) in row.iter().enumerate() {
                let left = pitch * column as f64;
                let frame = Frame {
                    left,
                    right: left + pitch - GUTTER,
                    ..whole
                };
                if !unit.unit.is_empty() {
                    let title = format!("Unit {}", names[column]);
                    figure.title(Point::new(left, frame.top - 15.0), &title);
                }
                unit.draw(&mut figure, frame, times);
            }
        }
        if self.kept.len() > 1 {
            figure.y += 8.0;
            figure.heading(
                "Time left at each unit's last reading",
                &self.share(self.kept.len()),
            );
            self.ranking(&mut figure, &names);
        }
        figure.legend();
        figure.svg()
    }

    fn share(&self, shown: usize) -> String {
        if shown as u64 == self.units {
            return String::new();
        }
        format!(
            "The {shown} of {} units whose last 5% quantile is least",
            grouped(self.units)
        )
    }

    fn ranking(&self, figure: &mut Figure, names: &[String]) {
        let frame = figure.frame(16.0 * self.kept.len() as f64 + 4.0);
        let lives = Lives::of(self.kept.iter().filter_map(|unit| unit.latest));
        let x = lives.axis(frame.left, frame.right);
        let mut ticks = x.scale.time_ticks(&TimeForm::default());
        ticks.retain(|tick| !lives.has_infinity || tick.at < x.scale.to - BEYOND);
        ticks.extend(lives.has_infinity.then(|| Tick {
            at: frame.right,
            label: "inf".into(),
            below: String::new(),
        }));
        figure.grid(frame, &ticks);
        let mut bars = Ink::new("latest-band", BLUE, Look::Area(0.17)).path();
        let mut medians = Ink::new("latest", DARK, Look::Dots(6.0)).path();
        for (rank, unit) in self.kept.iter().enumerate() {
            let y = frame.top + 8.0 + 16.0 * rank as f64;
            figure.name(frame, y, &names[rank]);
            if let Some([least, median, most]) = unit.latest.map(|all| all.map(|life| x.at(life))) {
                bars.rectangle([least, most], [y - 5.0, y + 5.0]);
                medians.mark(Point::new(median, y));
            } else {
                figure.label("remark", Point::new(6.0, y), Anchor::Start, "no forecast");
            }
        }
        figure.draw(&bars, BAND);
        figure.draw(&medians, "last median");
        if lives.has_edge {
            let mut edge = EDGE.path();
            edge.line([frame.top, frame.bottom].map(|y| Point::new(x.scale.to, y)));
            figure.draw(&edge, "end of the scale");
        }
        figure.x_axis(frame, &ticks, "time left");
    }
}

/// What an axis of remaining lives must hold.
struct Lives {
    span: Span,
    has_infinity: bool,
    /// Whether any lies beyond the span.
    has_edge: bool,
}

impl Lives {
    fn of(all: impl Iterator<Item = [f64; 3]> + Clone) -> Self {
        let middles = all
            .clone()
            .map(|[least, median, _]| if median.is_finite() { median } else { least });
        // From the top down, so that of two medians the greater counts.
        let usual = -quantile(
            middles.filter(|life| life.is_normal()).map(|life| -life),
            0.25,
        );
        let greatest = Span::of(all.clone().flatten()).most;
        let most = if usual > 0.0 {
            greatest.min(TAIL * usual)
        } else {
            greatest
        };
        let most = if most > 1e-300 {
            most.min(1e300) * 1.04
        } else {
            1.0
        };
        Self {
            span: Span::of([0.0, most]),
            has_infinity: all.clone().flatten().any(f64::is_infinite),
            has_edge: all.flatten().any(|life| life > most),
        }
    }

    fn axis(&self, from: f64, to: f64) -> Axis {
        let room = if self.has_infinity {
            BEYOND.copysign(to - from)
        } else {
            0.0
        };
        Axis {
            scale: Scale::new(self.span, from, to - room),
            infinity: to,
        }
    }
}

struct Axis {
    scale: Scale,
    infinity: f64,
}

impl Axis {
    fn at(&self, life: f64) -> f64 {
        if life.is_infinite() {
            self.infinity
        } else {
            self.scale.at(life)
        }
    }
}

impl History {
    fn draw(&self, figure: &mut Figure, frame: Frame, times: Span) {
        let lives = Lives::of(self.forecasts.iter().filter_map(|at| at.1));
        let (x, y) = (
            frame.across(times.padded(0.03)),
            lives.axis(frame.bottom, frame.top),
        );
        let ticks = y
            .scale
            .number_ticks(26.0)
            .into_iter()
            .map(|tick| (tick.at, tick.label));
        for (at, label) in ticks.chain(lives.has_infinity.then(|| (frame.top, "inf".into()))) {
            figure.level(frame, at, &label);
        }
        let ticks = x.time_ticks(&TimeForm::default());
        figure.grid(frame, &ticks);
        figure.x_axis(frame, &ticks, "time of the reading");
        let sample = |&(time, all): &(f64, Option<[f64; 3]>)| {
            (x.at(time), all.map(|all| all.map(|life| y.at(life))))
        };
        let samples: Vec<_> = self.forecasts.iter().map(sample).collect();
        let mut dots = Ink::new("reading", BLUE, Look::Dots(4.0)).path();
        for &(x, heights) in samples.iter().filter(|_| samples.len() <= FEW) {
            heights.inspect(|heights| dots.mark(Point::new(x, heights[1])));
        }
        fan::draw(figure, &samples, BLUE, &[("band", BAND)], "median");
        figure.draw(&dots, "");
        if lives.has_edge {
            let mut edge = EDGE.path();
            edge.line([frame.left, frame.right].map(|x| Point::new(x, y.scale.to)));
            figure.draw(&edge, "end of the scale");
        }
    }
}
