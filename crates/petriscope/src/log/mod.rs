//! Logs: CSV with a row per firing and a column per event or input.

mod cell;
mod header;
mod lines;
mod reader;
mod sheet;
mod writer;

pub use reader::{LogReader, Row};
pub(crate) use sheet::Sheet;
pub use writer::LogWriter;
