//! Weights as users give them.

use std::borrow::Cow;

use nalgebra::{DMatrix, DVector};

use crate::{Error, kernels};

/// Finite weights ≥ 0, whose total is far from both overflow and underflow.
#[derive(Clone, Debug)]
pub(crate) struct Weights<'a> {
    pub(crate) values: Cow<'a, [f64]>,
    pub(crate) total: f64,
}

impl<'a> Weights<'a> {
    /// Checks the weights in one pass, and rescales them only if their total is extreme.
    pub(crate) fn new(weights: &'a [f64]) -> Result<Self, Error> {
        let total = kernels::total_weight(weights);
        if (1e-100..1e100).contains(&total) {
            let values = weights.into();
            return Ok(Self { values, total });
        }
        if let Some(index) = weights
            .iter()
            .position(|w| !(0.0..f64::INFINITY).contains(w))
        {
            let cause = format!(
                "the one at index {index} ({}) is negative, infinite or NaN",
                weights[index]
            );
            return Err(Error::invalid("weights", cause));
        }
        if total == 0.0 {
            return Err(Error::invalid("weights", "all are zero"));
        }
        let greatest = weights.iter().copied().fold(0.0, f64::max);
        let values: Cow<_> = weights.iter().map(|w| w / greatest).collect();
        let total = kernels::total_weight(&values);
        Ok(Self { values, total })
    }

    /// Weights that are known to sum to 1.
    pub(crate) fn normalised(weights: &'a [f64]) -> Self {
        Self {
            values: weights.into(),
            total: 1.0,
        }
    }

    /// As [`new`](Self::new), when there must be one for each of `count` values.
    pub(crate) fn for_each_of(count: usize, weights: &'a [f64]) -> Result<Self, Error> {
        if weights.len() != count {
            let cause = format!("{} were given for {count} values", weights.len());
            return Err(Error::invalid("weights", cause));
        }
        Self::new(weights)
    }

    /// The weights over their total. Doing this twice changes no digit.
    pub(crate) fn shares(&self) -> impl Iterator<Item = f64> {
        let rounding = self.values.len() as f64 * f64::EPSILON;
        let total = if (self.total - 1.0).abs() <= rounding {
            1.0
        } else {
            self.total
        };
        self.values.iter().map(move |w| w / total)
    }

    /// The weighted mean. Summing offsets from a value that counts keeps the digits far from zero.
    pub(crate) fn mean(&self, x: &[f64]) -> f64 {
        let typical = 0.5 * self.total / x.len() as f64;
        let anchor = x[self.values.iter().position(|&w| w >= typical).unwrap_or(0)];
        anchor + kernels::weighted_sum(&self.values, x, anchor) / self.total
    }

    pub(crate) fn means(&self, columns: &[impl AsRef<[f64]>]) -> DVector<f64> {
        DVector::from_fn(columns.len(), |i, _| self.mean(columns[i].as_ref()))
    }

    pub(crate) fn covariance_about(
        &self,
        columns: &[impl AsRef<[f64]>],
        mean: &DVector<f64>,
    ) -> DMatrix<f64> {
        let centred = |i: usize| (columns[i].as_ref(), mean[i]);
        let mut covariance = DMatrix::zeros(columns.len(), columns.len());
        for i in 0..columns.len() {
            for j in 0..=i {
                let sum = kernels::weighted_product(&self.values, centred(i), centred(j));
                covariance[(i, j)] = sum / self.total;
            }
        }
        covariance.fill_upper_triangle_with_lower_triangle();
        covariance
    }

    /// The weighted variance, in two passes.
    pub(crate) fn variance_about(&self, x: &[f64], mean: f64) -> f64 {
        kernels::weighted_product(&self.values, (x, mean), (x, mean)) / self.total
    }
}
