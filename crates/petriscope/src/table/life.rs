//! The table of remaining lives.

use std::io::Write;

use ppn_engine::RemainingLife;

use super::{Table, short};
use crate::Error;

/// Writes remaining lives as CSV: `unit,time,p05,p50,p95`.
#[derive(Debug)]
pub struct LifeWriter<W: Write> {
    table: Table<W>,
    has_risks: bool,
}

impl<W: Write> LifeWriter<W> {
    /// For the forecasts of a [`Monitor`](crate::Monitor).
    pub fn new(output: W) -> Self {
        Self {
            table: Table::new(output, "unit time p05 p50 p95".split(' ')),
            has_risks: false,
        }
    }

    /// With a last column `probability` for each forecast's risk, if it has no line yet.
    #[must_use]
    pub fn with_risks(mut self) -> Self {
        self.has_risks = self.table.add_column("probability", self.has_risks);
        self
    }

    /// Writes a forecast to six significant digits, or blanks if there is none.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn line(
        &mut self,
        unit: &str,
        time: f64,
        forecast: Option<RemainingLife<3>>,
    ) -> Result<(), Error> {
        self.table.text(unit);
        self.table.number(Some(time));
        for level in 0..3 {
            let life = forecast.map(|forecast| forecast.quantiles[level]);
            self.table.number(life.map(short));
        }
        if self.has_risks {
            self.table.number(forecast.map(|forecast| forecast.risk));
        }
        self.table.end_line()
    }

    /// Flushes the output.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn finish(self) -> Result<(), Error> {
        self.table.finish()
    }
}
