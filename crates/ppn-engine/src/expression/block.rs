//! One value for each of a block of particles.

use std::ops::{Deref, DerefMut};

/// The most particles in a block: enough to hide the cost of decoding an instruction, and few
/// enough for a program's stack to stay in the first-level cache.
pub(crate) const BLOCK: usize = 1024;

/// [`BLOCK`] values, aligned so that no vector straddles two cache lines.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Block([f64; BLOCK]);

impl Default for Block {
    fn default() -> Self {
        Self([0.0; BLOCK])
    }
}

impl Deref for Block {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.0
    }
}

impl DerefMut for Block {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }
}
