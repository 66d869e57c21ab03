//! Bayes' rule for one reading.

use std::convert::Infallible;
use std::sync::Arc;

use nalgebra::DVector;
use particle_density::Error::{Intractable, Uninformed};
use particle_density::{Density, Distribution, Likelihood, Particles};
use rand::Rng;

use super::Sensor;
use super::noise::{centre, spread};
use crate::expression::{Form, Input, Program, Stack};
use crate::marking::has_moments;
use crate::{Fault, Tick};

/// The standard deviations beyond which a reading may be wild.
const WILD: f64 = 6.0;
/// The logarithm of the standard normal density there.
const LN_WILD: f64 = -18.92;
/// The noise that stands for none, as a share of the spread of what is read.
const EXACT: f64 = 1e-3;

/// A density after a reading.
pub(crate) struct Outcome {
    pub(crate) density: Density,
    /// The log-density of the reading, as it was predicted.
    pub(crate) ln_evidence: f64,
    pub(crate) expected: f64,
    pub(crate) sd: f64,
    pub(crate) is_wild: bool,
    pub(crate) is_approximated: bool,
}

/// The likelihood of one reading.
#[derive(Clone)]
struct Evidence {
    program: Arc<Program>,
    tick: Tick,
    value: f64,
    noise: Distribution,
}

impl Evidence {
    /// What each point would read as, without noise.
    fn predict(&self, columns: &[impl AsRef<[f64]>], out: &mut [f64]) {
        let mut scalars = Vec::new();
        let read = &mut |input: &Input| Ok::<_, Infallible>(self.tick.read(input));
        let Ok(()) = self.program.prepare(&mut scalars, read);
        self.program
            .run_all(&scalars, &mut Stack::new(), columns, out);
    }

    /// The particles of `density`, with what each would read as for one more variable.
    fn joint(
        &self,
        density: &Density,
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<Particles, Fault> {
        let drawn;
        let particles = if let Some(particles) = density.as_particles() {
            particles
        } else {
            drawn = density.draw(count, rng)?;
            &drawn
        };
        let (mut columns, mut weights) =
            (particles.columns().to_vec(), particles.weights().to_vec());
        let mut predicted = vec![0.0; particles.count()];
        self.predict(&columns, &mut predicted);
        // A state that could not be read at all is ruled out by any reading.
        for (x, weight) in predicted.iter_mut().zip(&mut weights) {
            if !x.is_finite() {
                (*x, *weight) = (0.0, 0.0);
            }
        }
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(Fault::Reading {
                cause: "is of a value that is NaN or infinite",
            });
        }
        columns.push(predicted);
        Ok(Particles::weighted(columns, &weights)?)
    }

    /// The log-density of the reading under the particles of [`joint`](Self::joint).
    fn ln_mean(&self, mut joint: Particles) -> f64 {
        let predicted = &joint.columns()[joint.dimension() - 1];
        let mut terms: Vec<_> = predicted.iter().map(|x| self.value - x).collect();
        self.noise.ln_pdf_each(&mut terms);
        joint.reweight(&terms).unwrap_or(f64::NEG_INFINITY)
    }

    /// The update of an ensemble Kalman filter, which shifts each particle and so reaches any
    /// distance (Whitaker and Hamill, *Ensemble data assimilation without perturbed observations*).
    fn shift(&self, joint: &Particles) -> Result<Density, Fault> {
        let (mean, covariance) = (joint.mean()?, joint.covariance()?);
        let mut columns = joint.columns().to_vec();
        let predicted = columns.pop().unwrap_or_default();
        let (d, noise) = (columns.len(), spread(&self.noise).powi(2));
        let total = covariance[(d, d)] + noise;
        let shrink = (1.0 + (noise / total).sqrt()).recip();
        let surprise = self.value - centre(&self.noise) - mean[d];
        for (j, column) in columns.iter_mut().enumerate() {
            let gain = covariance[(j, d)] / total;
            for (x, y) in column.iter_mut().zip(&predicted) {
                *x += gain * (surprise - shrink * (y - mean[d]));
            }
        }
        Ok(Particles::weighted(columns, joint.weights())?.into())
    }
}

impl Likelihood for Evidence {
    fn evaluate(&self, columns: &[&[f64]], ln_likelihoods: &mut [f64]) {
        self.predict(columns, ln_likelihoods);
        for x in &mut *ln_likelihoods {
            *x = self.value - *x;
        }
        self.noise.ln_pdf_each(ln_likelihoods);
    }
}

