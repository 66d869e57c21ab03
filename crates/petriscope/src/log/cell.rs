//! Blanks and numbers as spreadsheets write them.

use crate::Error;
use crate::text::list;

/// What spreadsheets and data frames write for a missing value.
const BLANKS: [&str; 9] = ["", "-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"];

/// The ids that spreadsheets give to a summary below a table.
const SUMMARIES: [&str; 11] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "average",
    "avg",
    "mean",
    "median",
    "minimum",
    "maximum",
];

/// Where a cell stands.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub(super) line: u64,
    pub(super) column: usize,
    pub(super) heading: &'a str,
}

impl Spot<'_> {
    pub(super) fn fault(self, cell: &str, cause: &str) -> Error {
        let (heading, cell) = (list([self.heading]), list([cell]));
        Error::log(
            self.line,
            Some(self.column),
            format!("under {heading}, {cell} {cause}"),
        )
    }
}

/// Reads the numbers of one file, which must agree on their decimal mark.
pub(super) struct Cells {
    /// Semicolons separate the cells, as they do where the comma is the decimal mark.
    semicolons: bool,
    decimal_comma: Option<bool>,
    /// What to report if no later cell shows that the mark is for decimals.
    doubt: Option<Error>,
}

impl Cells {
    pub(super) fn new(delimiter: u8) -> Self {
        Self {
            semicolons: delimiter == b';',
            decimal_comma: None,
            doubt: None,
        }
    }

    /// The number in a cell with no spaces around it, or `None` if it holds something else.
    #[inline]
    pub(super) fn number(&mut self, cell: &str, spot: Spot) -> Result<Option<f64>, Error> {
        let Some((time, comma)) = number(cell) else {
            return Ok(None);
        };
        if (self.decimal_comma != Some(comma) || self.doubt.is_some())
            && cell.bytes().any(|byte| matches!(byte, b',' | b'.'))
        {
            match self.decimal_comma.replace(comma) {
                Some(before) if before != comma => {
                    return Err(
                        spot.fault(cell, "has another decimal mark than the times before it")
                    );
                }
                _ if comma == self.semicolons || !could_be_grouped(cell) => self.doubt = None,
                Some(_) => {}
                None => {
                    let cause = "could have decimals or thousands, and no other time shows which; \
                                 save the log with commas between cells and no thousands separator";
                    self.doubt = Some(spot.fault(cell, cause));
                }
            }
        }
        Ok(Some(time))
    }

    pub(super) fn finish(&mut self) -> Result<(), Error> {
        self.doubt.take().map_or(Ok(()), Err)
    }
}

/// The value, and whether it has a decimal comma.
pub(crate) fn number(cell: &str) -> Option<(f64, bool)> {
    let finite = |text: &str| text.parse().ok().filter(|time: &f64| time.is_finite());
    let with_comma = || {
        cell.contains(',')
            .then(|| finite(&cell.replace(',', ".")))?
    };
    finite(cell)
        .map(|time| (time, false))
        .or_else(|| Some((with_comma()?, true)))
}

pub(super) fn is_blank(cell: &str) -> bool {
    BLANKS
        .iter()
        .any(|blank| blank.eq_ignore_ascii_case(cell.trim()))
}

pub(crate) fn is_summary(id: &str) -> bool {
    let id = id.trim_end_matches(':');
    SUMMARIES.iter().any(|word| word.eq_ignore_ascii_case(id))
}

fn could_be_grouped(cell: &str) -> bool {
    let parts = cell.trim_start_matches(['-', '+']).split_once([',', '.']);
    parts.is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && whole != "0" && rest.len() == 3
    })
}
