//! Residuals against their definition.

use maxplus_core::{Matrix, MaxPlus};
use proptest::prelude::*;

use crate::values::{matrix, scalar, seeded, sparse, value};

/// A, X and B with the shapes of A ⊗ X ≤ B.
fn inequality<S: Strategy<Value = MaxPlus>>(
    sizes: usize,
    entry: impl Fn() -> S,
) -> impl Strategy<Value = (Matrix, Matrix, Matrix)> {
    (0..sizes, 0..sizes, 0..sizes).prop_flat_map(move |(n, p, q)| {
        (
            matrix(n, p, entry()),
            matrix(p, q, entry()),
            matrix(n, q, entry()),
        )
    })
}

fn is_below(a: &Matrix, b: &Matrix) -> bool {
    a.entries().iter().zip(b.entries()).all(|(a, b)| a <= b)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_residual_is_the_greatest_subsolution((a, x, b) in inequality(5, scalar)) {
        let greatest = a.left_residual(&b)?;
        prop_assert!(is_below(&a.product(&greatest)?, &b));
        prop_assert_eq!(is_below(&a.product(&x)?, &b), is_below(&x, &greatest));
        let image = a.product(&x)?;
        prop_assert!(is_below(&x, &a.left_residual(&image)?));
        prop_assert_eq!(a.product(&a.left_residual(&image)?)?, image);
    }

    #[test]
    fn every_form_meets_its_bound_after_rounding(
        (a, x, b) in inequality(20, || prop_oneof![30 => (-1e3..1e3).prop_map(value), 1 => scalar()]),
    ) {
        let quotients = |i, j| (0..a.shape().0).map(|k| b[(k, j)] / a[(k, i)]).min();
        let (rows, columns) = x.shape();
        let greatest = Matrix::from_fn(rows, columns, |i, j| quotients(i, j).unwrap_or(MaxPlus::TOP));
        prop_assert!(is_below(&a.product(&greatest)?, &b));
        prop_assert_eq!(&a.left_residual(&b)?, &greatest);
        prop_assert_eq!(&sparse(&a).left_residual(&b)?, &greatest);
        let (a_t, b_t, greatest_t) = (a.transpose(), b.transpose(), greatest.transpose());
        prop_assert_eq!(&a_t.right_residual(&b_t)?, &greatest_t);
        prop_assert_eq!(&sparse(&a_t).right_residual(&b_t)?, &greatest_t);
        if columns > 0 {
            let (due, latest) = (&b_t.entries()[..b.shape().0], &greatest_t.entries()[..rows]);
            prop_assert_eq!(a.greatest_subsolution(due)?, latest);
            prop_assert_eq!(sparse(&a).greatest_subsolution(due)?, latest);
        }
    }
}
