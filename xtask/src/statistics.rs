pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub(crate) fn root_mean_square(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(|value| value * value)).sqrt()
}

/// The mean and the sample standard deviation.
pub(crate) fn mean_and_spread(values: &[f64]) -> (f64, f64) {
    let (centre, count) = (mean(values.iter().copied()), values.len() as f64);
    let spread = root_mean_square(values.iter().map(|value| value - centre));
    (centre, spread * (count / (count - 1.0)).sqrt())
}
