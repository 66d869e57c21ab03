use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The input as UTF-8, going by its byte order mark if it has one.
pub(crate) fn decoded(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input)
}

/// Names in quotes for a message, cut short if they are many or long.
#[doc(hidden)]
pub fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let quote = |name: &str| {
        let shown = name.trim().chars().take(40);
        format!(
            "`{}`",
            shown
                .map(|c| if c.is_control() { '�' } else { c })
                .collect::<String>()
        )
    };
    let mut names = names.into_iter();
    let shown = names
        .by_ref()
        .take(20)
        .map(quote)
        .collect::<Vec<_>>()
        .join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A number for people to read: this many significant digits, or all of its whole part.
pub(crate) fn rounded(value: f64, digits: usize) -> String {
    let near = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if near == 0.0 {
        "0".into()
    } else if !(1e-4..1e15).contains(&near.abs()) {
        format!("{near:e}")
    } else if near.abs().log10() >= digits as f64 {
        format!("{value:.0}")
    } else {
        near.to_string()
    }
}
