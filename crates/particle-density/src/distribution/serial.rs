//! The serialised form of a distribution: its name, and its parameters by theirs.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, IgnoredAny, MapAccess, Visitor, value::MapAccessDeserializer},
};

use super::{Distribution, parameters::Check};
use crate::Error;

// The doc comments of these types are the descriptions in the JSON Schema.
#[derive(Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Form {
    /// One value only. A bare number means the same.
    Constant {
        /// The value.
        value: f64,
    },
    /// Every value in a range is as likely.
    Uniform {
        /// The least value.
        min: f64,
        /// The greatest value.
        max: f64,
    },
    /// A density that rises and falls in straight lines.
    Triangular {
        /// The least value.
        min: f64,
        /// The likeliest value.
        mode: f64,
        /// The greatest value.
        max: f64,
    },
    /// A beta law from three guesses, with less weight on the extremes than `triangular`.
    Pert {
        /// The least value.
        min: f64,
        /// The likeliest value.
        mode: f64,
        /// The greatest value.
        max: f64,
    },
    /// A normal law, by its `mean` and either `sd` or `variance`.
    #[cfg_attr(feature = "schemars", schemars(transform = either("sd", "variance")))]
    Normal {
        /// The mean.
        mean: f64,
        /// The standard deviation.
        sd: Option<f64>,
        /// The square of the standard deviation.
        #[serde(skip_serializing)]
        variance: Option<f64>,
    },
    /// A normal law that is cut off at `min`, `max` or both.
    #[cfg_attr(feature = "schemars", schemars(transform = either("sd", "variance")))]
    TruncatedNormal {
        /// The mean before the cut.
        mean: f64,
        /// The standard deviation before the cut.
        sd: Option<f64>,
        /// The variance before the cut.
        #[serde(skip_serializing)]
        variance: Option<f64>,
        /// The least value; none by default.
        #[serde(skip_serializing_if = "Option::is_none")]
        min: Option<f64>,
        /// The greatest value; none by default.
        #[serde(skip_serializing_if = "Option::is_none")]
        max: Option<f64>,
    },
    /// A positive value whose logarithm is normal.
    Lognormal {
        /// The median of the value itself.
        median: f64,
        /// The standard deviation of its natural logarithm.
        sigma: f64,
    },
    /// A gamma law, whose mean is `shape` × `scale`.
    Gamma {
        /// The shape: the higher, the closer to a normal law.
        shape: f64,
        /// The scale, which is the reciprocal of the rate.
        scale: f64,
    },
    /// A wait with no memory, by either its `rate` or its `mean`.
    #[cfg_attr(feature = "schemars", schemars(transform = either("rate", "mean")))]
    Exponential {
        /// Occurrences per unit of time.
        rate: Option<f64>,
        /// The mean, which is the reciprocal of the rate.
        #[serde(skip_serializing)]
        mean: Option<f64>,
    },
    /// A Weibull law, as of a lifetime.
    Weibull {
        /// The shape: above 1, the hazard rises with age.
        shape: f64,
        /// The value that 63% of draws fall short of.
        scale: f64,
    },
    /// A beta law, stretched over a range.
    Beta {
        /// The shape that draws the mass towards `max`.
        alpha: f64,
        /// The shape that draws the mass towards `min`.
        beta: f64,
        /// The least value; 0 by default.
        min: Option<f64>,
        /// The greatest value; 1 by default.
        max: Option<f64>,
    },
    /// Student's law, which has heavy tails.
    StudentT {
        /// The degrees of freedom. A mean needs more than 1, and a variance more than 2.
        dof: f64,
        /// The centre; 0 by default.
        location: Option<f64>,
        /// The scale; 1 by default.
        scale: Option<f64>,
    },
    /// A choice among given values.
    Empirical {
        /// The only values that occur.
        values: Vec<f64>,
        /// The weight of each value; equal by default.
        weights: Option<Vec<f64>>,
    },
    /// A law that meets these quantiles, with a piece of a normal law between each two.
    Quantiles(Vec<Quantile>),
    /// A choice among laws, by weight.
    Mixture(Vec<Part>),
}

#[derive(Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(inline))]
#[serde(deny_unknown_fields, expecting = "an object with `p` and `value`")]
struct Quantile {
    /// The probability of at most `value`. A 0 or a 1 sets a hard bound.
    p: f64,
    /// The quantile.
    value: f64,
}

#[derive(Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(inline))]
#[serde(
    deny_unknown_fields,
    expecting = "an object with a `density` and perhaps a `weight`"
)]
struct Part {
    /// The weight of this part against the others; 1 by default.
    weight: Option<f64>,
    /// The law of this part.
    density: Distribution,
}

