//! The CSV of a run of a net: a line for each marking.

use std::borrow::Cow;
use std::io::{self, Write};
use std::iter::repeat_n;

use particle_density::Error::{Empty, Improper};
use ppn_engine::{Marking, Net, Reason, Run, Transition};

use crate::table::Table;
use crate::text::rounded;

/// The columns that come before the places'.
const LEADING: [&str; 3] = ["step", "time", "fired"];

/// Writes markings as CSV.
///
/// The columns are `step`, `time`, `fired`, the tokens of each symbolic place, and
/// `PLACE.VARIABLE.mean` and `PLACE.VARIABLE.variance` for each numerical place. A number has the
/// shortest digits that read back exactly, and a place with no moments has blanks.
pub struct Trace<'net, W: Write> {
    table: Table<W>,
    /// How each transition is written in `fired`.
    labels: Vec<Cow<'net, str>>,
    fired: String,
    moments: Vec<Option<f64>>,
    unit: Option<String>,
    /// The `why` of the line in hand, if there is such a column.
    why: Option<String>,
}

impl<'net, W: Write> Trace<'net, W> {
    /// Writes the header for markings of `net`.
    ///
    /// # Errors
    /// If `output` cannot be written.
    pub fn new(net: &'net Net, output: W) -> io::Result<Self> {
        Self::with_columns(net, None, false, output)
    }

    /// As [`new`](Self::new), with a first column `unit` if one is given, and a last column `why`
    /// for [`explained_line`](Self::explained_line) if it `explains`.
    ///
    /// # Errors
    /// If `output` cannot be written.
    pub fn with_columns(
        net: &'net Net,
        unit: Option<&str>,
        explains: bool,
        output: W,
    ) -> io::Result<Self> {
        let (first, last) = (unit.map(|_| "unit"), explains.then_some("why"));
        let is_taken = |name| LEADING.contains(&name) || [first, last].contains(&Some(name));
        let mut header: Vec<_> = first.into_iter().chain(LEADING).map(String::from).collect();
        header.extend(
            net.symbolic_places()
                .iter()
                .map(|place| match place.name() {
                    name if is_taken(name) => format!("tokens({name})"),
                    name => name.to_owned(),
                }),
        );
        for place in net.numerical_places() {
            for variable in net.variables() {
                let column = |moment| format!("{}.{variable}.{moment}", place.name());
                header.extend(["mean", "variance"].map(column));
            }
        }
        header.extend(last.map(String::from));
        Ok(Self {
            unit: unit.map(String::from),
            why: explains.then(String::new),
            table: Table::new(output, header)?,
            labels: net.transitions().iter().map(|t| label(t.name())).collect(),
            fired: String::new(),
            moments: Vec::new(),
        })
    }

    /// Writes a marking, with the indices of the transitions that fire from it.
    ///
    /// # Errors
    /// If the output cannot be written, or a moment overflows.
    pub fn line(&mut self, marking: &Marking<'_>, fired: &[usize]) -> io::Result<()> {
        self.take_moments(marking)?;
        self.fired.clear();
        for label in fired.iter().filter_map(|&index| self.labels.get(index)) {
            self.fired.extend([label, " "]);
        }
        self.fired.pop();

        if let Some(unit) = &self.unit {
            self.table.text(unit)?;
        }
        self.table.count(marking.tick().k)?;
        self.table.number(Some(marking.tick().t))?;
        self.table.text(&self.fired)?;
        for &tokens in marking.symbolic() {
            self.table.count(tokens)?;
        }
        for &moment in &self.moments {
            self.table.number(moment)?;
        }
        if let Some(why) = &mut self.why {
            self.table.text(&std::mem::take(why))?;
        }
        self.table.end_row()
    }

    /// As [`line`](Self::line) for the marking of `run`, which must [keep
    /// reasons](Run::keep_reasons) if there is a column for them.
    ///
    /// # Errors
    /// As [`line`](Self::line).
    pub fn explained_line(&mut self, run: &Run<'_>, fired: &[usize]) -> io::Result<()> {
        if let Some(why) = &mut self.why {
            let transitions = run.marking().net().transitions();
            let clauses = fired.iter().filter_map(|&index| {
                let cause = cause(transitions.get(index)?, &run.reason(index));
                Some(format!("{}: {cause}", self.labels.get(index)?))
            });
            *why = clauses.collect::<Vec<_>>().join("; ");
        }
        self.line(run.marking(), fired)
    }

    /// Flushes the output.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn finish(self) -> io::Result<()> {
        self.table.finish()
    }

    /// Done before a line is begun, so that a failure leaves no part of one.
    fn take_moments(&mut self, marking: &Marking<'_>) -> io::Result<()> {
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
                    let message = format!(
                        "step {k}: place `{}` has grown too large for its moments; check its \
                         dynamics ({cause})",
                        place.name()
                    );
                    return Err(io::Error::other(message));
                }
            }
        }
        Ok(())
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
