//! The tables of losses and incidents that `estimate` can write.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::Result;
use petriscope::{IncidentWriter, Row, TimeForm};
use umpl_filter::{Diagnosis, Distribution, Estimate, EventGraph};

use crate::flags::number;
use crate::output::Sink;

#[derive(clap::Args)]
pub(crate) struct Answers {
    /// Also write the time that each place cost in all, and the queues that it caused
    #[arg(long, value_name = "FILE")]
    losses: Option<PathBuf>,
    /// Also write where and when a row lost far more time than the model allows
    #[arg(long, value_name = "FILE")]
    incidents: Option<PathBuf>,
    /// The least surprise of an incident, 2 or more. By default it rises from 3.7 as the log grows
    #[arg(long, value_name = "Z", requires = "incidents")]
    #[arg(value_parser = number(|z| z >= 2.0, "a finite number of standard deviations, 2 or more"))]
    surprise: Option<f64>,
}

impl Answers {
    pub(crate) fn losses(&self) -> Option<&Path> {
        self.losses.as_deref()
    }

    pub(crate) fn incidents(&self) -> Option<&Path> {
        self.incidents.as_deref()
    }

    /// The diagnosis, if either table is wanted.
    pub(crate) fn diagnosis(&self, graph: &EventGraph<Distribution>) -> Result<Option<Diagnosis>> {
        if self.losses.is_none() && self.incidents.is_none() {
            return Ok(None);
        }
        let diagnosis = Diagnosis::new(graph)?;
        let least = self.surprise.into_iter();
        Ok(Some(least.fold(diagnosis, Diagnosis::with_least_surprise)))
    }
}

pub(crate) struct Findings<'a> {
    diagnosis: &'a mut Diagnosis,
    incidents: Option<IncidentWriter<&'a mut Sink>>,
    /// The rows whose estimates can still be revised.
    waiting: VecDeque<(Vec<Option<f64>>, TimeForm)>,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(
        diagnosis: &'a mut Diagnosis,
        incidents: Option<IncidentWriter<&'a mut Sink>>,
    ) -> Self {
        Self {
            diagnosis,
            incidents,
            waiting: VecDeque::new(),
        }
    }

    pub(crate) fn stamps(&mut self, row: &Row) {
        self.waiting.push_back((row.stamps.to_vec(), *row.form));
    }

    /// Takes the final estimate of the oldest row that has none. After the last, it is a forecast.
    pub(crate) fn row(&mut self, id: &str, estimate: &Estimate) -> Result<()> {
        let Some((stamps, form)) = self.waiting.pop_front() else {
            return Ok(());
        };
        let found = self.diagnosis.step(&stamps, estimate)?;
        if let Some(incidents) = &mut self.incidents {
            incidents.set_form(form);
            incidents.row(id, found)?;
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<()> {
        self.incidents.map(IncidentWriter::finish).transpose()?;
        Ok(())
    }
}
