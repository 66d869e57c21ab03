//! Whether two transcripts say the same.

/// Sums round differently on processors of another vector width, and fits and particles carry that
/// into the leading digits.
const TOLERANCE: f64 = 0.05;

/// The same words, and decimals within the tolerance or one unit of the last digit shown.
pub(super) fn agree(shown: &str, seen: &str) -> bool {
    let [shown, seen] = [shown, seen].map(|text| {
        let words = text.split(|c: char| c.is_whitespace() || ",()[]%\"".contains(c));
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>()
    });
    let is_alike = |(a, b): (&&str, &&str)| a == b || are_close(a, b) == Some(true);
    shown.len() == seen.len() && shown.iter().zip(&seen).all(is_alike)
}

fn are_close(shown: &str, seen: &str) -> Option<bool> {
    let (a, b): (f64, f64) = (shown.parse().ok()?, seen.parse().ok()?);
    let unit = match shown.split_once('.') {
        Some((_, decimals)) if !decimals.contains('e') => 0.1_f64.powf(decimals.len() as f64),
        _ => 0.0,
    };
    Some((a - b).abs() <= (TOLERANCE * a.abs()).max(1.5 * unit))
}

#[cfg(test)]
mod tests {
    use super::agree;

    #[test]
    fn only_the_last_digits_may_differ() {
        assert!(agree(
            "mean  2.31 (0.003), 4 rows",
            "mean 2.33 (0.004), 4 rows"
        ));
        for seen in [
            "mean 2.5, 4",
            "mean 2.31, 5",
            "median 2.31, 4",
            "mean 2.31",
            "mean NaN, 4",
        ] {
            assert!(!agree("mean 2.31, 4", seen), "{seen}");
        }
    }
}
