//! Every check on other people's data, which is read in place and never copied.

mod cycle_time;
mod degradation;
mod intervals;
mod long_logs;
mod petri;
mod rail;
mod rail_line;
mod studies;

use std::path::Path;

use anyhow::{Context, Result};

pub(crate) fn run(dir: &Path) -> Result<()> {
    let path = dir.join("rail/railvarr_wide.csv");
    rail_line::check(&path).with_context(|| path.display().to_string())?;
    rail::check(&dir.join("rail"))?;
    long_logs::check(&dir.join("rail"))?;
    studies::check(&dir.join("petri"))?;
    let path = dir.join("degradation/virkler.csv");
    degradation::check(&path).with_context(|| path.display().to_string())?;
    intervals::check(&dir.join("intervals"))?;
    petri::check(&dir.join("petri"))?;
    cycle_time::check(&dir.join("cycle-time"))
}
