//! A large covariance, of which only the tiles that are not zero are kept.
//!
//! Firings that lie far apart are nearly independent given the stamps between them. Their
//! covariances are dropped, so the work on a firing does not depend on the size of the graph.

use fearless_simd::{Level, dispatch};

use super::block::add_multiple;
use super::bound::Bound;
use super::plan::{Plan, Slot};
use super::shape::Shape;
use crate::state::{Persist, Tape};

/// A tile is the part of a row in one block of this many columns. With a power of two, the entries
/// of a column would compete for a few lines of the cache.
pub(super) const LANES: usize = 24;

/// The most covariances that are kept: 2 GiB.
pub(super) const MAX_COVARIANCES: usize = 1 << 28;

/// A covariance below this share of both variances is dropped. A slight correlation would not be
/// enough, since a later stamp can take away nearly all of the greater variance.
pub(super) const NEGLIGIBLE: f64 = 1e-3;

/// How many tiles of a block may lie idle before it is swept.
const SLACK: usize = 128;

type Tile = [f64; LANES];

/// A tile that fills whole lines of the cache.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Aligned(Tile);

/// A tile as a row or a block lists it: under its block or its row, with its position in the pool.
#[derive(Clone, Copy, Debug)]
struct Listing {
    key: u32,
    tile: u32,
}

impl Listing {
    #[expect(clippy::cast_possible_truncation, reason = "the limits are lower")]
    fn new(key: usize, tile: usize) -> Self {
        Self {
            key: key as u32,
            tile: tile as u32,
        }
    }

    #[inline(always)]
    fn parts(self) -> (usize, usize) {
        (self.key as usize, self.tile as usize)
    }
}

#[derive(Debug)]
pub(super) struct Tiles {
    pool: Vec<Aligned>,
    /// The tiles of the pool that are in no row. They are zero.
    free: Vec<usize>,
    /// Each in the order of its blocks.
    by_row: Vec<Vec<Listing>>,
    by_block: Vec<Vec<Listing>>,
    /// Whether a tile was refused for want of room. The covariance is then of no use.
    pub(super) is_full: bool,
    /// The blocks in hand, in order.
    pub(super) blocks: Vec<usize>,
    /// The row in hand. Between calls it is zero.
    draft: Vec<Tile>,
    /// A bit for each block, likewise.
    marks: Vec<u64>,
    /// The rows that are yet to be visited.
    others: Vec<usize>,
}

