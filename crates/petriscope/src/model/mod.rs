//! Model files: JSON or PNML in, checked domain types out.

mod collections;
mod graph;
mod graph_writer;
mod json;
mod limits;
mod net;
mod pnml;
mod schema;
mod whole;

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::UTF_8;
use maxplus_core::EventGraph;
use particle_density::Distribution;
use ppn_engine::Net;

pub use self::graph_writer::write_graph;
use self::json::ModelFile;
use self::limits::MAX_BYTES;
pub use self::pnml::write_pnml;
use crate::Error;
use crate::text::over_limit;

/// The path of the whole file.
const ROOT: &str = "top level";

/// What a model file holds.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a program holds few models")]
pub enum Model {
    /// An event graph with random delays, and its classes of rows if it has any.
    Graph(EventGraph<Distribution>),
    /// A Plausible Petri net.
    Net(Net),
}

impl Model {
    /// Reads a model file, or a net in PNML. Either is in UTF-8, or in UTF-16 with a byte order mark,
    /// and PNML may declare another encoding.
    ///
    /// Time and memory grow in proportion to the file. It holds at most 256 MiB, and a million
    /// events, or a million places and half as many transitions.
    ///
    /// # Errors
    /// A fault in the file, or a limit that it passes, is an [`Error::Model`] with its JSON path, or
    /// its line of PNML.
    pub fn read(input: impl Read) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        if input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_BYTES {
            let cause = over_limit(MAX_BYTES >> 20, "MiB in a model file");
            return Err(Error::model(ROOT, cause));
        }
        let text = decode(&bytes)?;
        if text.trim_ascii().is_empty() {
            return Err(Error::model(ROOT, "the file is empty"));
        }
        // The text is let go before the model is built, which is when memory peaks.
        if text.trim_ascii_start().starts_with('<') {
            let document = pnml::Document::parse(&text)?;
            drop(text);
            drop(bytes);
            pnml::read(&document).map(Self::Net)
        } else {
            let file = ModelFile::parse(&text)?;
            drop(text);
            drop(bytes);
            file.build()
        }
    }

    /// The event graph.
    ///
    /// # Errors
    /// [`Error::Model`] if the file holds a net.
    pub fn into_graph(self) -> Result<EventGraph<Distribution>, Error> {
        match self {
            Self::Graph(graph) => Ok(graph),
            Self::Net(_) => Err(Error::model(ROOT, "this is a net, not an event graph")),
        }
    }

    /// The net.
    ///
    /// # Errors
    /// [`Error::Model`] if the file holds an event graph.
    pub fn into_net(self) -> Result<Net, Error> {
        match self {
            Self::Net(net) => Ok(net),
            Self::Graph(_) => Err(Error::model(ROOT, "this is an event graph, not a net")),
        }
    }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let declared = pnml::declared_encoding(bytes)?;
    let (text, encoding, is_malformed) = declared.unwrap_or(UTF_8).decode(bytes);
    if is_malformed {
        let sound = text.split('\u{fffd}').next().unwrap_or_default();
        let path = format!("line {}", sound.split('\n').count());
        let cause = format!(
            "this is not {} text; save the file in UTF-8",
            encoding.name()
        );
        return Err(Error::model(path, cause));
    }
    Ok(text)
}
