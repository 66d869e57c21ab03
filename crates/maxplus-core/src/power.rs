//! Powers of matrices.

use crate::error::order_of;
use crate::{Error, Matrix, Semiring, SparseMatrix};

impl<S: Semiring> Matrix<S> {
    /// Aᵏ, whose entry (i, j) is the greatest weight of a walk of k arcs from j to i. A⁰ is the
    /// identity.
    ///
    /// Costs at most 2 log₂ k products.
    ///
    /// # Errors
    /// The matrix must be square, and no weight may overflow.
    pub fn power(&self, k: u64) -> Result<Self, Error> {
        let order = order_of(self.shape())?;
        Ok(by_squaring(self, k, Self::product)?.unwrap_or_else(|| Self::identity(order)))
    }
}

impl<S: Semiring> SparseMatrix<S> {
    /// Aᵏ, as [`Matrix::power`].
    ///
    /// # Errors
    /// The matrix must be square, no weight may overflow, and the result must fit.
    pub fn power(&self, k: u64) -> Result<Self, Error> {
        let order = order_of(self.shape())?;
        by_squaring(self, k, Self::product)?.map_or_else(|| Self::identity(order), Ok)
    }
}

/// The k-th power, or `None` for k = 0. No power above the k-th is formed, since it could overflow.
pub(crate) fn by_squaring<T: Clone, E>(
    base: &T,
    k: u64,
    times: impl Fn(&T, &T) -> Result<T, E>,
) -> Result<Option<T>, E> {
    let Some(bits) = k.checked_ilog2() else {
        return Ok(None);
    };
    let mut power = base.clone();
    for bit in (0..bits).rev() {
        power = times(&power, &power)?;
        if k >> bit & 1 == 1 {
            power = times(&power, base)?;
        }
    }
    Ok(Some(power))
}
