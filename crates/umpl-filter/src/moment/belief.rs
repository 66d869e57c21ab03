//! The joint law of the recent firings: a shape for each, and their covariances.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::block::{add_block, add_multiple};
use super::plan::{Plan, Slot};
use super::regression::{follow, remainder, temper};
use super::shape::Shape;
use super::tiles::{LANES, NEGLIGIBLE, Tiles, is_zero};
use crate::state::{Persist, Tape};

/// The most firings that one update conditions on.
pub(super) const JOINT: usize = 8;

/// An update of more rows than this is worth a search for those that it hardly moves.
const WIDE: usize = 512;

/// The covariance has a row for each firing that a place refers to. It has a column for each of
/// those, and for each passive quantity, which is only revised: a past firing, a delay.
#[derive(Debug)]
pub(super) struct Belief {
    /// By column. With `tiles` they are padded to whole blocks.
    pub(super) shapes: Vec<Shape>,
    rows: usize,
    /// The length of a row, in whole blocks.
    stride: usize,
    /// A small covariance, row by row. It is empty if there are `tiles`.
    whole: Vec<f64>,
    tiles: Option<Box<Tiles>>,
    /// The rows being worked on, and the columns outside which they count as zero.
    scratch: Vec<f64>,
    spans: Vec<Range<usize>>,
    /// The blocks in which an update moves some variance by more than a negligible share.
    strong: Vec<usize>,
}

impl Belief {
    pub(super) fn new(plan: &Plan) -> Self {
        Self::of_size(plan.columns.len(), plan.width(), plan.is_tiled())
    }

