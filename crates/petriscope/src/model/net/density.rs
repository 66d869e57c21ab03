//! The file form of a state of information.

use std::fmt::{self, Display};

use nalgebra::DMatrix;
use particle_density::{Density, Distribution, Error::Improper, Region};
use ppn_engine::MAX_VARIABLES;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{
    self, DeserializeSeed, Deserializer, IgnoredAny, IntoDeserializer, MapAccess, Visitor,
};

use super::region::BoxFile;
use crate::Error;
use crate::model::collections::List;

/// The particles for any part of a mixture that has no closed form. They are drawn from a fixed
/// seed, so that a file always gives the same net.
const MIXTURE_PARTICLES: usize = 100_000;

/// The terms in closed form that a mixture keeps without drawing particles.
const FEW_TERMS: usize = 16;

/// The keys that a density can have besides those of a distribution.
const OTHER_KEYS: &str =
    "`independent`, `multivariate_normal`, `mixture`, `box`, `region`, `reading`";

/// `"empty"`, `"homogeneous"`, a number, or an object whose one key says which form it has.
#[derive(JsonSchema)]
#[schemars(rename = "Density", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum DensityFile {
    /// No information.
    Empty,
    /// Complete ignorance: uniform on the `domain`, if there is one.
    Homogeneous,
    /// One law for each variable, in order.
    Independent(List<Distribution, MAX_VARIABLES>),
    /// A joint normal law of all the variables.
    MultivariateNormal(NormalFile),
    /// A disjunction of densities, by weight.
    Mixture(List<TermFile>),
    /// The indicator of a box: for a variable, its range.
    Box(BoxFile),
    /// The indicator of a condition, such as `x^2 + y^2 < 1`.
    Region(String),
    /// The likelihood of a sensor's reading. The transition fires when one arrives.
    Reading(ReadingFile),
    /// The law of the only variable.
    #[schemars(untagged)]
    Scalar(Distribution),
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with `column`, `of` and `noise`"
)]
#[schemars(inline)]
pub(super) struct ReadingFile {
    /// The heading of the column that holds the readings.
    pub(super) column: String,
    /// What the sensor measures: an expression of the variables.
    pub(super) of: String,
    /// The law of the error that is added to it.
    pub(super) noise: Distribution,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with `mean` and `covariance`"
)]
#[schemars(inline)]
pub(super) struct NormalFile {
    /// The mean of each variable, in order.
    mean: List<f64, MAX_VARIABLES>,
    /// The covariance matrix, row by row.
    covariance: Vec<Vec<f64>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with a `density` and perhaps a `weight`"
)]
#[schemars(inline)]
pub(super) struct TermFile {
    /// The density of this term.
    density: DensityFile,
    /// The weight of this term against the others; 1 by default.
    weight: Option<f64>,
}

impl DensityFile {
    /// About the most numbers that it is stored in.
    pub(super) fn numbers(&self, dimension: u64) -> u64 {
        match self {
            Self::Empty | Self::Homogeneous | Self::Scalar(_) | Self::Reading(_) => 0,
            Self::Box(_) | Self::Region(_) => 2 * dimension,
            Self::Independent(laws) => (laws.0.len() as u64).pow(2),
            Self::MultivariateNormal(_) => dimension.pow(2),
            Self::Mixture(terms) => {
                let terms = terms.0.iter().map(|term| &term.density);
                let is_open = |term: &Self| matches!(term, Self::Region(_) | Self::Mixture(_));
                let is_drawn = terms.len() > FEW_TERMS || terms.clone().any(is_open);
                let drawn = u64::from(is_drawn) * MIXTURE_PARTICLES as u64 * dimension;
                drawn + terms.map(|term| term.numbers(dimension)).sum::<u64>()
            }
        }
    }

    pub(super) fn expression_bytes(&self) -> usize {
        match self {
            Self::Region(text) | Self::Reading(ReadingFile { of: text, .. }) => text.len(),
            Self::Mixture(terms) => terms
                .0
                .iter()
                .map(|term| term.density.expression_bytes())
                .sum(),
            _ => 0,
        }
    }

    pub(super) fn convert(self, variables: &[String], path: &str) -> Result<Density, Error> {
        let under = |key: &str| format!("{path}.{key}");
        match self {
            Self::Empty => Ok(Density::empty()),
            Self::Homogeneous => Ok(Density::homogeneous()),
            Self::Scalar(law) => Ok(law.into()),
            Self::Independent(laws) => at(&under("independent"), Density::independent(laws.0)),
            Self::MultivariateNormal(normal) => normal.convert(&under("multivariate_normal")),
            Self::Mixture(terms) => mixture(terms.0, variables, &under("mixture")),
            Self::Box(limits) => at(
                &under("box"),
                Region::new(limits.sides(variables, &under("box"))?),
            ),
            Self::Region(condition) => {
                at(&under("region"), ppn_engine::region(&condition, variables))
            }
            Self::Reading(_) => Err(Error::model(
                under("reading"),
                "a `reading` can only be the whole density of a transition",
            )),
        }
    }
}

