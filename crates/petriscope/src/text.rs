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
