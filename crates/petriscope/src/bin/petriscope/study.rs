//! `run --runs`: a Monte Carlo study in place of a trace.

use anyhow::{Context, Result};
use ppn_engine::{Ending, Study, Summary};

use crate::flags::count;
use crate::run::Plan;
use crate::{note, progress, workload};

#[derive(clap::Args)]
#[group(id = "study")]
pub(crate) struct Args {
    /// Make R runs on all cores, and print their summary instead of a trace
    #[arg(long, value_name = "R", value_parser = count(1..=workload::MAX_RUNS))]
    pub(crate) runs: Option<u64>,
    /// The number of the first run; without --runs, trace that run of the study
    #[arg(long, value_name = "I", value_parser = count(0..=u64::MAX), default_value_t = 0)]
    pub(crate) first_run: u64,
}

/// Makes so many runs, from number `first` on.
pub(crate) fn summary(plan: &Plan, first: u64, runs: u64) -> Result<Summary> {
    let end = first.checked_add(runs);
    let end = end.context("--first-run and --runs together pass 2^64")?;
    let study = Study::new(plan.net)
        .particles(plan.particles)
        .seed(plan.seed);
    let study = plan.steps.into_iter().fold(study, Study::steps);
    let study = plan.horizon.into_iter().fold(study, Study::horizon);
    let study = plan.until.cloned().into_iter().fold(study, Study::until);

    workload::check(plan, &study, first, runs)?;
    let bar = progress::bar(runs, "runs")?;
    let summary = study.run_with_progress(first..end, |done| bar.inc(done));
    summary.map_err(|error| plan.blame(error))
}

/// Runs that were only meant to fill a given span need no note on censoring.
pub(crate) fn tell_endings(plan: &Plan, summary: &Summary) {
    let [deadlock, censored] =
        [Ending::Deadlock, Ending::Censored].map(|ending| summary.count(ending));
    let runs = summary.runs();
    if censored > 0 && (plan.until.is_some() || plan.last_step().is_none() || deadlock > 0) {
        note(format_args!(
            "{censored} of {runs} runs were cut off before they ended, so the end time is only a \
             lower bound; --steps or --horizon sets how long a run may last"
        ));
    }
    if plan.until.is_some() && deadlock > 0 {
        note(format_args!(
            "{deadlock} of {runs} runs deadlocked before --until held; the end time counts them as \
             ended then"
        ));
    }
}
