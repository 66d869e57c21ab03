//! The joint law of the recent firings: a shape for each, and their covariances.

use std::ops::Range;

use super::plan::{Plan, Slot};
use super::shape::Shape;
use crate::state::{Persist, Tape};

/// The most firings that one update conditions on.
pub(super) const JOINT: usize = 8;

/// A variance that an update shrinks by this factor is rounding error.
const RESIDUE: f64 = 1e-12;

/// A squared correlation below this is dropped from the ends of a row.
const NEGLIGIBLE: f64 = 1e-7;

/// Up to this many columns, whole rows are quicker than bands.
const SMALL: usize = 48;

/// The covariance has a row for each firing that a place refers to. It has a column for each of
/// those, and for each passive quantity, which is only revised: a past firing, a delay.
#[derive(Debug)]
pub(super) struct Belief {
    /// By column.
    pub(super) shapes: Vec<Shape>,
    /// Pages outside the bands are never touched, so they take no memory.
    covariance: Vec<f64>,
    /// By row: the columns outside which it is zero.
    bands: Vec<Range<usize>>,
    /// No band goes further than this from its row's own column.
    reach: usize,
    /// Room for the rows being worked on.
    scratch: Vec<f64>,
}

impl Belief {
    pub(super) fn new(rows: usize, width: usize) -> Self {
        let band = 0..if width <= SMALL { width } else { 0 };
        Self {
            shapes: vec![Shape::EPSILON; width],
            covariance: vec![0.0; rows * width],
            reach: band.end,
            bands: vec![band; rows],
            scratch: vec![0.0; JOINT * width],
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        let width = self.shapes.len();
        self.shapes.copy_from_slice(&other.shapes);
        self.reach = other.reach;
        for (row, band) in other.bands.iter().enumerate() {
            self.set_band(row, band.clone());
            self.covariance[row * width..][band.clone()]
                .copy_from_slice(&other.covariance[row * width..][band.clone()]);
        }
    }

    #[inline]
    pub(super) fn covariance(&self, a: Slot, b: Slot) -> f64 {
        self.covariance[a.row * self.shapes.len() + b.column]
    }

    fn is_small(&self) -> bool {
        self.shapes.len() <= SMALL
    }

    /// Lets the reach shrink again. Costs O(rows).
    pub(super) fn tighten(&mut self, plan: &Plan) {
        if !self.is_small() {
            let bands = self.bands.iter().zip(&plan.columns);
            self.reach = bands
                .map(|(band, &own)| reach(band, own))
                .fold(0, usize::max);
        }
    }

    /// Replaces a firing by one whose covariances are a weighted sum of those of others.
    #[inline]
    pub(super) fn set(&mut self, plan: &Plan, slot: Slot, shape: Shape, terms: &[(Slot, f64)]) {
        let width = self.shapes.len();
        self.shapes[slot.column] = shape;
        if self.is_small() {
            let (covariance, cross) = (&mut self.covariance[..], &mut self.scratch[..width]);
            for (column, cross) in cross.iter_mut().enumerate() {
                let part =
                    |&(from, weight): &(Slot, f64)| weight * covariance[from.row * width + column];
                *cross = terms.iter().map(part).sum();
            }
            cross[slot.column] = shape.variance;
            for (row, &column) in plan.columns.iter().enumerate() {
                covariance[row * width + slot.column] = cross[column];
            }
            covariance[slot.row * width..][..width].copy_from_slice(cross);
            return;
        }
        let own = slot.column..slot.column + 1;
        let bands = terms.iter().map(|(from, _)| &self.bands[from.row]);
        let mut band = bands.fold(own, |all, band| hull(&all, band));
        self.scratch[band.clone()].fill(0.0);
        for &(from, weight) in terms {
            let part = self.bands[from.row].clone();
            let source = &self.covariance[from.row * width..][part.clone()];
            add_multiple(&mut self.scratch[part], weight, source);
        }
        self.scratch[slot.column] = shape.variance;
        let least = NEGLIGIBLE * shape.variance;
        let matters = |&c: &usize| self.scratch[c].powi(2) > least * self.shapes[c].variance;
        band.start = (band.start..slot.column)
            .find(matters)
            .unwrap_or(slot.column);
        band.end = (slot.column..band.end)
            .rfind(matters)
            .unwrap_or(slot.column)
            + 1;
        self.set_band(slot.row, band.clone());
        self.reach = self.reach.max(reach(&band, slot.column));
        self.covariance[slot.row * width..][band.clone()]
            .copy_from_slice(&self.scratch[band.clone()]);
        self.write_column(plan, slot.column, &band);
    }

    /// Replaces a passive quantity by one whose covariances are a weighted sum of those of firings.
    pub(super) fn set_passive(
        &mut self,
        plan: &Plan,
        column: usize,
        shape: Shape,
        terms: &[(Slot, f64)],
    ) {
        let bands = terms.iter().map(|(from, _)| &self.bands[from.row]);
        let band = bands.fold(0..0, |all, band| hull(&all, band));
        for &other in &plan.columns[rows(plan, &band)] {
            let at = |from: &Slot| self.covariance[from.row * self.shapes.len() + other];
            self.scratch[other] = terms.iter().map(|(from, weight)| weight * at(from)).sum();
        }
        self.shapes[column] = shape;
        self.write_column(plan, column, &band);
    }

    /// Adds to the covariance of a firing with a passive quantity, or with itself.
    pub(super) fn add_covariance(&mut self, slot: Slot, column: usize, amount: f64) {
        self.covariance[slot.row * self.shapes.len() + column] += amount;
        self.widen(slot, &(column..column + 1));
    }

    /// Adds independent noise to a firing.
    pub(super) fn loosen(&mut self, slot: Slot, variance: f64) {
        self.add_covariance(slot, slot.column, variance);
        self.shapes[slot.column].variance += variance;
    }

    /// Gives a firing a new law, with its mean from the old one. All else follows by regression.
    #[inline]
    pub(super) fn revise(&mut self, plan: &Plan, slot: Slot, after: Shape) {
        let (before, width) = (self.shapes[slot.column], self.shapes.len());
        let (band, scale) = (self.bands[slot.row].clone(), before.variance.recip());
        if !scale.is_finite() {
            return;
        }
        let cross = &mut self.scratch[band.clone()];
        cross.copy_from_slice(&self.covariance[slot.row * width..][band.clone()]);
        for (shape, &cross) in self.shapes[band.clone()].iter_mut().zip(&*cross) {
            if cross != 0.0 && shape.variance > 0.0 {
                follow(shape, cross, cross * scale, before, after);
            }
        }
        let shrink = (before.variance - after.variance) * scale * scale;
        self.subtract(plan, &band, 1, |cross, _| shrink * cross[0]);
    }

    /// Adds C·`shift` to the means and takes C·`shrink`·Cᵀ from the covariance, where C has the
    /// covariances with `slots`.
    pub(super) fn revise_jointly(
        &mut self,
        plan: &Plan,
        slots: &[Slot],
        shift: &[f64; JOINT],
        shrink: &[[f64; JOINT]; JOINT],
    ) {
        let (width, count) = (self.shapes.len(), slots.len());
        let bands = slots.iter().map(|slot| &self.bands[slot.row]);
        let band = bands.fold(0..0, |all, band| hull(&all, band));
        for (i, slot) in slots.iter().enumerate() {
            self.scratch[i * width..][band.clone()]
                .copy_from_slice(&self.covariance[slot.row * width..][band.clone()]);
        }
        for column in band.clone() {
            let (cross, shape) = (self.gather(column, count), &mut self.shapes[column]);
            let cross = &cross[..count];
            if shape.variance > 0.0 {
                let lost = cross.iter().zip(shrink).map(|(c, row)| c * dot(cross, row));
                *shape = shape.rescaled(remainder(shape.variance, lost.sum()));
                shape.mean += dot(cross, shift);
            }
        }
        self.subtract(plan, &band, count, |cross, i| {
            dot(&cross[..count], &shrink[i])
        });
    }

    #[inline]
    fn gather(&self, column: usize, count: usize) -> [f64; JOINT] {
        let mut cross = [0.0; JOINT];
        for (i, cross) in cross[..count].iter_mut().enumerate() {
            *cross = self.scratch[i * self.shapes.len() + column];
        }
        cross
    }

    /// Takes from each row in the band a multiple of each of the first `count` scratch rows.
    #[inline]
    fn subtract(
        &mut self,
        plan: &Plan,
        band: &Range<usize>,
        count: usize,
        multiple: impl Fn(&[f64; JOINT], usize) -> f64,
    ) {
        let width = self.shapes.len();
        let mut has_residue = false;
        for row in rows(plan, band) {
            let column = plan.columns[row];
            let cross = self.gather(column, count);
            if cross[..count].iter().all(|&cross| cross == 0.0) {
                continue;
            }
            let entries = &mut self.covariance[row * width..][..width];
            for i in 0..count {
                let source = &self.scratch[i * width..][band.clone()];
                add_multiple(&mut entries[band.clone()], -multiple(&cross, i), source);
            }
            entries[column] = self.shapes[column].variance;
            has_residue |= entries[column] == 0.0;
            self.widen(Slot { row, column }, band);
        }
        if has_residue {
            // Left alone, the residue of an exact firing would be divided by in later updates.
            for row in rows(plan, band) {
                let column = plan.columns[row];
                if self.shapes[column].variance == 0.0 {
                    self.set(plan, Slot { row, column }, self.shapes[column], &[]);
                }
            }
        }
    }

    /// Sets a column from the scratch row within `band`, and to zero elsewhere.
    fn write_column(&mut self, plan: &Plan, column: usize, band: &Range<usize>) {
        let width = self.shapes.len();
        let near = column.saturating_sub(self.reach)..(column + self.reach + 1).min(width);
        for row in rows(plan, &hull(&near, band)) {
            let own = plan.columns[row];
            let value = if band.contains(&own) {
                self.scratch[own]
            } else {
                0.0
            };
            if self.bands[row].contains(&column) {
                self.covariance[row * width + column] = value;
            } else if value != 0.0 {
                self.add_covariance(Slot { row, column: own }, column, value);
            }
        }
    }

    #[inline]
    fn widen(&mut self, slot: Slot, columns: &Range<usize>) {
        if !self.is_small() {
            self.bands[slot.row] = hull(&self.bands[slot.row], columns);
            self.reach = self.reach.max(reach(columns, slot.column));
        }
    }

    /// Gives a row a new band, and clears what lies outside it.
    fn set_band(&mut self, row: usize, band: Range<usize>) {
        let entries = &mut self.covariance[row * self.shapes.len()..];
        let old = &self.bands[row];
        entries[old.start..band.start.clamp(old.start, old.end)].fill(0.0);
        entries[band.end.clamp(old.start, old.end)..old.end].fill(0.0);
        self.bands[row] = band;
    }
}

/// Moves a quantity along its regression, of this `slope`, on a firing whose law changes.
///
/// For the higher cumulants, the two are taken as sums of independent parts, some of them shared.
#[inline]
fn follow(shape: &mut Shape, covariance: f64, slope: f64, before: Shape, after: Shape) {
    let (lesser, share) = if shape.variance < before.variance {
        (*shape, covariance / shape.variance)
    } else {
        (before, slope)
    };
    let (share, square, rest) = (share.clamp(0.0, 1.0), slope * slope, 1.0 - slope);
    let variance = remainder(shape.variance, square * (before.variance - after.variance));
    let third = shape.third - 3.0 * slope * rest * share * lesser.third
        + square * slope * (after.third - before.third);
    let fourth = shape.fourth
        + (rest.powi(4) - 1.0 - square * square) * share * lesser.fourth
        + square * square * (after.fourth + before.fourth);
    let (cube, quartic) = (8.0 * variance * variance.sqrt(), variance * variance);
    *shape = Shape {
        mean: shape.mean + slope * after.mean,
        variance,
        third: third.max(-cube).min(cube),
        fourth: fourth.max(-2.0 * quartic).min(100.0 * quartic),
    };
}

#[inline]
fn remainder(variance: f64, lost: f64) -> f64 {
    let left = variance - lost;
    if left > RESIDUE * variance { left } else { 0.0 }
}

#[inline]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline]
pub(super) fn add_multiple(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}

/// The rows whose own columns lie in a band.
fn rows(plan: &Plan, band: &Range<usize>) -> Range<usize> {
    plan.rows_before[band.start]..plan.rows_before[band.end]
}

fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b.clone(),
        (_, true) => a.clone(),
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

fn reach(band: &Range<usize>, own: usize) -> usize {
    if band.is_empty() {
        0
    } else {
        own.abs_diff(band.start).max(own.abs_diff(band.end))
    }
}

impl Clone for Belief {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.bands.len(), self.shapes.len());
        copy.copy_from(self);
        copy
    }
}

impl Persist for Belief {
    fn persist(&mut self, tape: &mut Tape) {
        let width = self.shapes.len();
        for shape in &mut self.shapes {
            for value in [
                &mut shape.mean,
                &mut shape.variance,
                &mut shape.third,
                &mut shape.fourth,
            ] {
                tape.float(value);
            }
        }
        tape.index(&mut self.reach, width + 1);
        for row in 0..self.bands.len() {
            let Range { mut start, mut end } = self.bands[row];
            tape.index(&mut end, width + 1);
            tape.index(&mut start, end + 1);
            let band = start.min(end)..end;
            self.set_band(row, band.clone());
            tape.floats(&mut self.covariance[row * width..][band]);
        }
    }
}
