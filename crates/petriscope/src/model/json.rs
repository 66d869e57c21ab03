//! Model files in JSON.

use schemars::JsonSchema;
use serde::Deserialize;

use super::limits::MAX_VALUES;
use super::{Model, ROOT, graph, net};
use crate::Error;
use crate::text::over_limit;

/// The format that this release reads.
const FORMAT: f64 = 1.0;

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a model: an object with `format` and `event_graph` or `plausible_net`"
)]
#[schemars(title = "petriscope model", extend("oneOf" = [{"required": ["event_graph"]}, {"required": ["plausible_net"]}]))]
pub(super) struct ModelFile {
    /// The path or address of this schema, for editors. The tool ignores it.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The version of the file format.
    #[serde(rename = "format")]
    #[schemars(with = "u8", range(min = 1, max = 1))]
    _format: Format,
    /// A timed event graph with random delays.
    event_graph: Option<graph::GraphFile>,
    /// A Plausible Petri net, or a plain or stochastic one.
    plausible_net: Option<net::NetFile>,
}

/// Checked as it is read, so that a newer file is reported as such and not by its unknown keys.
#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Format;

impl TryFrom<f64> for Format {
    type Error = String;

    fn try_from(format: f64) -> Result<Self, String> {
        (format == FORMAT)
            .then_some(Self)
            .ok_or_else(|| format!("this release reads format {FORMAT}, not {format}"))
    }
}

impl ModelFile {
    pub(super) fn parse(text: &str) -> Result<Self, Error> {
        // One of these stands before each value.
        let is_opening = |byte: &u8| matches!(byte, b',' | b'[' | b'{');
        if text.bytes().filter(is_opening).count() > MAX_VALUES {
            return Err(Error::model(ROOT, over_limit(MAX_VALUES, "values")));
        }
        let mut json = serde_json::Deserializer::from_str(text);
        let file = serde_path_to_error::deserialize(&mut json).map_err(|error| {
            let path = error.path().to_string();
            let path = path.trim_end_matches(['.', '?']);
            fault(if path.is_empty() { ROOT } else { path }, error.inner())
        })?;
        json.end().map_err(|error| fault(ROOT, &error))?;
        Ok(file)
    }

    pub(super) fn build(self) -> Result<Model, Error> {
        match (self.event_graph, self.plausible_net) {
            (Some(graph), None) => graph.build().map(Model::Graph),
            (None, Some(net)) => net.build().map(Model::Net),
            _ => Err(Error::model(
                ROOT,
                "give either `event_graph` or `plausible_net`",
            )),
        }
    }
}

fn fault(path: &str, error: &serde_json::Error) -> Error {
    /// The limit of `serde_json`.
    const MAX_DEPTH: usize = 127;
    if error.is_data() {
        Error::model(path, error)
    } else if error.to_string().starts_with("recursion limit") {
        let cause = over_limit(MAX_DEPTH, "lists and objects within each other");
        Error::model(format!("line {}", error.line()), cause)
    } else {
        Error::model(path, format!("this is not plain JSON: {error}"))
    }
}
