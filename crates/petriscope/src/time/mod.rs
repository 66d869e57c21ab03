//! Times as people write them: plain numbers, clock times and dates.

mod clock;
mod date;
mod face;
mod form;
mod pen;

pub(crate) use clock::{DAY, Days, ROW_SLACK, shifted};
pub use date::DateOrder;
pub(crate) use date::{date_part, readings};
pub use form::TimeForm;
pub(crate) use form::{Calendar, Kind, LastDate, Written};
pub(crate) use pen::Pen;
