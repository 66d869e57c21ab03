use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use petriscope::{
    EstimatePlot, EstimateWriter, IncidentWriter, LogReader, PlaceWriter, TimeForm, write_losses,
};
use umpl_filter::{Diagnosis, Distribution, Estimate, Estimator, Event, EventGraph, Forecast};

use crate::answers::{Answers, Findings};
use crate::files::{inputs, label, open, read_graph};
use crate::flags::{Plot, count};
use crate::log_options::LogOptions;
use crate::method::Choice;
use crate::note;
use crate::output::{Output, Sink};
use crate::remarks::{self, Remarks};

const MAX_FORECASTS: u64 = u32::MAX as u64;

const AFTER_HELP: &str = "\
The result is CSV with a line for each row and event:
row,id,event,estimate,lower,upper,status,surprise. lower and upper bound 90%; for enclosure they are
guaranteed, and the paper's methods leave them blank.

Examples:
  petriscope example flow-line > line.json
  petriscope example flow-line-log > log.csv
  petriscope estimate line.json log.csv --places places.csv --plot chart.svg
  petriscope estimate line.json log.csv --losses losses.csv --incidents incidents.csv
  petriscope estimate line.json log.csv --forecast 5 --deadline m12=420
  printf 'part,machine,time\\n7,m12,95\\n' | petriscope estimate line.json - --long part,machine,time";

/// Work out when the unseen events of a log happened, and what comes next
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The event graph, as a model file, or - for standard input
    graph: PathBuf,
    /// CSV with a row per firing and a column per event or input, or - for standard input
    log: PathBuf,
    #[command(flatten)]
    choice: Choice,
    /// Add K rows that have not happened yet
    #[arg(long, value_name = "K", default_value_t = 0, value_parser = count(0..=MAX_FORECASTS))]
    forecast: u64,
    /// Add a column `late`: the probability that EVENT comes after TIME, from the log's last row
    /// on. TIME is written as the log's times are
    #[arg(long, value_name = "EVENT=TIME", value_parser = deadline)]
    deadline: Vec<(String, String)>,
    /// Also write each place's delay in each row, and the probability that it held its event up
    #[arg(long, value_name = "FILE")]
    places: Option<PathBuf>,
    #[command(flatten)]
    answers: Answers,
    /// Go on from a saved state, with a log of the rows that came after it
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Save the estimator's state after the log's last row
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
    #[command(flatten)]
    options: LogOptions,
}

