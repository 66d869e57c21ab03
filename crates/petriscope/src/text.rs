use particle_density::Distribution;

/// Names in quotes for a message, cut short if they are many or long.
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

/// A count with its noun, in the plural if need be.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The cause of an error for input that is too large.
pub(crate) fn over_limit(limit: usize, things: &str) -> String {
    format!("this is past the limit of {limit} {things}")
}

/// A computed number for people to read. A short decimal is shown whole. Any other is cut to this
/// many significant digits, or to two decimals if that keeps more.
pub fn rounded(value: f64, digits: usize) -> String {
    let near = |digits: usize| format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if value.abs() >= 1e-4 && near(10) == near(15) {
        return exact(near(10));
    }
    let whole = format!("{:.0}", value.abs()).len();
    exact(near(if whole > 15 {
        digits
    } else {
        digits.max(whole + 2)
    }))
}

pub(crate) fn exact(value: f64) -> String {
    if value == 0.0 {
        "0".into()
    } else if (1e-4..1e15).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// Whether the delay has only one value.
pub fn is_constant(delay: &Distribution) -> bool {
    let (least, most) = delay.support();
    least == most
}

/// A constant delay in full, or the mean of a random one, [`rounded`].
pub fn mean_delay(delay: &Distribution, digits: usize) -> String {
    if is_constant(delay) {
        exact(delay.mean())
    } else {
        rounded(delay.mean(), digits)
    }
}

/// Whether XML has no way to hold this character as it is.
pub(crate) fn is_unfit_for_xml(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}')
}

/// The text with no such character, so that it also keeps to its line in a terminal.
pub fn printable(text: &str) -> String {
    text.replace(is_unfit_for_xml, "�")
}

/// The text with no such character, and nothing that reads as an entity.
pub(crate) fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;")
}

/// The text as the content of an XML element.
pub(crate) fn xml_text(text: &str) -> String {
    escaped(text).replace('<', "&lt;").replace('>', "&gt;")
}
