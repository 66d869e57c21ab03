//! Many short lists in one stretch of memory.

use std::ops::Index;

/// Lists, by number. A run of a large net reads them at random, so they must fit in the cache.
#[derive(Clone, Debug)]
pub(crate) struct Lists<T> {
    items: Vec<T>,
    spans: Vec<(u32, u32)>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            spans: Vec::new(),
        }
    }
}

impl<T> Lists<T> {
    pub(crate) fn push(&mut self, list: impl IntoIterator<Item = T>) {
        let start = narrow(self.items.len());
        self.items.extend(list);
        self.spans.push((start, narrow(self.items.len())));
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, list: usize) -> &[T] {
        let (start, end) = self.spans[list];
        &self.items[start as usize..end as usize]
    }
}

/// An index of a node or an arc, in half the space.
pub(crate) fn narrow(index: usize) -> u32 {
    u32::try_from(index).expect("billions of arcs do not fit in memory")
}
