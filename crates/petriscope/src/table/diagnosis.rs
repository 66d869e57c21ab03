//! Tables of where a log lost time.

use std::io::Write;

use maxplus_core::EventGraph;
use umpl_filter::{Diagnosis, Incident, Stamp, Status};

use super::{RowStart, Table, short};
use crate::{Error, TimeForm};

/// Keeps six significant digits, and every whole one.
fn duration(value: f64) -> f64 {
    if value.abs() >= 1e5 {
        value.round()
    } else {
        short(value)
    }
}

fn thousandths(value: f64) -> f64 {
    (1e3 * value).round() / 1e3
}

/// Writes incidents as CSV: `row,id,time,kind,from,to,tokens,excess,surprise,status,or_from`.
#[derive(Debug)]
pub struct IncidentWriter<W: Write> {
    table: Table<W>,
    names: Vec<String>,
    start: RowStart,
}

impl<W: Write> IncidentWriter<W> {
    /// For the incidents of a diagnosis of `graph`.
    pub fn new<D>(output: W, graph: &EventGraph<D>) -> Self {
        let header = "row id time kind from to tokens excess surprise status or_from";
        Self {
            table: Table::new(output, header.split(' ')),
            names: graph.events().iter().map(|e| e.name().into()).collect(),
            start: RowStart::default(),
        }
    }

    /// Writes the times of the rows from here on in the form of a log, not as plain numbers.
    pub fn set_form(&mut self, form: TimeForm) {
        self.table.set_form(form);
    }

    /// Writes the next row's incidents.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn row(&mut self, id: &str, incidents: &[Incident]) -> Result<(), Error> {
        let (table, start) = (&mut self.table, self.start.next(id));
        let name = |event: usize| self.names.get(event).map_or("", String::as_str);
        let stamp = |stamp: &Stamp| match stamp.rows_back {
            0 => name(stamp.event).into(),
            back => format!("{}(-{back})", name(stamp.event)),
        };
        for incident in incidents {
            table.cells(start);
            table.time(Some(incident.time));
            table.word(if incident.is_place { "place" } else { "span" });
            table.text(name(incident.since.event));
            table.text(name(incident.event));
            table.count(incident.since.rows_back);
            table.number(Some(duration(incident.excess)));
            table.number(Some((10.0 * incident.surprise).round() / 10.0));
            table.word(if incident.is_outlier {
                Status::Outlier.name()
            } else {
                Status::Observed.name()
            });
            let others: Vec<_> = incident.or_since.iter().map(stamp).collect();
            table.text(&others.join("; "));
            table.end_line()?;
        }
        Ok(())
    }

    /// Flushes the output.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn finish(self) -> Result<(), Error> {
        self.table.finish()
    }
}

/// Writes what each place cost as CSV, the costliest first:
/// `from,to,tokens,lost,share,overrun,caused,queue,delay,binding,stamped`. An input that rows had to
/// wait for has a line with no `from`.
///
/// # Errors
/// If the output cannot be written.
pub fn write_losses<D>(
    graph: &EventGraph<D>,
    diagnosis: &Diagnosis,
    output: impl Write,
) -> Result<(), Error> {
    let header = "from to tokens lost share overrun caused queue delay binding stamped";
    let mut table = Table::new(output, header.split(' '));
    let places = graph.places().iter().zip(diagnosis.losses());
    let places = places.map(|(place, loss)| (loss.lost(), place.to, Some((place, loss))));
    let waits = diagnosis
        .waits_for_inputs()
        .iter()
        .zip(0..graph.events().len());
    let inputs = waits.filter_map(|(&wait, input)| (wait > 0.0).then_some((wait, input, None)));
    let mut lines: Vec<_> = places.chain(inputs).collect();
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));
    let total: f64 = lines.iter().map(|line| line.0.max(0.0)).sum();

    let name = |event: usize| graph.events()[event].name();
    for (lost, to, place) in lines {
        table.text(place.map_or("", |(place, _)| name(place.from)));
        table.text(name(to));
        table.number(place.map(|(place, _)| place.tokens.into()));
        let share = if lost > 0.0 { lost / total } else { 0.0 };
        let loss = place.map(|(_, loss)| loss);
        let seen = loss.filter(|loss| loss.rows > 0);
        let cells = [
            Some(duration(lost)),
            Some(thousandths(share)),
            loss.map(|loss| duration(loss.overrun)),
            Some(duration(loss.map_or(lost, |loss| loss.caused))),
            loss.map(|loss| duration(loss.queue)),
            seen.map(|loss| duration(loss.delays / loss.rows as f64)),
            seen.map(|loss| thousandths(loss.bound / loss.rows as f64)),
            seen.map(|loss| thousandths(loss.stamped as f64 / loss.rows as f64)),
        ];
        for cell in cells {
            table.number(cell);
        }
        table.end_line()?;
    }
    table.finish()
}
