//! Tables of what an estimator found.

use std::io::Write;

use maxplus_core::EventGraph;
use umpl_filter::{Estimate, Status};

use super::{RowStart, Spelled, Table};
use crate::{Error, TimeForm};

/// Writes estimates as CSV: `row,id,event,estimate,lower,upper,status,surprise`, with a line for
/// each row and event. Inputs have no line, and what an estimator does not know is blank.
#[derive(Debug)]
pub struct EstimateWriter<W: Write> {
    table: Table<W>,
    events: Vec<(usize, Spelled)>,
    has_risks: bool,
    start: RowStart,
}

impl<W: Write> EstimateWriter<W> {
    /// For estimates of `graph`.
    pub fn new<D>(output: W, graph: &EventGraph<D>) -> Self {
        let header = "row id event estimate lower upper status surprise";
        let events = graph.events().iter().enumerate();
        Self {
            table: Table::new(output, header.split(' ')),
            events: events
                .filter(|(_, event)| !event.is_input())
                .map(|(index, event)| (index, Spelled::of([event.name()])))
                .collect(),
            has_risks: false,
            start: RowStart::default(),
        }
    }

    /// With a last column `late` for [`row_with_risks`](Self::row_with_risks), if it has no row yet.
    #[must_use]
    pub fn with_risks(mut self) -> Self {
        self.has_risks = self.table.add_column("late", self.has_risks);
        self
    }

    /// Writes the times of the rows from here on in the form of a log, not as plain numbers.
    pub fn set_form(&mut self, form: TimeForm) {
        self.table.set_form(form);
    }

    /// Writes the next row's estimate.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn row(&mut self, id: &str, estimate: &Estimate) -> Result<(), Error> {
        self.row_with_risks(id, estimate, |_| None)
    }

    /// Writes the next row's estimate, and each event's probability of missing its deadline.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn row_with_risks(
        &mut self,
        id: &str,
        estimate: &Estimate,
        risk: impl Fn(usize) -> Option<f64>,
    ) -> Result<(), Error> {
        let (table, start) = (&mut self.table, self.start.next(id));
        for (event, name) in &self.events {
            let known = estimate.event(*event);
            table.cells(start);
            table.cells(name);
            table.bounded_time(
                known.map(|known| known.time),
                known.and_then(|known| known.interval),
            );
            table.word(known.map_or(Status::Estimated, |known| known.status).name());
            table.number(known.and_then(|known| known.surprise));
            if self.has_risks {
                table.number(risk(*event));
            }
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

/// Writes what each place did as CSV: `row,id,from,to,tokens,delay,binding`, with a line for each
/// row and place, in the order of the graph.
#[derive(Debug)]
pub struct PlaceWriter<W: Write> {
    table: Table<W>,
    places: Vec<Spelled>,
    start: RowStart,
}

impl<W: Write> PlaceWriter<W> {
    /// For estimates of `graph`.
    pub fn new<D>(output: W, graph: &EventGraph<D>) -> Self {
        let name = |event: usize| graph.events()[event].name();
        let places = graph.places().iter();
        Self {
            table: Table::new(output, "row id from to tokens delay binding".split(' ')),
            places: places
                .map(|place| {
                    Spelled::of([name(place.from), name(place.to), &place.tokens.to_string()])
                })
                .collect(),
            start: RowStart::default(),
        }
    }

    /// Writes the next row's places.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn row(&mut self, id: &str, estimate: &Estimate) -> Result<(), Error> {
        let (table, start) = (&mut self.table, self.start.next(id));
        for (place, ends) in self.places.iter().enumerate() {
            let known = estimate.place(place);
            table.cells(start);
            table.cells(ends);
            table.number(known.map(|known| known.delay));
            table.number(known.map(|known| known.binding));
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
