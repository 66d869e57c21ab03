//! What the user should know about an estimate beyond its table.

use std::cell::OnceCell;

use petriscope::{LogReader, Row, list};
use umpl_filter::{Distribution, Estimate, Estimator, EventGraph, Status};

use crate::{note, quoted_names};

type Graph = EventGraph<Distribution>;

/// The least similarity of a misspelt name to the right one.
const MISSPELT: f64 = 0.7;

/// A surprise that a stamp of the model's own hardly ever has.
const UNLIKELY: f64 = 5.0;

/// Only a breakdown or a fault of the clock explains a stamp that strays further than any delay does
/// with this chance. That is seven deviations for a normal one.
const JUMP: (f64, f64) = (1e-12, 7.0);

pub(crate) fn on_columns(log: &LogReader, graph: &Graph) {
    if log.ignored().next().is_some() {
        let names = list(log.ignored());
        note(format_args!(
            "ignoring the columns {names}, which name no event"
        ));
    }
    let is_absent = |&event: &usize| log.column_of(event).is_none();
    if let Some(id) = log.id_name() {
        let similarity = |name| strsim::normalized_damerau_levenshtein(id, name);
        let mut events = graph.events().iter().enumerate();
        let meant =
            events.find(|(event, named)| similarity(named.name()) >= MISSPELT && is_absent(event));
        if let Some((_, meant)) = meant {
            let meant = meant.name();
            note(format_args!(
                "the column `{id}` is taken as the id; did you mean `{meant}`?"
            ));
        }
    }
    if graph.inputs().any(|input| is_absent(&input)) {
        let names = quoted_names(graph, graph.inputs().filter(is_absent));
        note(format_args!(
            "the inputs {names} have no column, so they count only where a stamp needs them"
        ));
    }
}

/// Notes if the first `row` of a log lies wholly before the last one that the estimator was given.
pub(crate) fn on_first_row(estimator: &dyn Estimator, row: &Row) {
    let stamps = row.stamps.iter().enumerate();
    let mut chances = stamps
        .filter_map(|(event, &stamp)| estimator.probability_after(event, stamp?))
        .peekable();
    if chances.peek().is_some() && chances.all(|chance| chance > 0.99) {
        note(format_args!(
            "line {} comes before the last row of the saved state, which is taken as a step of the \
             clock; --resume needs only the rows that are new",
            row.line
        ));
    }
}

/// How often something happened, and its worst case.
#[derive(Default)]
struct Tally<T> {
    count: u64,
    worst: f64,
    place: T,
}

impl<T> Tally<T> {
    fn add(&mut self, size: f64, place: T) {
        self.count += 1;
        if self.count == 1 || size > self.worst {
            (self.worst, self.place) = (size, place);
        }
    }
}

pub(crate) struct Remarks<'a> {
    graph: &'a Graph,
    untimed: Vec<bool>,
    /// With the line.
    relaxed: Tally<u64>,
    /// With the line and the event's name.
    outliers: Tally<(u64, &'a str)>,
    /// Likewise, the stamps that were believed though the model cannot explain them.
    jumps: Tally<(u64, &'a str)>,
    /// The surprise beyond which they lie, which is worked out only if one may.
    reach: OnceCell<f64>,
    /// How many stamps have a surprise, and how many of these are unlikely.
    surprises: (u64, u64),
}

impl<'a> Remarks<'a> {
    pub(crate) fn new(graph: &'a Graph) -> Self {
        let untimed = vec![false; graph.events().len()];
        Self {
            graph,
            untimed,
            relaxed: Tally::default(),
            outliers: Tally::default(),
            jumps: Tally::default(),
            reach: OnceCell::new(),
            surprises: (0, 0),
        }
    }

    pub(crate) fn record(&mut self, line: u64, estimate: &Estimate) {
        for (index, event) in self.graph.events().iter().enumerate() {
            let known = estimate.event(index);
            self.untimed[index] |= known.is_none() && !event.is_input();
            if let Some(surprise) = known.and_then(|known| known.surprise) {
                let is_believed = known.is_some_and(|known| known.status == Status::Observed);
                if is_believed && self.is_jump(surprise) {
                    self.jumps.add(surprise.abs(), (line, event.name()));
                }
                self.surprises.0 += 1;
                self.surprises.1 += u64::from(surprise.abs() > UNLIKELY);
            }
            if let Some(outlier) = known.filter(|known| known.status == Status::Outlier) {
                self.outliers
                    .add(outlier.surprise.map_or(1.0, f64::abs), (line, event.name()));
            }
        }
        if estimate.relaxation() > 0.0 {
            self.relaxed.add(estimate.relaxation(), line);
        }
    }

    fn is_jump(&self, surprise: f64) -> bool {
        let reach = || {
            let delays = self.graph.places().iter().map(|place| &place.delay);
            let tail = |law: &Distribution| {
                (law.quantile(1.0 - JUMP.0) - law.mean()) / law.variance().sqrt()
            };
            delays.map(tail).fold(0.0, f64::max)
        };
        surprise.abs() > JUMP.1 && (surprise < 0.0 || surprise > *self.reach.get_or_init(reach))
    }

    pub(crate) fn tell(&self) {
        // The estimators follow a lasting change, so few of these stamps count as outliers.
        let (all, unlikely) = self.surprises;
        if unlikely >= 10 && 5 * unlikely >= all {
            note(format_args!(
                "{unlikely} of {all} stamps are far from what the model expects; check that \
                 the log has its direction and its unit of time, and runs from the earliest row"
            ));
        } else if self.jumps.count > 0 {
            let (count, (line, event)) = (self.jumps.count, self.jumps.place);
            note(format_args!(
                "followed {count} of the stamps that the model cannot explain, such as `{event}` on \
                 line {line}; the intervals there are too narrow"
            ));
        }
        if self.untimed.contains(&true) {
            let blank = (0..self.untimed.len()).filter(|&event| self.untimed[event]);
            note(format_args!(
                "estimates of {} are blank where they have no past and no later stamp in \
                 their row; `initial` times give them a past",
                quoted_names(self.graph, blank)
            ));
        }
        if let Tally {
            count: count @ 1..,
            worst,
            place: line,
        } = self.relaxed
        {
            note(format_args!(
                "in {count} of the rows no state met every stamp, so the stamps were \
                 relaxed, by at most {worst:.3e} (line {line})"
            ));
        }
        if let Tally {
            count: count @ 1..,
            place: (line, event),
            ..
        } = self.outliers
        {
            note(format_args!(
                "{count} of the stamps do not fit the model and were set aside as outliers, \
                 such as `{event}` on line {line}"
            ));
        }
    }
}