fn deadline(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.rsplit_once('=');
    let timed = parts.filter(|(_, time)| TimeForm::is_time(time));
    let owned = timed.map(|(event, time)| (event.trim().into(), time.into()));
    owned
        .ok_or("expected an event and a time in the log's form, such as arrive=480 or arrive=08:15")
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        let sources = inputs(&self.graph, Some(&self.log))?;
        let graph = read_graph(&self.graph)?;
        let mut layout = self.options.layout();
        let estimator = self.estimator(&graph, &mut layout.after)?;
        let log = LogReader::with_layout(open(&self.log)?, &graph, &layout);
        let log = log.with_context(|| label(&self.log))?;
        let deadlines = self.deadlines(&graph, &log.form())?;
        remarks::on_columns(&log, &graph);
        let mut diagnosis = self.answers.diagnosis(&graph)?;
        if self.resume.is_some() {
            diagnosis = diagnosis.map(Diagnosis::with_unknown_past);
        }
        let stamped = |event| log.column_of(event).is_some();
        let mut plot = self.plot.path().map(|_| EstimatePlot::new(&graph, stamped));

        let mut files = self.files(&sources)?;
        let events = EstimateWriter::new(&mut files.events, &graph);
        let incidents = files.incidents.as_mut();
        let incidents = incidents.map(|file| IncidentWriter::new(file, &graph));
        let tables = Tables {
            events: if self.deadline.is_empty() {
                events
            } else {
                events.with_risks()
            },
            places: (files.places.as_mut()).map(|file| PlaceWriter::new(file, &graph)),
            remarks: Remarks::new(&graph),
            plot: plot.as_mut(),
            findings: (diagnosis.as_mut()).map(|diagnosis| Findings::new(diagnosis, incidents)),
            deadlines,
        };
        let state = self.run(estimator, log, &graph, tables)?;

        if let Some((file, diagnosis)) = files.losses.as_mut().zip(diagnosis) {
            write_losses(&graph, &diagnosis, file)?;
        }
        if let Some((file, plot)) = files.plot.zip(plot) {
            file.finish_with(plot.svg(self.choice.interval_name()))?;
        }
        let tables = [
            Some(files.events),
            files.places,
            files.losses,
            files.incidents,
        ];
        tables.into_iter().flatten().try_for_each(Sink::finish)?;
        // Last, and only once the tables are whole, since it may replace the state resumed from.
        if let Some((file, state)) = files.state.zip(state) {
            file.finish_with(state)?;
        }
        Ok(())
    }

    /// Begins every result, so that a file that cannot be written is refused before the work.
    fn files(&self, sources: &[&Path]) -> Result<Files> {
        let (places, state) = (self.places.as_deref(), self.save.as_deref());
        let (losses, incidents) = (self.answers.losses(), self.answers.incidents());
        let all = [places, losses, incidents, self.plot.path(), state];
        let mut inputs = sources.to_vec();
        inputs.extend(self.resume.as_deref());
        Ok(Files {
            events: self.output.open(&inputs, &all)?,
            places: Sink::optional(places, &inputs)?,
            losses: Sink::optional(losses, &inputs)?,
            incidents: Sink::optional(incidents, &inputs)?,
            plot: Sink::optional(self.plot.path(), &inputs)?,
            state: Sink::optional(state, sources)?,
        })
    }

    /// The deadline of each event.
    fn deadlines(
        &self,
        graph: &EventGraph<Distribution>,
        form: &TimeForm,
    ) -> Result<Vec<Option<f64>>> {
        let mut deadlines = vec![None; graph.events().len()];
        for (name, time) in &self.deadline {
            self.choice.check_probabilistic("--deadline")?;
            let names = graph.events().iter().map(Event::name);
            let event =
                crate::position(&names, name).filter(|&event| !graph.events()[event].is_input());
            let event =
                event.with_context(|| format!("--deadline: the model has no event `{name}`"))?;
            let time = form.parse(time).context("--deadline")?;
            ensure!(
                deadlines[event].replace(time).is_none(),
                "--deadline: `{name}` has two deadlines"
            );
        }
        Ok(deadlines)
    }

    /// The estimator. One that resumes also sets the `form` of the log before.
    fn estimator(
        &self,
        graph: &EventGraph<Distribution>,
        form: &mut Option<TimeForm>,
    ) -> Result<Box<dyn Estimator>> {
        if self.places.is_some() {
            self.choice.check_probabilistic("--places")?;
        }
        if self.answers.losses().is_some() {
            self.choice.check_probabilistic("--losses")?;
        }
        let follows_places = self.places.is_some() || self.answers.losses().is_some();
        let built = self.choice.build(graph, follows_places);
        let mut estimator = built.map_err(|error| {
            let culprit = match error {
                umpl_filter::Error::ParticleCount { .. } => "--particles".into(),
                _ => label(&self.graph),
            };
            anyhow::Error::from(error).context(culprit)
        })?;
        if let Some(path) = &self.resume {
            let saved = std::fs::read(path).with_context(|| label(path))?;
            let (earlier, state) = crate::saved::split(&saved);
            estimator.restore(state).with_context(|| label(path))?;
            *form = Some(earlier);
        }
        Ok(estimator)
    }

    /// Writes every row, and returns the state if it is to be saved.
    fn run(
        &self,
        mut estimator: Box<dyn Estimator>,
        mut log: LogReader,
        graph: &EventGraph<Distribution>,
        mut tables: Tables,
    ) -> Result<Option<Vec<u8>>> {
        let deadlines = |form: &TimeForm| self.deadlines(graph, form);
        follow(&mut *estimator, &mut log, &self.log, &mut tables, deadlines)?;
        let state = self.save.is_some().then(|| estimator.save()).transpose()?;
        let mut forecast = Forecast::new(estimator, graph);
        for _ in 0..self.forecast {
            let estimate = forecast.step(None).context("--forecast")?.clone();
            tables.row("", &estimate, |event, time| {
                forecast.probability_after(event, time)
            })?;
        }
        log.notes().iter().for_each(note);
        tables.finish()?;
        Ok(state.map(|state| crate::saved::join(log.form(), &state)))
    }
}

