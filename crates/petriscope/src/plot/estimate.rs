//! The plot of what an estimator found.

use std::collections::VecDeque;

use maxplus_core::EventGraph;
use umpl_filter::{Estimate, Status};

use super::distance::{self, Journey};
use super::figure::Figure;
use super::grouped;
use super::levels::Levels;
use super::overview::Overview;
use crate::{Row, TimeForm};

/// The most rows of a log that are all drawn as lines.
const FEW: usize = 60;
/// The rows in a chart of a part of a longer log, and the most forecasts.
const WINDOW: usize = 24;

/// A time–distance chart of estimates: a line for each row, with its intervals and stamps.
///
/// Of more than 60 rows it shows an overview, and charts of the rows around the slowest and of the
/// last. Of more than 40 events it shows 40. Its memory does not grow with the rows.
///
/// ```
/// use petriscope::{EstimatePlot, Example, LogReader};
/// use umpl_filter::{Estimator, MomentFilter};
///
/// let line = Example::model("rail-line")?.into_graph()?;
/// let mut log = LogReader::new("train,A,exit\n1A01,08:00,08:08\n".as_bytes(), &line)?;
/// let mut filter = MomentFilter::new(&line)?;
///
/// let mut plot = EstimatePlot::new(&line, |_| false);
/// while let Some(row) = log.next_row()? {
///     plot.stamps(&row);
///     plot.row(row.id, filter.step(row.stamps)?);
/// }
/// assert!(plot.svg("90% interval").contains(">08:04<"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct EstimatePlot {
    levels: Levels,
    events: usize,
    form: TimeForm,
    /// The stamps at each level of the rows whose estimates are still to come.
    waiting: VecDeque<Option<f64>>,
    recent: VecDeque<Journey>,
    forecasts: Vec<Journey>,
    rows: u64,
    rows_ahead: u64,
    overview: Overview,
    /// How long the slowest row took, and its number.
    slowest: (f64, u64),
    around_slowest: Vec<Journey>,
}

impl EstimatePlot {
    /// If not all events fit, those that the log has `stamped` are shown first.
    pub fn new<D>(graph: &EventGraph<D>, stamped: impl Fn(usize) -> bool) -> Self {
        Self {
            levels: Levels::new(graph, stamped),
            events: graph.events().len(),
            form: TimeForm::default(),
            waiting: VecDeque::new(),
            recent: VecDeque::new(),
            forecasts: Vec::new(),
            rows: 0,
            rows_ahead: 0,
            overview: Overview::new(),
            slowest: (f64::NEG_INFINITY, 0),
            around_slowest: Vec::new(),
        }
    }

    /// Takes each row of the log, at any time before its estimate, for the form of its times and
    /// for the stamps that are set aside.
    pub fn stamps(&mut self, row: &Row<'_>) {
        self.form = *row.form;
        let shown = self.levels.events.iter();
        self.waiting
            .extend(shown.map(|&event| row.stamps.get(event).copied().flatten()));
    }

    /// Adds the next row of the log, or the next forecast.
    pub fn row(&mut self, id: &str, estimate: &Estimate) {
        let (mut outliers, mut is_forecast) = (0, false);
        for known in (0..self.events).filter_map(|event| estimate.event(event)) {
            outliers += u64::from(known.status == Status::Outlier);
            is_forecast |= known.status == Status::Forecast;
        }
        let is_full = !is_forecast && self.recent.len() == FEW;
        let mut row = self.recent.pop_front_if(|_| is_full).unwrap_or_default();
        row.number = self.rows + self.rows_ahead + 1;
        row.is_forecast = is_forecast;
        row.form = self.form;
        id.clone_into(&mut row.id);
        row.times.clear();
        row.times.extend(
            self.levels
                .events
                .iter()
                .map(|&event| estimate.event(event)),
        );
        row.stamps.clear();
        row.stamps.extend(
            self.waiting
                .drain(..row.times.len().min(self.waiting.len())),
        );
        if is_forecast {
            self.rows_ahead += 1;
            row.id = format!("+{}", self.rows_ahead);
            self.forecasts
                .extend((self.forecasts.len() < WINDOW).then_some(row));
            return;
        }

        self.rows += 1;
        let duration = self.overview.add(&row, &self.levels, outliers);
        if let Some(duration) = duration.filter(|&duration| duration > self.slowest.0) {
            self.slowest = (duration, self.rows);
            self.around_slowest.clear();
        }
        self.recent.push_back(row);
        if self.rows == (self.slowest.1 + WINDOW as u64 / 2).max(WINDOW as u64) {
            self.around_slowest = self.last(WINDOW).cloned().collect();
        }
    }

    fn last(&self, count: usize) -> impl Iterator<Item = &Journey> {
        self.recent.range(self.recent.len().saturating_sub(count)..)
    }

    /// The SVG document. `interval` is the legend's name for the bands.
    pub fn svg(&self, interval: &str) -> String {
        let mut figure = Figure::default();
        let chart = |figure: &mut Figure, title: &str, rows: Vec<&Journey>| {
            figure.heading(title, &self.contents(&rows));
            distance::draw(figure, &rows, &self.levels, interval);
        };
        if self.rows <= FEW as u64 {
            let rows = self.recent.iter().chain(&self.forecasts);
            chart(&mut figure, "When each event happened", rows.collect());
        } else {
            self.overview.draw(&mut figure, &self.levels, &self.form);
            let mut last = narrowed(self.last(WINDOW).collect(), self.rows);
            if (1..last[0].number).contains(&self.slowest.1) {
                let title = format!("Around the slowest row, {}", grouped(self.slowest.1));
                let rows = narrowed(self.around_slowest.iter().collect(), self.slowest.1);
                chart(&mut figure, &title, rows);
            }
            last.extend(&self.forecasts);
            chart(&mut figure, "The last rows", last);
        }
        figure.legend();
        figure.svg()
    }

    /// Which rows and events a chart shows.
    fn contents(&self, rows: &[&Journey]) -> String {
        let (past, ahead) = rows.split_at(rows.partition_point(|row| !row.is_forecast));
        let mut parts = vec![match past {
            [] => "No rows".into(),
            [only] => format!("Row {}", grouped(only.number)),
            [first, .., last] => {
                format!("Rows {} to {}", grouped(first.number), grouped(last.number))
            }
        }];
        match ahead.len() as u64 {
            0 => {}
            all if all == self.rows_ahead => parts.push(crate::text::counted(all, "forecast")),
            some => parts.push(format!(
                "the first {some} of {} forecasts",
                grouped(self.rows_ahead)
            )),
        }
        if self.levels.events.len() < self.events {
            let (shown, all) = (self.levels.events.len(), grouped(self.events as u64));
            parts.push(format!("{shown} of {all} events"));
        }
        parts.join("; ")
    }
}

/// The half of a window that is nearest to a row, if its rows are sparse.
fn narrowed(mut rows: Vec<&Journey>, number: u64) -> Vec<&Journey> {
    if distance::are_sparse(&rows) {
        rows.sort_by_key(|row| row.number.abs_diff(number));
        rows.truncate(WINDOW / 2);
        rows.sort_by_key(|row| row.number);
    }
    rows
}
