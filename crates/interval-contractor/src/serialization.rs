//! The `serde` feature. What is read is checked like anything else that is built.

use maxplus_core::MaxPlus;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::{Interval, MaxPlusInterval};

/// The bounds are max-plus values, since those keep their infinities in JSON.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Bounds {
    lower: MaxPlus,
    upper: MaxPlus,
}

/// `lower` and `upper`. In a format for people, such as JSON, the infinities are `"-inf"` and
/// `"inf"`. The empty set runs from `"inf"` to `"-inf"`.
///
/// A bound comes back exactly only if the format reads floats exactly, which `serde_json` does
/// with its feature `float_roundtrip`.
impl Serialize for Interval {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bound = |value| MaxPlus::new(value).map_err(ser::Error::custom);
        let (lower, upper) = (bound(self.lower())?, bound(self.upper())?);
        Bounds { lower, upper }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Interval {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Bounds { lower, upper } = Bounds::deserialize(deserializer)?;
        if (lower, upper) == (MaxPlus::TOP, MaxPlus::EPSILON) {
            return Ok(Self::EMPTY);
        }
        Self::new(lower.get(), upper.get()).map_err(de::Error::custom)
    }
}

/// `lower` and `upper`, as for an [`Interval`].
impl Serialize for MaxPlusInterval {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (lower, upper) = (self.lower(), self.upper());
        Bounds { lower, upper }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for MaxPlusInterval {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Bounds { lower, upper } = Bounds::deserialize(deserializer)?;
        Self::new(lower.get(), upper.get()).map_err(de::Error::custom)
    }
}
