//! Remaining life of real fatigue cracks.

#[path = "../../../crates/petriscope/examples/fit_crack_growth/fit.rs"]
mod fit;
#[path = "../../../crates/petriscope/examples/fit_crack_growth/paris.rs"]
mod paris;
#[path = "../../../crates/petriscope/examples/fit_crack_growth/scatter.rs"]
mod scatter;

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use petriscope::{Headings, Monitor, Readings, Unit};
use ppn_engine::{Life, Net};
use rayon::prelude::*;

use crate::models;
use crate::statistics::{mean, root_mean_square};

/// The shares of life at which a forecast is scored, each with its greatest RMSE in kilocycles.
const LIMITS: [(f64, f64); 3] = [(0.25, 15.0), (0.5, 10.5), (0.75, 6.8)];
/// The least share of true lives in the 90% intervals.
const COVERAGE: f64 = 0.82;

/// Fits the odd units, which must give the bundled net, and scores that on the even ones.
pub(super) fn check(path: &Path) -> Result<()> {
    let net = models::net("crack-growth", |_| {})?;
    let headings = Headings {
        time: "cycles",
        ..Headings::default()
    };
    let units = Readings::read(File::open(path)?, &net, headings)?.units;
    let is_odd = |unit: &Unit| unit.name.ends_with(['1', '3', '5', '7', '9']);
    let (odd, even): (Vec<_>, Vec<_>) = units.into_iter().partition(is_odd);
    let is_bundled = fit::net(&odd)? == models::text("crack-growth")?;
    ensure!(
        is_bundled,
        "the odd units do not give the bundled crack-growth net"
    );

    let scores = even.par_iter().map(|unit| score(&net, unit));
    let scores = scores.collect::<Result<Vec<_>>>()?;
    for (index, (share, limit)) in LIMITS.into_iter().enumerate() {
        let rmse = root_mean_square(scores.iter().map(|score| score[index].0)) / 1000.0;
        let coverage = mean(scores.iter().map(|score| f64::from(score[index].1)));
        println!(
            "virkler: {} even units at {:.0}% of life: RMSE {rmse:.2} kilocycles (limit {limit}); 90% \
             intervals cover {:.1}%",
            even.len(),
            100.0 * share,
            100.0 * coverage
        );
        ensure!(rmse <= limit, "the RMSE is above its limit");
        ensure!(coverage >= COVERAGE, "the intervals cover too little");
    }
    Ok(())
}

/// At the last reading up to each share of life: the error of the median, and whether the interval
/// holds the truth. These are the lines that `petriscope life` prints with its defaults.
fn score(net: &Net, unit: &Unit) -> Result<Vec<(f64, bool)>> {
    let life = Life::new(net, "health", "length >= 49.8")?;
    let mut monitor = Monitor::new(net, unit, 10_000, 0)?;
    let end = monitor.last_time().context("a unit has no reading")?;
    let mut times = unit
        .inspections
        .iter()
        .map(|inspection| inspection.time)
        .peekable();
    let mut scores = Vec::new();
    for (share, _) in LIMITS {
        while times.next_if(|&time| time <= share * end).is_some() {
            monitor.advance()?;
        }
        let [lower, median, upper] = monitor.forecast(&life)?.context("no forecast")?.quantiles;
        let truth = end - monitor.run().marking().tick().t;
        scores.push((median - truth, (lower..=upper).contains(&truth)));
    }
    Ok(scores)
}
