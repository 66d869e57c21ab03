//! The CSV of remaining lives.

use std::io::{self, Write};

use ppn_engine::RemainingLife;

use crate::table::Table;

/// Writes the columns `unit`, `time`, `p05`, `p50`, `p95` and perhaps `probability`.
pub struct LifeTable<W: Write> {
    table: Table<W>,
    has_risk: bool,
}

impl<W: Write> LifeTable<W> {
    /// Writes the header.
    ///
    /// # Errors
    /// If `output` cannot be written.
    pub fn new(output: W, has_risk: bool) -> io::Result<Self> {
        let header = ["unit", "time", "p05", "p50", "p95"].into_iter();
        let table = Table::new(output, header.chain(has_risk.then_some("probability")))?;
        Ok(Self { table, has_risk })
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
    ) -> io::Result<()> {
        self.table.text(unit)?;
        self.table.number(Some(time))?;
        for level in 0..3 {
            match forecast.map(|forecast| forecast.quantiles[level]) {
                Some(f64::INFINITY) => self.table.text("inf")?,
                time => self
                    .table
                    .number(time.and_then(|time| format!("{time:.5e}").parse().ok()))?,
            }
        }
        if self.has_risk {
            self.table.number(forecast.map(|forecast| forecast.risk))?;
        }
        self.table.end_row()
    }

    /// Flushes the output.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn finish(self) -> io::Result<()> {
        self.table.finish()
    }
}
