use std::ops::{Add, Mul};

/// An idempotent semiring, with `+` for ⊕ and `*` for ⊗: what a [`Matrix`](crate::Matrix) holds.
pub trait Semiring: Copy + PartialEq + Add<Output = Self> + Mul<Output = Self> {
    /// ε, which is neutral for ⊕ and absorbing for ⊗.
    const EPSILON: Self;

    /// e, which is neutral for ⊗.
    const UNIT: Self;

    /// `c ← c ⊕ a ⊗ b` on matrices stored by row, none of them empty, where `a` has `inner`
    /// columns. A scalar overrides this to bring its own kernel.
    #[doc(hidden)]
    fn accumulate_product(c: &mut [Self], a: &[Self], b: &[Self], inner: usize) {
        let columns = b.len() / inner;
        for (c_row, a_row) in c.chunks_exact_mut(columns).zip(a.chunks_exact(inner)) {
            for (&a, b_row) in a_row.iter().zip(b.chunks_exact(columns)) {
                for (c, &b) in c_row.iter_mut().zip(b_row) {
                    *c = *c + a * b;
                }
            }
        }
    }
}