impl Tiles {
    pub(super) fn new(rows: usize, width: usize) -> Self {
        let blocks = width.div_ceil(LANES);
        Self {
            pool: Vec::new(),
            free: Vec::new(),
            by_row: vec![Vec::new(); rows],
            by_block: vec![Vec::new(); blocks],
            is_full: false,
            blocks: Vec::new(),
            draft: vec![[0.0; LANES]; blocks],
            marks: vec![0; blocks.div_ceil(64)],
            others: Vec::new(),
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.pool.clone_from(&other.pool);
        self.free.clone_from(&other.free);
        self.by_row.clone_from(&other.by_row);
        self.by_block.clone_from(&other.by_block);
        self.is_full = other.is_full;
    }

    #[inline(never)]
    pub(super) fn get(&self, row: usize, column: usize) -> f64 {
        let tile = |at: usize| &self.pool[self.by_row[row][at].parts().1].0;
        let found = self.find(row, column / LANES);
        found.map_or(0.0, |at| tile(at)[column % LANES])
    }

    /// The tiles of a row, each with its first column.
    pub(super) fn row(&self, row: usize) -> impl Iterator<Item = (usize, &Tile)> {
        let listings = self.by_row[row].iter().map(|at| at.parts());
        listings.map(|(block, tile)| (block * LANES, &self.pool[tile].0))
    }

    /// One entry, or `None` if there is no room for it.
    pub(super) fn entry(&mut self, row: usize, column: usize) -> Option<&mut f64> {
        let block = column / LANES;
        let tile = match self.find(row, block) {
            Ok(at) => self.by_row[row][at].parts().1,
            Err(at) => self.insert(row, at, block)?,
        };
        Some(&mut self.pool[tile].0[column % LANES])
    }

    /// Replaces a firing's row and column by a weighted sum of rows, less what is negligible.
    #[inline(never)]
    pub(super) fn set(&mut self, plan: &Plan, shapes: &[Shape], slot: Slot, terms: &[(Slot, f64)]) {
        let (variance, own) = (shapes[slot.column].variance, slot.column / LANES);
        let is_alone = self.is_full || variance == 0.0;
        let terms = if is_alone { &[] } else { terms };
        dispatch!(Level::new(), _simd => {
            self.unite(terms.iter().map(|(from, _)| from.row), Some(own));
            let (pool, draft) = (&self.pool[..], &mut self.draft[..]);
            for &(from, weight) in terms {
                for (block, tile) in self.by_row[from.row].iter().map(|at| at.parts()) {
                    add_multiple(&mut draft[block], weight, &pool[tile].0);
                }
            }
            draft[own][slot.column % LANES] = variance;
            let (shapes, mut kept) = (shapes.as_chunks().0, 0);
            for index in 0..self.blocks.len() {
                let block = self.blocks[index];
                self.blocks[kept] = block;
                kept += usize::from(prune(&mut draft[block], &shapes[block], variance));
            }
            self.blocks.truncate(kept);
            self.write_row(slot.row);
            self.write_column(plan, slot.column);
            for index in 0..kept {
                let block = self.blocks[index];
                let rows = plan.rows_in(block * LANES..(block + 1) * LANES);
                let (left, draft) = (plan.columns[rows.clone()].iter(), self.draft.as_flattened());
                // Most often every row had a tile for the column, and nothing is left.
                let bits = |bits, &column: &usize| bits | draft[column].to_bits();
                if !is_zero(&self.draft[block]) && left.fold(0, bits) != 0 {
                    rows.for_each(|row| self.take_from_draft(plan, row, slot.column));
                }
                self.draft[block] = [0.0; LANES];
            }
        });
    }

    /// Replaces a column that has no row by a weighted sum of rows.
    pub(super) fn set_passive(&mut self, plan: &Plan, column: usize, terms: &[(Slot, f64)]) {
        // A column is quicker to read than its row, which is mostly passive.
        let terms = if self.is_full { &[] } else { terms };
        let (pool, columns) = (&self.pool[..], &plan.columns[..]);
        for &(from, weight) in terms {
            let (draft, lane) = (self.draft.as_flattened_mut(), from.column % LANES);
            for (row, tile) in self.by_block[from.column / LANES]
                .iter()
                .map(|at| at.parts())
            {
                draft[columns[row]] += weight * pool[tile].0[lane];
            }
        }
        self.write_column(plan, column);
        let is_apart = |term: &&(Slot, f64)| term.0.column / LANES != column / LANES;
        for (from, _) in terms.iter().filter(is_apart) {
            let (holders, draft) = (
                &self.by_block[from.column / LANES],
                self.draft.as_flattened(),
            );
            let rows = holders.iter().map(|at| at.parts().0);
            self.others
                .extend(rows.filter(|&row| draft[columns[row]] != 0.0));
            while let Some(row) = self.others.pop() {
                self.take_from_draft(plan, row, column);
            }
        }
    }

    /// Drops what is negligible from a firing's row and column.
    #[inline(always)]
    fn trim(&mut self, plan: &Plan, shapes: &[Shape], slot: Slot) {
        let (variance, shapes) = (shapes[slot.column].variance, shapes.as_chunks().0);
        for at in (0..self.by_row[slot.row].len()).rev() {
            let (block, tile) = self.by_row[slot.row][at].parts();
            let (old, new) = (self.pool[tile].0, &mut self.pool[tile].0);
            let is_kept = prune(new, &shapes[block], variance);
            for row in plan.rows_in(block * LANES..(block + 1) * LANES) {
                let lane = plan.columns[row] - block * LANES;
                if old[lane].abs() > new[lane].abs() {
                    self.others.push(row);
                }
            }
            if !is_kept {
                self.remove(slot.row, at);
            }
        }
        while let Some(row) = self.others.pop() {
            if let Ok(at) = self.find(row, slot.column / LANES) {
                self.pool[self.by_row[row][at].parts().1].0[slot.column % LANES] = 0.0;
            }
        }
    }

    /// Takes the blocks of some rows in hand, and copies them to the rows of `scratch`.
    #[inline(never)]
    pub(super) fn load(
        &mut self,
        plan: &Plan,
        shapes: &[Shape],
        slots: &[Slot],
        scratch: &mut [f64],
    ) {
        dispatch!(Level::new(), _simd => {
            // Left in, the faint traces of one update would be handed on by the next, down a whole line.
            for &slot in slots {
                self.trim(plan, shapes, slot);
            }
            self.unite(slots.iter().map(|slot| slot.row), None);
            for (slot, copy) in slots.iter().zip(scratch.chunks_mut(shapes.len())) {
                let copy = copy.as_chunks_mut().0;
                for &block in &self.blocks {
                    copy[block] = [0.0; LANES];
                }
                for (block, tile) in self.by_row[slot.row].iter().map(|at| at.parts()) {
                    copy[block] = self.pool[tile].0;
                }
            }
        });
    }

    /// Adds multiples of the rows of `scratch` to a firing's row, within these `blocks`, and gives
    /// it a new variance.
    #[inline(always)]
    pub(super) fn add_rows(
        &mut self,
        (slot, variance): (Slot, f64),
        blocks: &[usize],
        factors: &[f64],
        scratch: &[f64],
    ) {
        let (mut at, sources, stride) = (0, scratch.as_chunks::<LANES>().0, self.draft.len());
        for &block in blocks {
            let listings = &self.by_row[slot.row];
            while listings.get(at).is_some_and(|own| own.parts().0 < block) {
                at += 1;
            }
            let tile = match listings.get(at).map(|own| own.parts()) {
                Some((own, tile)) if own == block => Some(tile),
                _ => self.insert(slot.row, at, block),
            };
            let Some(tile) = tile else { return };
            let sum = &mut self.pool[tile].0;
            for (i, &factor) in factors.iter().enumerate() {
                add_multiple(sum, factor, &sources[i * stride + block]);
            }
            if block == slot.column / LANES {
                sum[slot.column % LANES] = variance;
            }
            at += 1;
        }
    }

    /// Moves every entry by this `share` of the way to that of another covariance.
    pub(super) fn mix(&mut self, other: &Self, share: f64) {
        self.is_full |= other.is_full;
        for entry in self.pool.iter_mut().flat_map(|tile| &mut tile.0) {
            *entry *= 1.0 - share;
        }
        for (row, listings) in other.by_row.iter().enumerate() {
            for (block, theirs) in listings.iter().map(|at| at.parts()) {
                let tile = match self.find(row, block) {
                    Ok(at) => Some(self.by_row[row][at].parts().1),
                    Err(at) => self.insert(row, at, block),
                };
                let Some(tile) = tile else { return };
                add_multiple(&mut self.pool[tile].0, share, &other.pool[theirs].0);
            }
        }
    }

    /// Takes in hand the blocks that any of these rows has, and one more.
    #[inline(always)]
    fn unite(&mut self, rows: impl Iterator<Item = usize>, extra: Option<usize>) {
        let (mut first, mut end, marks) = (usize::MAX, 0, &mut self.marks[..]);
        let mut mark = |word: usize, bits: u64| {
            marks[word] |= bits;
            (first, end) = (first.min(word), end.max(word + 1));
        };
        for row in rows.filter(|_| !self.is_full) {
            for run in self.by_row[row].chunk_by(|a, b| a.key / 64 == b.key / 64) {
                let bits = run.iter().fold(0, |bits, at| bits | 1 << (at.key % 64));
                mark(run[0].parts().0 / 64, bits);
            }
        }
        if let Some(block) = extra {
            mark(block / 64, 1 << (block % 64));
        }
        self.blocks.clear();
        for word in first..end {
            let mut bits = std::mem::take(&mut self.marks[word]);
            while bits != 0 {
                self.blocks.push(64 * word + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }

    /// Replaces a row by the draft.
    #[inline(always)]
    fn write_row(&mut self, row: usize) {
        for at in 0..=self.blocks.len() {
            let block = self.blocks.get(at).copied().unwrap_or(usize::MAX);
            while (self.by_row[row].get(at)).is_some_and(|own| own.parts().0 < block) {
                self.remove(row, at);
            }
            let tile = match self.by_row[row].get(at).map(|own| own.parts()) {
                Some((own, tile)) if own == block => Some(tile),
                _ if block == usize::MAX => None,
                _ => self.insert(row, at, block),
            };
            let Some(tile) = tile else { return };
            self.pool[tile].0 = self.draft[block];
        }
    }

    /// Moves the draft into a column, as far as the rows have tiles there.
    fn write_column(&mut self, plan: &Plan, column: usize) {
        let (block, lane) = (column / LANES, column % LANES);
        let (pool, draft) = (&mut self.pool[..], self.draft.as_flattened_mut());
        let (columns, mut written) = (&plan.columns[..], 0);
        for (row, tile) in self.by_block[block].iter().map(|at| at.parts()) {
            let value = std::mem::take(&mut draft[columns[row]]);
            pool[tile].0[lane] = value;
            written += usize::from(value.to_bits() != 0);
        }
        if self.by_block[block].len() > 2 * written + SLACK {
            self.sweep(block);
        }
    }

    /// Frees the tiles of a block that have become zero, as those of old firings in a long ring do.
    #[inline(never)]
    fn sweep(&mut self, block: usize) {
        // Backwards, since a removal moves the last listing.
        for index in (0..self.by_block[block].len()).rev() {
            let (row, tile) = self.by_block[block][index].parts();
            if is_zero(&self.pool[tile].0)
                && let Ok(at) = self.find(row, block)
            {
                self.by_row[row].remove(at);
                self.by_block[block].swap_remove(index);
                self.free.push(tile);
            }
        }
    }

    /// Moves what is left of the draft for one row into a column.
    #[inline(always)]
    fn take_from_draft(&mut self, plan: &Plan, row: usize, column: usize) {
        let value = std::mem::take(&mut self.draft.as_flattened_mut()[plan.columns[row]]);
        if value != 0.0
            && let Some(entry) = self.entry(row, column)
        {
            *entry = value;
        }
    }

    /// Where a row lists a block, or where it would.
    #[inline]
    fn find(&self, row: usize, block: usize) -> Result<usize, usize> {
        // Most rows have no gap.
        let (listings, key) = (&self.by_row[row], |at: &Listing| at.parts().0);
        let guess = block.wrapping_sub(listings.first().map_or(0, key));
        if listings.get(guess).map(key) == Some(block) {
            return Ok(guess);
        }
        listings.binary_search_by_key(&block, key)
    }

    /// Gives a row a tile of zeros at this position in its list.
    #[inline(never)]
    fn insert(&mut self, row: usize, at: usize, block: usize) -> Option<usize> {
        let tile = self.free.pop().unwrap_or(self.pool.len());
        if tile == MAX_COVARIANCES / LANES {
            self.is_full = true;
            return None;
        } else if tile == self.pool.len() {
            self.pool.push(Aligned::default());
        }
        self.by_row[row].insert(at, Listing::new(block, tile));
        self.by_block[block].push(Listing::new(row, tile));
        Some(tile)
    }

    fn remove(&mut self, row: usize, at: usize) {
        let (block, tile) = self.by_row[row].remove(at).parts();
        let holders = &mut self.by_block[block];
        if let Some(index) = holders.iter().rposition(|at| at.parts().0 == row) {
            holders.swap_remove(index);
        }
        self.pool[tile].0 = [0.0; LANES];
        self.free.push(tile);
    }
}

/// Zeroes the negligible covariances of a firing of this `variance`, and says whether any is left.
/// It has no branch, so that it runs on vectors.
#[inline(always)]
#[expect(clippy::needless_bitwise_bool, reason = "a branch is unpredictable")]
fn prune(tile: &mut Tile, shapes: &[Shape; LANES], variance: f64) -> bool {
    let mut left = [0; 4];
    let quads = tile.as_chunks_mut::<4>().0.iter_mut();
    for (quad, shapes) in quads.zip(shapes.as_chunks::<4>().0) {
        let (mut pruned, limits) = (*quad, shapes.map(|shape| shape.variance));
        for ((cross, limit), left) in pruned.iter_mut().zip(limits).zip(&mut left) {
            let least = NEGLIGIBLE * limit.at_most(variance);
            let matters = (cross.abs() > least) & (least > 0.0);
            // Adding 0 keeps the choice from becoming a masked store, which is slow.
            *cross = if matters { *cross + 0.0 } else { 0.0 };
            *left |= cross.to_bits();
        }
        *quad = pruned;
    }
    left != [0; 4]
}

#[inline(always)]
pub(super) fn is_zero(tile: &Tile) -> bool {
    // The shift drops the sign.
    tile.iter().fold(0, |bits, entry| bits | entry.to_bits()) << 1 == 0
}

impl Persist for Tiles {
    fn persist(&mut self, tape: &mut Tape) {
        let width = self.by_block.len() * LANES;
        let mut copy = Self::new(self.by_row.len(), width);
        for (row, listings) in self.by_row.iter().enumerate() {
            let mut count = listings.len();
            tape.index(&mut count, self.by_block.len() + 1);
            for at in 0..count {
                let own = listings.get(at).map(|own| own.parts());
                let (mut block, mut values) = own.map_or((0, [0.0; LANES]), |(block, tile)| {
                    (block, self.pool[tile].0)
                });
                tape.index(&mut block, self.by_block.len());
                tape.floats(&mut values);
                let vacant = copy.find(row, block).err();
                if let Some(tile) = vacant.and_then(|at| copy.insert(row, at, block)) {
                    copy.pool[tile].0 = values;
                }
            }
        }
        copy.is_full = self.is_full;
        tape.flag(&mut copy.is_full);
        *self = copy;
    }
}