impl Sensor {
    /// `prior` after a reading of `value` at `tick`.
    pub(crate) fn update(
        &self,
        prior: &Density,
        (value, tick): (f64, Tick),
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<Outcome, Fault> {
        let d = prior.dimension().unwrap_or(self.variables);
        let form = self.of.tree.form(&|input| match input {
            Input::Column(index) => Some(Form::column(*index, d)),
            clock => Some(Form::Scalar(tick.read(clock))),
        });
        let line = form.map(|form| form.coefficients(d));
        let line = line.filter(|line| line.iter().all(|x| x.is_finite()));
        let line = line.map(|line| (line[d], line.remove_row(d)));
        if !has_moments(prior) {
            return self.alone(prior, value, line, count, rng);
        }

        let mut evidence = Evidence {
            program: self.of.program.clone(),
            tick,
            value,
            noise: self.noise.clone(),
        };
        let exact = match &line {
            Some((c, h)) => Some((c + h.dot(&prior.mean()?), h.dot(&(prior.covariance()? * h)))),
            None => None,
        };
        let (mean, variance) = if let Some(moments) = exact.filter(|(_, v)| v.is_finite()) {
            moments
        } else {
            let joint = evidence.joint(prior, count, rng)?;
            (joint.mean()?[d], joint.covariance()?[(d, d)])
        };
        let variance = variance.max(0.0);
        if let Distribution::Constant(_) = self.noise {
            let sd = EXACT * variance.sqrt();
            evidence.noise = Distribution::normal(self.noise.mean(), sd.max(1e-12 * mean.abs()))?;
        }
        let noise = &evidence.noise;
        let (expected, sd) = (mean + centre(noise), variance.sqrt().hypot(spread(noise)));
        let score = (value - expected) / sd;
        if sd > 0.0 && score.powi(2).is_infinite() {
            return Err(Fault::Reading {
                cause: "is too far from its prediction to be weighed",
            });
        }
        let closed = line
            .filter(|_| matches!(noise, Distribution::Normal(_)))
            .and_then(|(c, h)| prior.affine_update(&h, value - c - noise.mean(), noise.variance()));
        let is_wild = score.abs() > WILD && {
            let ln_evidence = match &closed {
                Some(closed) => closed.ln_overlap,
                None => evidence.ln_mean(evidence.joint(prior, count, rng)?),
            };
            sd == 0.0 || ln_evidence + sd.ln() < LN_WILD
        };
        let outcome = |density, ln_evidence, is_approximated| Outcome {
            density,
            ln_evidence,
            expected,
            sd,
            is_wild,
            is_approximated,
        };
        // Particles have no far tail, so noise with heavy tails would take the blame for any wild
        // reading. It has to explain it better than a state with a Laplace tail would.
        let is_beyond_particles = || {
            let scale = (0.5 * variance).sqrt();
            let ln_tail = -(value - expected).abs() / scale - (2.0 * scale).ln();
            prior.as_particles().is_some() && ln_tail > noise.ln_pdf(value - mean)
        };
        let update = match closed {
            Some(closed) => Ok(closed),
            None if variance == 0.0 => {
                let ln_evidence = noise.ln_pdf(value - mean);
                return Ok(outcome(prior.clone(), ln_evidence, false));
            }
            None if is_wild && is_beyond_particles() => Err(Uninformed),
            None => prior.update(evidence.clone(), count, rng),
        };
        match update {
            Ok(update) if !update.density.is_empty() => {
                Ok(outcome(update.density, update.ln_overlap, false))
            }
            Ok(_) | Err(Uninformed | Intractable) => {
                let shifted = evidence.shift(&evidence.joint(prior, count, rng)?)?;
                let ln_normal = LN_WILD + 0.5 * (WILD * WILD - score * score) - sd.ln();
                Ok(outcome(shifted, ln_normal, true))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The first reading of a place that has no finite mass, which can settle one variable.
    fn alone(
        &self,
        prior: &Density,
        value: f64,
        line: Option<(f64, DVector<f64>)>,
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<Outcome, Fault> {
        let Some((c, h)) = line.filter(|(_, h)| h.len() == 1 && h[0] != 0.0) else {
            return Err(Fault::NoDomain);
        };
        let state = |noise: f64| (value - c - noise) / h[0];
        let read: Density = if let Distribution::Normal(_) | Distribution::Constant(_) = self.noise
        {
            Distribution::normal(state(self.noise.mean()), spread(&self.noise) / h[0].abs())?.into()
        } else {
            let mut noises = vec![0.0; count];
            self.noise.fill(&mut noises, rng);
            Particles::new(vec![noises.into_iter().map(state).collect()])?.into()
        };
        let density = prior.conjunction(&read, count, rng)?.density;
        if density.is_empty() {
            return Err(Fault::Reading {
                cause: "is of a value that its place rules out",
            });
        }
        Ok(Outcome {
            density,
            ln_evidence: 0.0,
            expected: f64::NAN,
            sd: f64::INFINITY,
            is_wild: false,
            is_approximated: false,
        })
    }
}
