//! The tables of losses and incidents that `estimate` can write.

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use petriscope::{IncidentWriter, Row, TimeForm, write_losses};
use umpl_filter::{Diagnosis, Distribution, Estimate, EventGraph};

use crate::files::write_file;

#[derive(clap::Args)]
pub(crate) struct Answers {
    /// Also write the time that each place cost in all, and the queues that it caused
    #[arg(long, value_name = "FILE")]
    pub(crate) losses: Option<PathBuf>,
    /// Also write where and when a row lost far more time than the model allows
    #[arg(long, value_name = "FILE")]
    pub(crate) incidents: Option<PathBuf>,
    /// The least surprise of an incident, 2 or more. By default it rises from 3.7 as the log grows
    #[arg(long, value_name = "Z", requires = "incidents", value_parser = surprise)]
    surprise: Option<f64>,
}

fn surprise(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|&number| number >= 2.0);
    number.ok_or("expected a number of standard deviations, 2 or more")
}

impl Answers {
    /// Lets `produce` feed the rows to the tables, if any is wanted. They appear only if it succeeds.
    pub(crate) fn write(
        &self,
        graph: &EventGraph<Distribution>,
        is_resumed: bool,
        inputs: &[&Path],
        produce: impl FnOnce(Option<&mut Findings>) -> Result<()>,
    ) -> Result<()> {
        if self.losses.is_none() && self.incidents.is_none() {
            return produce(None);
        }
        let mut diagnosis = Diagnosis::new(graph)?;
        if is_resumed {
            diagnosis = diagnosis.midway();
        }
        if let Some(surprise) = self.surprise {
            diagnosis = diagnosis.with_least_surprise(surprise);
        }
        write_if_named(self.losses.as_deref(), inputs, |losses| {
            write_if_named(self.incidents.as_deref(), inputs, |incidents| {
                let mut findings = Findings {
                    diagnosis,
                    incidents: IncidentWriter::new(incidents, graph)?,
                    waiting: VecDeque::new(),
                };
                produce(Some(&mut findings))?;
                findings.incidents.finish()?;
                Ok(write_losses(graph, &findings.diagnosis, losses)?)
            })
        })
    }
}

fn write_if_named(
    path: Option<&Path>,
    inputs: &[&Path],
    produce: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    match path {
        Some(path) => write_file(path, inputs, produce),
        None => produce(&mut std::io::sink()),
    }
}

pub(crate) struct Findings<'a> {
    diagnosis: Diagnosis,
    incidents: IncidentWriter<&'a mut dyn Write>,
    /// The rows whose estimates can still be revised.
    waiting: VecDeque<(Vec<Option<f64>>, TimeForm)>,
}

impl Findings<'_> {
    pub(crate) fn stamps(&mut self, row: &Row) {
        self.waiting.push_back((row.stamps.to_vec(), *row.form));
    }

    /// Takes the final estimate of the oldest row that has none. After the last, it is a forecast.
    pub(crate) fn row(&mut self, id: &str, estimate: &Estimate) -> Result<()> {
        let Some((stamps, form)) = self.waiting.pop_front() else {
            return Ok(());
        };
        let found = self.diagnosis.step(&stamps, estimate)?;
        Ok(self.incidents.row(id, form, found)?)
    }
}
