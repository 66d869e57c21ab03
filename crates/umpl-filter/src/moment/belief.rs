//! The joint law of the recent firings: a shape for each, and their covariances.

use std::ops::Range;

use super::block::{BLOCK, add_block, add_multiple, whole};
use super::plan::{Plan, Slot};
use super::regression::{follow, remainder, temper};
use super::shape::Shape;
use crate::state::{Persist, Tape};

/// The most firings that one update conditions on.
pub(super) const JOINT: usize = 8;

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
    /// The length of a row, in whole blocks.
    stride: usize,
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
        let stride = width.next_multiple_of(2 * BLOCK);
        Self {
            stride,
            shapes: vec![Shape::EPSILON; width],
            covariance: vec![0.0; rows * stride],
            reach: band.end,
            bands: vec![band; rows],
            scratch: vec![0.0; JOINT * stride],
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        let width = self.stride;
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
        self.covariance[a.row * self.stride + b.column]
    }

    fn is_small(&self) -> bool {
        self.shapes.len() <= SMALL
    }

    /// Lets the reach shrink again. Costs O(rows).
    #[inline]
    pub(super) fn tighten(&mut self, plan: &Plan) {
        if !self.is_small() {
            let bands = self.bands.iter().zip(&plan.columns);
            self.reach = bands
                .map(|(band, &own)| reach(band, own))
                .fold(0, usize::max);
        }
    }

    /// Replaces a firing by one whose covariances are a weighted sum of those of others.
    #[inline(always)]
    pub(super) fn set(&mut self, plan: &Plan, slot: Slot, shape: Shape, terms: &[(Slot, f64)]) {
        self.shapes[slot.column] = shape;
        let set = match self.stride {
            8 => Self::set_whole::<8>,
            16 => Self::set_whole::<16>,
            24 => Self::set_whole::<24>,
            32 => Self::set_whole::<32>,
            40 => Self::set_whole::<40>,
            SMALL => Self::set_whole::<SMALL>,
            _ => Self::set_banded,
        };
        set(self, plan, slot, shape.variance, terms);
    }

    #[inline(never)]
    fn set_whole<const STRIDE: usize>(
        &mut self,
        plan: &Plan,
        slot: Slot,
        variance: f64,
        terms: &[(Slot, f64)],
    ) {
        let (rows, mut cross) = (self.covariance.as_chunks_mut::<STRIDE>().0, [0.0; STRIDE]);
        for &(from, weight) in terms {
            add_block(&mut cross, weight, &rows[from.row]);
        }
        rows[slot.row] = cross;
        for (row, &column) in rows.iter_mut().zip(&plan.columns) {
            row[slot.column] = cross[column];
        }
        rows[slot.row][slot.column] = variance;
    }

    /// Replaces a firing by one that is independent of all else.
    #[inline(always)]
    pub(super) fn set_alone(&mut self, plan: &Plan, slot: Slot, shape: Shape) {
        if shape.variance == 0.0 && self.shapes[slot.column].variance == 0.0 {
            self.shapes[slot.column] = shape;
        } else {
            self.set(plan, slot, shape, &[]);
        }
    }

    #[inline(never)]
    fn set_banded(&mut self, plan: &Plan, slot: Slot, variance: f64, terms: &[(Slot, f64)]) {
        let width = self.stride;
        let own = slot.column..slot.column + 1;
        let bands = terms.iter().map(|(from, _)| &self.bands[from.row]);
        let mut band = bands.fold(own, |all, band| hull(&all, band));
        self.scratch[whole(&band)].fill(0.0);
        for &(from, weight) in terms {
            let part = whole(&self.bands[from.row]);
            let source = &self.covariance[from.row * width..][part.clone()];
            add_multiple(&mut self.scratch[part], weight, source);
        }
        self.scratch[slot.column] = variance;
        let least = NEGLIGIBLE * variance;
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
            let at = |from: &Slot| self.covariance[from.row * self.stride + other];
            self.scratch[other] = terms.iter().map(|(from, weight)| weight * at(from)).sum();
        }
        self.shapes[column] = shape;
        self.write_column(plan, column, &band);
    }

    /// Adds to the covariance of a firing with a passive quantity, or with itself.
    pub(super) fn add_covariance(&mut self, slot: Slot, column: usize, amount: f64) {
        self.covariance[slot.row * self.stride + column] += amount;
        self.widen(slot, &(column..column + 1));
    }

    /// Adds a multiple of a firing to a passive quantity.
    pub(super) fn add_to_passive(&mut self, plan: &Plan, column: usize, slot: Slot, weight: f64) {
        let (added, cross) = (
            self.shapes[slot.column],
            self.covariance[slot.row * self.stride + column],
        );
        let shape = &mut self.shapes[column];
        shape.mean += weight * added.mean;
        shape.variance =
            (shape.variance + weight * (2.0 * cross + weight * added.variance)).max(0.0);
        for (row, &own) in plan.columns.iter().enumerate() {
            let other = Slot { row, column: own };
            let amount = weight * self.covariance(other, slot);
            if amount != 0.0 {
                self.add_covariance(other, column, amount);
            }
        }
    }

    /// Becomes the mixture with another belief, which has this `share` in it.
    pub(super) fn merge(&mut self, plan: &Plan, other: &Self, share: f64) {
        let mut moved = 0..0;
        for (column, (own, theirs)) in self.shapes.iter_mut().zip(&other.shapes).enumerate() {
            let gap = theirs.mean - own.mean;
            self.scratch[column] = if gap.is_finite() { gap } else { 0.0 };
            if gap.is_finite() && own != theirs {
                let about = |shape: Shape, mean: f64| Shape { mean, ..shape }.powers();
                let (a, b) = (about(*own, -share * gap), about(*theirs, gap - share * gap));
                let mixed =
                    Shape::from_powers(std::array::from_fn(|i| a[i] + share * (b[i] - a[i])));
                *own = Shape {
                    mean: own.mean + share * gap,
                    ..mixed
                };
                moved = hull(&moved, &(column..column + 1));
            }
        }
        for (row, &column) in plan.columns.iter().enumerate() {
            let (slot, lever) = (
                Slot { row, column },
                share * (1.0 - share) * self.scratch[column],
            );
            self.widen(slot, &other.bands[row]);
            if lever != 0.0 {
                self.widen(slot, &moved);
            }
            let start = row * self.stride;
            for at in self.bands[row].clone() {
                let entry = &mut self.covariance[start + at];
                *entry +=
                    share * (other.covariance[start + at] - *entry) + lever * self.scratch[at];
            }
            self.covariance[start + column] = self.shapes[column].variance;
        }
    }

    /// Adds independent noise to a firing.
    pub(super) fn loosen(&mut self, slot: Slot, variance: f64) {
        self.add_covariance(slot, slot.column, variance);
        self.shapes[slot.column].variance += variance;
    }

    /// Gives a firing a new law, with its mean from the old one. All else follows by regression.
    #[inline(always)]
    pub(super) fn revise(&mut self, plan: &Plan, slot: Slot, after: Shape) {
        let before = self.shapes[slot.column];
        let (band, scale) = (self.bands[slot.row].clone(), before.variance.recip());
        if !scale.is_finite() {
            return;
        }
        let cross = &self.covariance[slot.row * self.stride..][band.clone()];
        let columns = self.shapes[band.clone()]
            .iter_mut()
            .zip(cross)
            .zip(band.clone());
        for ((shape, &cross), column) in columns {
            if cross != 0.0 && shape.variance > 0.0 {
                let old = *shape;
                follow(shape, cross, cross * scale, before, after);
                temper(plan, column, old, shape);
            }
        }
        let shrink = (before.variance - after.variance) * scale * scale;
        self.load(&[slot], &band);
        self.subtract(plan, &band, 1, &[[shrink]]);
    }

    /// Adds C·`shift` to the means and takes C·`shrink`·Cᵀ from the covariance, where C has the
    /// covariances with `slots`.
    pub(super) fn revise_jointly<const N: usize>(
        &mut self,
        plan: &Plan,
        slots: &[Slot],
        shift: &[f64; N],
        shrink: &[[f64; N]; N],
    ) {
        let count = used::<N>(slots.len());
        let bands = slots.iter().map(|slot| &self.bands[slot.row]);
        let band = bands.fold(0..0, |all, band| hull(&all, band));
        self.load(slots, &band);
        for column in band.clone() {
            let (cross, shape) = (self.gather::<N>(column, count), &mut self.shapes[column]);
            let cross = &cross[..count];
            if shape.variance > 0.0 && cross.iter().any(|&cross| cross != 0.0) {
                let lost = cross.iter().zip(shrink).map(|(c, row)| c * dot(cross, row));
                let old = *shape;
                *shape = shape.rescaled(remainder(shape.variance, lost.sum()));
                shape.mean += dot(cross, shift);
                temper(plan, column, old, shape);
            }
        }
        self.subtract(plan, &band, count, shrink);
    }

    /// Copies rows to the scratch.
    #[inline(always)]
    fn load(&mut self, slots: &[Slot], band: &Range<usize>) {
        for (i, slot) in slots.iter().enumerate() {
            self.scratch[i * self.stride..][whole(band)]
                .copy_from_slice(&self.covariance[slot.row * self.stride..][whole(band)]);
        }
    }

    #[inline(always)]
    fn gather<const N: usize>(&self, column: usize, count: usize) -> [f64; N] {
        let mut cross = [0.0; N];
        for (i, cross) in cross[..count].iter_mut().enumerate() {
            *cross = self.scratch[i * self.stride + column];
        }
        cross
    }

    /// Takes Cᵀ·`shrink`·C from the band, where C is the first `count` scratch rows.
    #[inline(always)]
    fn subtract<const N: usize>(
        &mut self,
        plan: &Plan,
        band: &Range<usize>,
        count: usize,
        shrink: &[[f64; N]; N],
    ) {
        // The loops over the shortest rows unroll.
        let has_residue = match self.stride {
            8 => self.subtract_within(plan, band, (8, 0..8), count, shrink),
            16 => self.subtract_within(plan, band, (16, 0..16), count, shrink),
            stride => self.subtract_within(plan, band, (stride, whole(band)), count, shrink),
        };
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

    /// Says whether a firing became exact.
    #[inline(always)]
    fn subtract_within<const N: usize>(
        &mut self,
        plan: &Plan,
        band: &Range<usize>,
        (stride, blocks): (usize, Range<usize>),
        count: usize,
        shrink: &[[f64; N]; N],
    ) -> bool {
        let mut has_residue = false;
        for row in rows(plan, band) {
            let column = plan.columns[row];
            let cross = &self.gather::<N>(column, count)[..count];
            if cross.iter().all(|&cross| cross == 0.0) {
                continue;
            }
            let entries = &mut self.covariance[row * stride..][..stride];
            for (i, shrink) in shrink[..count].iter().enumerate() {
                let source = &self.scratch[i * stride..][blocks.clone()];
                add_multiple(&mut entries[blocks.clone()], -dot(cross, shrink), source);
            }
            entries[column] = self.shapes[column].variance;
            has_residue |= entries[column] == 0.0;
            if stride > SMALL {
                self.widen(Slot { row, column }, band);
            }
        }
        has_residue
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
                self.covariance[row * self.stride + column] = value;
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
        let entries = &mut self.covariance[row * self.stride..];
        let old = &self.bands[row];
        entries[old.start..band.start.clamp(old.start, old.end)].fill(0.0);
        entries[band.end.clamp(old.start, old.end)..old.end].fill(0.0);
        self.bands[row] = band;
    }
}

/// How many of `N` places `count` firings take: all, which the compiler can use, unless `N` is [`JOINT`].
#[inline]
pub(super) fn used<const N: usize>(count: usize) -> usize {
    if N < JOINT { N } else { count }
}

#[inline]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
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
            tape.floats(&mut self.covariance[row * self.stride..][band]);
        }
    }
}
