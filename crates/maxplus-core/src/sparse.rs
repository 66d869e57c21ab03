//! Matrices that store only their arcs.

use std::ops::Range;

use crate::error::{check_length, check_shapes, check_size, dense_size};
use crate::grouping::grouped_into;
use crate::{Error, Matrix, MaxPlus, Semiring};

/// A matrix over a [`Semiring`] that stores only the entries other than ε, row by row.
///
/// Entry (i, j) is the weight of the arc from j to i, as in a [`Matrix`]. A weight of 0 is an arc
/// like any other. Memory is linear in the rows and the arcs, of which there can be 2²⁸ each.
///
/// ```
/// use maxplus_core::{MaxPlus, SparseMatrix};
///
/// // Task 1 follows task 0 after 3 days, and task 2 follows task 1 at once.
/// let a: SparseMatrix = SparseMatrix::from_entries(3, 3, [(1, 0, 3.0), (2, 1, 0.0)])?;
/// let release = [MaxPlus::new(1.0)?, MaxPlus::EPSILON, MaxPlus::EPSILON];
/// assert_eq!(a.least_solution(&release)?[2].get(), 4.0);
/// # Ok::<(), maxplus_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SparseMatrix<S = MaxPlus> {
    columns: usize,
    /// Where each row starts in `indices` and `values`, and where the last one ends.
    pub(crate) starts: Vec<usize>,
    /// The column of each entry, ascending within a row.
    pub(crate) indices: Vec<u32>,
    pub(crate) values: Vec<S>,
}

impl<S: Semiring> SparseMatrix<S> {
    /// The matrix with these (row, column, value) entries, in any order. Entries at one position
    /// are joined by ⊕, as parallel arcs are.
    ///
    /// # Errors
    /// NaN, a position outside the matrix and a size past the limit are refused.
    pub fn from_entries<T>(
        rows: usize,
        columns: usize,
        entries: impl IntoIterator<Item = (usize, usize, T)>,
    ) -> Result<Self, Error>
    where
        T: TryInto<S>,
        Error: From<T::Error>,
    {
        check_size(rows.max(columns) as u64)?;
        let mut listed = Vec::new();
        for (row, column, value) in entries {
            if row >= rows || column >= columns {
                return Err(Error::OutsideMatrix {
                    position: (row, column),
                    shape: (rows, columns),
                });
            }
            let value = value
                .try_into()
                .map_err(|cause| Error::from(cause).at((row, column)))?;
            listed.push((index(row), index(column), value));
            check_size(listed.len() as u64)?;
        }
        let unsorted = Self::bucketed(rows, columns, listed.iter().copied());
        drop(listed);
        Self::from_rows(rows, columns, |i, row| {
            unsorted.row(i).for_each(|(j, value)| row.add(j, value));
            Ok(())
        })
    }

    /// The identity: e on the diagonal.
    ///
    /// # Errors
    /// An order past the limit is refused.
    pub fn identity(order: usize) -> Result<Self, Error> {
        Self::from_entries(order, order, (0..order).map(|i| (i, i, S::UNIT)))
    }

