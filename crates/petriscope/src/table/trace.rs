//! The table of a run of a net: a line for each marking.

use std::borrow::Cow;
use std::io::Write;
use std::iter::repeat_n;

use particle_density::Error::{Empty, Improper};
use ppn_engine::{Marking, Net, Reason, Run, Transition};

use super::Table;
use crate::Error;
use crate::text::{list, rounded};

/// The columns that come before the places'.
const LEADING: [&str; 3] = ["step", "time", "fired"];

/// Writes markings as CSV.
///
/// The columns are `step`, `time`, `fired`, the tokens of each symbolic place, and
/// `PLACE.VARIABLE.mean` and `PLACE.VARIABLE.variance` for each numerical place. A number has the
/// shortest digits that read back exactly, and a place with no moments has blanks.
#[derive(Debug)]
pub struct TraceWriter<'net, W: Write> {
    table: Table<W>,
    /// How each transition is written in `fired`.
    labels: Vec<Cow<'net, str>>,
    fired: String,
    moments: Vec<Option<f64>>,
    unit: Option<String>,
    has_reasons: bool,
}

impl<'net, W: Write> TraceWriter<'net, W> {
    /// For a run of `net`.
    pub fn new(output: W, net: &'net Net) -> Self {
        let mut table = Table::new(output, []);
        table.amend(|header| {
            let places = net.symbolic_places().iter();
            header.extend(places.map(|place| place.name().into()));
            for name in LEADING.into_iter().rev() {
                reserve(header, name);
                header.insert(0, name.into());
            }
            for place in net.numerical_places() {
                for variable in net.variables() {
                    let column = |moment| format!("{}.{variable}.{moment}", place.name());
                    header.extend(["mean", "variance"].map(column));
                }
            }
        });
        Self {
            table,
            labels: net.transitions().iter().map(|t| label(t.name())).collect(),
            fired: String::new(),
            moments: Vec::new(),
            unit: None,
            has_reasons: false,
        }
    }

    /// With a first column `unit` that holds this name, if it has that column or no line yet.
    #[must_use]
    pub fn with_unit(mut self, unit: &str) -> Self {
        let add = |header: &mut Vec<String>| {
            reserve(header, "unit");
            header.insert(0, "unit".into());
        };
        if self.unit.is_some() || self.table.amend(add).is_some() {
            self.unit = Some(unit.into());
        }
        self
    }

    /// With a last column `why` that says what let each transition fire, if it has no line yet. The
    /// run must [keep its reasons](Run::keep_reasons).
    #[must_use]
    pub fn with_reasons(mut self) -> Self {
        if !self.has_reasons {
            self.table.amend(|header| reserve(header, "why"));
        }
        self.has_reasons = self.table.add_column("why", self.has_reasons);
        self
    }

    /// Writes the marking of `run`, with the indices of the transitions that fire from it.
    ///
    /// # Errors
    /// If the output cannot be written, or a moment overflows.
    pub fn line(&mut self, run: &Run<'_>, fired: &[usize]) -> Result<(), Error> {
        let marking = run.marking();
        self.take_moments(marking)?;
        self.fired.clear();
        for label in fired.iter().filter_map(|&index| self.labels.get(index)) {
            self.fired.extend([label, " "]);
        }
        self.fired.pop();

        let table = &mut self.table;
        if let Some(unit) = &self.unit {
            table.text(unit);
        }
        table.count(marking.tick().k);
        table.number(Some(marking.tick().t));
        table.text(&self.fired);
        for &tokens in marking.symbolic() {
            table.count(tokens);
        }
        for &moment in &self.moments {
            table.number(moment);
        }
        if self.has_reasons {
            let clauses = fired.iter().filter_map(|&index| {
                let cause = cause(marking.net().transitions().get(index)?, &run.reason(index));
                Some(format!("{}: {cause}", self.labels.get(index)?))
            });
            table.text(&clauses.collect::<Vec<_>>().join("; "));
        }
        table.end_line()
    }

    /// Flushes the output.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn finish(self) -> Result<(), Error> {
        self.table.finish()
    }

    /// Done before a line is begun, so that a failure leaves no part of one.
    fn take_moments(&mut self, marking: &Marking<'_>) -> Result<(), Error> {
        let (net, k) = (marking.net(), marking.tick().k);
        self.moments.clear();
        for (place, density) in net.numerical_places().iter().zip(marking.numerical()) {
            match density
                .mean()
                .and_then(|mean| Ok((mean, density.variance()?)))
            {
                Ok((mean, variance)) => {
                    let pairs = mean.iter().zip(&variance);
                    self.moments
                        .extend(pairs.flat_map(|(&m, &v)| [Some(m), Some(v)]));
                }
                Err(Empty | Improper) => self
                    .moments
                    .extend(repeat_n(None, 2 * net.variables().len())),
                Err(cause) => {
                    let cause = format!(
                        "place {} has grown too large for its moments; check its dynamics \
                         ({cause})",
                        list([place.name()])
                    );
                    return Err(Error::model(format!("step {k}"), cause));
                }
            }
        }
        Ok(())
    }
}

/// Frees a heading for a column of our own, if a place has it.
fn reserve(header: &mut [String], name: &str) {
    if let Some(heading) = header.iter_mut().find(|heading| *heading == name) {
        *heading = format!("tokens({name})");
    }
}

/// In words, what let `transition` fire.
fn cause(transition: &Transition, reason: &Reason) -> String {
    let mut causes = Vec::new();
    if let Some(sensor) = transition.sensor() {
        let reading = |value| format!("{} reads {value}", sensor.column());
        causes.extend(reason.readings.iter().map(reading));
    }
    if let Some(guard) = transition.guard() {
        causes.push(format!("{} holds", guard.text().unwrap_or("its guard")));
        let figure = |(name, value): &(String, f64)| {
            if value.is_nan() {
                format!("{name} unknown")
            } else {
                format!("{name} = {}", rounded(*value, 6))
            }
        };
        causes.extend(reason.figures.iter().map(figure));
    }
    if transition.density().is_some() && !transition.numerical().inputs.is_empty() {
        causes.push("its density overlaps its inputs".into());
    }
    if !transition.is_immediate() {
        causes.push("its delay has passed".into());
    }
    if causes.is_empty() {
        causes.push("its arcs allow it".into());
    }
    causes.join(", ")
}

/// A name that would blur a list separated by spaces is quoted, as in an expression.
fn label(name: &str) -> Cow<'_, str> {
    if name.contains(|c: char| c.is_whitespace() || c == '"') {
        format!("\"{}\"", name.replace('"', "\"\"")).into()
    } else {
        name.into()
    }
}
