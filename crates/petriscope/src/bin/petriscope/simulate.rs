use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use petriscope::{LogLayout, LogReader, LogWriter};
use umpl_filter::{EventGraph, Simulator};

use crate::files::{self, label, open, read_graph};
use crate::flags::{Seed, count};
use crate::log_options::LogOptions;
use crate::output::Output;
use crate::{note, quoted_names};

const AFTER_HELP: &str = "\
Example:
  petriscope example flow-line > line.json
  petriscope simulate line.json --rows 100 > log.csv";

/// Draw a log with every event's time from an event graph
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The event graph, as a model file, or - for standard input
    graph: PathBuf,
    /// The number of rows: trains, parts, firings
    #[arg(long, value_name = "K", value_parser = count(0..=u64::MAX))]
    rows: u64,
    /// A log with a column for each input of the graph, or - for standard input
    #[arg(long, value_name = "LOG")]
    inputs: Option<PathBuf>,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    options: LogOptions,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let files = files::inputs(&self.graph, self.inputs.as_deref())?;
        let (graph, model) = (read_graph(&self.graph)?, label(&self.graph));
        let mut simulator = Simulator::new(&graph).context(model.clone())?;
        let mut inputs = match (&self.inputs, graph.inputs().count()) {
            (None, 0) => None,
            (Some(_), 0) => bail!("{model}: the graph has no inputs, so leave out --inputs"),
            (None, _) => bail!(
                "{model}: the graph has the inputs {}; give their times with --inputs LOG",
                quoted_names(&graph, graph.inputs())
            ),
            (Some(path), _) => Some(
                Inputs::new(open(path)?, &graph, &self.options.layout())
                    .with_context(|| label(path))?,
            ),
        };
        let mut rng = self.seed.rng();
        let mut untimed = vec![false; graph.events().len()];
        let source = self.inputs.as_deref().unwrap_or(&self.graph);
        self.output.write(&files, |output| {
            let mut writer = LogWriter::new(output, &graph);
            if let Some(heading) = inputs.as_ref().and_then(|inputs| inputs.log.id_name()) {
                writer = writer.with_ids(heading);
            }
            for row in 1..=self.rows {
                let (id, times) = match &mut inputs {
                    Some(inputs) => {
                        inputs.read(row).with_context(|| label(source))?;
                        writer.set_form(inputs.log.form());
                        (&*inputs.id, &*inputs.times)
                    }
                    None => Default::default(),
                };
                let place = || format!("{}: row {row}", label(source));
                let times = simulator.step(times, &mut rng).with_context(place)?;
                ensure!(
                    times.iter().any(Option::is_some),
                    "{model}: event_graph.initial: nothing starts the graph; give its events \
                     initial times"
                );
                for (untimed, time) in untimed.iter_mut().zip(times) {
                    *untimed |= time.is_none();
                }
                writer.row(id, times)?;
            }
            Ok(writer.finish()?)
        })?;

        if let Some(inputs) = &inputs {
            inputs.report();
        }
        if untimed.contains(&true) {
            let names = quoted_names(&graph, (0..untimed.len()).filter(|&event| untimed[event]));
            note(format_args!(
                "cells of {names} are blank, as no input or initial time leads to them"
            ));
        }
        Ok(())
    }
}

/// The rows of a log that have a time for every input. In a wide log all must.
struct Inputs<'a> {
    log: LogReader<'a>,
    /// Each input's number, name and column.
    columns: Vec<(usize, &'a str, usize)>,
    is_long: bool,
    skipped: u64,
    id: String,
    times: Vec<f64>,
}

impl<'a> Inputs<'a> {
    fn new<D>(file: impl Read + 'a, graph: &'a EventGraph<D>, layout: &LogLayout) -> Result<Self> {
        let log = LogReader::with_layout(file, graph, layout)?;
        let column = |input: usize| {
            let name = graph.events()[input].name();
            let missing = || format!("there is no column for the input `{name}`");
            Ok((input, name, log.column_of(input).with_context(missing)?))
        };
        let columns = graph.inputs().map(column).collect::<Result<_>>()?;
        Ok(Self {
            log,
            columns,
            is_long: layout.long.is_some(),
            skipped: 0,
            id: String::new(),
            times: Vec::new(),
        })
    }

    /// Takes the id and the times of the next row, which is row `number`.
    fn read(&mut self, number: u64) -> Result<()> {
        let ended = || format!("--rows asks for a row {number}, but the log ends before it");
        loop {
            let row = self.log.next_row()?.with_context(ended)?;
            let mut columns = self.columns.iter();
            if let Some((_, name, column)) = columns.find(|input| row.stamps[input.0].is_none()) {
                let line = row.line;
                ensure!(
                    self.is_long,
                    "line {line}, column {column}: the input `{name}` needs a time"
                );
                self.skipped += 1;
                continue;
            }
            self.times.clear();
            self.times
                .extend(self.columns.iter().filter_map(|input| row.stamps[input.0]));
            row.id.clone_into(&mut self.id);
            return Ok(());
        }
    }

    fn report(&self) {
        self.log.notes().iter().for_each(note);
        if self.skipped > 0 {
            note(format_args!(
                "left out {} of the rows, which lack an input's time",
                self.skipped
            ));
        }
    }
}
