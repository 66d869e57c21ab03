//! The weights of a set of particles.

use std::{
    iter, mem,
    sync::{Mutex, OnceLock},
};

use crate::{Error, kernels};

/// Weights that sum to 1, with their logarithms.
///
/// A filter's step is bound by memory, so what it never reads is written out only if someone asks
/// to see it: equal weights, and the normalised logarithms.
#[derive(Default)]
pub(super) struct Weighting {
    count: usize,
    effective_size: f64,
    /// ln Σ exp(`ln_ratios`), or `None` while the weights are even. The two vectors are then
    /// stale, but kept for their memory.
    ln_sum: Option<f64>,
    weights: Vec<f64>,
    /// The logarithm of each weight over the greatest.
    ln_ratios: Vec<f64>,
    even_weights: Box<OnDemand>,
    ln_weights: Box<OnDemand>,
}

/// Values that are written out when first read, into the memory of the ones before.
#[derive(Default)]
struct OnDemand {
    values: OnceLock<Vec<f64>>,
    spare: Mutex<Vec<f64>>,
}

impl OnDemand {
    fn get(&self, values: impl Iterator<Item = f64>) -> &[f64] {
        self.values.get_or_init(|| {
            let spare = self.spare.lock().map(|mut spare| mem::take(&mut *spare));
            let mut buffer = spare.unwrap_or_default();
            buffer.clear();
            buffer.extend(values);
            buffer
        })
    }

    fn forget(&mut self) {
        if let Some(values) = self.values.take() {
            self.spare = Mutex::new(values);
        }
    }
}

impl Weighting {
    pub(super) fn even(count: usize) -> Self {
        Self {
            count,
            effective_size: count as f64,
            ..Self::default()
        }
    }

    /// Makes the weights even, and lends out the buffer that they leave free.
    pub(super) fn equalise(&mut self, count: usize) -> &mut Vec<f64> {
        if count != self.count {
            self.even_weights.forget();
        }
        self.ln_weights.forget();
        (self.count, self.ln_sum, self.effective_size) = (count, None, count as f64);
        &mut self.weights
    }

    pub(super) fn effective_size(&self) -> f64 {
        self.effective_size
    }

    pub(super) fn weights(&self) -> &[f64] {
        if self.ln_sum.is_some() {
            return &self.weights;
        }
        self.even_weights
            .get(iter::repeat_n((self.count as f64).recip(), self.count))
    }

    pub(super) fn ln_weight(&self, index: usize) -> f64 {
        match self.ln_sum {
            Some(ln_sum) => self.ln_ratios[index] - ln_sum,
            None => -(self.count as f64).ln(),
        }
    }

    pub(super) fn ln_weights(&self) -> &[f64] {
        self.ln_weights
            .get((0..self.count).map(|i| self.ln_weight(i)))
    }

    /// See [`Particles::reweight`](super::Particles::reweight).
    pub(super) fn multiply(&mut self, ln_likelihoods: &[f64]) -> Result<f64, Error> {
        if ln_likelihoods.len() != self.count {
            let cause = format!(
                "{} were given for {} particles",
                ln_likelihoods.len(),
                self.count
            );
            return Err(Error::invalid("weights", cause));
        }
        let peak = kernels::peak(ln_likelihoods, self.ln_sum.map(|_| &self.ln_ratios[..]));
        if peak == f64::NEG_INFINITY {
            return Err(Error::invalid("weights", "all are zero"));
        } else if !peak.is_finite() {
            let index = ln_likelihoods
                .iter()
                .take_while(|&&l| l < f64::INFINITY)
                .count();
            let cause = format!(
                "the logarithm at index {index} ({}) is neither finite nor −∞",
                ln_likelihoods[index]
            );
            return Err(Error::invalid("weights", cause));
        }
        self.weights.resize(self.count, 0.0);
        self.ln_ratios.resize(self.count, 0.0);
        self.ln_weights.forget();
        let terms = if self.ln_sum.is_some() {
            for (ln_ratio, term) in self.ln_ratios.iter_mut().zip(ln_likelihoods) {
                *ln_ratio += term;
            }
            None
        } else {
            Some(ln_likelihoods)
        };
        let (ln_sum, size) =
            kernels::shares_below(peak, terms, &mut self.ln_ratios, &mut self.weights);
        let before = self
            .ln_sum
            .replace(ln_sum)
            .unwrap_or((self.count as f64).ln());
        self.effective_size = size;
        Ok(peak + (ln_sum - before))
    }
}

impl Clone for Weighting {
    fn clone(&self) -> Self {
        if self.ln_sum.is_none() {
            return Self::even(self.count);
        }
        Self {
            weights: self.weights.clone(),
            ln_ratios: self.ln_ratios.clone(),
            even_weights: Box::default(),
            ln_weights: Box::default(),
            ..*self
        }
    }
}

impl PartialEq for Weighting {
    fn eq(&self, other: &Self) -> bool {
        self.count == other.count
            && (0..self.count).all(|i| self.ln_weight(i) == other.ln_weight(i))
    }
}
