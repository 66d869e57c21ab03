//! Every check on other people's data, which is read in place and never copied.

mod cycle_time;
mod degradation;
mod intervals;
mod petri;
mod rail;
mod studies;

use std::path::Path;

use anyhow::{Context, Result};

pub(crate) fn run(dir: &Path) -> Result<()> {
    let path = dir.join("rail/railvarr_wide.csv");
    rail::check(&path).with_context(|| path.display().to_string())?;
    studies::check(&dir.join("petri"))?;
    let path = dir.join("degradation/virkler.csv");
    degradation::check(&path).with_context(|| path.display().to_string())?;
    intervals::check(&dir.join("intervals"))?;
    petri::check(&dir.join("petri"))?;
    cycle_time::check(&dir.join("cycle-time"))
}
