//! Axis-aligned boxes.

/// A closed box that is not empty: the ends on each variable, which may be infinite or equal.
///
/// Where a box is the support of a density, a flat variable is a point mass.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bounds(pub(crate) Vec<(f64, f64)>);

impl Bounds {
    pub(crate) fn everywhere(dimension: usize) -> Self {
        Self(vec![(f64::NEG_INFINITY, f64::INFINITY); dimension])
    }

    fn combine(&self, other: &Self, low: fn(f64, f64) -> f64, high: fn(f64, f64) -> f64) -> Self {
        let variables = self.0.iter().zip(&other.0);
        Self(
            variables
                .map(|(a, b)| (low(a.0, b.0), high(a.1, b.1)))
                .collect(),
        )
    }

    pub(crate) fn intersection(&self, other: &Self) -> Option<Self> {
        self.meets(other)
            .then(|| self.combine(other, f64::max, f64::min))
    }

    /// Whether the two have a point in common.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.0
            .iter()
            .zip(&other.0)
            .all(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
    }

    pub(crate) fn hull(&self, other: &Self) -> Self {
        self.combine(other, f64::min, f64::max)
    }

    /// The part of this support inside `other`, unless the two only touch where there is no mass.
    pub(crate) fn restricted(&self, other: &Self) -> Option<Self> {
        self.intersection(other)
            .filter(|both| both.flat_variables() == self.flat_variables())
    }

    /// The support of a product of densities, and the number of variables on which both are point
    /// masses. Supports that only touch have no product.
    pub(crate) fn product(&self, other: &Self) -> Option<(Self, usize)> {
        let both = self.intersection(other)?;
        let shared = self.hull(other).flat_variables();
        (both.flat_variables() + shared == self.flat_variables() + other.flat_variables())
            .then_some((both, shared))
    }

    pub(crate) fn flat_variables(&self) -> usize {
        self.0.iter().filter(|(min, max)| min == max).count()
    }

    pub(crate) fn is_bounded(&self) -> bool {
        self.0
            .iter()
            .all(|(min, max)| min.is_finite() && max.is_finite())
    }

    /// The logarithm of the volume along the variables that are not flat.
    pub(crate) fn ln_volume(&self) -> f64 {
        self.0
            .iter()
            .filter(|(min, max)| min < max)
            .map(|(min, max)| (max - min).ln())
            .sum()
    }
}
