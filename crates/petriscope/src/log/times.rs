//! Reading the stamps of one log, which must all be of one form.

use super::cell::{Cells, Spot, is_blank, number};
use super::layout::{Joined, Sieve};
use super::limits::LOOK_AHEAD;
use super::records::Records;
use crate::time::{Kind, LastDate, Written};
use crate::{Error, TimeForm};

pub(super) struct Times {
    pub(super) form: TimeForm,
    numbers: Cells,
    last: LastDate,
}

impl Times {
    /// Learns the form from the first stamps in these columns, before any row is handed out.
    pub(super) fn new(
        mut form: TimeForm,
        records: &mut Records,
        columns: &[Joined],
        sieve: &Sieve,
    ) -> Result<Self, Error> {
        records.timed = columns.iter().flat_map(|joined| joined.0.clone()).collect();
        records.allow_last_separator()?;
        let (mut first, mut last_date) = (None, String::new());
        'search: for index in 0..LOOK_AHEAD {
            let Some(record) = records.peek(index)? else {
                break;
            };
            if !sieve.allows(record) {
                continue;
            }
            let cells = columns.iter().map(|joined| joined.cell(record));
            for cell in cells.filter(|cell| !is_blank(cell)) {
                first.get_or_insert_with(|| cell.to_string());
                let date = cell.split([' ', 'T']).next().unwrap_or_default();
                if date != last_date {
                    let orders = Written::read(&cell).map_or_default(Written::orders);
                    if orders.len() < 2 || form.order.is_some() {
                        form.order = form.order.or(orders.first().copied());
                        break 'search;
                    }
                    last_date = date.into();
                }
            }
        }
        match (first, form.kind) {
            (Some(cell), Kind::Unknown) if number(&cell).is_some() => form.kind = Kind::Number,
            // A fault is reported when its row comes.
            (Some(cell), _) => drop(form.read(&cell, &mut LastDate::default())),
            (None, _) => {}
        }
        Ok(Self {
            form,
            numbers: Cells::new(records.header.delimiter),
            last: LastDate::default(),
        })
    }

    /// The time in a cell with no spaces around it. A clock time is not yet put on its day.
    #[inline]
    pub(super) fn read(&mut self, cell: &str, spot: Spot) -> Result<Option<f64>, Error> {
        if cell.is_empty() {
            return Ok(None);
        }
        if matches!(self.form.kind, Kind::Unknown | Kind::Number)
            && let Some(time) = self.numbers.number(cell, spot)?
        {
            self.form.kind = Kind::Number;
            return Ok(Some(time));
        }
        if !cell.as_bytes()[0].is_ascii_digit() && is_blank(cell) {
            return Ok(None);
        }
        let time = self.form.read(cell, &mut self.last);
        time.map(Some).map_err(|cause| spot.fault(cell, &cause))
    }

    pub(super) fn finish(&mut self) -> Result<(), Error> {
        self.numbers.finish()
    }
}
