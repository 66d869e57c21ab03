//! The default fit and estimator on the logs of two real rail lines.

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use petriscope::LogReader;
use umpl_filter::{Backtest, EventGraph, Fit, Score};

/// The share of the true times that 90% intervals must hold.
const COVERAGE: RangeInclusive<f64> = 0.83..=0.96;

/// Each file, its points, and the greatest RMSE, mean and median error in seconds.
const LINES: [(&str, &str, [f64; 3]); 2] = [
    (
        "railvarr_wide.csv",
        "A B C D E F G H exit",
        [8.0, f64::INFINITY, f64::INFINITY],
    ),
    (
        "mbta_orange_wide.csv",
        "grnst sbmnl jaksn rcmnl rugg masta bbsta tumnl chncl dwnxg state haecl north ccmnl sull \
         astao welln mlmnl",
        [f64::INFINITY, 36.5, 15.0],
    ),
];

pub(super) fn check(dir: &Path) -> Result<()> {
    for (file, points, limits) in LINES {
        let path = dir.join(file);
        let points: Vec<_> = points.split(' ').collect();
        check_line(&path, &points, limits).with_context(|| path.display().to_string())?;
    }
    Ok(())
}

/// Fits on the first half of the complete rows, and scores the inner points of the second half.
fn check_line(path: &Path, points: &[&str], limits: [f64; 3]) -> Result<()> {
    let line = points
        .iter()
        .fold(EventGraph::<()>::builder(), |line, name| line.event(name));
    let (mut log, mut rows) = (
        LogReader::new(File::open(path)?, &line.build()?)?,
        Vec::new(),
    );
    while let Some(row) = log.next_row()? {
        rows.extend(
            row.stamps
                .iter()
                .all(Option::is_some)
                .then(|| row.stamps.to_vec()),
        );
    }
    let (earlier, later) = rows.split_at(rows.len() / 2);
    let fit = Fit::line(points, earlier, None)?;
    let backtest = Backtest::new(&fit.graph, earlier, later, &[0, points.len() - 1])?;
    let (score, outliers) = backtest.model(false)?;
    let errors = |score: Score| [score.rmse, score.mean, score.median];
    let coverage = score.coverage.context("there are no intervals")?;
    println!(
        "{}: RMSE, mean and median error {:.1?} s over {} trains, against {:.1?} by interpolation; 90% \
         intervals cover {:.1}%; {} classes",
        path.display(),
        errors(score),
        later.len(),
        errors(backtest.interpolation()),
        100.0 * coverage,
        fit.graph.classes().len()
    );
    let is_within = errors(score)
        .into_iter()
        .zip(limits)
        .all(|(error, limit)| error <= limit);
    ensure!(is_within, "the errors must be within {limits:?}");
    ensure!(
        COVERAGE.contains(&coverage),
        "the coverage must be {COVERAGE:?}"
    );
    ensure!(
        outliers == 0,
        "{outliers} real stamps were set aside as outliers"
    );
    Ok(())
}
