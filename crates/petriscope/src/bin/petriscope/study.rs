//! `run --runs`: a Monte Carlo study in place of a trace.

use anyhow::{Context, Result, ensure};
use ppn_engine::{Ending, Net, Study, Summary};

use crate::flags::{brief, count};
use crate::run::Plan;
use crate::{note, progress};

/// A study prints nothing until it ends, and these take from minutes to days at 40 ns a step.
const MAX_RUNS: u64 = 10_000_000_000;
const MAX_STEPS: u64 = 10_000_000_000;
const MAX_STEPS_IN_ALL: u64 = 10_000_000_000_000;

/// The steps of ever longer trials. The last is also the most of a run that is given no end.
const TRIALS: [u64; 4] = [10_000, 100_000, 1_000_000, 10_000_000];

/// About how many steps of a symbolic net cost as much as one of this net.
fn step_cost(net: &Net) -> u64 {
    if net.numerical_places().is_empty() {
        1
    } else {
        1000
    }
}

#[derive(clap::Args)]
#[group(id = "study")]
pub(crate) struct Args {
    /// Make R runs on all cores, and print their summary instead of a trace
    #[arg(long, value_name = "R", value_parser = count(1..=MAX_RUNS))]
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

    let in_all = MAX_STEPS_IN_ALL / step_cost(plan.net);
    let limit = MAX_STEPS.min(in_all / runs);
    let steps = steps_of_a_run(plan, &study, first, limit as f64)?;
    let flag = match (plan.steps, plan.horizon) {
        (Some(_), _) => "--steps",
        (_, Some(_)) => "--horizon",
        _ => "--runs",
    };
    ensure!(
        steps <= limit as f64,
        "{flag}: a run could take about {steps:.1e} steps, and the limit is {} for a run and {} \
         for all --runs; end the runs sooner, or split the study with --first-run",
        brief(MAX_STEPS),
        brief(in_all)
    );
    let bar = progress::bar(runs, "runs")?;
    let summary = study.run_with_progress(first..end, |done| bar.inc(done));
    summary.map_err(|error| plan.blame(error))
}

/// About how long a run is, or any figure within `limit` if it is surely no longer.
///
/// A far end is no fault where runs end by themselves, and on the continuous clock only the pace of
/// a run tells how far a horizon is. So where in doubt, the first run is tried for a while.
fn steps_of_a_run(plan: &Plan, study: &Study, first: u64, limit: f64) -> Result<f64> {
    let net = plan.net;
    let trials = TRIALS.map(|steps| steps / step_cost(net));
    let most = plan.last_step().unwrap_or(trials[3]);
    let (mut steps, mut before) = (most as f64, (0, 0.0));
    for length in trials.map(|length| length.min(most)) {
        if steps <= limit {
            break;
        }
        let trial = study.clone().steps(length).run(first..first + 1);
        let trial = trial.map_err(|error| plan.blame(error))?;
        let time = trial.end_time().mean;
        if trial.count(Ending::Censored) == 0 || plan.horizon.is_some_and(|end| time >= end) {
            // Idle steps are passed over, unless densities move in them.
            let has_moves = !net.is_continuous() && step_cost(net) > 1;
            let taken = if has_moves {
                net.steps_within(time)
            } else {
                trial.firings()
            };
            return Ok(taken as f64);
        }
        if let Some(horizon) = plan.horizon.filter(|_| net.is_continuous()) {
            // The latest pace counts, since a burst at the start may die down.
            steps = (length - before.0) as f64 * (horizon - before.1) / (time - before.1);
        }
        before = (length, time);
    }
    Ok(steps)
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