/// `built` as a density, or its fault at `path`.
fn at(path: &str, built: Result<impl Into<Density>, impl Display>) -> Result<Density, Error> {
    built
        .map(Into::into)
        .map_err(|cause| Error::model(path, cause))
}

impl NormalFile {
    fn convert(self, path: &str) -> Result<Density, Error> {
        let (n, rows) = (self.mean.0.len(), &self.covariance);
        if rows.len() != n || rows.iter().any(|row| row.len() != n) {
            let cause = format!("expected a matrix of {n} by {n}, to match `mean`");
            return Err(Error::model(format!("{path}.covariance"), cause));
        }
        at(
            path,
            Density::normal(
                self.mean.0.into(),
                DMatrix::from_fn(n, n, |i, j| rows[i][j]),
            ),
        )
    }
}

fn mixture(files: Vec<TermFile>, variables: &[String], path: &str) -> Result<Density, Error> {
    if files.is_empty() {
        return Err(Error::model(path, "a mixture needs at least one term"));
    }
    let mut terms = Vec::new();
    for (index, TermFile { density, weight }) in files.into_iter().enumerate() {
        let under = |key: &str| format!("{path}[{index}].{key}");
        let weight = weight.unwrap_or(1.0);
        if weight <= 0.0 {
            let cause = format!("expected a positive number, found {weight}");
            return Err(Error::model(under("weight"), cause));
        }
        let density = density.convert(variables, &under("density"))?;
        if density.mean() == Err(Improper) {
            let cause = "a term of a mixture needs a finite mass, as a bounded `box` has";
            return Err(Error::model(under("density"), cause));
        }
        terms.push((weight, density));
    }
    let terms = terms.iter().map(|(weight, density)| (*weight, density));
    let mut rng = particle_density::rng(0);
    at(
        path,
        Density::disjunction(terms, MIXTURE_PARTICLES, &mut rng),
    )
}

// An untagged fallback to the distributions would lose both the path and the cause of an error.
impl<'de> Deserialize<'de> for DensityFile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyForm)
    }
}

struct AnyForm;

impl<'de> Visitor<'de> for AnyForm {
    type Value = DensityFile;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(
            r#""empty", "homogeneous" or a density such as {"normal": {"mean": 0, "sd": 1}}"#,
        )
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<DensityFile, E> {
        match word {
            "empty" => Ok(DensityFile::Empty),
            "homogeneous" => Ok(DensityFile::Homogeneous),
            _ => Err(E::invalid_value(de::Unexpected::Str(word), &self)),
        }
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<DensityFile, E> {
        Distribution::deserialize(value.into_deserializer()).map(DensityFile::Scalar)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<DensityFile, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<DensityFile, E> {
        self.visit_f64(value as f64)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<DensityFile, A::Error> {
        let key = map.next_key::<String>()?;
        let density = match key.as_deref() {
            None => return Err(de::Error::invalid_length(0, &self)),
            Some("independent") => DensityFile::Independent(map.next_value()?),
            Some("multivariate_normal") => DensityFile::MultivariateNormal(map.next_value()?),
            Some("mixture") => DensityFile::Mixture(map.next_value()?),
            Some("box") => DensityFile::Box(map.next_value()?),
            Some("region") => DensityFile::Region(map.next_value()?),
            Some("reading") => DensityFile::Reading(map.next_value()?),
            Some(_) => {
                let entry = MapAccessDeserializer::new(Entry { key, map: &mut map });
                DensityFile::Scalar(Distribution::deserialize(entry)?)
            }
        };
        if map.next_key::<IgnoredAny>()?.is_some() {
            return Err(de::Error::custom("give one density, not several"));
        }
        Ok(density)
    }
}

/// The entry of `map` whose `key` has been read already, as a map of its own.
struct Entry<A> {
    key: Option<String>,
    map: A,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Entry<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        let key = self
            .key
            .take()
            .map(|key| seed.deserialize(key.into_deserializer()));
        // The error for an unknown key lists only the distributions.
        key.transpose()
            .map_err(|error: de::value::Error| de::Error::custom(format!("{error}, {OTHER_KEYS}")))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}