    fn of_size(rows: usize, width: usize, is_tiled: bool) -> Self {
        let stride = width.next_multiple_of(if is_tiled { LANES } else { 8 });
        Self {
            shapes: vec![Shape::EPSILON; if is_tiled { stride } else { width }],
            rows,
            stride,
            whole: vec![0.0; if is_tiled { 0 } else { rows * stride }],
            tiles: is_tiled.then(|| Box::new(Tiles::new(rows, width))),
            scratch: vec![0.0; JOINT * stride],
            spans: std::iter::once(0..width).collect(),
            strong: Vec::new(),
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.shapes.copy_from_slice(&other.shapes);
        self.whole.copy_from_slice(&other.whole);
        if let (Some(own), Some(theirs)) = (&mut self.tiles, &other.tiles) {
            own.copy_from(theirs);
        }
    }

    /// Whether more firings were correlated than there is room for.
    pub(super) fn is_full(&self) -> bool {
        self.tiles.as_ref().is_some_and(|tiles| tiles.is_full)
    }

    #[inline]
    pub(super) fn covariance(&self, a: Slot, b: Slot) -> f64 {
        match &self.tiles {
            None => self.whole[a.row * self.stride + b.column],
            Some(tiles) => tiles.get(a.row, b.column),
        }
    }

    /// The covariance of a firing with the sum of all, under these `weights` by column.
    pub(super) fn covariance_with_sum(&self, slot: Slot, weights: &[f64]) -> f64 {
        let Some(tiles) = &self.tiles else {
            return dot(&self.whole[slot.row * self.stride..], weights);
        };
        let tiles = tiles.row(slot.row);
        tiles
            .map(|(first, tile)| dot(tile, &weights[first..]))
            .sum()
    }

    /// Replaces a firing by one whose covariances are a weighted sum of those of others.
    #[inline(always)]
    pub(super) fn set(&mut self, plan: &Plan, slot: Slot, shape: Shape, terms: &[(Slot, f64)]) {
        self.shapes[slot.column] = shape;
        let set = match (&mut self.tiles, self.stride) {
            (Some(tiles), _) => return tiles.set(plan, &self.shapes, slot, terms),
            (_, 8) => Self::set_short::<8>,
            (_, 16) => Self::set_short::<16>,
            (_, 24) => Self::set_short::<24>,
            (_, 32) => Self::set_short::<32>,
            (_, 40) => Self::set_short::<40>,
            (_, 48) => Self::set_short::<48>,
            _ => Self::set_long,
        };
        set(self, plan, slot, shape.variance, terms);
    }

    #[inline(never)]
    fn set_short<const STRIDE: usize>(
        &mut self,
        plan: &Plan,
        slot: Slot,
        variance: f64,
        terms: &[(Slot, f64)],
    ) {
        let (rows, mut cross) = (self.whole.as_chunks_mut::<STRIDE>().0, [0.0; STRIDE]);
        for &(from, weight) in terms {
            add_block(&mut cross, weight, &rows[from.row]);
        }
        rows[slot.row] = cross;
        for (row, &column) in rows.iter_mut().zip(&plan.columns) {
            row[slot.column] = cross[column];
        }
        rows[slot.row][slot.column] = variance;
    }

    #[inline(never)]
    fn set_long(&mut self, plan: &Plan, slot: Slot, variance: f64, terms: &[(Slot, f64)]) {
        let (stride, cross) = (self.stride, &mut self.scratch[..self.stride]);
        cross.fill(0.0);
        dispatch!(Level::new(), _simd => for &(from, weight) in terms {
            add_multiple(cross, weight, &self.whole[from.row * stride..][..stride]);
        });
        cross[slot.column] = variance;
        self.whole[slot.row * stride..][..stride].copy_from_slice(cross);
        for (row, &column) in self.whole.chunks_exact_mut(stride).zip(&plan.columns) {
            row[slot.column] = cross[column];
        }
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

    /// Replaces a passive quantity by one whose covariances are a weighted sum of those of firings.
    pub(super) fn set_passive(
        &mut self,
        plan: &Plan,
        column: usize,
        shape: Shape,
        terms: &[(Slot, f64)],
    ) {
        self.shapes[column] = shape;
        if let Some(tiles) = &mut self.tiles {
            return tiles.set_passive(plan, column, terms);
        }
        for row in self.whole.chunks_exact_mut(self.stride) {
            let parts = terms.iter().map(|(from, weight)| weight * row[from.column]);
            row[column] = parts.sum();
        }
    }

    /// Adds to the covariance of a firing with a passive quantity, or with itself.
    pub(super) fn add_covariance(&mut self, slot: Slot, column: usize, amount: f64) {
        if amount != 0.0
            && let Some(entry) = self.entry(slot.row, column)
        {
            *entry += amount;
        }
    }

    /// Adds a multiple of a firing to a passive quantity.
    pub(super) fn add_to_passive(&mut self, plan: &Plan, column: usize, slot: Slot, weight: f64) {
        let passive = Slot { column, ..slot };
        let (added, cross) = (self.shapes[slot.column], self.covariance(slot, passive));
        let shape = &mut self.shapes[column];
        shape.mean += weight * added.mean;
        shape.variance =
            (shape.variance + weight * (2.0 * cross + weight * added.variance)).max(0.0);
        for (row, &own) in plan.columns.iter().enumerate() {
            let other = Slot { row, column: own };
            self.add_covariance(other, column, weight * self.covariance(other, slot));
        }
    }

    /// Becomes the mixture with another belief, which has this `share` in it.
    pub(super) fn merge(&mut self, plan: &Plan, other: &Self, share: f64) {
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
            }
        }
        for (own, theirs) in self.whole.iter_mut().zip(&other.whole) {
            *own += share * (theirs - *own);
        }
        if let (Some(own), Some(theirs)) = (&mut self.tiles, &other.tiles) {
            own.mix(theirs, share);
            let gaps = self.scratch[..self.stride].as_chunks::<LANES>().0;
            let moved = (0..gaps.len()).filter(|&block| !is_zero(&gaps[block]));
            own.blocks.clear();
            own.blocks.extend(moved);
            self.span_blocks();
        }
        self.subtract(plan, 1, &[[-share * (1.0 - share)]]);
        for (row, &column) in plan.columns.iter().enumerate() {
            self.match_variance(Slot { row, column });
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
        let scale = before.variance.recip();
        if !scale.is_finite() {
            return;
        }
        self.load(plan, &[slot]);
        for span in &self.spans {
            let columns = self.shapes[span.clone()].iter_mut().zip(span.clone());
            for ((shape, column), &cross) in columns.zip(&self.scratch[span.clone()]) {
                if cross != 0.0 && shape.variance > 0.0 {
                    let old = *shape;
                    follow(shape, cross, cross * scale, before, after);
                    temper(plan, column, old, shape);
                }
            }
        }
        let shrink = (before.variance - after.variance) * scale * scale;
        self.subtract(plan, 1, &[[shrink]]);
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
        self.load(plan, slots);
        for span in 0..self.spans.len() {
            for column in self.spans[span].clone() {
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
        }
        self.subtract(plan, count, shrink);
    }

    /// Copies rows to the scratch.
    #[inline(always)]
    fn load(&mut self, plan: &Plan, slots: &[Slot]) {
        let stride = self.stride;
        let Some(tiles) = &mut self.tiles else {
            for (i, slot) in slots.iter().enumerate() {
                self.scratch[i * stride..][..stride]
                    .copy_from_slice(&self.whole[slot.row * stride..][..stride]);
            }
            return;
        };
        tiles.load(plan, &self.shapes, slots, &mut self.scratch);
        self.span_blocks();
    }

    /// Sets the spans to the blocks that the tiles have in hand.
    #[inline(never)]
    fn span_blocks(&mut self) {
        let blocks = self.tiles.as_ref().map_or(&[][..], |tiles| &tiles.blocks);
        let runs = blocks.chunk_by(|a, b| a + 1 == *b);
        let end = |run: &[usize]| (run[0] + run.len()) * LANES;
        self.spans.clear();
        self.spans.extend(runs.map(|run| run[0] * LANES..end(run)));
    }

    #[inline(always)]
    fn gather<const N: usize>(&self, column: usize, count: usize) -> [f64; N] {
        let mut cross = [0.0; N];
        for (i, cross) in cross[..count].iter_mut().enumerate() {
            *cross = self.scratch[i * self.stride + column];
        }
        cross
    }

    /// Takes Cᵀ·`shrink`·C from the covariance, where C is the first `count` scratch rows.
    #[inline(always)]
    fn subtract<const N: usize>(&mut self, plan: &Plan, count: usize, shrink: &[[f64; N]; N]) {
        // The loops over the shortest rows unroll.
        let has_residue = match self.stride {
            _ if self.tiles.is_some() => self.subtract_tiled(plan, count, shrink),
            8 => self.subtract_whole(plan, 8, count, shrink),
            16 => self.subtract_whole(plan, 16, count, shrink),
            stride => self.subtract_whole(plan, stride, count, shrink),
        };
        if has_residue {
            // Left alone, the residue of an exact firing would be divided by in later updates.
            for span in 0..self.spans.len() {
                for row in plan.rows_in(self.spans[span].clone()) {
                    let column = plan.columns[row];
                    if self.shapes[column].variance == 0.0 {
                        self.set(plan, Slot { row, column }, self.shapes[column], &[]);
                    }
                }
            }
        }
    }

    /// Says whether a firing became exact.
    #[inline(always)]
    fn subtract_whole<const N: usize>(
        &mut self,
        plan: &Plan,
        stride: usize,
        count: usize,
        shrink: &[[f64; N]; N],
    ) -> bool {
        let mut has_residue = false;
        for (row, &column) in plan.columns.iter().enumerate() {
            let cross = &self.gather::<N>(column, count)[..count];
            if cross.iter().all(|&cross| cross == 0.0) {
                continue;
            }
            let entries = &mut self.whole[row * stride..][..stride];
            for (i, shrink) in shrink[..count].iter().enumerate() {
                let source = &self.scratch[i * stride..][..stride];
                add_multiple(entries, -dot(cross, shrink), source);
            }
            entries[column] = self.shapes[column].variance;
            has_residue |= entries[column] == 0.0;
        }
        has_residue
    }

    /// Likewise. A wide update of rank one leaves out the pairs of firings that it hardly moves, or
    /// the stamps on the branches of a fork would each cost the square of their number.
    #[inline(never)]
    fn subtract_tiled<const N: usize>(
        &mut self,
        plan: &Plan,
        count: usize,
        shrink: &[[f64; N]; N],
    ) -> bool {
        let Some(mut tiles) = self.tiles.take() else {
            return false;
        };
        let blocks = std::mem::take(&mut tiles.blocks);
        let is_strong = |column: usize| {
            let cross = self.scratch[column];
            let least = NEGLIGIBLE * NEGLIGIBLE * self.shapes[column].variance;
            (cross * shrink[0][0] * cross).abs() > least
        };
        let rows = self.spans.iter().map(|span| plan.rows_in(span.clone()));
        let is_wide = N == 1 && rows.map(|rows| rows.len()).sum::<usize>() > WIDE;
        if is_wide {
            let has_strong = |&&block: &&usize| (block * LANES..(block + 1) * LANES).any(is_strong);
            self.strong.clear();
            self.strong.extend(blocks.iter().filter(has_strong));
        }
        let mut has_residue = false;
        dispatch!(Level::new(), _simd => for span in &self.spans {
            for row in plan.rows_in(span.clone()) {
                let (column, count) = (plan.columns[row], used::<N>(count));
                let cross = &self.gather::<N>(column, count)[..count];
                if cross.iter().all(|&cross| cross == 0.0) {
                    continue;
                }
                let (slot, variance) = (Slot { row, column }, self.shapes[column].variance);
                let (factors, mut blocks) = (shrink.map(|shrink| -dot(cross, &shrink)), &blocks);
                if is_wide && self.strong.binary_search(&(column / LANES)).is_err() {
                    blocks = &self.strong;
                    tiles.entry(row, column).into_iter().for_each(|entry| *entry = variance);
                }
                tiles.add_rows((slot, variance), blocks, &factors[..count], &self.scratch);
                has_residue |= variance == 0.0;
            }
        });
        tiles.blocks = blocks;
        self.tiles = Some(tiles);
        has_residue
    }

    /// Gives a firing the variance of its shape.
    fn match_variance(&mut self, slot: Slot) {
        let variance = self.shapes[slot.column].variance;
        if let Some(entry) = self.entry(slot.row, slot.column) {
            *entry = variance;
        }
    }

    fn entry(&mut self, row: usize, column: usize) -> Option<&mut f64> {
        match &mut self.tiles {
            None => Some(&mut self.whole[row * self.stride + column]),
            Some(tiles) => tiles.entry(row, column),
        }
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

impl Clone for Belief {
    fn clone(&self) -> Self {
        let mut copy = Self::of_size(self.rows, self.shapes.len(), self.tiles.is_some());
        copy.copy_from(self);
        copy
    }
}

impl Persist for Belief {
    fn persist(&mut self, tape: &mut Tape) {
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
        tape.floats(&mut self.whole);
        if let Some(tiles) = &mut self.tiles {
            tiles.persist(tape);
        }
    }
}
