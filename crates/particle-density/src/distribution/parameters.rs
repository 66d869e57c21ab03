//! Checks on parameters, with messages that name them.

use super::Distribution;
use crate::Error;

/// Checks the parameters of the named family.
pub(super) struct Check(pub(super) &'static str);

impl Check {
    pub(super) fn require(&self, holds: bool, cause: impl FnOnce() -> String) -> Result<(), Error> {
        if holds {
            Ok(())
        } else {
            Err(Error::invalid(self.0, cause()))
        }
    }

    pub(super) fn finite(&self, name: &str, value: f64) -> Result<(), Error> {
        self.require(value.is_finite(), || {
            format!("{name} ({value}) is not a finite number")
        })
    }

    pub(super) fn positive(&self, name: &str, value: f64) -> Result<(), Error> {
        self.finite(name, value)?;
        self.require(value > 0.0, || format!("{name} ({value}) is not above 0"))
    }

    pub(super) fn not_negative(&self, name: &str, value: f64) -> Result<(), Error> {
        self.finite(name, value)?;
        self.require(value >= 0.0, || format!("{name} ({value}) is negative"))
    }

    pub(super) fn ordered(&self, low: (&str, f64), high: (&str, f64)) -> Result<(), Error> {
        self.finite(low.0, low.1)?;
        self.finite(high.0, high.1)?;
        self.require(low.1 <= high.1, || {
            format!("{} ({}) is above {} ({})", low.0, low.1, high.0, high.1)
        })
    }

    pub(super) fn within(&self, name: &str, value: f64, min: f64, max: f64) -> Result<(), Error> {
        self.require((min..=max).contains(&value), || {
            format!("{name} ({value}) is not from {min} to {max}")
        })
    }

    pub(super) fn peaked(&self, min: f64, mode: f64, max: f64) -> Result<(), Error> {
        self.ordered(("min", min), ("max", max))?;
        self.ordered(("min", min), ("mode", mode))?;
        self.ordered(("mode", mode), ("max", max))
    }

    pub(super) fn moments(&self, distribution: Distribution) -> Result<Distribution, Error> {
        let (mean, variance) = (distribution.mean(), distribution.variance());
        self.require(mean.is_finite(), || {
            "the mean overflows with these parameters".into()
        })?;
        self.require(variance.is_finite(), || {
            "the variance overflows with these parameters".into()
        })?;
        self.require(variance > 0.0, || {
            "the variance underflows with these parameters; use a constant".into()
        })?;
        Ok(distribution)
    }
}
