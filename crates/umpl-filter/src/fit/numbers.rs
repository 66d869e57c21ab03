//! Order statistics, and numbers rounded for people to read.

/// The values that are not NaN, in ascending order.
pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut known: Vec<_> = values.into_iter().filter(|x| !x.is_nan()).collect();
    known.sort_unstable_by(f64::total_cmp);
    known
}

/// The position of a quantile among `count` sorted values.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
pub(super) fn rank(count: usize, p: f64) -> usize {
    ((p * count as f64) as usize).min(count.saturating_sub(1))
}

/// NaN if there are no values.
pub(crate) fn quantile(sorted: &[f64], p: f64) -> f64 {
    let value = sorted.get(rank(sorted.len(), p));
    value.copied().unwrap_or(f64::NAN)
}

/// About `most` of the numbers below `count`, evenly spread but in step with no period.
pub(super) fn spread(count: usize, most: usize) -> Vec<usize> {
    let share = most as f64 / count as f64;
    let is_kept = |&i: &usize| (i as f64 * std::f64::consts::GOLDEN_RATIO).fract() < share;
    (0..count).filter(is_kept).collect()
}

/// The number with the fewest digits that is within `tolerance` of `value`.
pub(super) fn round(value: f64, tolerance: f64) -> f64 {
    let near = (0..16).filter_map(|decimals| format!("{value:.decimals$e}").parse().ok());
    let mut candidates = std::iter::once(0.0).chain(near);
    let found = candidates.find(|near: &f64| (near - value).abs() <= tolerance);
    found.unwrap_or(value)
}

/// Within this share of itself.
pub(super) fn round_by(value: f64, share: f64) -> f64 {
    round(value, share * value.abs())
}