/// Writes each row of the log once no later one can revise it.
fn follow(
    estimator: &mut dyn Estimator,
    log: &mut LogReader,
    path: &Path,
    tables: &mut Tables,
    deadlines: impl Fn(&TimeForm) -> Result<Vec<Option<f64>>>,
) -> Result<()> {
    let mut waiting = VecDeque::new();
    let mut last = Estimate::default();
    let lag = estimator.lag();
    while let Some(row) = log.next_row().with_context(|| label(path))? {
        if waiting.is_empty() {
            remarks::on_first_row(estimator, &row);
        }
        // A row waits for the next to be read, so that the last is known for what it is.
        if waiting.len() > lag {
            write_oldest(estimator, &last, &mut waiting, tables, false)?;
        }
        let stepped = estimator.step(row.stamps);
        last.clone_from(stepped.with_context(|| format!("{}: line {}", label(path), row.line))?);
        if let Some(plot) = &mut tables.plot {
            plot.stamps(&row);
        }
        if let Some(findings) = &mut tables.findings {
            findings.stamps(&row);
        }
        waiting.push_back((row.line, row.id.to_owned(), *row.form));
    }
    // Only the last row shows on which day a clock time lies.
    tables.deadlines = deadlines(&log.form())?;
    tables.events.set_form(log.form());
    while !waiting.is_empty() {
        write_oldest(estimator, &last, &mut waiting, tables, true)?;
    }
    Ok(())
}

fn write_oldest(
    estimator: &mut dyn Estimator,
    last: &Estimate,
    waiting: &mut VecDeque<(u64, String, TimeForm)>,
    tables: &mut Tables,
    has_ended: bool,
) -> Result<()> {
    let (line, id, form) = waiting.pop_front().context("no row is waiting")?;
    tables.events.set_form(form);
    if waiting.is_empty() {
        tables.remarks.record(line, last);
        let risk = |event, time| {
            estimator
                .probability_after(event, time)
                .filter(|_| has_ended)
        };
        return tables.row(&id, last, risk);
    }
    let revised = estimator
        .revised(waiting.len())
        .context("the smoother lost a row")?;
    tables.remarks.record(line, revised);
    tables.row(&id, revised, |_, _| None)
}

struct Files {
    events: Sink,
    places: Option<Sink>,
    losses: Option<Sink>,
    incidents: Option<Sink>,
    plot: Option<Sink>,
    state: Option<Sink>,
}

/// Everything that the command writes about a row.
struct Tables<'a> {
    events: EstimateWriter<&'a mut Sink>,
    places: Option<PlaceWriter<&'a mut Sink>>,
    remarks: Remarks<'a>,
    plot: Option<&'a mut EstimatePlot>,
    findings: Option<Findings<'a>>,
    deadlines: Vec<Option<f64>>,
}

impl Tables<'_> {
    fn row(
        &mut self,
        id: &str,
        estimate: &Estimate,
        risk: impl Fn(usize, f64) -> Option<f64>,
    ) -> Result<()> {
        let risk = |event| risk(event, self.deadlines[event]?);
        self.events.row_with_risks(id, estimate, risk)?;
        if let Some(places) = &mut self.places {
            places.row(id, estimate)?;
        }
        if let Some(plot) = &mut self.plot {
            plot.row(id, estimate);
        }
        if let Some(findings) = &mut self.findings {
            findings.row(id, estimate)?;
        }
        Ok(())
    }

    fn finish(self) -> Result<()> {
        self.events.finish()?;
        self.places.map(PlaceWriter::finish).transpose()?;
        self.findings.map(Findings::finish).transpose()?;
        self.remarks.tell();
        Ok(())
    }
}
