//! Logs: CSV with a row per firing and a column per event or input, or with a line per stamp.
//!
//! `lines`, `header`, `records`, `cell`, `texts` and `sheet` read any table, and know nothing of events.

mod arrange;
pub(crate) mod cell;
mod column;
mod dates;
mod header;
mod layout;
mod limits;
mod lines;
mod long;
mod midnight;
mod names;
mod reader;
mod records;
mod sheet;
mod survey;
mod texts;
mod times;
mod wide;
mod writer;

pub use header::fold;
pub use layout::{LogLayout, LongColumns, RowFilter};
pub use reader::{LogReader, Row};
pub(crate) use sheet::Sheet;
pub(crate) use texts::Texts;
pub use writer::LogWriter;
