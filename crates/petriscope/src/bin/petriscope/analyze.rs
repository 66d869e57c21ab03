use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use maxplus_core::SteadyState;
use petriscope::Model;
use ppn_engine::{Net, Reach, Search};
use umpl_filter::{Distribution, EventGraph, ExpectedCycleTime};

use crate::files::{label, read_model};
use crate::flags::{Seed, brief, count};
use crate::note;
use crate::output::Output;
use crate::pace::steady_state;
use crate::report::{Format, GraphReport, NetReport};

/// Delays that are drawn by default, which takes a fraction of a second.
const DRAWS: u64 = 30_000_000;

/// The most that `--rows` can ask for, which takes a quarter of an hour.
const MAX_DRAWS: u64 = 100_000_000_000;

/// No search goes further.
const MAX_MARKINGS: u64 = 3_000_000_000;

const MIN_ROWS: u64 = 3000;

/// Rows that are simulated by default, if that draws no more.
const ROWS: u64 = 300_000;

/// So that a token goes round several times in each batch.
const ROWS_PER_TOKEN: u64 = 150;

const AFTER_HELP: &str = "\
Examples:
  petriscope example flow-line | petriscope analyze -
  petriscope example repairable-system | petriscope export - > net.pnml
  petriscope analyze net.pnml --untimed --json";

/// Find an event graph's cycle time, bottleneck and slacks, or a net's markings and deadlocks
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The event graph or net, as a model file or PNML, or - for standard input
    model: PathBuf,
    #[command(flatten)]
    format: Format,
    /// Leave out the slacks, which take long on a large, tangled graph
    #[arg(long)]
    no_slack: bool,
    /// Rows to simulate for the expected cycle time; 0 leaves it out [default: up to 300000, fewer in a large graph]
    #[arg(long, value_name = "K", value_parser = count(0..=MAX_DRAWS))]
    rows: Option<u64>,
    /// Ignore a net's delays and priorities
    #[arg(long)]
    untimed: bool,
    /// Stop the search of a net on finding more than N markings
    #[arg(long, value_name = "N", value_parser = count(0..=MAX_MARKINGS), default_value_t = Search::DEFAULT_BUDGET as u64)]
    limit: u64,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        match read_model(&self.model)? {
            Model::Graph(graph) => self.graph(&graph),
            Model::Net(net) => self.net(&net),
        }
    }

    fn net(&self, net: &Net) -> Result<()> {
        let search = Search::new().budget(self.limit.try_into()?);
        let search = if self.untimed {
            search.untimed()
        } else {
            search
        };
        self.output.write(&[&self.model], |output| {
            let reach = search.explore(net).with_context(|| label(&self.model))?;
            if let Reach::Partial(space) = &reach {
                note(format_args!(
                    "the search stopped at its limit of {} markings, so the counts are \
                     incomplete; --limit raises it",
                    // Markings that take much memory lower the limit.
                    space.states - 1
                ));
            }
            let mut report = NetReport::new(net, &reach);
            if !self.untimed {
                report = report.with_cycle_time();
            }
            self.format.write(&report, output)
        })
    }

    fn graph(&self, graph: &EventGraph<Distribution>) -> Result<()> {
        let model = label(&self.model);
        ensure!(
            !self.untimed,
            "--untimed is for nets, and {model} is an event graph"
        );
        let most = MAX_DRAWS / graph.places().len().max(1) as u64;
        ensure!(
            self.rows.is_none_or(|rows| rows <= most),
            "--rows: the limit is {most} for this graph, since rows × places is at most {}",
            brief(MAX_DRAWS)
        );
        let steady = steady_state(graph, &self.model)?;
        self.output.write(&[&self.model], |output| {
            let mut report = GraphReport::new(graph, &steady);
            if let Some(expected) = self.expected(graph, &steady) {
                report = report.with_expected(expected);
            }
            if !self.format.json {
                // The answer need not wait for the slacks.
                self.format.write(&report, output)?;
            }
            if !self.no_slack {
                report = report.with_slacks(&slacks(&steady).context(model)?);
            }
            if self.format.json {
                self.format.write(&report, output)
            } else {
                Ok(report.write_slacks(output)?)
            }
        })
    }

    /// The rest of the report does not depend on it, so a note says why it is missing.
    fn expected(
        &self,
        graph: &EventGraph<Distribution>,
        steady: &SteadyState,
    ) -> Option<ExpectedCycleTime> {
        let places = graph.places();
        let is_random = places.iter().any(|place| place.delay.variance() != 0.0);
        if !is_random || steady.cycle_time().is_none() || self.rows == Some(0) {
            return None;
        }
        let rows = self.rows.unwrap_or((DRAWS / places.len() as u64).min(ROWS));
        let tokens = |&place: &usize| u64::from(places[place].tokens);
        let circuit: u64 = steady.bottleneck_places().iter().map(tokens).sum();
        let longest = places
            .iter()
            .map(|place| u64::from(place.tokens))
            .fold(circuit, u64::max);
        let needed = (ROWS_PER_TOKEN * longest).max(MIN_ROWS);
        if rows < needed {
            note(format_args!(
                "the expected cycle time of this graph needs --rows {needed} or more"
            ));
            return None;
        }
        let simulated = ExpectedCycleTime::simulate(graph, rows, &mut self.seed.rng());
        simulated
            .inspect_err(|error| note(format_args!("no expected cycle time: {error}")))
            .ok()
    }
}

/// Says how far a long search has come.
fn slacks(steady: &SteadyState) -> Result<Vec<f64>, maxplus_core::Error> {
    let mut next_note = Instant::now() + Duration::from_secs(3);
    steady.slacks_with_progress(|done, total| {
        if Instant::now() >= next_note {
            let percent = 100.0 * done as f64 / total as f64;
            note(format_args!(
                "{percent:.1}% of the slacks are found; --no-slack leaves them out"
            ));
            next_note = Instant::now() + Duration::from_secs(10);
        }
    })
}
