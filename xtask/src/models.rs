//! The bundled models, read as a user's files would be.

use anyhow::{Context, Result, bail};
use petriscope::{Example, Model};
use ppn_engine::Net;
use serde_json::Value;
use umpl_filter::{Distribution, EventGraph};

pub(crate) fn text(name: &str) -> Result<&'static str> {
    Ok(Example::named(name)
        .with_context(|| format!("no example {name}"))?
        .text)
}

pub(crate) fn graph(name: &str) -> Result<EventGraph<Distribution>> {
    let Model::Graph(graph) = Model::read(text(name)?.as_bytes())? else {
        bail!("{name} is no event graph");
    };
    Ok(graph)
}

/// A bundled net after an edit to its `plausible_net` object.
pub(crate) fn net(name: &str, edit: impl FnOnce(&mut Value)) -> Result<Net> {
    let mut file: Value = serde_json::from_str(text(name)?)?;
    edit(&mut file["plausible_net"]);
    let Model::Net(net) = Model::read(file.to_string().as_bytes())? else {
        bail!("{name} is no net");
    };
    Ok(net)
}
