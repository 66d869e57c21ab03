//! Every check on other people's data, which is read in place and never copied.

mod cycle_time;
mod intervals;
mod long_logs;
mod petri;
mod rail;
mod studies;

use std::path::Path;

use anyhow::Result;

pub(crate) fn run(dir: &Path) -> Result<()> {
    rail::check(&dir.join("rail"))?;
    studies::check(&dir.join("petri"))?;
    long_logs::check(&dir.join("rail"))?;
    intervals::check(&dir.join("intervals"))?;
    petri::check(&dir.join("petri"))?;
    cycle_time::check(&dir.join("cycle-time"))
}
