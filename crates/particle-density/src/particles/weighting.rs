//! The weights of a set of particles.

use std::sync::OnceLock;

use crate::{Error, kernels};

/// Weights that sum to 1, with their logarithms.
///
/// A filter makes them equal at every step only to overwrite them, so equal weights are written
/// out once, apart, and only if someone asks to see them.
pub(super) struct Weighting {
    count: usize,
    is_even: bool,
    even: OnceLock<Table>,
    /// Stale while the weights are even, but kept for its memory.
    uneven: Table,
    effective_size: f64,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Table {
    pub(super) weights: Vec<f64>,
    pub(super) ln_weights: Vec<f64>,
}

impl Weighting {
    pub(super) fn even(count: usize) -> Self {
        Self {
            count,
            is_even: true,
            even: OnceLock::new(),
            uneven: Table::default(),
            effective_size: count as f64,
        }
    }

    /// Weights in proportion to the exponentials of `ln_weights`, one of which is finite, and the
    /// logarithm of their sum.
    pub(super) fn normalised(mut ln_weights: Vec<f64>) -> (Self, f64) {
        let mut weights = vec![0.0; ln_weights.len()];
        let ln_total = kernels::normalise(&mut ln_weights, &mut weights);
        let mut weighting = Self::even(weights.len());
        weighting.is_even = false;
        weighting.effective_size = super::effective_size(&weights);
        weighting.uneven = Table {
            weights,
            ln_weights,
        };
        (weighting, ln_total)
    }

    /// Makes the weights even, and lends out the buffer that they leave free.
    pub(super) fn equalise(&mut self, count: usize) -> &mut Vec<f64> {
        if count != self.count {
            self.even.take();
        }
        (self.count, self.is_even, self.effective_size) = (count, true, count as f64);
        &mut self.uneven.weights
    }

    pub(super) fn effective_size(&self) -> f64 {
        self.effective_size
    }

    pub(super) fn table(&self) -> &Table {
        if !self.is_even {
            return &self.uneven;
        }
        self.even.get_or_init(|| Table {
            weights: vec![(self.count as f64).recip(); self.count],
            ln_weights: vec![-(self.count as f64).ln(); self.count],
        })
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
        let Table {
            weights,
            ln_weights,
        } = &mut self.uneven;
        let peak = kernels::peak(ln_likelihoods, (!self.is_even).then_some(ln_weights));
        if peak == f64::NEG_INFINITY {
            return Err(Error::invalid("weights", "all are zero"));
        } else if !peak.is_finite() {
            return Err(Error::invalid(
                "weights",
                "one is negative, infinite or NaN",
            ));
        }
        weights.resize(self.count, 0.0);
        ln_weights.resize(self.count, 0.0);
        let (terms, ln_share) = if self.is_even {
            (Some(ln_likelihoods), -(self.count as f64).ln())
        } else {
            for (w, l) in ln_weights.iter_mut().zip(ln_likelihoods) {
                *w += l;
            }
            (None, 0.0)
        };
        let (ln_total, size) = kernels::normalise_below(peak, terms, ln_weights, weights);
        (self.is_even, self.effective_size) = (false, size);
        Ok(ln_total + ln_share)
    }
}

impl Clone for Weighting {
    fn clone(&self) -> Self {
        let uneven = if self.is_even {
            Table::default()
        } else {
            self.uneven.clone()
        };
        Self {
            even: OnceLock::new(),
            uneven,
            ..*self
        }
    }
}

impl PartialEq for Weighting {
    fn eq(&self, other: &Self) -> bool {
        self.table() == other.table()
    }
}
