//! Plots of results, as SVG. Each is fed line by line, and keeps only what it can show.

mod distance;
mod estimate;
mod fan;
mod figure;
mod ink;
mod levels;
mod life;
mod names;
mod overview;
mod run;
mod scale;
mod timeline;

pub use estimate::EstimatePlot;
pub use life::LifePlot;
pub use timeline::Timeline;

/// A count with commas between its thousands.
fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// The value that this share of the values lie below, or 0 if there are none.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let rank = (values.len().saturating_sub(1) as f64 * share) as usize;
    values.get(rank).copied().unwrap_or(0.0)
}
