/// What spreadsheets and data frames write for a missing value.
const BLANKS: [&str; 9] = ["", "-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"];

/// Reads the times of one file, which must agree on their decimal mark.
pub(super) struct Cells {
    /// Semicolons separate the cells, as they do where the comma is the decimal mark.
    semicolons: bool,
    decimal_comma: Option<bool>,
}

impl Cells {
    pub(super) fn new(delimiter: u8) -> Self {
        Self {
            semicolons: delimiter == b';',
            decimal_comma: None,
        }
    }

    pub(super) fn time(&mut self, cell: &str) -> Result<Option<f64>, String> {
        let cell = cell.trim();
        let finite = |text: &str| text.parse().ok().filter(|time: &f64| time.is_finite());
        let (time, comma) = match finite(cell) {
            Some(time) => (time, false),
            None if is_blank(cell) => return Ok(None),
            None => (
                finite(&cell.replace(',', ".")).ok_or_else(|| not_a_time(cell))?,
                true,
            ),
        };
        if self.decimal_comma != Some(comma) && (comma || cell.contains('.')) {
            if self.decimal_comma.is_some() {
                return Err(format!(
                    "`{cell}` has another decimal mark than the times before it"
                ));
            }
            if comma && !self.semicolons && could_be_grouped(cell) {
                return Err(format!(
                    "the comma in `{cell}` could mark decimals or thousands; write a decimal point \
                     and no thousands separator"
                ));
            }
            self.decimal_comma = Some(comma);
        }
        Ok(Some(time))
    }
}

pub(super) fn is_blank(cell: &str) -> bool {
    BLANKS
        .iter()
        .any(|blank| blank.eq_ignore_ascii_case(cell.trim()))
}

fn could_be_grouped(cell: &str) -> bool {
    let parts = cell.trim_start_matches(['-', '+']).split_once(',');
    parts.is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && whole != "0" && rest.len() == 3
    })
}

fn not_a_time(cell: &str) -> String {
    let shown: String = cell.chars().take(40).collect();
    format!(
        "`{shown}` is not a time; write a blank, or a plain number with no thousands separator, \
         such as seconds since midnight"
    )
}
