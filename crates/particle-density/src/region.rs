//! Regions of the state space.

use std::{fmt, sync::Arc};

use crate::{
    Error,
    bounds::Bounds,
    limits::{MAX_DIMENSION, at_most, check_dimension},
};

/// A condition on the state, judged on many points at once.
///
/// A closure from one point to `bool` is a predicate, and so is an [`Arc`] of any predicate.
/// Implement the trait to work by column.
pub trait Predicate: Send + Sync {
    /// Sets `holds[i]` to whether point i meets the condition. Its variable j is `columns[j][i]`.
    fn evaluate(&self, columns: &[&[f64]], holds: &mut [bool]);
}

impl<F: Fn(&[f64]) -> bool + Send + Sync> Predicate for F {
    fn evaluate(&self, columns: &[&[f64]], holds: &mut [bool]) {
        each_point(columns, holds, self);
    }
}

impl<P: Predicate + ?Sized> Predicate for Arc<P> {
    fn evaluate(&self, columns: &[&[f64]], holds: &mut [bool]) {
        P::evaluate(self, columns, holds);
    }
}

/// Sets `results[i]` to `f` of point i.
pub(crate) fn each_point<T>(columns: &[&[f64]], results: &mut [T], f: impl Fn(&[f64]) -> T) {
    let mut point = vec![0.0; columns.len()];
    for (i, result) in results.iter_mut().enumerate() {
        for (x, column) in point.iter_mut().zip(columns) {
            *x = column[i];
        }
        *result = f(&point);
    }
}

/// The points of a closed box, possibly unbounded, that meet some predicates.
///
/// Say what you can through the box. It is reasoned about exactly, while a predicate can only be
/// tried at sample points, which may miss a sliver.
///
/// ```
/// use particle_density::Region;
///
/// let quarter_disc = Region::new([(0.0, 1.0), (0.0, 1.0)])?
///     .such_that(|x: &[f64]| x[0].hypot(x[1]) <= 1.0);
/// assert!(quarter_disc.contains(&[0.5, 0.5]));
/// assert!(!quarter_disc.contains(&[0.9, 0.9]));
/// # Ok::<(), particle_density::Error>(())
/// ```
#[derive(Clone)]
pub struct Region {
    pub(crate) bounds: Bounds,
    predicates: Vec<Arc<dyn Predicate>>,
}

impl Region {
    /// The box with these `(min, max)` on each variable. An end may be infinite.
    ///
    /// # Errors
    /// If there are no variables or too many, or no real number lies between the ends of one.
    pub fn new(bounds: impl IntoIterator<Item = (f64, f64)>) -> Result<Self, Error> {
        let bounds = at_most("region", (MAX_DIMENSION, "variables"), bounds)?;
        check_dimension("region", bounds.len())?;
        for &(min, max) in &bounds {
            if !(min <= max && min < f64::INFINITY && max > f64::NEG_INFINITY) {
                let cause = format!("no number lies from min ({min}) to max ({max})");
                return Err(Error::invalid("region", cause));
            }
        }
        Ok(Self::from_bounds(Bounds(bounds)))
    }

    /// The whole space of `dimension` variables.
    ///
    /// # Errors
    /// If `dimension` is 0 or too large.
    pub fn everywhere(dimension: usize) -> Result<Self, Error> {
        check_dimension("region", dimension)?;
        Ok(Self::from_bounds(Bounds::everywhere(dimension)))
    }

    pub(crate) fn from_bounds(bounds: Bounds) -> Self {
        Self {
            bounds,
            predicates: Vec::new(),
        }
    }

    /// The part of this region where `predicate` holds.
    #[must_use]
    pub fn such_that(mut self, predicate: impl Predicate + 'static) -> Self {
        self.predicates.push(Arc::new(predicate));
        self
    }

    /// The number of variables.
    pub fn dimension(&self) -> usize {
        self.bounds.0.len()
    }

    /// The `(min, max)` of the box on each variable.
    pub fn bounds(&self) -> &[(f64, f64)] {
        &self.bounds.0
    }

    /// Whether the box has finite ends.
    pub fn is_bounded(&self) -> bool {
        self.bounds.is_bounded()
    }

    /// Whether `point` lies in the region. One of another dimension does not.
    pub fn contains(&self, point: &[f64]) -> bool {
        let columns: Vec<_> = point.iter().map(|&x| vec![x]).collect();
        point.len() == self.dimension() && self.ln_indicator(&columns)[0] == 0.0
    }

    fn has(&self, predicate: &Arc<dyn Predicate>) -> bool {
        self.predicates
            .iter()
            .any(|known| Arc::ptr_eq(known, predicate))
    }

    pub(crate) fn predicate_count(&self) -> usize {
        self.predicates.len()
    }

    pub(crate) fn is_box(&self) -> bool {
        self.predicates.is_empty()
    }

    /// Whether this region is known to lie within `other`.
    pub(crate) fn is_within(&self, other: &Self) -> bool {
        self.intersection(other).as_ref() == Some(self)
    }

    /// The points in both, or `None` if the boxes are disjoint or differ in dimension.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let bounds = self.bounds.intersection(&other.bounds);
        let bounds = bounds.filter(|_| self.dimension() == other.dimension())?;
        let (known, added) = (&self.predicates, other.predicates.iter());
        let added = added.filter(|predicate| !self.has(predicate));
        let predicates = known.iter().chain(added).cloned().collect();
        Some(Self { bounds, predicates })
    }

    /// 0 for each point inside, and −∞ for each point outside.
    pub(crate) fn ln_indicator(&self, points: &[Vec<f64>]) -> Vec<f64> {
        let mut ln_indicator = vec![0.0; points[0].len()];
        for (column, &(min, max)) in points.iter().zip(self.bounds()) {
            for (value, &x) in ln_indicator.iter_mut().zip(column) {
                *value = if min <= x && x <= max {
                    *value
                } else {
                    f64::NEG_INFINITY
                };
            }
        }
        let columns: Vec<_> = points.iter().map(Vec::as_slice).collect();
        for predicate in &self.predicates {
            let mut holds = vec![false; ln_indicator.len()];
            predicate.evaluate(&columns, &mut holds);
            for (value, holds) in ln_indicator.iter_mut().zip(holds) {
                *value = if holds { *value } else { f64::NEG_INFINITY };
            }
        }
        ln_indicator
    }
}

/// Predicates are equal when one is a clone of the other.
impl PartialEq for Region {
    fn eq(&self, other: &Self) -> bool {
        self.bounds == other.bounds
            && self.predicates.len() == other.predicates.len()
            && other.predicates.iter().all(|predicate| self.has(predicate))
    }
}

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Region")
            .field("bounds", &self.bounds.0)
            .field("predicates", &self.predicates.len())
            .finish()
    }
}
