//! The tables, figures and claims of both papers.

mod chart;
mod filters;
mod nets;
mod report;

use anyhow::Result;
use rand::Rng;

use report::Report;

/// The generator of run `run` of a study, whichever thread it lands on.
fn stream(study: u32, run: u32) -> impl Rng {
    particle_density::rng(u64::from(study) << 32 | u64::from(run))
}

/// Writes to `folder`, relative to the workspace.
pub(crate) fn run(folder: &str) -> Result<()> {
    let mut report = Report::create(crate::workspace().join(folder))?;
    report.heading(1, "Reproduction");
    report.paragraph(
        "`cargo xtask reproduce` writes this report. A claim marked **holds** was checked in that \
         run, and the command fails if one is marked **FAILS**. A claim marked **does not hold** \
         is one that the papers' own text rules out; the reason follows it. The readings behind \
         these results are in `docs/rulings.md`.",
    );
    filters::reproduce(&mut report)?;
    nets::reproduce(&mut report)?;
    let verdict = report.finish();
    println!("The report, its tables and its figures are in {folder}/.");
    verdict
}
