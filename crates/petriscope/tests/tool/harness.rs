use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use petriscope::Example;
use serde_json::json;
use tempfile::TempDir;

pub(crate) fn example(name: &str) -> &'static str {
    Example::named(name).unwrap().text
}

/// The model file with these places: from, to, tokens and delay.
pub(crate) fn graph_file<N: Ord + ToString>(places: &[(N, N, u32, f64)]) -> String {
    let events: BTreeSet<_> = places
        .iter()
        .flat_map(|place| [&place.0, &place.1])
        .collect();
    let events: Vec<_> = events.into_iter().map(N::to_string).collect();
    let place = |(from, to, tokens, delay): &(N, N, u32, f64)| json!({"from": from.to_string(), "to": to.to_string(), "tokens": tokens, "delay": delay});
    let places: Vec<_> = places.iter().map(place).collect();
    json!({"format": 1, "event_graph": {"events": events, "places": places}}).to_string()
}

/// A folder in which the tool runs.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, text) in files {
            std::fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn command<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_petriscope"));
        command
            .args(args)
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        command
    }

    /// Runs the tool with the words of `line` as its arguments.
    pub(crate) fn run(&self, line: &str) -> Outcome {
        Outcome::of(self.command(line.split_whitespace()))
    }
}

pub(crate) struct Outcome {
    pub(crate) status: Option<i32>,
    pub(crate) csv: String,
    pub(crate) notes: String,
}

impl Outcome {
    pub(crate) fn of(mut command: Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            csv: String::from_utf8(output.stdout).unwrap(),
            notes: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub(crate) fn column(&self, name: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_reader(self.csv.as_bytes());
        let index = reader
            .headers()
            .unwrap()
            .iter()
            .position(|heading| heading == name);
        let index = index.unwrap_or_else(|| panic!("no column {name}: {}{}", self.csv, self.notes));
        reader
            .records()
            .map(|line| line.unwrap()[index].to_owned())
            .collect()
    }

    pub(crate) fn numbers(&self, name: &str) -> Vec<f64> {
        self.column(name)
            .iter()
            .map(|cell| cell.parse().unwrap())
            .collect()
    }

    #[track_caller]
    pub(crate) fn assert_refused(&self, message: &str) {
        assert_eq!(self.status, Some(1), "{}", self.notes);
        assert!(self.notes.contains(message), "{}", self.notes);
    }
}
