//! Where commands read from.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use petriscope::Model;
use ppn_engine::Net;
use umpl_filter::{Distribution, EventGraph};

/// The name of an input in messages.
pub(crate) fn label(path: &Path) -> String {
    if path == "-" {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

/// Opens a file, or standard input for `-`.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    Ok(if path == "-" {
        Box::new(io::stdin().lock())
    } else {
        Box::new(File::open(path).with_context(|| label(path))?)
    })
}

/// All that a command reads, of which only one can be standard input.
pub(crate) fn inputs<'a>(first: &'a Path, second: Option<&'a Path>) -> Result<Vec<&'a Path>> {
    ensure!(
        first != "-" || second != Some(first),
        "only one file can come from standard input"
    );
    Ok([first].into_iter().chain(second).collect())
}

pub(crate) fn read_model(path: &Path) -> Result<Model> {
    Model::read(open(path)?).with_context(|| label(path))
}

pub(crate) fn read_graph(path: &Path) -> Result<EventGraph<Distribution>> {
    let Model::Graph(graph) = read_model(path)? else {
        bail!("{} is a net, not an event graph; try `run`", label(path));
    };
    Ok(graph)
}

pub(crate) fn read_net(path: &Path) -> Result<Net> {
    let Model::Net(net) = read_model(path)? else {
        bail!(
            "{} is an event graph, not a net; try `simulate`",
            label(path)
        );
    };
    Ok(net)
}
