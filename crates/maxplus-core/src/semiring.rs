use std::ops::{Add, Mul};

use crate::product::{self, Shape};
use crate::{Error, Matrix};

/// An idempotent semiring, with `+` for ⊕ and `*` for ⊗: what a [`Matrix`] or a
/// [`SparseMatrix`](crate::SparseMatrix) holds.
pub trait Semiring: Copy + PartialEq + Add<Output = Self> + Mul<Output = Self> {
    /// ε, which is neutral for ⊕ and absorbing for ⊗.
    const EPSILON: Self;

    /// e, which is neutral for ⊗.
    const UNIT: Self;

    /// ⊗, as the matrices compute it.
    ///
    /// # Errors
    /// [`Error::Overflow`], if the type cannot hold the result.
    #[inline]
    fn checked_product(self, other: Self) -> Result<Self, Error> {
        Ok(self * other)
    }

    /// `c ← a ⊗ b` or `c ← c ⊕ a ⊗ b` on matrices stored by row. A scalar overrides this to bring its own kernel.
    #[doc(hidden)]
    fn multiply(c: &mut [Self], a: &[Self], b: &[Self], shape: Shape) -> Result<(), Error> {
        product::plain(c, a, b, shape)
    }

    /// The outcome of a star whose elimination met a walk above e from `node` to itself. A scalar
    /// overrides this to find the circuit.
    #[doc(hidden)]
    fn diverged_star(_: &Matrix<Self>, node: usize) -> Result<Matrix<Self>, Error> {
        Err(Error::PositiveCircuit {
            node,
            circuit: Vec::new(),
        })
    }
}
