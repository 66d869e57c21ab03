//! A set of markings, packed into bits and shared as trees.
//!
//! A marking is the string of bits in which it differs from the initial one. A place gains a bit, at
//! the end of the string, when it first needs it, so nothing stored is ever packed again. The words of
//! the string are the leaves of a binary tree whose nodes are stored once each (Laarman, van de Pol
//! and Weber's tree compression). A firing changes few leaves, so a marking costs a few words however
//! many places there are.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// There is no number left for a node.
pub(super) struct Full;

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
    fn number(&mut self, node: u64) -> Result<u32, Full> {
        if self.numbers.len() == self.numbers.capacity() {
            self.make_room();
        }
        let stored = |&number: &u32| self.nodes[number as usize];
        let entry = (self.numbers).entry(hash(node), |n| stored(n) == node, |n| hash(stored(n)));
        match entry {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(free) => {
                let number = u32::try_from(self.nodes.len()).map_err(|_| Full)?;
                free.insert(number);
                self.nodes.push(node);
                Ok(number)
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
    /// The leaves in which the draft differs from the marking in view, by index, in order.
    draft: Vec<(usize, u64)>,
}

impl Store {
    pub(super) fn new(initial: &[u64]) -> Self {
        let mut store = Self {
            levels: vec![Level::counting(1, 0)],
            in_view: 0,
            positions: vec![Vec::new(); initial.len()],
            owners: Vec::new(),
            draft: Vec::new(),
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
            let before = self.draft.iter().rposition(|leaf| leaf.0 <= index);
            match before {
                Some(at) if self.draft[at].0 == index => self.draft[at].1 ^= mask,
                _ => {
                    let leaf = (index, self.levels[0].view[index] ^ mask);
                    self.draft.insert(before.map_or(0, |at| at + 1), leaf);
                }
            }
        }
    }

    /// Adds the draft, starts another, and says whether the marking was new.
    #[inline]
    pub(super) fn insert(&mut self) -> Result<bool, Full> {
        let (known, top) = (self.len(), self.levels.len() - 1);
        for height in 0..top {
            let mut parents = 0;
            for child in 0..self.draft.len() {
                let (index, node) = self.draft[child];
                let number = u64::from(self.levels[height].number(node)?);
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
            self.levels[top].number(root)?;
        }
        Ok(self.len() > known)
    }

    /// Gives a place all its bits up to `highest`.
    #[cold]
    fn widen(&mut self, place: usize, highest: usize) {
        for bit in self.positions[place].len()..=highest {
            if self.owners.len() == 64 * self.levels[0].view.len() {
                // Each tree becomes the left child of a new root, whose right child is all zeros.
                for level in &mut self.levels {
                    level.view.resize(2 * level.view.len(), 0);
                }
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
