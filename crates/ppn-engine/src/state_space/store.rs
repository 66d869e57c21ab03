//! A set of markings, packed into bits and shared as trees.
//!
//! A marking is the string of bits in which it differs from the initial one. A place gains a bit, at
//! the end of the string, when it first needs it, so nothing stored is ever packed again. The words of
//! the string are the leaves of a binary tree whose nodes are stored once each (Laarman, van de Pol
//! and Weber's tree compression). A firing changes few leaves, so a marking costs a few words however
//! many places there are.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::lists::narrow;

/// The markings that are looked up together, so that their misses of the cache overlap.
const BATCH: usize = 32;

/// The nodes that each marking of the budget pays for, and those that any search has.
const NODES_EACH: usize = 12;
const MIN_NODES: usize = 1 << 23;

/// The most nodes, which leaves their numbers room for one more marking's successors.
const MAX_NODES: usize = 3 << 30;

/// How a marking was first reached: from which marking, by which transition.
type Origin = (u32, u32);

/// The distinct nodes at one height, numbered as they come. Node 0 is the word 0.
///
/// A leaf is 64 bits of a marking, and any other node is the numbers of its two children.
struct Level {
    nodes: Vec<u64>,
    numbers: HashTable<u32>,
    /// The nodes of the marking in view, from left to right.
    view: Vec<u64>,
}

