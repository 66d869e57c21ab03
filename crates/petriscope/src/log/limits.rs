//! What a log may hold, and how far ahead it is read.

use crate::Error;
use crate::text::over_limit;

/// The length of a line, or of a row that quotes or empty lines spread over several.
pub(super) const MAX_LINE_BYTES: usize = 16 << 20;

/// The cells of a header.
pub(super) const MAX_COLUMNS: usize = 1 << 20;

/// The stamps of a long log, which is read whole.
pub(super) const MAX_STAMPS: usize = 16_000_000;

/// How many rows are searched for the first stamp, and for a date that shows its order.
pub(super) const LOOK_AHEAD: usize = 100_000;

/// The memory for rows that are read ahead, past which a search makes do with what it has seen.
pub(super) const LOOK_AHEAD_BYTES: usize = 128 << 20;

pub(super) fn long_line(line: u64) -> Error {
    Error::log(
        line,
        None,
        over_limit(MAX_LINE_BYTES >> 20, "MiB in a line"),
    )
}
