//! The serialised form of particles.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Particles;
use crate::Error;

/// JSON has no infinity, so `None` stands for a weight of zero and for an open end.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with `columns`")]
struct Form<Columns> {
    columns: Columns,
    ln_weights: Option<Vec<Option<f64>>>,
    #[serde(default)]
    ln_evidence: f64,
    support: Option<Vec<(Option<f64>, Option<f64>)>>,
}

impl Form<Vec<Vec<f64>>> {
    fn build(self) -> Result<Particles, Error> {
        let mut particles = Particles::new(self.columns)?;
        if let Some(ln_weights) = self.ln_weights {
            let ln_weights = ln_weights.iter().map(|w| w.unwrap_or(f64::NEG_INFINITY));
            particles.reweight(&ln_weights.collect::<Vec<_>>())?;
        }
        if !self.ln_evidence.is_finite() {
            return Err(Error::invalid("particles", "ln_evidence is not finite"));
        }
        particles.ln_evidence = self.ln_evidence;
        if let Some(support) = self.support {
            Error::unless_same_dimension(particles.dimension(), support.len())?;
            for (variable, ((min, max), hull)) in
                support.into_iter().zip(particles.hull().0).enumerate()
            {
                let (min, max) = (
                    min.unwrap_or(f64::NEG_INFINITY),
                    max.unwrap_or(f64::INFINITY),
                );
                if !(min <= hull.0 && hull.1 <= max) {
                    let cause = format!("a value of variable {variable} lies outside its support");
                    return Err(Error::invalid("particles", cause));
                }
                particles.support.0[variable] = (min, max);
            }
        }
        Ok(particles)
    }
}

/// Writes `columns`, `ln_weights`, `ln_evidence` and the `support` that the values are known to
/// lie in.
impl Serialize for Particles {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let finite = |x: f64| x.is_finite().then_some(x);
        let support = self.support.hull(&self.hull()).0.into_iter();
        let form = Form {
            columns: self.columns(),
            ln_weights: Some(self.ln_weights().iter().copied().map(finite).collect()),
            ln_evidence: self.ln_evidence,
            support: Some(
                support
                    .map(|(min, max)| (finite(min), finite(max)))
                    .collect(),
            ),
        };
        form.serialize(serializer)
    }
}

/// Needs only `columns`. It checks all that it reads, and scales the weights to sum to 1.
impl<'de> Deserialize<'de> for Particles {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Form::deserialize(deserializer)?
            .build()
            .map_err(de::Error::custom)
    }
}
