//! Model files, logs and result tables for the petriscope libraries, and the `petriscope` tool.
//!
//! ```
//! use petriscope::umpl_filter::{Estimator, MomentFilter};
//! use petriscope::{Example, LogReader, Model};
//!
//! let file = Example::named("rail-line").unwrap();
//! let Model::Graph(line) = Model::read(file.text.as_bytes())? else { unreachable!() };
//!
//! let mut log = LogReader::new("train,A,exit\n1A01,0,480\n".as_bytes(), &line)?;
//! let mut filter = MomentFilter::new(&line)?;
//! while let Some(row) = log.next_row()? {
//!     let passed_e = filter.step(row.stamps)?.time(line.index_of("E").unwrap());
//!     assert_eq!(passed_e.map(f64::round), Some(238.0));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod canvas;
mod diagram;
mod error;
mod examples;
mod log;
mod model;
mod plot;
mod readings;
mod table;
mod text;
mod time;

pub use diagram::Diagram;
pub use error::Error;
pub use examples::Example;
pub use log::{LogLayout, LogReader, LogWriter, LongColumns, Row, RowFilter};
pub use model::{Model, write_graph, write_pnml};
pub use plot::{EstimatePlot, LifePlot, Timeline};
pub use readings::{Headings, Inspection, Monitor, Readings, Unit};
pub use table::{
    EstimateWriter, IncidentWriter, LifeWriter, PlaceWriter, TraceWriter, write_losses,
};
// The tool words its reports as the library words its errors and drawings.
#[doc(hidden)]
pub use text::{is_constant, list, mean_delay, printable, rounded};
pub use time::{DateOrder, TimeForm};

#[doc(no_inline)]
pub use {interval_contractor, maxplus_core, particle_density, ppn_engine, umpl_filter};