    /// The number of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.starts.len() - 1, self.columns)
    }

    /// The (row, column, value) of each entry other than ε, row after row.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, S)> + Clone {
        (0..self.shape().0).flat_map(|i| self.row(i).map(move |(j, value)| (i, j, value)))
    }

    /// The number of entries other than ε.
    pub fn arc_count(&self) -> usize {
        self.values.len()
    }

    /// Entry (row, column), or `None` outside the matrix.
    pub fn get(&self, row: usize, column: usize) -> Option<S> {
        (row < self.shape().0 && column < self.columns).then(|| {
            let span = self.span(row);
            let found = self.indices[span.clone()].binary_search(&index(column));
            found.map_or(S::EPSILON, |offset| self.values[span.start + offset])
        })
    }

    /// The matrix of `f` applied to each entry other than ε.
    pub fn map<T: Semiring>(&self, mut f: impl FnMut(S) -> T) -> SparseMatrix<T> {
        let mut image = SparseMatrix::without_rows(self.columns);
        for i in 0..self.shape().0 {
            image.push_row(self.row(i).map(|(j, value)| (j, f(value))));
        }
        image
    }

    /// The transpose.
    #[must_use]
    pub fn transpose(&self) -> Self {
        let swapped = self.entries().map(|(i, j, v)| (index(j), index(i), v));
        Self::bucketed(self.columns, self.shape().0, swapped)
    }

    /// A ⊕ B, entry by entry.
    ///
    /// # Errors
    /// The shapes must be equal, and the result must fit.
    pub fn sum(&self, other: &Self) -> Result<Self, Error> {
        let (left, right) = (self.shape(), other.shape());
        check_shapes("sum", left, right, left == right)?;
        Self::from_rows(left.0, left.1, |i, row| {
            let both = self.row(i).chain(other.row(i));
            both.for_each(|(j, value)| row.add(j, value));
            Ok(())
        })
    }

    /// A ⊗ B, by Gustavson's method, at a cost in proportion to the pairs of arcs that meet.
    ///
    /// # Errors
    /// A must have as many columns as B has rows, no weight may overflow, and the result must fit.
    pub fn product(&self, other: &Self) -> Result<Self, Error> {
        let (left, right) = (self.shape(), other.shape());
        check_shapes("product", left, right, left.1 == right.0)?;
        let longest = |i| self.row(i).map(|(k, _)| other.span(k).len() as u64).max();
        check_size((0..left.0).filter_map(longest).sum())?;
        Self::from_rows(left.0, right.1, |i, row| {
            for (k, a) in self.row(i) {
                for (j, b) in other.row(k) {
                    row.add(j, a.checked_product(b)?);
                }
            }
            Ok(())
        })
    }

    /// A ⊗ x for a vector x, in one pass over the arcs.
    ///
    /// # Errors
    /// x must have an entry for each column, and no weight may overflow.
    pub fn apply(&self, x: &[S]) -> Result<Vec<S>, Error> {
        check_length(x.len(), self.columns)?;
        let mut image = vec![S::EPSILON; self.shape().0];
        for (i, sum) in image.iter_mut().enumerate() {
            for (j, a) in self.row(i) {
                *sum = *sum + a.checked_product(x[j])?;
            }
        }
        Ok(image)
    }

    /// The (column, value) of each entry of a row.
    #[inline]
    pub(crate) fn row(&self, i: usize) -> impl Iterator<Item = (usize, S)> + Clone {
        let span = self.span(i);
        let columns = self.indices[span.clone()].iter().map(|&j| j as usize);
        columns.zip(self.values[span].iter().copied())
    }

    #[inline]
    fn span(&self, i: usize) -> Range<usize> {
        self.starts[i]..self.starts[i + 1]
    }

    /// The matrix whose row i is what `fill(i, row)` adds up.
    pub(crate) fn from_rows(
        rows: usize,
        columns: usize,
        mut fill: impl FnMut(usize, &mut Row<S>) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let mut matrix = Self::without_rows(columns);
        let mut row = Row {
            values: vec![S::EPSILON; columns],
            used: Vec::new(),
        };
        for i in 0..rows {
            fill(i, &mut row)?;
            row.used.sort_unstable();
            let columns = row.used.drain(..).map(|j| j as usize);
            matrix
                .push_row(columns.map(|j| (j, std::mem::replace(&mut row.values[j], S::EPSILON))));
            check_size(matrix.values.len() as u64)?;
        }
        Ok(matrix)
    }

    fn without_rows(columns: usize) -> Self {
        Self {
            columns,
            starts: vec![0],
            indices: Vec::new(),
            values: Vec::new(),
        }
    }

    /// Takes entries in ascending columns, and drops those that are ε.
    fn push_row(&mut self, entries: impl Iterator<Item = (usize, S)>) {
        for (j, value) in entries.filter(|&(_, value)| value != S::EPSILON) {
            self.indices.push(index(j));
            self.values.push(value);
        }
        self.starts.push(self.values.len());
    }

    /// The entries by row, in their given order within each.
    fn bucketed(
        rows: usize,
        columns: usize,
        entries: impl Iterator<Item = (u32, u32, S)> + Clone,
    ) -> Self {
        let (starts, (indices, values)) = grouped_into(
            rows,
            entries.map(|(i, j, value)| (i, (j, value))),
            |count| (vec![0; count], vec![S::EPSILON; count]),
            |(indices, values), slot, entry| (indices[slot], values[slot]) = entry,
        );
        Self {
            columns,
            starts,
            indices,
            values,
        }
    }
}

/// A row that is being added up.
pub(crate) struct Row<S> {
    values: Vec<S>,
    used: Vec<u32>,
}

impl<S: Semiring> Row<S> {
    #[inline]
    pub(crate) fn add(&mut self, column: usize, value: S) {
        let entry = &mut self.values[column];
        if *entry == S::EPSILON && value != S::EPSILON {
            self.used.push(index(column));
        }
        *entry = *entry + value;
    }
}

#[inline]
#[expect(clippy::cast_possible_truncation, reason = "sizes have been checked")]
pub(crate) fn index(within_limit: usize) -> u32 {
    within_limit as u32
}

impl<S: Semiring> TryFrom<&Matrix<S>> for SparseMatrix<S> {
    type Error = Error;

    fn try_from(dense: &Matrix<S>) -> Result<Self, Error> {
        let (rows, columns) = dense.shape();
        check_size(rows.max(columns) as u64)?;
        let mut matrix = Self::without_rows(columns);
        let arcs = dense
            .entries
            .iter()
            .filter(|&&entry| entry != S::EPSILON)
            .count();
        check_size(arcs as u64)?;
        matrix.indices.reserve_exact(arcs);
        matrix.values.reserve_exact(arcs);
        for i in 0..rows {
            matrix.push_row(dense.row(i).iter().copied().enumerate());
        }
        Ok(matrix)
    }
}

impl<S: Semiring> TryFrom<&SparseMatrix<S>> for Matrix<S> {
    type Error = Error;

    /// Refuses more than 2²⁸ entries, ε included.
    fn try_from(sparse: &SparseMatrix<S>) -> Result<Self, Error> {
        let (rows, columns) = sparse.shape();
        dense_size(rows, columns)?;
        let mut dense = Self::epsilon(rows, columns);
        for (i, j, value) in sparse.entries() {
            dense[(i, j)] = value;
        }
        Ok(dense)
    }
}
