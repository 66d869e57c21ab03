//! Weighted particles.

mod moments;
#[cfg(feature = "serde")]
mod serial;
mod summaries;
mod weighting;

use std::{array, fmt, mem};

use rand::Rng;

use self::weighting::Weighting;
use crate::{
    Error,
    bounds::Bounds,
    kernels,
    limits::check_count,
    resampling::{Resampler, systematic_ancestors},
    weights::Weights,
};

/// Weighted points that stand for a density, Σ wᵢ δ(x − xᵢ) (Chiachío et al., Eq. 6).
///
/// They are stored by column, one slice per variable. The weights always sum to 1, and are kept as
/// logarithms too, so that one which underflows can still recover.
///
/// ```
/// use particle_density::Particles;
///
/// let mut particles = Particles::new(vec![vec![1.0, 2.0, 3.0]])?;
/// particles.reweight(&[f64::NEG_INFINITY, 0.0, 0.0])?;
/// for x in particles.columns_mut()[0].iter_mut() {
///     *x *= 10.0;
/// }
/// assert_eq!(particles.mean()?[0], 25.0);
/// assert_eq!(particles.effective_size(), 2.0);
/// # Ok::<(), particle_density::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Particles {
    columns: Vec<Vec<f64>>,
    weighting: Weighting,
    ln_evidence: f64,
    /// Where the density that they came from lies, as far as is known.
    pub(crate) support: Bounds,
}

impl Particles {
    /// Equally weighted particles, from one column of values per variable.
    ///
    /// # Errors
    /// If there are no values or too many, the columns differ in length, or a value is not finite.
    pub fn new(columns: Vec<Vec<f64>>) -> Result<Self, Error> {
        let count = columns.first().map_or(0, Vec::len);
        check_count(count, columns.len())?;
        if let Some(variable) = columns.iter().position(|column| column.len() != count) {
            let cause = format!(
                "the columns differ in length: {count} for variable 0, and {} for variable {variable}",
                columns[variable].len()
            );
            return Err(Error::invalid("particles", cause));
        }
        let particles = Self::equally_weighted(columns);
        particles.check_finite()?;
        Ok(particles)
    }

    /// Particles with weights in proportion to `weights`.
    ///
    /// # Errors
    /// As [`new`](Self::new), or unless each has a finite weight ≥ 0 and one is above 0.
    pub fn weighted(columns: Vec<Vec<f64>>, weights: &[f64]) -> Result<Self, Error> {
        let mut particles = Self::new(columns)?;
        Weights::for_each_of(particles.count(), weights)?;
        let mut ln_weights = weights.to_vec();
        kernels::ln(&mut ln_weights);
        particles.reweight(&ln_weights)?;
        particles.ln_evidence = 0.0;
        Ok(particles)
    }

    pub(crate) fn equally_weighted(columns: Vec<Vec<f64>>) -> Self {
        Self {
            weighting: Weighting::even(columns[0].len()),
            ln_evidence: 0.0,
            support: Bounds::everywhere(columns.len()),
            columns,
        }
    }

    /// The number of particles, which is at least 1.
    pub fn count(&self) -> usize {
        self.columns[0].len()
    }

    /// The number of variables.
    pub fn dimension(&self) -> usize {
        self.columns.len()
    }

    /// The values, one column per variable.
    pub fn columns(&self) -> &[Vec<f64>] {
        &self.columns
    }

    /// The values, to be moved in place. One left infinite or NaN makes the next moment an error.
    pub fn columns_mut(&mut self) -> Vec<&mut [f64]> {
        self.iter_columns_mut().collect()
    }

    fn iter_columns_mut(&mut self) -> impl Iterator<Item = &mut [f64]> {
        self.support.0.fill((f64::NEG_INFINITY, f64::INFINITY));
        self.columns.iter_mut().map(Vec::as_mut_slice)
    }

    /// As [`columns_mut`](Self::columns_mut) without allocating, for a pattern such as
    /// `let [position, speed] = particles.split_mut()?`.
    ///
    /// # Errors
    /// Unless there are `D` variables.
    pub fn split_mut<const D: usize>(&mut self) -> Result<[&mut [f64]; D], Error> {
        Error::unless_same_dimension(D, self.dimension())?;
        let mut columns = self.iter_columns_mut();
        Ok(array::from_fn(|_| columns.next().unwrap_or_default()))
    }

