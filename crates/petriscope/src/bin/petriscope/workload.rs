//! Refuses a study that would not end in a user's time.

use anyhow::{Result, ensure};
use ppn_engine::{Ending, Net, Study};

use crate::flags::brief;
use crate::run::Plan;

/// A study prints nothing until it ends, and these take from minutes to days at 40 ns a step.
pub(crate) const MAX_RUNS: u64 = 10_000_000_000;
const MAX_STEPS: u64 = 10_000_000_000;
const MAX_STEPS_IN_ALL: u64 = 10_000_000_000_000;

/// The most steps of a run of a symbolic net that is given no end.
const OPEN_STEPS: u64 = 10_000_000;

/// About how many steps of a symbolic net cost as much as one of this net.
fn step_cost(net: &Net) -> u64 {
    if net.numerical_places().is_empty() {
        1
    } else {
        1000
    }
}

/// For so many `runs` of `study`, from number `first` on.
pub(crate) fn check(plan: &Plan, study: &Study, first: u64, runs: u64) -> Result<()> {
    let in_all = MAX_STEPS_IN_ALL / step_cost(plan.net);
    let limit = MAX_STEPS.min(in_all / runs);
    let steps = steps_of_a_run(plan, study, first, limit as f64)?;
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
    Ok(())
}

/// About how long a run is, or any figure within `limit` if it is surely no longer.
///
/// A far end is no fault where runs end by themselves, and on the continuous clock only the pace of
/// a run tells how far a horizon is. So where in doubt, the first run is tried for a while.
fn steps_of_a_run(plan: &Plan, study: &Study, first: u64, limit: f64) -> Result<f64> {
    let net = plan.net;
    let open = OPEN_STEPS / step_cost(net);
    let most = plan.last_step().unwrap_or(open);
    // The trials are cut short unless there is a condition to wait for, or many tokens to drain.
    let tokens = net.symbolic_places().iter().map(|place| *place.initial());
    let is_plain = plan.until.is_none() && tokens.fold(0, u64::saturating_add) < 10_000;
    let longest = if is_plain {
        open.min(OPEN_STEPS / 10)
    } else {
        open
    };
    // Otherwise a study passes over the steps in which nothing fires.
    let has_guards = net.transitions().iter().any(|t| t.guard().is_some());
    let works_when_idle = !net.is_continuous() && (has_guards || step_cost(net) > 1);
    let (mut steps, mut before) = (most as f64, (0, 0.0));
    for length in [1000, 100, 10, 1].map(|part| most.min(longest / part)) {
        if steps <= limit {
            break;
        }
        let trial = study.clone().steps(length).run(first..first + 1);
        let trial = trial.map_err(|error| plan.blame(error))?;
        let time = trial.end_time().mean;
        if trial.count(Ending::Censored) == 0 || plan.horizon.is_some_and(|end| time >= end) {
            let taken = if works_when_idle {
                net.steps_within(time)
            } else {
                trial.firings()
            };
            return Ok(taken as f64);
        }
        if let Some(horizon) = plan.horizon.filter(|_| net.is_continuous()) {
            // The latest pace counts, since a burst at the start may die down.
            steps = (length - before.0) as f64 * (horizon - before.1) / (time - before.1);
        } else if !works_when_idle {
            steps = most as f64 * ((trial.firings() + 1) as f64 / length as f64).min(1.0);
        }
        before = (length, time);
    }
    Ok(steps)
}
