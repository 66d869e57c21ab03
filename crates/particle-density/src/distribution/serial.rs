//! The serialised form of a distribution: its name, and its parameters by theirs.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, IgnoredAny, MapAccess, Visitor, value::MapAccessDeserializer},
};

use super::{Distribution, parameters::Check};
use crate::Error;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Form {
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
    Pert {
        min: f64,
        mode: f64,
        max: f64,
    },
    Normal {
        mean: f64,
        sd: Option<f64>,
        #[serde(skip_serializing)]
        variance: Option<f64>,
    },
    TruncatedNormal {
        mean: f64,
        sd: Option<f64>,
        #[serde(skip_serializing)]
        variance: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        min: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max: Option<f64>,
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
        #[serde(skip_serializing)]
        mean: Option<f64>,
    },
    Weibull {
        shape: f64,
        scale: f64,
    },
    Beta {
        alpha: f64,
        beta: f64,
        min: Option<f64>,
        max: Option<f64>,
    },
    StudentT {
        dof: f64,
        location: Option<f64>,
        scale: Option<f64>,
    },
    Empirical {
        values: Vec<f64>,
        weights: Option<Vec<f64>>,
    },
    Quantiles(Vec<Quantile>),
    Mixture(Vec<Part>),
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with `p` and `value`")]
struct Quantile {
    p: f64,
    value: f64,
}

#[derive(Deserialize, Serialize)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with a `density` and perhaps a `weight`"
)]
struct Part {
    weight: Option<f64>,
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
/// constructors do.
impl<'de> Deserialize<'de> for Distribution {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // `#[serde(untagged)]` would lose both the path and the cause of an error.
        deserializer.deserialize_any(NumberOrForm)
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
