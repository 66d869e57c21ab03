//! The file form of a scalar distribution.

use std::fmt;

use particle_density::Distribution;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, Visitor};

/// A number, or an object such as `{"uniform": {"min": 4, "max": 6}}`, checked as it is read.
pub(super) struct DistributionFile(pub(super) Distribution);

/// A distribution by its name and parameters.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Family {
    Constant {
        value: f64,
    },
    Uniform {
        min: f64,
        max: f64,
    },
    Triangular {
        min: f64,
        mode: f64,
        max: f64,
    },
    Normal {
        mean: f64,
        sd: Option<f64>,
        variance: Option<f64>,
    },
    Lognormal {
        median: f64,
        sigma: f64,
    },
    Gamma {
        shape: f64,
        scale: f64,
    },
    Exponential {
        rate: Option<f64>,
        mean: Option<f64>,
    },
    Weibull {
        shape: f64,
        scale: f64,
    },
}

impl TryFrom<Family> for Distribution {
    type Error = String;

    fn try_from(family: Family) -> Result<Self, String> {
        let built = match family {
            Family::Constant { value } => Self::constant(value),
            Family::Uniform { min, max } => Self::uniform(min, max),
            Family::Triangular { min, mode, max } => Self::triangular(min, mode, max),
            Family::Normal { mean, sd, variance } => match (sd, variance) {
                (Some(sd), None) => Self::normal(mean, sd),
                (None, Some(variance)) if variance >= 0.0 => Self::normal(mean, variance.sqrt()),
                (None, Some(variance)) => {
                    return Err(format!("normal: variance ({variance}) is negative"));
                }
                _ => return Err("normal: give either `sd` or `variance`".into()),
            },
            Family::Lognormal { median, sigma } => Self::lognormal(median, sigma),
            Family::Gamma { shape, scale } => Self::gamma(shape, scale),
            Family::Exponential { rate, mean } => match (rate, mean) {
                (Some(rate), None) => Self::exponential(rate),
                (None, Some(mean)) if mean > 0.0 => Self::exponential(mean.recip()),
                (None, Some(mean)) => {
                    return Err(format!("exponential: mean ({mean}) is not positive"));
                }
                _ => return Err("exponential: give either `rate` or `mean`".into()),
            },
            Family::Weibull { shape, scale } => Self::weibull(shape, scale),
        };
        built.map_err(|error| error.to_string())
    }
}

// `#[serde(untagged)]` would lose both the path and the cause of an error.
impl<'de> Deserialize<'de> for DistributionFile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrFamily).map(Self)
    }
}

struct NumberOrFamily;

impl<'de> Visitor<'de> for NumberOrFamily {
    type Value = Distribution;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"a number or a distribution such as {"uniform": {"min": 4, "max": 6}}"#)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Distribution, E> {
        Distribution::constant(value).map_err(E::custom)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Distribution, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Distribution, E> {
        self.visit_f64(value as f64)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Distribution, A::Error> {
        let family = Family::deserialize(MapAccessDeserializer::new(&mut map))?;
        if map.next_key::<IgnoredAny>()?.is_some() {
            return Err(A::Error::custom("give one distribution, not several"));
        }
        family.try_into().map_err(A::Error::custom)
    }
}
