//! The bundled `rail-line` model on the log of the real line.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use petriscope::LogReader;
use umpl_filter::{Estimator, MomentFilter};

use crate::models;
use crate::statistics::{mean, root_mean_square};

/// The greatest RMSE on the rail log, in seconds.
const RAIL_LIMIT: f64 = 37.0;

/// Shows the default estimator where each train entered and left, and scores the points between
/// on the later half of the trains.
pub(super) fn check(path: &Path) -> Result<()> {
    let line = models::graph("rail-line")?;
    let is_shown = |event: usize| ["A", "exit"].contains(&line.events()[event].name());
    let mut log = LogReader::new(File::open(path)?, &line)?;
    let mut filter = MomentFilter::new(&line)?;
    let mut trains = Vec::new();
    while let Some(row) = log.next_row()? {
        let cells = || row.stamps.iter().enumerate();
        let shown: Vec<_> = cells()
            .map(|(event, stamp)| stamp.filter(|_| is_shown(event)))
            .collect();
        let estimate = filter.step(&shown)?;
        let mut scores = Vec::new();
        for (event, truth) in cells().filter(|&(event, _)| !is_shown(event)) {
            let missing = || {
                format!(
                    "line {}: no time for {}",
                    row.line,
                    line.events()[event].name()
                )
            };
            let (known, truth) = estimate.event(event).zip(*truth).with_context(missing)?;
            let covered = known
                .interval
                .is_some_and(|(lower, upper)| (lower..=upper).contains(&truth));
            scores.push((known.time - truth, covered));
        }
        trains.push(scores);
    }
    let scored = &trains[trains.len() / 2..];
    let rmse = root_mean_square(scored.iter().flatten().map(|&(error, _)| error));
    let coverage =
        |point: usize| 100.0 * mean(scored.iter().map(|train| f64::from(train[point].1)));
    let coverages: Vec<_> = (0..scored.first().map_or(0, Vec::len))
        .map(coverage)
        .collect();
    println!(
        "railvarr: B–H from A and exit over {} trains: RMSE {rmse:.2} s (limit {RAIL_LIMIT} s); 90% \
         intervals cover {:.1}%, and by point {coverages:.0?}",
        scored.len(),
        mean(coverages.iter().copied())
    );
    ensure!(rmse <= RAIL_LIMIT, "the RMSE is above its limit");
    Ok(())
}
