//! What PNML has no common label for, as JSON within this project's own `<toolspecific>`.

use particle_density::Distribution;
use ppn_engine::{Memory, Servers};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::element::Element;
use crate::Error;

/// The version of these blocks.
pub(super) const VERSION: &str = "1";

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NetExtras {
    pub(super) clock: Clock,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Clock {
    Continuous,
    Step(f64),
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PlaceExtras {
    /// Given if XML would not keep it whole.
    pub(super) name: Option<String>,
    /// Given if it is 0, which the common label takes for no limit.
    pub(super) capacity: Option<u64>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TransitionExtras {
    pub(super) name: Option<String>,
    pub(super) guard: Option<String>,
    pub(super) delay: Option<Distribution>,
    pub(super) priority: Option<i32>,
    pub(super) weight: Option<f64>,
    pub(super) servers: Option<ServersExtra>,
    pub(super) memory: Option<MemoryExtra>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ServersExtra {
    Infinite,
    #[serde(untagged)]
    Finite(u64),
}

impl From<ServersExtra> for Servers {
    fn from(extra: ServersExtra) -> Self {
        match extra {
            ServersExtra::Infinite => Self::Infinite,
            ServersExtra::Finite(count) => Self::Finite(count),
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum MemoryExtra {
    Age,
}

impl From<MemoryExtra> for Memory {
    fn from(MemoryExtra::Age: MemoryExtra) -> Self {
        Self::Age
    }
}

pub(super) fn read<T: DeserializeOwned>(block: Element<'_>) -> Result<T, Error> {
    let version = block.required("version")?;
    if version != VERSION {
        return Err(block.misread("version", VERSION, version));
    }
    serde_json::from_str(block.text()).map_err(|error| block.fault(error))
}
