//! Texts that come again and again in a table that is read whole, each with a number.

use indexmap::IndexSet;

use crate::text::over_limit;

/// How many may differ.
const MAX_TEXTS: usize = 4_000_000;

/// Their length together.
const MAX_TEXT_BYTES: usize = 128 << 20;

#[derive(Default)]
pub(crate) struct Texts {
    pub(crate) set: IndexSet<String>,
    last: usize,
    bytes: usize,
}

impl Texts {
    /// They are numbered from 0, in the order in which they first come.
    pub(crate) fn number(&mut self, text: &str) -> usize {
        // Files repeat a text, or go round the same ones, so most need no hashing.
        let mut near = [self.last, self.last + 1].into_iter();
        let is_it = |&index: &usize| self.set.get_index(index).is_some_and(|known| known == text);
        let known = near.find(is_it).or_else(|| self.set.get_index_of(text));
        self.last = known.unwrap_or_else(|| {
            self.bytes += text.len();
            self.set.insert_full(text.into()).0
        });
        self.last
    }

    /// The cause of an error, once these `things` are past a limit.
    #[inline]
    pub(crate) fn check(&self, things: &str) -> Result<(), String> {
        if self.set.len() > MAX_TEXTS {
            Err(over_limit(MAX_TEXTS, things))
        } else if self.bytes > MAX_TEXT_BYTES {
            Err(over_limit(
                MAX_TEXT_BYTES >> 20,
                &format!("MiB of {things}"),
            ))
        } else {
            Ok(())
        }
    }
}
