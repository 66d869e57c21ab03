//! `run --runs`: a Monte Carlo study in place of a trace.

use std::io::Write;
use std::num::NonZeroU64;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use petriscope::StudyReport;
use ppn_engine::{Condition, Ending, Net, Study, Summary};

use crate::{count, note};

#[derive(clap::Args)]
#[group(id = "study")]
pub(crate) struct Args {
    /// Make R runs on all cores, and print their summary instead of a trace
    #[arg(long, value_name = "R", value_parser = count::<NonZeroU64>, allow_negative_numbers = true)]
    runs: Option<NonZeroU64>,
    /// The number of the first run; without --runs, trace that run of the study
    #[arg(long, value_name = "I", value_parser = count::<u64>, default_value_t = 0, allow_negative_numbers = true)]
    pub(crate) first_run: u64,
    /// Print the summary as JSON
    #[arg(long, requires = "runs")]
    json: bool,
}

impl Args {
    /// Makes the runs of `study`, if any were asked for.
    pub(crate) fn summary(&self, study: &Study<'_>) -> Result<Option<Summary>> {
        let Some(runs) = self.runs.map(NonZeroU64::get) else {
            return Ok(None);
        };
        let end = self.first_run.checked_add(runs);
        let end = end.context("--first-run and --runs together pass 2^64")?;
        let style =
            ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} runs, {eta} left")?;
        let bar = ProgressBar::new(runs)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(200));
        Ok(Some(
            study.run_with_progress(self.first_run..end, |done| bar.inc(done))?,
        ))
    }

    /// Writes the report. Runs that were only meant to fill a given span need no note on censoring.
    pub(crate) fn report(
        &self,
        net: &Net,
        summary: &Summary,
        until: Option<&Condition>,
        has_span: bool,
        output: &mut dyn Write,
    ) -> Result<()> {
        let report = StudyReport::new(net, summary);
        if self.json {
            report.write_json(output)?;
        } else {
            report.write_text(output)?;
        }
        let [deadlock, censored] =
            [Ending::Deadlock, Ending::Censored].map(|ending| summary.count(ending));
        let runs = summary.runs();
        if censored > 0 && (until.is_some() || !has_span || deadlock > 0) {
            note(format_args!(
                "note: {censored} of {runs} runs were cut off before they ended, so the end time is \
                 only a lower bound; --steps or --horizon sets how long a run may last"
            ));
        }
        if until.is_some() && deadlock > 0 {
            note(format_args!(
                "note: {deadlock} of {runs} runs deadlocked before --until held; the end time \
                 counts them as ended then"
            ));
        }
        Ok(())
    }
}