impl Form {
    fn build(self) -> Result<Distribution, Error> {
        use Distribution as D;
        match self {
            Self::Constant { value } => D::constant(value),
            Self::Uniform { min, max } => D::uniform(min, max),
            Self::Triangular { min, mode, max } => D::triangular(min, mode, max),
            Self::Pert { min, mode, max } => D::pert(min, mode, max),
            Self::Normal { mean, sd, variance } => D::normal(mean, spread("normal", sd, variance)?),
            Self::TruncatedNormal {
                mean,
                sd,
                variance,
                min,
                max,
            } => D::truncated_normal(
                mean,
                spread("truncated_normal", sd, variance)?,
                min.unwrap_or(f64::NEG_INFINITY),
                max.unwrap_or(f64::INFINITY),
            ),
            Self::Lognormal { median, sigma } => D::lognormal(median, sigma),
            Self::Gamma { shape, scale } => D::gamma(shape, scale),
            Self::Exponential { rate, mean } => match (rate, mean) {
                (Some(rate), None) => D::exponential(rate),
                (None, Some(mean)) if mean > 0.0 => D::exponential(mean.recip()),
                (None, Some(mean)) => Err(Error::invalid(
                    "exponential",
                    format!("mean ({mean}) is not positive"),
                )),
                _ => Err(Error::invalid(
                    "exponential",
                    "give either `rate` or `mean`",
                )),
            },
            Self::Weibull { shape, scale } => D::weibull(shape, scale),
            Self::Beta {
                alpha,
                beta,
                min,
                max,
            } => D::beta_between(alpha, beta, min.unwrap_or(0.0), max.unwrap_or(1.0)),
            Self::StudentT {
                dof,
                location,
                scale,
            } => D::student_t(dof, location.unwrap_or(0.0), scale.unwrap_or(1.0)),
            Self::Empirical {
                values,
                weights: None,
            } => D::empirical(&values),
            Self::Empirical {
                values,
                weights: Some(weights),
            } => D::weighted_empirical(&values, &weights),
            Self::Quantiles(quantiles) => {
                D::from_quantiles(quantiles.iter().map(|q| (q.p, q.value)))
            }
            Self::Mixture(parts) => D::mixture(
                parts
                    .into_iter()
                    .map(|part| (part.weight.unwrap_or(1.0), part.density)),
            ),
        }
    }

    fn of(law: &Distribution) -> Self {
        use Distribution as D;
        let (min, max) = law.support();
        let finite = |end: f64| end.is_finite().then_some(end);
        match law {
            D::Constant(_) => Self::Constant { value: min },
            D::Uniform(_) => Self::Uniform { min, max },
            D::Triangular(law) => Self::Triangular {
                min,
                mode: law.mode(),
                max,
            },
            D::Normal(law) => Self::Normal {
                mean: law.mean(),
                sd: Some(law.sd()),
                variance: None,
            },
            D::TruncatedNormal(law) => Self::TruncatedNormal {
                mean: law.parent().0,
                sd: Some(law.parent().1),
                variance: None,
                min: finite(min),
                max: finite(max),
            },
            D::LogNormal(law) => Self::Lognormal {
                median: law.median(),
                sigma: law.sigma(),
            },
            D::Gamma(law) => Self::Gamma {
                shape: law.shape(),
                scale: law.scale(),
            },
            D::Exponential(law) => Self::Exponential {
                rate: Some(law.rate()),
                mean: None,
            },
            D::Weibull(law) => Self::Weibull {
                shape: law.shape(),
                scale: law.scale(),
            },
            D::Beta(law) => Self::Beta {
                alpha: law.alpha(),
                beta: law.beta(),
                min: Some(min),
                max: Some(max),
            },
            D::StudentT(law) => Self::StudentT {
                dof: law.dof(),
                location: Some(law.location()),
                scale: Some(law.scale()),
            },
            D::Empirical(law) => Self::Empirical {
                values: law.values().into(),
                weights: Some(law.masses().into()),
            },
            D::Mixture(law) => {
                let parts = law.parts().iter().cloned();
                Self::Mixture(
                    parts
                        .map(|(weight, density)| Part {
                            weight: Some(weight),
                            density,
                        })
                        .collect(),
                )
            }
        }
    }
}

/// The standard deviation, from whichever of the two is given.
fn spread(family: &'static str, sd: Option<f64>, variance: Option<f64>) -> Result<f64, Error> {
    match (sd, variance) {
        (Some(sd), None) => Ok(sd),
        (None, Some(variance)) => Check(family)
            .not_negative("variance", variance)
            .map(|()| variance.sqrt()),
        _ => Err(Error::invalid(family, "give either `sd` or `variance`")),
    }
}

/// Writes an object such as `{"uniform": {"min": 4, "max": 6}}`.
impl Serialize for Distribution {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Form::of(self).serialize(serializer)
    }
}

/// Reads that object or a number, from a self-describing format, and checks it as the
/// constructors do. As for any recursive type, the format's reader limits how deep mixtures nest.
impl<'de> Deserialize<'de> for Distribution {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // `#[serde(untagged)]` would lose both the path and the cause of an error.
        deserializer.deserialize_any(NumberOrForm)
    }
}

/// Describes the keys that are read. The ranges of the parameters are left to the constructors.
#[cfg(feature = "schemars")]
impl schemars::JsonSchema for Distribution {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Distribution".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"anyOf": [{"type": "number"}, generator.subschema_for::<Form>()]})
    }
}

/// Makes the schema of a variant of [`Form`] require exactly one of two parameters.
#[cfg(feature = "schemars")]
fn either(first: &str, second: &str) -> impl FnMut(&mut schemars::Schema) {
    let choices = [first, second].map(|key| schemars::json_schema!({"required": [key]}));
    move |variant| {
        let laws = variant
            .get_mut("properties")
            .and_then(|laws| laws.as_object_mut());
        for parameters in laws.into_iter().flat_map(|laws| laws.values_mut()) {
            parameters["oneOf"] = choices.iter().cloned().collect();
        }
    }
}

struct NumberOrForm;

impl<'de> Visitor<'de> for NumberOrForm {
    type Value = Distribution;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"a number or a distribution such as {"uniform": {"min": 4, "max": 6}}"#)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Distribution, E> {
        Distribution::constant(value).map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Distribution, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Distribution, E> {
        self.visit_f64(value as f64)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Distribution, A::Error> {
        let form = Form::deserialize(MapAccessDeserializer::new(&mut map))?;
        if map.next_key::<IgnoredAny>()?.is_some() {
            return Err(de::Error::custom("give one distribution, not several"));
        }
        form.build().map_err(de::Error::custom)
    }
}
