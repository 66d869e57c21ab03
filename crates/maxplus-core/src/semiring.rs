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

    /// A ⊗ B for factors that fit, if the scalar knows a faster way than a term at a time.
    /// Products, powers and stars of dense matrices ask this first.
    #[inline]
    fn fast_product(_a: &Matrix<Self>, _b: &Matrix<Self>) -> Option<Matrix<Self>> {
        None
    }

    /// `c ← a ⊗ b` or `c ← c ⊕ a ⊗ b` on matrices stored by row. Only this crate can name `Shape`,
    /// and its scalars bring their kernels here, where they need no allocation.
    #[doc(hidden)]
    fn multiply(c: &mut [Self], a: &[Self], b: &[Self], shape: Shape) -> Result<(), Error> {
        product::plain(c, a, b, shape)
    }

    /// The outcome of a [star](Matrix::star) whose elimination met a walk above e from `node` to
    /// itself. A scalar overrides this to find the circuit, or to excuse its own rounding.
    ///
    /// # Errors
    /// By default, [`Error::PositiveCircuit`] with the node alone.
    fn diverged_star(_matrix: &Matrix<Self>, node: usize) -> Result<Matrix<Self>, Error> {
        Err(Error::PositiveCircuit {
            node,
            circuit: Vec::new(),
        })
    }
}
