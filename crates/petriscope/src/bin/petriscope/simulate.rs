use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use petriscope::{LogReader, LogWriter};
use umpl_filter::Simulator;

use crate::files::{Output, label, open, read_graph};
use crate::{Seed, note, quoted_names};

const AFTER_HELP: &str = "\
Example:
  petriscope example flow-line > line.json
  petriscope simulate line.json --rows 100 > log.csv";

/// Draw a log with every event's time from an event graph
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The model file, or - for standard input
    graph: PathBuf,
    /// The number of rows: trains, parts, firings
    #[arg(long, value_name = "K")]
    rows: u64,
    /// A log with a column for each input of the graph
    #[arg(long, value_name = "LOG")]
    inputs: Option<PathBuf>,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let graph = read_graph(&self.graph)?;
        let mut simulator = Simulator::new(&graph).with_context(|| label(&self.graph))?;
        let name = |event: usize| graph.events()[event].name();
        let inputs: Vec<_> = graph.inputs().collect();
        let path = self.inputs.as_deref().unwrap_or(Path::new("-"));
        let mut log = match &self.inputs {
            Some(_) => Some(LogReader::new(open(path)?, &graph).with_context(|| label(path))?),
            None if inputs.is_empty() => None,
            None => {
                let names = quoted_names(&graph, inputs);
                bail!(
                    "{}: the graph has the inputs {names}; give their times with --inputs LOG",
                    label(&self.graph)
                );
            }
        };
        let column = |&input: &usize| {
            let column = log.as_ref().and_then(|log| log.column_of(input));
            column.with_context(|| {
                format!(
                    "{}: there is no column for the input `{}`",
                    label(path),
                    name(input)
                )
            })
        };
        let columns = inputs.iter().map(column).collect::<Result<Vec<_>>>()?;

        let (mut rng, mut times) = (self.seed.rng(), Vec::new());
        let mut untimed = vec![false; graph.events().len()];
        self.output.write(&[&self.graph, path], |output| {
            let mut writer = LogWriter::new(output, &graph, log.as_ref().and_then(LogReader::id_name))?;
            for done in 0..self.rows {
                let (mut id, mut line) = ("", 0);
                if let Some(log) = &mut log {
                    let Some(row) = log.next_row().with_context(|| label(path))? else {
                        bail!("{} ends after row {done}, but --rows asks for {}", label(path), self.rows);
                    };
                    (id, line) = (row.id, row.line);
                    times.clear();
                    for (&input, column) in inputs.iter().zip(&columns) {
                        times.push(row.stamps[input].with_context(|| {
                            format!("{}: line {line}, column {column}: the input `{}` needs a time", label(path), name(input))
                        })?);
                    }
                }
                let row = simulator.step(&times, &mut rng).with_context(|| format!("{}: line {line}", label(path)))?;
                if row.iter().all(Option::is_none) {
                    bail!("{}: event_graph.initial: nothing starts the graph; give its events initial times", label(&self.graph));
                }
                for (untimed, time) in untimed.iter_mut().zip(row) {
                    *untimed |= time.is_none();
                }
                writer.row(id, row)?;
            }
            Ok(writer.finish()?)
        })?;

        if untimed.contains(&true) {
            let names = quoted_names(&graph, (0..untimed.len()).filter(|&event| untimed[event]));
            note(format_args!(
                "note: cells of {names} are blank, as no input or initial time leads to them"
            ));
        }
        Ok(())
    }
}
