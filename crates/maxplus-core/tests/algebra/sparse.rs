//! Sparse matrices against dense ones.

use std::assert_matches;

use maxplus_core::{Error, Matrix, MaxPlus, SparseMatrix};
use proptest::prelude::*;

use crate::values::{EPSILON, matrix, scalar, seeded, sparse, value};

fn thin(rows: usize, columns: usize) -> impl Strategy<Value = Matrix> {
    matrix(rows, columns, prop_oneof![scalar(), Just(MaxPlus::EPSILON)])
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn sparse_and_dense_agree(
        (a, b, c, x) in (0..9_usize, 0..9_usize).prop_flat_map(|(n, p)| {
            (thin(n, p), thin(n, p), thin(p, p), thin(p, 1))
        }),
        k in 0..6_u64,
    ) {
        prop_assert_eq!(&Matrix::try_from(&sparse(&a))?, &a);
        prop_assert_eq!(sparse(&a).transpose(), sparse(&a.transpose()));
        prop_assert_eq!(sparse(&a).sum(&sparse(&b))?, sparse(&a.sum(&b)?));
        prop_assert_eq!(sparse(&a).product(&sparse(&c))?, sparse(&a.product(&c)?));
        prop_assert_eq!(sparse(&c).power(k)?, sparse(&c.power(k)?));
        prop_assert_eq!(sparse(&a).apply(x.entries())?, a.apply(x.entries())?);
    }

    #[test]
    fn entries_come_in_any_order_and_parallel_ones_join(
        entries in prop::collection::vec((0..4_usize, 0..5_usize, scalar()), 0..30),
    ) {
        let built: SparseMatrix = SparseMatrix::from_entries(4, 5, entries.clone())?;
        let dense = Matrix::from_fn(4, 5, |i, j| {
            let here = entries.iter().filter(|entry| (entry.0, entry.1) == (i, j));
            here.map(|entry| entry.2).sum()
        });
        prop_assert_eq!(&built, &sparse(&dense));
        prop_assert_eq!((built.get(3, 2), built.get(4, 2)), (Some(dense[(3, 2)]), None));
    }
}

#[test]
fn a_weight_of_zero_is_an_arc_and_epsilon_is_none() {
    let a: SparseMatrix = SparseMatrix::from_entries(2, 2, [(1, 0, 0.0), (0, 1, EPSILON)]).unwrap();
    assert_eq!(a.arc_count(), 1);
    assert_eq!(
        a.apply(&[value(7); 2]),
        Ok(vec![MaxPlus::EPSILON, value(7)])
    );
}

#[test]
fn bad_entries_and_sizes_are_errors() {
    let build = |n, entry| SparseMatrix::<MaxPlus>::from_entries(n, n, [entry]);
    assert!(
        build(2, (1, 0, f64::NAN))
            .unwrap_err()
            .to_string()
            .starts_with("entry (1, 0): NaN")
    );
    assert_eq!(
        build(2, (1, 2, 0.0)).unwrap_err().to_string(),
        "entry (1, 2) lies outside a 2×2 matrix; indices start at 0"
    );
    assert_matches!(
        build(usize::MAX, (0, 0, 0.0)),
        Err(Error::TooManyEntries { .. })
    );
    let large = build(100_000, (0, 0, 0.0)).unwrap();
    assert_matches!(Matrix::try_from(&large), Err(Error::TooManyEntries { .. }));
    assert_matches!(large.apply(&[]), Err(Error::VectorLength { found: 0, .. }));
}
