//! Indices that are noted now, to be seen to later.

/// A set of indices in the order in which they came. Its cost does not depend on those it lacks.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    marked: Vec<usize>,
    is_marked: Vec<bool>,
    taken: Vec<usize>,
}

impl Marks {
    #[inline]
    pub(super) fn mark(&mut self, index: usize) {
        if index >= self.is_marked.len() {
            self.is_marked.resize(index + 1, false);
        }
        if !std::mem::replace(&mut self.is_marked[index], true) {
            self.marked.push(index);
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.marked.is_empty()
    }

    #[inline]
    pub(super) fn marked(&self) -> &[usize] {
        &self.marked
    }

    pub(super) fn sort(&mut self) {
        self.marked.sort_unstable();
    }

    /// Empties the set, and gives the number of indices that are now [`taken`](Self::taken).
    /// They can be marked again while they are gone through.
    #[inline]
    pub(super) fn take(&mut self) -> usize {
        std::mem::swap(&mut self.marked, &mut self.taken);
        self.marked.clear();
        for &index in &self.taken {
            self.is_marked[index] = false;
        }
        self.taken.len()
    }

    #[inline]
    pub(super) fn taken(&self, position: usize) -> usize {
        self.taken[position]
    }
}
