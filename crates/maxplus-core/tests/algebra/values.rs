//! Random scalars and matrices.

use maxplus_core::{Matrix, MaxPlus, SparseMatrix};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) const EPSILON: f64 = f64::NEG_INFINITY;

pub(crate) fn value(number: impl Into<f64>) -> MaxPlus {
    MaxPlus::new(number.into()).unwrap()
}

/// Whole numbers, whose sums are exact, and ε.
pub(crate) fn weight() -> impl Strategy<Value = MaxPlus> {
    prop_oneof![3 => (-50..50).prop_map(value), 1 => Just(MaxPlus::EPSILON)]
}

pub(crate) fn scalar() -> impl Strategy<Value = MaxPlus> {
    prop_oneof![7 => weight(), 1 => Just(MaxPlus::TOP)]
}

pub(crate) fn matrix(
    rows: usize,
    columns: usize,
    entry: impl Strategy<Value = MaxPlus>,
) -> impl Strategy<Value = Matrix> {
    prop::collection::vec(entry, rows * columns)
        .prop_map(move |entries| Matrix::from_fn(rows, columns, |i, j| entries[i * columns + j]))
}

/// Arcs of either sign and no positive circuit: non-positive weights shifted by a potential.
pub(crate) fn convergent(max_order: usize) -> impl Strategy<Value = Matrix> {
    (0..max_order).prop_flat_map(|n| {
        let arc = prop_oneof![1 => (-30..=0).prop_map(value), 4 => Just(MaxPlus::EPSILON)];
        (matrix(n, n, arc), prop::collection::vec(-40..40, n)).prop_map(move |(a, potential)| {
            Matrix::from_fn(n, n, |i, j| a[(i, j)] * value(potential[i] - potential[j]))
        })
    })
}

/// E ⊕ A ⊕ A² ⊕ …, to at least the order of A, by squaring E ⊕ A.
pub(crate) fn series(a: &Matrix) -> Matrix {
    let order = a.shape().0;
    let first = a.sum(&Matrix::identity(order)).unwrap();
    let squarings = order.next_power_of_two().ilog2();
    (0..squarings).fold(first, |sum, _| sum.product(&sum).unwrap())
}

pub(crate) fn sparse(a: &Matrix) -> SparseMatrix {
    a.try_into().unwrap()
}

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}