    /// The weights, which sum to 1.
    pub fn weights(&self) -> &[f64] {
        self.weighting.weights()
    }

    /// The logarithms of the weights, which are written out on the first call after each change.
    pub fn ln_weights(&self) -> &[f64] {
        self.weighting.ln_weights()
    }

    /// The effective sample size 1 / Σ wᵢ², from 1 to the number of particles.
    pub fn effective_size(&self) -> f64 {
        self.weighting.effective_size()
    }

    /// The sum of what [`reweight`](Self::reweight) has returned: in a filter, the log-likelihood.
    pub fn ln_evidence(&self) -> f64 {
        self.ln_evidence
    }

    /// Multiplies each weight wᵢ by a likelihood Lᵢ, given as its logarithm. Returns ln Σ wᵢ Lᵢ.
    ///
    /// # Errors
    /// If the lengths differ, a weight becomes NaN or infinite, or all become zero. The particles
    /// are then unchanged.
    pub fn reweight(&mut self, ln_likelihoods: &[f64]) -> Result<f64, Error> {
        let ln_mean = self.weighting.multiply(ln_likelihoods)?;
        self.ln_evidence += ln_mean;
        Ok(ln_mean)
    }

    /// A reweighted copy and its ln Σ wᵢ Lᵢ, or `None` if no particle is left with any weight.
    pub(crate) fn reweighted(&self, ln_likelihoods: &[f64]) -> Result<Option<(Self, f64)>, Error> {
        if !self.survives(ln_likelihoods) {
            return Ok(None);
        }
        let mut copy = self.clone();
        let ln_mean = copy.reweight(ln_likelihoods)?;
        Ok(Some((copy, ln_mean)))
    }

    /// As [`reweight`](Self::reweight), starting from the weights of `base`, which has as many.
    pub(crate) fn reweight_from(
        &mut self,
        base: &Self,
        ln_likelihoods: &[f64],
    ) -> Result<f64, Error> {
        self.weighting.clone_from(&base.weighting);
        self.reweight(ln_likelihoods)
    }

    pub(crate) fn survives(&self, ln_likelihoods: &[f64]) -> bool {
        let mut terms = ln_likelihoods.iter().take(self.count()).enumerate();
        terms.any(|(i, l)| self.weighting.ln_weight(i) + l != f64::NEG_INFINITY)
    }

    /// Replaces the particles by `count` equally weighted ones, by systematic resampling.
    ///
    /// Particle i has count · wᵢ copies, rounded up or down. Costs O(particles × variables). A
    /// [`Resampler`] has the other schemes, reuses its buffers and gives the ancestors.
    ///
    /// # Errors
    /// If `count` is 0 or too large.
    pub fn resample(&mut self, count: usize, rng: &mut impl Rng) -> Result<(), Error> {
        Resampler::default().resample(self, count, rng).map(drop)
    }

    /// Replaces the particles by equally weighted copies of `ancestors`.
    pub(crate) fn descend(&mut self, ancestors: &[u32]) {
        let spare = self.weighting.equalise(ancestors.len());
        for column in &mut self.columns {
            spare.resize(ancestors.len(), 0.0);
            gather(column, ancestors, spare);
            mem::swap(column, spare);
        }
    }

    /// Appends `count` systematic draws to `columns`.
    pub(crate) fn draw_onto(&self, columns: &mut [Vec<f64>], count: usize, rng: &mut impl Rng) {
        let ancestors = systematic_ancestors(self.weights(), count, rng);
        for (target, source) in columns.iter_mut().zip(&self.columns) {
            let start = target.len();
            target.resize(start + count, 0.0);
            gather(source, &ancestors, &mut target[start..]);
        }
    }

