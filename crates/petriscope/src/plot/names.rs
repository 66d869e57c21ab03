//! Names, cut to fit.

/// The most letters of a name beside a panel.
pub(super) const NAME: usize = 28;

/// At most `most` letters of a name. Both ends stay, since names often differ only at one.
pub(super) fn shortened(name: &str, most: usize) -> String {
    let letters: Vec<_> = name.chars().collect();
    if letters.len() <= most {
        return name.into();
    }
    let tail = &letters[letters.len() - (most - 1) / 2..];
    letters[..most / 2]
        .iter()
        .chain(&['…'])
        .chain(tail)
        .collect()
}

/// The names [`shortened`], but where two would then be alike, cut to the part that differs.
pub(super) fn abbreviated<'a>(
    names: impl IntoIterator<Item = &'a str>,
    most: usize,
) -> Vec<String> {
    let names: Vec<_> = names
        .into_iter()
        .map(|name| (name, shortened(name, most)))
        .collect();
    let distinct = |(name, short): &(&str, String)| {
        let alike = names
            .iter()
            .filter(|other| other.1 == *short && other.0 != *name);
        let shared = |other: &str| {
            name.chars()
                .zip(other.chars())
                .take_while(|(a, b)| a == b)
                .count()
        };
        let Some(shared) = alike.map(|other| shared(other.0)).max() else {
            return short.clone();
        };
        let part = name
            .chars()
            .skip(shared.saturating_sub(most / 2))
            .take(most - 2);
        format!("…{}…", part.collect::<String>())
    };
    names.iter().map(distinct).collect()
}
