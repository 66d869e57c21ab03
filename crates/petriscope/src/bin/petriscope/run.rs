use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use petriscope::{Model, Trace};
use ppn_engine::{Condition, Net, Run};
use rand::SeedableRng;
use rand_pcg::Pcg64Dxsm;

use crate::files::{Output, label, read_model};
use crate::{Seed, count, note};

/// The last step of a run that is given no end.
const OPEN_LIMIT: u64 = 1_000;

/// The last step of a run that is given only `--until`.
const UNTIL_LIMIT: u64 = 10_000;

const AFTER_HELP: &str = "\
With no end given, the run stops once no transition has the tokens to fire, or at step 1000.
With only --until, it stops at step 10000 if the condition has not held.

Examples:
  petriscope example expert-system > net.json
  petriscope run net.json --steps 25
  petriscope run net.json --until 'tokens(s5) >= 1' --particles 1e6";

/// Run a plausible net and print each marking as CSV
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The model file, or - for standard input
    net: PathBuf,
    /// Stop at step K
    #[arg(long, value_name = "K", conflicts_with = "horizon", value_parser = count::<u64>, allow_negative_numbers = true)]
    steps: Option<u64>,
    /// Stop at the last step whose time is at most T
    #[arg(long, value_name = "T", value_parser = horizon, allow_negative_numbers = true)]
    horizon: Option<f64>,
    /// Stop at the first marking in which EXPR holds
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    until: Option<String>,
    /// Particles for each density that has no closed form
    #[arg(long, value_name = "N", value_parser = count::<usize>, default_value_t = 10_000)]
    particles: usize,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: Output,
}

fn horizon(text: &str) -> Result<f64, &'static str> {
    let time = text
        .parse()
        .ok()
        .filter(|time: &f64| time.is_finite() && *time >= 0.0);
    time.ok_or("expected a time of zero or more")
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let Model::Net(net) = read_model(&self.net)? else {
            bail!(
                "{} is an event graph, not a net; try `simulate`",
                label(&self.net)
            );
        };
        let until = self.until.as_deref().map(|text| net.condition(text));
        let until = until.transpose().context("--until")?;
        self.output.write(&[&self.net], |output| {
            self.trace(&net, until.as_ref(), output)
        })
    }

    fn trace(&self, net: &Net, until: Option<&Condition>, output: &mut dyn Write) -> Result<()> {
        let end = self
            .steps
            .or(self.horizon.map(|time| net.steps_within(time)));
        let last = end.unwrap_or(if until.is_some() {
            UNTIL_LIMIT
        } else {
            OPEN_LIMIT
        });
        let is_open = end.is_none() && until.is_none();
        let model = || label(&self.net);

        let mut rng = self.seed.rng();
        // Its own stream, so that a condition which takes samples does not change the run.
        let mut until_rng = Pcg64Dxsm::from_rng(&mut rng);
        let mut run = Run::new(net, self.particles, &mut rng).map_err(|error| {
            let is_count = matches!(error, ppn_engine::Error::Particles { .. });
            anyhow::Error::new(error).context(if is_count {
                "--particles".into()
            } else {
                model()
            })
        })?;
        let mut trace = Trace::new(net, output)?;
        let mut fired = Vec::new();
        let remark = loop {
            run.firing(&mut rng)
                .with_context(model)?
                .clone_into(&mut fired);
            let marking = run.marking();
            trace.line(marking, &fired)?;
            let is_last = marking.tick().k == last;
            match until {
                Some(until)
                    if marking
                        .satisfies(until, &mut until_rng)
                        .context("--until")? =>
                {
                    break None;
                }
                Some(_) if is_last => break Some("--until had not held"),
                None if is_open && marking.is_dead() => break Some("no transition can fire again"),
                None if is_last => break is_open.then_some("the net could still fire"),
                _ => run.step(&mut rng).with_context(model)?,
            };
        };
        trace.finish()?;

        if let Some(remark) = remark {
            let k = run.marking().tick().k;
            note(format_args!(
                "note: stopped at step {k}, where {remark}; --steps or --horizon sets the end"
            ));
        }
        Ok(())
    }
}