    /// The particles whose index passes `keep` and their total weight, unless that is zero.
    pub(crate) fn subset(&self, keep: impl Fn(usize) -> bool) -> Option<(Self, f64)> {
        let weights = self.weights();
        let kept: Vec<_> = (0..self.count())
            .filter(|&i| weights[i] > 0.0 && keep(i))
            .collect();
        if kept.is_empty() {
            return None;
        }
        let gather = |values: &[f64]| kept.iter().map(|&i| values[i]).collect::<Vec<_>>();
        let ln_weights: Vec<_> = kept.iter().map(|&i| self.weighting.ln_weight(i)).collect();
        let mut weighting = Weighting::even(kept.len());
        let mass = weighting.multiply(&ln_weights).ok()?.exp() * kept.len() as f64;
        let subset = Self {
            columns: self.columns.iter().map(|column| gather(column)).collect(),
            weighting,
            ln_evidence: self.ln_evidence,
            support: self.support.clone(),
        };
        Some((subset, mass))
    }

    /// Two disjoint parts of about `most` particles at most, unless one has no weight. They take
    /// turns in runs, which keeps the copies that resampling leaves on one side.
    pub(crate) fn halves(&self, most: usize) -> Option<[Self; 2]> {
        let turns = self.count().div_ceil(most).max(2);
        let part = |turn| self.subset(|i| i / 32 % turns == turn);
        Some([part(0)?.0, part(1)?.0])
    }

    /// Those of `values`, one for each particle, whose particle weighs more than `floor`.
    pub(crate) fn heavier_than(&self, floor: f64, values: &[f64]) -> Vec<f64> {
        let heavy = values
            .iter()
            .zip(self.weights())
            .filter(|&(_, &w)| w > floor);
        heavy.map(|(&x, _)| x).collect()
    }

    pub(crate) fn check_finite(&self) -> Result<(), Error> {
        (0..self.dimension()).try_for_each(|variable| self.finite_column(variable).map(drop))
    }

    fn finite_column(&self, variable: usize) -> Result<&[f64], Error> {
        let column = self.columns.get(variable).ok_or_else(|| {
            let cause = format!(
                "there is no variable {variable} among {}, counting from 0",
                self.dimension()
            );
            Error::invalid("particles", cause)
        })?;
        check_values("particles", format_args!("variable {variable}"), column)?;
        Ok(column)
    }

    /// The smallest box around the particles that have weight.
    pub(crate) fn hull(&self) -> Bounds {
        let ends = |column: &Vec<f64>| {
            let alive = column.iter().zip(self.weights()).filter(|&(_, &w)| w > 0.0);
            alive.fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), (&x, _)| {
                (min.min(x), max.max(x))
            })
        };
        Bounds(self.columns.iter().map(ends).collect())
    }
}

/// A summary, since the values may run to millions.
impl fmt::Debug for Particles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Particles")
            .field("count", &self.count())
            .field("dimension", &self.dimension())
            .field("effective_size", &self.effective_size())
            .finish_non_exhaustive()
    }
}

fn gather(source: &[f64], indices: &[u32], target: &mut [f64]) {
    let ((groups, rest), (targets, last)) = (indices.as_chunks::<4>(), target.as_chunks_mut());
    for (target, group) in targets.iter_mut().zip(groups) {
        *target = group.map(|i| source[i as usize]);
    }
    for (target, &i) in last.iter_mut().zip(rest) {
        *target = source[i as usize];
    }
}

pub(crate) fn effective_size(weights: &[f64]) -> f64 {
    kernels::weighted_sum(weights, weights, 0.0).recip()
}

/// Empty columns with room for `count` particles.
pub(crate) fn with_room(count: usize, dimension: usize) -> Vec<Vec<f64>> {
    (0..dimension).map(|_| Vec::with_capacity(count)).collect()
}

/// Refuses the first of `values` that is not finite, under this `name`.
pub(crate) fn check_values(
    subject: &'static str,
    name: impl fmt::Display,
    values: &[f64],
) -> Result<(), Error> {
    if kernels::all_finite(values) {
        return Ok(());
    }
    let index = values.iter().take_while(|x| x.is_finite()).count();
    let cause = format!(
        "{name} at index {index} ({}) is infinite or NaN",
        values[index]
    );
    Err(Error::invalid(subject, cause))
}
