//! A whole log in memory, for the commands that learn from one.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use petriscope::{LogReader, headings, list};
use umpl_filter::{Distribution, EventGraph, Fit};

use crate::columns::{is_id, line_among};
use crate::files::{label, open, read_graph};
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

    pub(crate) fn files(&self) -> Vec<&Path> {
        [Some(&*self.log), self.structure.as_deref()]
            .into_iter()
            .flatten()
            .collect()
    }

    pub(crate) fn read(&self) -> Result<History> {
        ensure!(
            self.files().iter().filter(|path| **path == "-").count() < 2,
            "only one file can come from standard input"
        );
        let structure = self.structure.as_deref().map(read_graph).transpose()?;
        let mut bytes = Vec::new();
        open(&self.log)?
            .read_to_end(&mut bytes)
            .with_context(|| self.label())?;
        self.parse(&bytes, structure).with_context(|| self.label())
    }

    fn parse(&self, bytes: &[u8], structure: Option<EventGraph<Distribution>>) -> Result<History> {
        let is_guessed = structure.is_none() && self.events.is_empty();
        let events = match &structure {
            Some(graph) => graph
                .events()
                .iter()
                .map(|event| event.name().into())
                .collect(),
            None if is_guessed => self.columns_of_times(bytes)?,
            None => self.events.iter().map(|name| name.trim().into()).collect(),
        };
        let mut history = History {
            events,
            rows: Vec::new(),
            labels: None,
            structure,
        };
        let mut log = reader(bytes, &history.events)?;
        let events = history.events.iter().enumerate();
        let absent = events.filter(|&(event, _)| log.column_of(event).is_none());
        let absent = list(absent.map(|(_, name)| &**name));
        ensure!(
            absent.is_empty(),
            "there is no column for {absent}; a fit needs stamps of every event"
        );
        let column = |name: &String| {
            let missing = || format!("there is no column `{name}` for --class");
            log.column_named(name).with_context(missing)
        };
        let class = self.class.as_ref().map(column).transpose()?;
        let mut labels = Vec::new();
        while let Some(row) = log.next_row()? {
            history.rows.push(row.stamps.into());
            labels.extend(class.map(|column| log.text(column).map(String::from)));
        }
        history.labels = class.map(|_| labels);
        let is_class = |name: &&str| class.is_some() && log.column_named(name) == class;
        let mut ignored: Vec<_> = log
            .ignored()
            .filter(|name| !is_class(name))
            .map(String::from)
            .collect();
        if is_guessed {
            ignored.extend(history.keep(&line_among(&history.rows, history.events.len())));
            ensure!(
                history.events.len() >= 2,
                "no two columns hold times that follow each other in a row; name them with --events"
            );
            note(format_args!(
                "note: the line is {}; --events sets another",
                list(history.events.iter().map(|name| &**name))
            ));
        }
        if !ignored.is_empty() {
            note(format_args!(
                "note: ignoring the columns {}",
                list(ignored.iter().map(|name| &**name))
            ));
        }
        Ok(history)
    }

    /// The columns that begin with a time. The first must hold nothing else, or it is the rows' id.
    fn columns_of_times(&self, bytes: &[u8]) -> Result<Vec<String>> {
        let mut names = headings(bytes)?;
        let mut index = 0;
        names.retain(|name| {
            let is_first = std::mem::replace(&mut index, 1) == 0;
            let Ok(mut log) = reader(bytes, std::slice::from_ref(name)) else {
                // The reader of all columns reports a repeated name.
                return !name.is_empty();
            };
            let class = self
                .class
                .as_ref()
                .and_then(|class| log.column_named(class));
            if name.is_empty()
                || is_id(name, is_first)
                || class.is_some_and(|class| log.column_of(0) == Some(class))
            {
                return false;
            }
            let (own, mut has_time) = (log.column_of(0), false);
            while is_first || !has_time {
                match log.next_row() {
                    Ok(Some(row)) => has_time |= row.stamps[0].is_some(),
                    Ok(None) => break,
                    Err(petriscope::Error::Log {
                        column: Some(column),
                        ..
                    }) if own == Some(column) => return false,
                    Err(_) => return true,
                }
            }
            has_time
        });
        ensure!(
            names.len() >= 2,
            "a line needs two or more columns of times, and this log has {}",
            names.len()
        );
        Ok(names)
    }
}

/// Every read of the log starts here.
fn reader<'a>(bytes: &'a [u8], events: &[String]) -> Result<LogReader<'a>> {
    let graph = events
        .iter()
        .fold(EventGraph::<()>::builder(), |builder, name| {
            builder.event(name)
        });
    Ok(LogReader::new(bytes, &graph.build()?)?)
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
        others.retain(|name| !self.events.contains(name));
        others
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
