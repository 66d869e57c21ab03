//! A large covariance, of which only the tiles that are not zero are kept.
//!
//! Firings that lie far apart are nearly independent given the stamps between them. Their
//! covariances are dropped, so the work on a firing does not depend on the size of the graph.

use fearless_simd::{Level, dispatch};

use super::block::add_multiple;
use super::plan::{Plan, Slot};
use super::shape::Shape;
use crate::state::{Persist, Tape};

/// A tile is the part of a row in one block of this many columns. With a power of two, the entries
/// of a column would compete for a few lines of the cache.
pub(super) const LANES: usize = 24;

/// The most covariances that are kept: 2 GiB.
pub(super) const MAX_COVARIANCES: usize = 1 << 28;

/// A squared correlation below this is dropped.
const NEGLIGIBLE: f64 = 1e-6;

/// How many tiles of a block may lie idle before it is swept.
const SLACK: usize = 128;

type Tile = [f64; LANES];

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
    pool: Vec<Tile>,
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
        let tile = |at: usize| &self.pool[self.by_row[row][at].parts().1];
        let found = self.find(row, column / LANES);
        found.map_or(0.0, |at| tile(at)[column % LANES])
    }

    /// One entry, or `None` if there is no room for it.
    pub(super) fn entry(&mut self, row: usize, column: usize) -> Option<&mut f64> {
        let block = column / LANES;
        let tile = match self.find(row, block) {
            Ok(at) => self.by_row[row][at].parts().1,
            Err(at) => self.insert(row, at, block)?,
        };
        Some(&mut self.pool[tile][column % LANES])
    }

    /// Replaces a firing's row and column by a weighted sum of rows, less what is negligible.
    #[inline(never)]
    pub(super) fn set(&mut self, plan: &Plan, shapes: &[Shape], slot: Slot, terms: &[(Slot, f64)]) {
        let (variance, own) = (shapes[slot.column].variance, slot.column / LANES);
        self.sum(if variance > 0.0 { terms } else { &[] }, own);
        self.draft[own][slot.column % LANES] = variance;
        let (matters, draft) = (significance(shapes, slot), &mut self.draft);
        self.blocks.retain(|&block| {
            let is_kept = prune(plan, &mut draft[block], block, &matters, |_| ());
            if !is_kept {
                draft[block] = [0.0; LANES];
            }
            is_kept
        });
        self.write_row(slot.row);
        self.write_column(plan, slot.column);
        for index in 0..self.blocks.len() {
            let block = self.blocks[index];
            let (rows, draft) = (
                plan.rows_in(block * LANES..(block + 1) * LANES),
                self.draft.as_flattened(),
            );
            let left = plan.columns[rows.clone()].iter();
            if left.fold(0, |bits, &column| bits | draft[column].to_bits()) != 0 {
                rows.for_each(|row| self.take_from_draft(plan, row, slot.column));
            }
            self.draft[block] = [0.0; LANES];
        }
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
                draft[columns[row]] += weight * pool[tile][lane];
            }
        }
        self.write_column(plan, column);
        for (from, _) in terms {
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
    pub(super) fn trim(&mut self, plan: &Plan, shapes: &[Shape], slot: Slot) {
        let matters = significance(shapes, slot);
        for at in (0..self.by_row[slot.row].len()).rev() {
            let (block, tile) = self.by_row[slot.row][at].parts();
            let note = |row| self.others.push(row);
            if !prune(plan, &mut self.pool[tile], block, &matters, note) {
                self.remove(slot.row, at);
            }
        }
        while let Some(row) = self.others.pop() {
            if let Ok(at) = self.find(row, slot.column / LANES) {
                self.pool[self.by_row[row][at].parts().1][slot.column % LANES] = 0.0;
            }
        }
    }

    /// Takes the blocks of some rows in hand, and copies them to the rows of `scratch`.
    pub(super) fn load(&mut self, slots: &[Slot], scratch: &mut [f64], stride: usize) {
        self.unite(slots.iter().map(|slot| slot.row), None);
        for (slot, copy) in slots.iter().zip(scratch.chunks_mut(stride)) {
            let copy = copy.as_chunks_mut().0;
            for &block in &self.blocks {
                copy[block] = [0.0; LANES];
            }
            for (block, tile) in self.by_row[slot.row].iter().map(|at| at.parts()) {
                copy[block] = self.pool[tile];
            }
        }
    }

    /// Adds multiples of the rows of `scratch` to a row, within the blocks in hand.
    #[inline(always)]
    pub(super) fn add_rows(&mut self, row: usize, factors: &[f64], scratch: &[f64], stride: usize) {
        let (mut at, sources) = (0, scratch.as_chunks::<LANES>().0);
        for index in 0..self.blocks.len() {
            let (block, listings) = (self.blocks[index], &self.by_row[row]);
            while listings.get(at).is_some_and(|own| own.parts().0 < block) {
                at += 1;
            }
            let tile = match listings.get(at).map(|own| own.parts()) {
                Some((own, tile)) if own == block => Some(tile),
                _ => self.insert(row, at, block),
            };
            let Some(tile) = tile else { return };
            let sum = &mut self.pool[tile];
            for (i, &factor) in factors.iter().enumerate() {
                add_multiple(sum, factor, &sources[i * (stride / LANES) + block]);
            }
            at += 1;
        }
    }

    /// Moves every entry by this `share` of the way to that of another covariance.
    pub(super) fn mix(&mut self, other: &Self, share: f64) {
        self.is_full |= other.is_full;
        for entry in self.pool.as_flattened_mut() {
            *entry *= 1.0 - share;
        }
        for (row, listings) in other.by_row.iter().enumerate() {
            for (block, theirs) in listings.iter().map(|at| at.parts()) {
                let tile = match self.find(row, block) {
                    Ok(at) => Some(self.by_row[row][at].parts().1),
                    Err(at) => self.insert(row, at, block),
                };
                let Some(tile) = tile else { return };
                add_multiple(&mut self.pool[tile], share, &other.pool[theirs]);
            }
        }
    }

    /// Takes in hand the blocks that any of these rows has, and one more.
    fn unite(&mut self, rows: impl Iterator<Item = usize>, extra: Option<usize>) {
        let (mut first, mut end) = (usize::MAX, 0);
        let listings = rows.filter(|_| !self.is_full);
        let blocks = listings.flat_map(|row| &self.by_row[row]);
        blocks
            .map(|at| at.parts().0)
            .chain(extra)
            .for_each(|block| {
                self.marks[block / 64] |= 1 << (block % 64);
                (first, end) = (first.min(block / 64), end.max(block / 64 + 1));
            });
        self.blocks.clear();
        for word in first..end {
            let mut bits = std::mem::take(&mut self.marks[word]);
            while bits != 0 {
                self.blocks.push(64 * word + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }

    /// Drafts a weighted sum of rows, with one `extra` block in hand.
    fn sum(&mut self, terms: &[(Slot, f64)], extra: usize) {
        let terms = if self.is_full { &[] } else { terms };
        self.unite(terms.iter().map(|(from, _)| from.row), Some(extra));
        dispatch!(Level::new(), _simd => {
            for &(from, weight) in terms {
                for (block, tile) in self.by_row[from.row].iter().map(|at| at.parts()) {
                    add_multiple(&mut self.draft[block], weight, &self.pool[tile]);
                }
            }
        });
    }

    /// Replaces a row by the draft.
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
            self.pool[tile] = self.draft[block];
        }
    }

    /// Moves the draft into a column, as far as the rows have tiles there.
    fn write_column(&mut self, plan: &Plan, column: usize) {
        let (block, lane) = (column / LANES, column % LANES);
        let (pool, draft) = (&mut self.pool[..], self.draft.as_flattened_mut());
        let (columns, mut written) = (&plan.columns[..], 0);
        for (row, tile) in self.by_block[block].iter().map(|at| at.parts()) {
            let value = std::mem::take(&mut draft[columns[row]]);
            pool[tile][lane] = value;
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
            if is_zero(&self.pool[tile])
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
        self.by_row[row].binary_search_by_key(&block, |at| at.parts().0)
    }

    /// Gives a row a tile of zeros at this position in its list.
    #[inline(never)]
    fn insert(&mut self, row: usize, at: usize, block: usize) -> Option<usize> {
        let tile = self.free.pop().unwrap_or(self.pool.len());
        if tile == MAX_COVARIANCES / LANES {
            self.is_full = true;
            return None;
        } else if tile == self.pool.len() {
            self.pool.push([0.0; LANES]);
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
        self.pool[tile] = [0.0; LANES];
        self.free.push(tile);
    }
}

/// Whether a firing's covariance with a column is more than negligible.
#[inline(always)]
#[expect(clippy::needless_bitwise_bool, reason = "a branch is unpredictable")]
fn significance(shapes: &[Shape], slot: Slot) -> impl Fn(usize, f64) -> bool {
    let scale = shapes[slot.column].variance.recip();
    move |column, cross| {
        let variance = shapes.get(column).map_or(0.0, |shape| shape.variance);
        (cross * scale * cross > NEGLIGIBLE * variance) & (variance > 0.0)
    }
}

/// Zeroes a tile's negligible covariances with other firings, whose rows it notes, unless it is
/// strong at both ends. Says whether anything in it `matters`.
#[inline(always)]
fn prune(
    plan: &Plan,
    tile: &mut Tile,
    block: usize,
    matters: impl Fn(usize, f64) -> bool,
    mut note: impl FnMut(usize),
) -> bool {
    let (columns, mut is_kept) = (block * LANES..(block + 1) * LANES, false);
    let rows = plan.rows_in(columns.clone());
    let is_strong = |&column: &usize| matters(column, tile[column - columns.start]);
    if let [first, .., last] = &plan.columns[rows.clone()]
        && is_strong(first)
        && is_strong(last)
    {
        return true;
    }
    for (row, &column) in rows.clone().zip(&plan.columns[rows]) {
        let cross = &mut tile[column - columns.start];
        let is_strong = matters(column, *cross);
        if !is_strong && *cross != 0.0 {
            note(row);
        }
        // A mask, since a branch here is unpredictable.
        *cross = f64::from_bits(cross.to_bits() & u64::from(is_strong).wrapping_neg());
        is_kept |= is_strong;
    }
    is_kept
        || columns
            .zip(tile)
            .any(|(column, cross)| matters(column, *cross))
}

#[inline(always)]
pub(super) fn is_zero(tile: &Tile) -> bool {
    tile.iter().all(|&entry| entry == 0.0)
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
                let (mut block, mut values) =
                    own.map_or((0, [0.0; LANES]), |(block, tile)| (block, self.pool[tile]));
                tape.index(&mut block, self.by_block.len());
                tape.floats(&mut values);
                let vacant = copy.find(row, block).err();
                if let Some(tile) = vacant.and_then(|at| copy.insert(row, at, block)) {
                    copy.pool[tile] = values;
                }
            }
        }
        copy.is_full = self.is_full;
        tape.flag(&mut copy.is_full);
        *self = copy;
    }
}
