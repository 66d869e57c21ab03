#![doc = include_str!("../README.md")]
//!
//! # Where to start
//!
//! - [`Model`], [`LogReader`] and [`Readings`] read files, and [`Example`] has some to try.
//! - [`EstimateWriter`], [`TraceWriter`] and the other writers make the tool's tables, and
//!   [`write_graph`] and [`write_pnml`] its model files.
//! - [`Monitor`] follows one unit through its readings.
//! - [`Diagram`], [`EstimatePlot`], [`Timeline`] and [`LifePlot`] draw in SVG.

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
pub use time::{DateOrder, TimeForm};

// The tool words its reports and matches names as the library does.
#[doc(hidden)]
pub use {
    log::fold,
    text::{is_constant, list, mean_delay, printable, rounded},
};

#[doc(no_inline)]
pub use {interval_contractor, maxplus_core, particle_density, ppn_engine, umpl_filter};
