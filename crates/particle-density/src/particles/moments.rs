//! Means and covariances of weighted particles.

use nalgebra::{DMatrix, DVector};

use crate::{Error, Particles, gaussian::Gaussian, kernels, weights::Weights};

impl Particles {
    /// Σ wᵢ xᵢ. Costs O(particles × variables).
    ///
    /// # Errors
    /// If a value is not finite, or the sum overflows.
    pub fn mean(&self) -> Result<DVector<f64>, Error> {
        let mean = Weights::normalised(self.weights()).means(&self.columns);
        self.check_moment("mean", mean.as_slice())?;
        Ok(mean)
    }

    /// Σ wᵢ (xᵢ − mean)(xᵢ − mean)ᵀ, in two passes. Costs O(particles × variables²).
    ///
    /// # Errors
    /// As [`mean`](Self::mean).
    pub fn covariance(&self) -> Result<DMatrix<f64>, Error> {
        self.covariance_about(&self.mean()?)
    }

    pub(crate) fn covariance_about(&self, mean: &DVector<f64>) -> Result<DMatrix<f64>, Error> {
        let covariance = Weights::normalised(self.weights()).covariance_about(&self.columns, mean);
        self.check_moment("covariance", covariance.as_slice())?;
        Ok(covariance)
    }

    /// The diagonal of the covariance, in O(particles × variables).
    pub(crate) fn variance(&self) -> Result<DVector<f64>, Error> {
        let (weights, mean) = (Weights::normalised(self.weights()), self.mean()?);
        let variance =
            mean.map_with_location(|i, _, mean| weights.variance_about(&self.columns[i], mean));
        self.check_moment("variance", variance.as_slice())?;
        Ok(variance)
    }

    /// The Gaussian with their mean and covariance.
    pub(crate) fn outline(&self) -> Result<Gaussian, Error> {
        let mean = self.mean()?;
        let covariance = self.covariance_about(&mean)?;
        Gaussian::fitted(mean, covariance)
    }

    /// A copy in the coordinates that make `frame` a standard normal.
    pub(crate) fn whitened(&self, frame: &Gaussian) -> Self {
        let mut white = self.clone();
        frame.whiten(&mut white.columns_mut());
        white
    }

    /// `direction` · (x − `origin`) for each particle.
    pub(crate) fn along(&self, direction: &DVector<f64>, origin: &DVector<f64>) -> Vec<f64> {
        let mut values = vec![0.0; self.count()];
        for ((column, &slope), &origin) in self.columns.iter().zip(direction).zip(origin) {
            kernels::add_scaled(&mut values, slope, (column, origin));
        }
        values
    }

    fn check_moment(&self, name: &str, entries: &[f64]) -> Result<(), Error> {
        if kernels::all_finite(entries) {
            return Ok(());
        }
        self.check_finite()?;
        Err(Error::invalid("particles", format!("the {name} overflows")))
    }
}