fn hash(node: u64) -> u64 {
    let product = u128::from(node ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    #[expect(clippy::cast_possible_truncation, reason = "the halves are folded")]
    let folded = (product >> 64) as u64 ^ product as u64;
    folded.wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(26)
}

impl Level {
    /// The nodes from 0 to `count` − 1, with `in_view` in view.
    fn counting(count: usize, in_view: usize) -> Self {
        let mut level = Self {
            nodes: (0..count as u64).collect(),
            numbers: HashTable::new(),
            view: vec![in_view as u64],
        };
        level.make_room();
        level
    }

    /// The table's own growth would read the nodes at random, and keep the old table meanwhile.
    #[cold]
    fn make_room(&mut self) {
        self.numbers = HashTable::new();
        self.numbers = HashTable::with_capacity(2 * self.nodes.len());
        for (&node, number) in self.nodes.iter().zip(0..=u32::MAX) {
            let rehash = |&number: &u32| hash(self.nodes[number as usize]);
            self.numbers.insert_unique(hash(node), number, rehash);
        }
    }

    #[inline]
    fn number(&mut self, node: u64) -> u32 {
        if self.numbers.len() == self.numbers.capacity() {
            self.make_room();
        }
        let stored = |&number: &u32| self.nodes[number as usize];
        let entry = (self.numbers).entry(hash(node), |n| stored(n) == node, |n| hash(stored(n)));
        match entry {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(free) => {
                let number = narrow(self.nodes.len());
                free.insert(number);
                self.nodes.push(node);
                number
            }
        }
    }
}

/// Markings, numbered as they come from the initial one, 0. One of them is in view.
pub(super) struct Store {
    /// From the leaves up. The nodes of the last are the markings.
    levels: Vec<Level>,
    in_view: usize,
    /// Where in the string each place keeps its bits, from the lowest.
    positions: Vec<Vec<usize>>,
    /// The place and the value of each bit of the string.
    owners: Vec<(usize, u64)>,
    /// The leaves in which the draft differs from the marking in view, by index.
    draft: Vec<(usize, u64)>,
    /// For each leaf, the bits in which it does.
    flips: Vec<u64>,
    /// The roots of the drafts that have yet to be looked up.
    pending: Vec<(u64, Origin)>,
    /// For each marking but the first.
    origins: Vec<Origin>,
    /// One marking more than this is kept.
    budget: usize,
}

impl Store {
    pub(super) fn new(initial: &[u64], budget: usize) -> Self {
        let mut store = Self {
            levels: vec![Level::counting(1, 0)],
            in_view: 0,
            positions: vec![Vec::new(); initial.len()],
            owners: Vec::new(),
            draft: Vec::new(),
            flips: vec![0],
            pending: Vec::new(),
            origins: Vec::new(),
            budget,
        };
        // Places that are listed together tend to change together, so they share leaves.
        for (place, &tokens) in initial.iter().enumerate() {
            store.widen(place, tokens.max(1).ilog2() as usize);
        }
        store
    }

    pub(super) fn len(&self) -> usize {
        self.levels[self.levels.len() - 1].nodes.len()
    }

    /// Whether the markings are more than the budget, or take more memory than it pays for.
    pub(super) fn is_full(&self) -> bool {
        let nodes: usize = self.levels.iter().map(|level| level.nodes.len()).sum();
        let paid = self.budget.saturating_mul(NODES_EACH);
        self.len() > self.budget || nodes > paid.clamp(MIN_NODES, MAX_NODES)
    }

    /// The transitions that lead to a marking from the initial one, in order.
    pub(super) fn way_to(&self, mut marking: usize) -> Vec<usize> {
        let mut way = Vec::new();
        while marking > 0 {
            let (from, transition) = self.origins[marking - 1];
            way.push(transition as usize);
            marking = from as usize;
        }
        way.reverse();
        way
    }

    /// Brings a marking into view. `flip` is told each place and bit in which it differs from the
    /// last one.
    pub(super) fn view(&mut self, marking: usize, mut flip: impl FnMut(usize, u64)) {
        self.in_view = marking;
        self.descend(self.levels.len() - 1, 0, marking, &mut flip);
    }

    fn descend(
        &mut self,
        height: usize,
        index: usize,
        number: usize,
        flip: &mut impl FnMut(usize, u64),
    ) {
        let level = &mut self.levels[height];
        let node = level.nodes[number];
        let changed = node ^ std::mem::replace(&mut level.view[index], node);
        if height == 0 {
            for bit in ones(changed) {
                let (place, value) = self.owners[64 * index + bit];
                flip(place, value);
            }
            return;
        }
        for side in 0..2 {
            let half = |word: u64| (word >> (32 * side) & 0xffff_ffff) as usize;
            if half(changed) != 0 {
                self.descend(height - 1, 2 * index + side, half(node), flip);
            }
        }
    }

    /// Flips these bits of a place's tokens in the draft, which starts as the marking in view.
    #[inline]
    pub(super) fn flip(&mut self, place: usize, bits: u64) {
        for bit in ones(bits) {
            if bit >= self.positions[place].len() {
                self.widen(place, bit);
            }
            let position = self.positions[place][bit];
            let (index, mask) = (position / 64, 1 << (position % 64));
            if self.flips[index] == 0 {
                self.draft.push((index, self.levels[0].view[index]));
            }
            self.flips[index] |= mask;
        }
    }

    /// Takes the draft for what `transition` leads to, and starts another. It may wait for a
    /// [`flush`](Self::flush).
    #[inline]
    pub(super) fn insert(&mut self, transition: usize) {
        let top = self.levels.len() - 1;
        self.draft.sort_unstable_by_key(|&(index, _)| index);
        for (index, leaf) in &mut self.draft {
            *leaf ^= std::mem::take(&mut self.flips[*index]);
        }
        for height in 0..top {
            let mut parents = 0;
            for child in 0..self.draft.len() {
                let (index, node) = self.draft[child];
                let number = u64::from(self.levels[height].number(node));
                if parents == 0 || self.draft[parents - 1].0 != index / 2 {
                    self.draft[parents] = (index / 2, self.levels[height + 1].view[index / 2]);
                    parents += 1;
                }
                let (parent, shift) = (&mut self.draft[parents - 1].1, 32 * (index % 2));
                *parent = *parent & !(0xffff_ffff << shift) | number << shift;
            }
            self.draft.truncate(parents);
        }
        if let Some((_, root)) = self.draft.pop() {
            let origin = (narrow(self.in_view), narrow(transition));
            self.pending.push((root, origin));
            if self.pending.len() == BATCH {
                self.flush();
            }
        }
    }

    /// Adds the drafts that wait, if they are new.
    pub(super) fn flush(&mut self) {
        let top = self.levels.len() - 1;
        let roots = &mut self.levels[top];
        // This pass fetches the table's lines, and waits for none of them.
        for &(root, _) in &self.pending {
            std::hint::black_box(roots.numbers.find(hash(root), |_| true).copied());
        }
        for (root, origin) in self.pending.drain(..) {
            let known = roots.nodes.len();
            if known <= self.budget && roots.number(root) as usize == known {
                self.origins.push(origin);
            }
        }
    }

    /// Gives a place all its bits up to `highest`.
    #[cold]
    fn widen(&mut self, place: usize, highest: usize) {
        for bit in self.positions[place].len()..=highest {
            if self.owners.len() == 64 * self.levels[0].view.len() {
                self.flush();
                // Each tree becomes the left child of a new root, whose right child is all zeros.
                for level in &mut self.levels {
                    level.view.resize(2 * level.view.len(), 0);
                }
                self.flips.resize(2 * self.flips.len(), 0);
                self.levels.push(Level::counting(self.len(), self.in_view));
            }
            self.positions[place].push(self.owners.len());
            self.owners.push((place, 1 << bit));
        }
    }
}

/// The positions of the set bits, from the lowest.
#[inline]
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}
