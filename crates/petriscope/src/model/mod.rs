//! Model files: JSON or PNML in, checked domain types out.

mod entries;
mod graph;
mod graph_writer;
mod net;
mod pnml;
mod schema;
mod whole;

use std::io::Read;

use maxplus_core::EventGraph;
use particle_density::Distribution;
use ppn_engine::Net;
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::pnml::write_pnml;
use crate::{Error, text};
pub use graph_writer::write_graph;

/// The format that this release reads.
const FORMAT: f64 = 1.0;

/// The longest model file, in bytes.
const MAX_BYTES: u64 = 256 << 20;

/// The path of the whole file.
const ROOT: &str = "top level";

/// What a model file holds.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a program holds few models")]
pub enum Model {
    /// An event graph with random delays, and its classes of rows if it has any.
    Graph(EventGraph<Distribution>),
    /// A Plausible Petri net.
    Net(Net),
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a model: an object with `format` and `event_graph` or `plausible_net`"
)]
#[schemars(title = "petriscope model", extend("oneOf" = [{"required": ["event_graph"]}, {"required": ["plausible_net"]}]))]
struct ModelFile {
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

impl Model {
    /// Reads a model file, or a net in PNML. Either is in UTF-8, or in UTF-16 with a byte order mark,
    /// and PNML may declare another encoding.
    ///
    /// # Errors
    /// A fault in the file is an [`Error::Model`] with its JSON path, or its line of PNML.
    pub fn read(mut input: impl Read) -> Result<Self, Error> {
        let mut start = Vec::new();
        input.by_ref().take(3).read_to_end(&mut start)?;
        let mut text = Vec::new();
        let decoded = text::decoded(start.chain(input));
        if decoded.take(MAX_BYTES + 1).read_to_end(&mut text)? as u64 > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err(Error::model(
                ROOT,
                format!("a model file holds at most {limit} MiB"),
            ));
        }
        if text.trim_ascii_start().starts_with(b"<") {
            let has_mark = encoding_rs::Encoding::for_bom(&start).is_some();
            return pnml::read(&text, has_mark).map(Self::Net);
        }
        let mut json = serde_json::Deserializer::from_slice(&text);
        let file: ModelFile = serde_path_to_error::deserialize(&mut json).map_err(|error| {
            let path = error.path().to_string();
            let path = path.trim_end_matches(['.', '?']);
            json_fault(if path.is_empty() { ROOT } else { path }, error.inner())
        })?;
        json.end().map_err(|error| json_fault(ROOT, &error))?;
        match (file.event_graph, file.plausible_net) {
            (Some(graph), None) => graph.build().map(Self::Graph),
            (None, Some(net)) => net.build().map(Self::Net),
            _ => Err(Error::model(
                ROOT,
                "give either `event_graph` or `plausible_net`",
            )),
        }
    }
}

fn json_fault(path: &str, error: &serde_json::Error) -> Error {
    if error.is_data() {
        Error::model(path, error)
    } else {
        Error::model(path, format!("this is not plain JSON: {error}"))
    }
}
