//! Tables of what an estimator found.

use std::io::{self, Write};

use maxplus_core::EventGraph;
use umpl_filter::{Estimate, Status};

use crate::TimeForm;
use crate::table::{Spelled, Table};

/// Writes estimates as CSV: `row,id,event,estimate,lower,upper,status,surprise`, with a line for
/// each row and event. Inputs have no line, and what an estimator does not know is blank.
pub struct EstimateWriter<W: Write> {
    table: Table<W>,
    events: Vec<(usize, Spelled)>,
    has_deadlines: bool,
    row: u64,
    start: Spelled,
}

impl<W: Write> EstimateWriter<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If `output` cannot be written.
    pub fn new<D>(output: W, graph: &EventGraph<D>) -> io::Result<Self> {
        Self::start(output, graph, false)
    }

    /// Writes the header with a last column `late`, for [`row_with_risks`](Self::row_with_risks).
    ///
    /// # Errors
    /// If `output` cannot be written.
    pub fn with_deadlines<D>(output: W, graph: &EventGraph<D>) -> io::Result<Self> {
        Self::start(output, graph, true)
    }

    fn start<D>(output: W, graph: &EventGraph<D>, has_deadlines: bool) -> io::Result<Self> {
        let header = "row id event estimate lower upper status surprise".split(' ');
        let events = graph
            .events()
            .iter()
            .enumerate()
            .filter(|(_, event)| !event.is_input());
        Ok(Self {
            table: Table::new(output, header.chain(has_deadlines.then_some("late")))?,
            events: events
                .map(|(index, event)| (index, Spelled::of([event.name()])))
                .collect(),
            has_deadlines,
            row: 0,
            start: Spelled::default(),
        })
    }

    /// Writes the times of the rows from here on in the form of a log, not as plain numbers.
    pub fn set_form(&mut self, form: TimeForm) {
        self.table.set_form(form);
    }

    /// Writes the next row's estimate.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn row(&mut self, id: &str, estimate: &Estimate) -> io::Result<()> {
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
    ) -> io::Result<()> {
        self.row += 1;
        self.start.set_row(self.row, id);
        for (event, name) in &self.events {
            let known = estimate.event(*event);
            self.table.cells(&self.start);
            self.table.cells(name);
            self.table.bounded_time(
                known.map(|known| known.time),
                known.and_then(|known| known.interval),
            );
            self.table
                .word(known.map_or(Status::Estimated, |known| known.status).name());
            self.table.number(known.and_then(|known| known.surprise))?;
            if self.has_deadlines {
                self.table.number(risk(*event))?;
            }
            self.table.end_row()?;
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

/// Writes what each place did as CSV: `row,id,from,to,tokens,delay,binding`, with a line for each
/// row and place, in the order of the graph.
pub struct PlaceWriter<W: Write> {
    table: Table<W>,
    places: Vec<Spelled>,
    row: u64,
    start: Spelled,
}

impl<W: Write> PlaceWriter<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If `output` cannot be written.
    pub fn new<D>(output: W, graph: &EventGraph<D>) -> io::Result<Self> {
        let name = |event: usize| graph.events()[event].name();
        let places = graph.places().iter();
        Ok(Self {
            table: Table::new(output, "row id from to tokens delay binding".split(' '))?,
            places: places
                .map(|place| {
                    Spelled::of([name(place.from), name(place.to), &place.tokens.to_string()])
                })
                .collect(),
            row: 0,
            start: Spelled::default(),
        })
    }

    /// Writes the next row's places.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn row(&mut self, id: &str, estimate: &Estimate) -> io::Result<()> {
        self.row += 1;
        self.start.set_row(self.row, id);
        for (place, ends) in self.places.iter().enumerate() {
            let known = estimate.place(place);
            self.table.cells(&self.start);
            self.table.cells(ends);
            self.table.number(known.map(|known| known.delay))?;
            self.table.number(known.map(|known| known.binding))?;
            self.table.end_row()?;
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
