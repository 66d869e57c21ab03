//! Tables of what an estimator found.

use std::io::{self, Write};

use maxplus_core::EventGraph;
use umpl_filter::{Estimate, Status};

use crate::table::Table;

/// Writes estimates as CSV: `row,id,event,estimate,lower,upper,status,surprise`, with a line for
/// each row and event. Inputs have no line, and what an estimator does not know is blank.
pub struct EstimateWriter<W: Write> {
    table: Table<W>,
    events: Vec<(usize, String)>,
    has_deadlines: bool,
    row: u64,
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
                .map(|(index, event)| (index, event.name().into()))
                .collect(),
            has_deadlines,
            row: 0,
        })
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
        for (event, name) in &self.events {
            let known = estimate.event(*event);
            let (lower, upper) = known.and_then(|known| known.interval).unzip();
            self.table.count(self.row)?;
            self.table.text(id)?;
            self.table.text(name)?;
            for number in [known.map(|known| known.time), lower, upper] {
                self.table.number(number)?;
            }
            self.table
                .text(known.map_or(Status::Estimated, |known| known.status).name())?;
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
    places: Vec<(String, String, u32)>,
    row: u64,
}

impl<W: Write> PlaceWriter<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If `output` cannot be written.
    pub fn new<D>(output: W, graph: &EventGraph<D>) -> io::Result<Self> {
        let name = |event: usize| graph.events()[event].name().into();
        let places = graph.places().iter();
        Ok(Self {
            table: Table::new(output, "row id from to tokens delay binding".split(' '))?,
            places: places
                .map(|place| (name(place.from), name(place.to), place.tokens))
                .collect(),
            row: 0,
        })
    }

    /// Writes the next row's places.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn row(&mut self, id: &str, estimate: &Estimate) -> io::Result<()> {
        self.row += 1;
        for (place, (from, to, tokens)) in self.places.iter().enumerate() {
            let known = estimate.place(place);
            self.table.count(self.row)?;
            for text in [id, from, to] {
                self.table.text(text)?;
            }
            self.table.count((*tokens).into())?;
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
