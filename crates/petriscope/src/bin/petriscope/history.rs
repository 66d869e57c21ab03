//! A whole log in memory, for the commands that learn from one.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use maxplus_core::EventGraphBuilder;
use petriscope::{LogReader, list};
use umpl_filter::{Distribution, EventGraph, Fit};

use crate::columns::line_among;
use crate::files::{inputs, label, open, read_graph};
use crate::log_options::LogOptions;
use crate::note;

/// What to learn from, and what is known beforehand.
#[derive(clap::Args)]
pub(crate) struct Source {
    /// CSV with a row per firing and a column per event, or - for standard input
    log: PathBuf,
    /// The columns that make the line, in the order in which a row passes them [default: the columns of times]
    #[arg(
        long,
        value_name = "A,B,C",
        value_delimiter = ',',
        conflicts_with = "structure"
    )]
    events: Vec<String>,
    /// Learn the delays of this event graph instead of a line; its own delays are ignored
    #[arg(long, value_name = "GRAPH")]
    structure: Option<PathBuf>,
    /// A column that gives each row's class [default: the classes are learnt]
    #[arg(long, value_name = "COLUMN")]
    class: Option<String>,
    #[command(flatten)]
    options: LogOptions,
}

pub(crate) struct History {
    pub(crate) events: Vec<String>,
    /// Each by event.
    pub(crate) rows: Vec<Vec<Option<f64>>>,
    labels: Option<Vec<Option<String>>>,
    structure: Option<EventGraph<Distribution>>,
}

impl Source {
    pub(crate) fn label(&self) -> String {
        label(&self.log)
    }

    pub(crate) fn files(&self) -> Result<Vec<&Path>> {
        inputs(&self.log, self.structure.as_deref())
    }

    pub(crate) fn read(&self) -> Result<History> {
        let structure = self.structure.as_deref().map(read_graph).transpose()?;
        let file = open(&self.log)?;
        self.parse(file, structure).with_context(|| self.label())
    }

    fn parse(
        &self,
        file: impl Read,
        structure: Option<EventGraph<Distribution>>,
    ) -> Result<History> {
        let is_guessed = structure.is_none() && self.events.is_empty();
        let mut layout = self.options.layout();
        layout.class.clone_from(&self.class);
        let mut log = match &structure {
            Some(graph) => LogReader::with_layout(file, graph, &layout),
            None if is_guessed => LogReader::discover(file, &layout),
            None => {
                let names = self.events.iter().map(|name| name.trim());
                let line = names.fold(EventGraph::<()>::builder(), EventGraphBuilder::event);
                LogReader::with_layout(file, &line.build()?, &layout)
            }
        }?;
        let mut history = History {
            events: log.events().into(),
            rows: Vec::new(),
            labels: self.class.as_ref().map(|_| Vec::new()),
            structure,
        };
        let events = history.events.iter().enumerate();
        let absent = events.filter(|&(event, _)| log.column_of(event).is_none());
        let absent = list(absent.map(|(_, name)| &**name));
        let kind = if layout.long.is_some() {
            "line"
        } else {
            "column"
        };
        ensure!(
            absent.is_empty(),
            "there is no {kind} for {absent}; a fit needs stamps of every event"
        );
        while let Some(row) = log.next_row()? {
            history.rows.push(row.stamps.into());
            if let Some(labels) = &mut history.labels {
                labels.push(row.class.map(String::from));
            }
        }
        log.notes().iter().for_each(note);
        let mut ignored: Vec<_> = log.ignored().map(String::from).collect();
        if is_guessed {
            ignored.extend(history.keep(&line_among(&history.rows, history.events.len())));
            ensure!(
                history.events.len() >= 2,
                "no two columns hold times that follow each other in a row; name them with --events, \
                 or read a log with a line per stamp with --long ID,EVENT,TIME"
            );
            note(format_args!(
                "the line is {}; --events sets another",
                list(history.events.iter().map(|name| &**name))
            ));
        }
        if !ignored.is_empty() {
            note(format_args!(
                "ignoring the columns {}",
                list(ignored.iter().map(|name| &**name))
            ));
        }
        history.tell_disorder();
        Ok(history)
    }
}

impl History {
    /// Keeps these events in this order, and returns the names of the others.
    fn keep(&mut self, kept: &[usize]) -> Vec<String> {
        for row in &mut self.rows {
            *row = kept.iter().map(|&event| row[event]).collect();
        }
        let names = kept
            .iter()
            .map(|&event| self.events[event].clone())
            .collect();
        let mut others = std::mem::replace(&mut self.events, names);
        let kept: HashSet<_> = self.events.iter().collect();
        others.retain(|name| !kept.contains(name));
        others
    }

    /// A log that is sorted by id, or from the newest row, hides its headways.
    fn tell_disorder(&self) {
        let is_early = |[above, row]: &&[Vec<Option<f64>>; 2]| {
            let mut pairs = above
                .iter()
                .zip(row)
                .filter_map(|(a, b)| a.zip(*b))
                .peekable();
            pairs.peek().is_some() && pairs.all(|(above, time)| time < above)
        };
        let (early, all) = (
            self.rows.array_windows().filter(is_early).count(),
            self.rows.len(),
        );
        if 4 * early > all {
            note(format_args!(
                "{early} of {all} rows come before the row above at every event; rows are \
                 taken in the order of the file, so sort it by time, earliest first"
            ));
        }
    }

    /// Learns from the first `count` rows.
    pub(crate) fn fit(&self, count: usize) -> Result<Fit> {
        let labels = self.labels.as_ref();
        let labels: Option<Vec<_>> =
            labels.map(|all| all[..count].iter().map(Option::as_deref).collect());
        let (rows, labels) = (&self.rows[..count], labels.as_deref());
        Ok(match &self.structure {
            Some(graph) => Fit::structure(graph, rows, labels),
            None => Fit::line(&self.events, rows, labels),
        }?)
    }
}
