//! The file form of a box: a region or the domain.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::collections::Entries;
use crate::{Error, list};

/// Limits on some of the variables, as in `{"x": {"min": 0, "max": 5}}`.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub(super) struct BoxFile(Entries<Side>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `min`, `max` or both")]
#[schemars(rename = "Range")]
struct Side {
    /// The least value; none by default.
    min: Option<f64>,
    /// The greatest value; none by default.
    max: Option<f64>,
}

impl BoxFile {
    /// The ends of each of `variables`. One that is not given is infinite.
    pub(super) fn sides(self, variables: &[String], path: &str) -> Result<Vec<(f64, f64)>, Error> {
        let mut sides = vec![(f64::NEG_INFINITY, f64::INFINITY); variables.len()];
        for (name, Side { min, max }) in self.0.0 {
            let Some(index) = variables.iter().position(|variable| *variable == name) else {
                let known = list(variables.iter().map(String::as_str));
                let cause = format!("unknown variable `{name}`; the `variables` are [{known}]");
                return Err(Error::model(format!("{path}.{name}"), cause));
            };
            let side = &mut sides[index];
            *side = (min.unwrap_or(side.0), max.unwrap_or(side.1));
        }
        Ok(sides)
    }
}
