//! Tables of where a log lost time.

use std::io::{self, Write};

use maxplus_core::EventGraph;
use umpl_filter::{Diagnosis, Incident, Stamp, Status};

use crate::TimeForm;
use crate::table::Table;

/// Keeps six significant digits, and every whole one.
fn short(value: f64) -> f64 {
    if value.abs() >= 1e5 {
        return value.round();
    }
    format!("{value:.5e}").parse().unwrap_or(value)
}

fn thousandths(value: f64) -> f64 {
    (1e3 * value).round() / 1e3
}

/// Writes incidents as CSV: `row,id,time,kind,from,to,tokens,excess,surprise,status,or_from`.
pub struct IncidentWriter<W: Write> {
    table: Table<W>,
    names: Vec<String>,
    row: u64,
}

impl<W: Write> IncidentWriter<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If `output` cannot be written.
    pub fn new<D>(output: W, graph: &EventGraph<D>) -> io::Result<Self> {
        let header = "row id time kind from to tokens excess surprise status or_from";
        Ok(Self {
            table: Table::new(output, header.split(' '))?,
            names: graph.events().iter().map(|e| e.name().into()).collect(),
            row: 0,
        })
    }

    /// Writes the incidents of the next row, with their times in this form.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn row(&mut self, id: &str, form: TimeForm, incidents: &[Incident]) -> io::Result<()> {
        self.row += 1;
        let (table, names) = (&mut self.table, &self.names);
        let name = |stamp: &Stamp| match stamp.rows_back {
            0 => names[stamp.event].clone(),
            back => format!("{}(-{back})", names[stamp.event]),
        };
        for incident in incidents {
            table.set_form(form);
            table.count(self.row)?;
            table.text(id)?;
            table.time(Some(incident.time));
            table.word(if incident.is_place { "place" } else { "span" });
            table.text(&names[incident.since.event])?;
            table.text(&names[incident.event])?;
            table.count(incident.since.rows_back)?;
            table.number(Some(short(incident.excess)))?;
            table.number(Some((10.0 * incident.surprise).round() / 10.0))?;
            table.word(if incident.is_outlier {
                Status::Outlier.name()
            } else {
                Status::Observed.name()
            });
            let others: Vec<_> = incident.or_since.iter().map(name).collect();
            table.text(&others.join("; "))?;
            table.end_row()?;
        }
        Ok(())
    }

    /// Flushes the output.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn finish(self) -> io::Result<()> {
        self.table.finish()
    }
}

/// Writes what each place cost as CSV, the costliest first:
/// `from,to,tokens,lost,share,overrun,caused,queue,delay,binding,stamped`. An input that rows had to
/// wait for has a line with no `from`.
///
/// # Errors
/// If `output` cannot be written.
pub fn write_losses<D>(
    graph: &EventGraph<D>,
    diagnosis: &Diagnosis,
    output: impl Write,
) -> io::Result<()> {
    let header = "from to tokens lost share overrun caused queue delay binding stamped";
    let mut table = Table::new(output, header.split(' '))?;
    let places = graph.places().iter().zip(diagnosis.losses());
    let places = places.map(|(place, loss)| (loss.lost(), place.to, Some((place, loss))));
    let waits = diagnosis.waits_for_inputs().iter().zip(0..);
    let inputs = waits.filter_map(|(&wait, input)| (wait > 0.0).then_some((wait, input, None)));
    let mut lines: Vec<_> = places.chain(inputs).collect();
    lines.sort_by(|a, b| b.0.total_cmp(&a.0));
    let total: f64 = lines.iter().map(|line| line.0.max(0.0)).sum();

    let name = |event: usize| graph.events()[event].name();
    for (lost, to, place) in lines {
        table.text(place.map_or("", |(place, _)| name(place.from)))?;
        table.text(name(to))?;
        table.number(place.map(|(place, _)| place.tokens.into()))?;
        let share = if lost > 0.0 { lost / total } else { 0.0 };
        let loss = place.map(|(_, loss)| loss);
        let seen = loss.filter(|loss| loss.rows > 0);
        let cells = [
            Some(short(lost)),
            Some(thousandths(share)),
            loss.map(|loss| short(loss.overrun)),
            Some(short(loss.map_or(lost, |loss| loss.caused))),
            loss.map(|loss| short(loss.queue)),
            seen.map(|loss| short(loss.delays / loss.rows as f64)),
            seen.map(|loss| thousandths(loss.bound / loss.rows as f64)),
            seen.map(|loss| thousandths(loss.stamped as f64 / loss.rows as f64)),
        ];
        cells.into_iter().try_for_each(|cell| table.number(cell))?;
        table.end_row()?;
    }
    table.finish()
}
