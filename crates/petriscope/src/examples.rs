use crate::{Error, Model};

/// A model or a log that ships with the tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    /// The file's name.
    pub file: &'static str,
    /// What the file shows, in one line.
    pub summary: &'static str,
    /// The file's contents.
    pub text: &'static str,
}

macro_rules! bundle {
    ($($file:literal: $summary:literal,)*) => {
        &[$(Example {
            file: $file,
            summary: $summary,
            text: include_str!(concat!("../models/", $file)),
        }),*]
    };
}

impl Example {
    /// Every bundled file.
    pub const ALL: &[Self] = bundle! {
        "three-events.json": "event graph: the example of the max-plus paper",
        "three-events-log.csv": "log: thirty simulated rows of its inputs and its sensor",
        "flow-line.json": "event graph: twelve machines with blocking and four sensors",
        "flow-line-log.csv": "log: thirty simulated parts at the sensors of flow-line, with gaps",
        "rail-line.json": "event graph: eight track sections with run times and headways",
        "rail-line-log.csv": "log: thirty simulated trains, seen where they enter and leave",
        "pipeline.json": "event graph: three threads with bounded queues, for `fit --structure`",
        "pipeline-log.csv": "log: a real recording of 800 items in pipeline, in milliseconds",
        "slow-stage.json": "plausible net: warns when a stage of pipeline slows down",
        "one-transition.json": "plausible net: Example 3 of the Petri net paper",
        "expert-system.json": "plausible net: a sensor and two experts decide on warnings",
        "wear.json": "plausible net: steady wear at an unknown rate, seen through readings",
        "wear-readings.csv": "readings: four simulated units of wear, with gaps",
        "crack-growth.json": "plausible net: a fatigue crack under the Paris law with a drifting rate",
        "crack-growth-readings.csv": "readings: three simulated cracks, at irregular times",
        "repairable-system.json": "stochastic net: two pumps, a spare and one repair crew",
    };

    /// The file's name without its extension.
    pub fn name(&self) -> &'static str {
        self.file
            .split_once('.')
            .map_or(self.file, |(name, _)| name)
    }

    /// The example of this name, with or without the extension.
    pub fn named(name: &str) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|example| example.name() == name || example.file == name)
    }

    /// Reads the bundled model of this name.
    ///
    /// # Errors
    /// [`Error::Model`] if no example has the name, or it is a log.
    pub fn model(name: &str) -> Result<Model, Error> {
        let example = Self::named(name).ok_or_else(|| Error::model(name, "no such example"))?;
        Model::read(example.text.as_bytes())
    }
}
