use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

use num_traits::Bounded;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::Number;

/// A whole number, which may be written `2.0` or `1e3` as programs with one number type do.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "Number", bound = "T: FromStr + Bounded + Display")]
pub(super) struct Whole<T>(pub(super) T);

impl<T: FromStr + Bounded + Display> TryFrom<Number> for Whole<T> {
    type Error = String;

    fn try_from(number: Number) -> Result<Self, String> {
        let float = number.as_f64().filter(|_| number.is_f64());
        let digits = float.map_or_else(|| number.to_string(), |float| float.to_string());
        digits.parse().map(Self).map_err(|_| match float {
            Some(float) if float.fract() != 0.0 => format!("{number} is not a whole number"),
            _ if digits.starts_with('-') => format!("{number} is too low"),
            _ => format!("{number} is past the limit of {}", T::max_value()),
        })
    }
}

impl<T: JsonSchema> JsonSchema for Whole<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}
