//! The bundled models, read as a user's files would be.

use anyhow::{Context, Result};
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
    Ok(Example::model(name)?.into_graph()?)
}

/// A bundled net after an edit to its `plausible_net` object.
pub(crate) fn net(name: &str, edit: impl FnOnce(&mut Value)) -> Result<Net> {
    let mut file: Value = serde_json::from_str(text(name)?)?;
    edit(&mut file["plausible_net"]);
    Ok(Model::read(file.to_string().as_bytes())?.into_net()?)
}
