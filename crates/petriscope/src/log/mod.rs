//! Logs: CSV with a row per firing and a column per event or input.

mod cell;
mod header;
mod headings;
mod lines;
mod reader;
mod writer;

pub use headings::headings;
pub use reader::{LogReader, Row};
pub use writer::LogWriter;
