//! The laws of dense matrices.

use std::assert_matches;

use maxplus_core::{Error, Matrix, MaxPlus};
use nalgebra::DMatrix;
use proptest::prelude::*;

use crate::values::{EPSILON, matrix, scalar, seeded};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_power_is_a_repeated_product(
        a in (0..7_usize).prop_flat_map(|n| matrix(n, n, scalar())),
        k in 0..20_u64,
    ) {
        let identity = Matrix::identity(a.shape().0);
        prop_assert_eq!(a.power(k)?, (0..k).try_fold(identity, |power, _| power.product(&a))?);
    }

    #[test]
    fn the_scalars_work_in_nalgebra(a in matrix(3, 11, scalar()), b in matrix(11, 2, scalar())) {
        let theirs = |a: &Matrix| DMatrix::from_row_slice(a.shape().0, a.shape().1, a.entries());
        prop_assert_eq!(theirs(&a) * theirs(&b), theirs(&a.product(&b)?));
        prop_assert_eq!(Matrix::try_from(&DMatrix::from(&a))?, a);
    }

    #[test]
    fn matrices_form_an_idempotent_semiring(
        (a, b, c) in (0..7_usize).prop_flat_map(|n| {
            (
                matrix(n, n, scalar()),
                matrix(n, n, scalar()),
                matrix(n, n, scalar()),
            )
        }),
    ) {
        let n = a.shape().0;
        prop_assert_eq!(a.sum(&b)?, b.sum(&a)?);
        prop_assert_eq!(&a.sum(&a)?, &a);
        prop_assert_eq!(a.product(&b)?.product(&c)?, a.product(&b.product(&c)?)?);
        prop_assert_eq!(
            a.product(&b.sum(&c)?)?,
            a.product(&b)?.sum(&a.product(&c)?)?
        );
        prop_assert_eq!(
            b.sum(&c)?.product(&a)?,
            b.product(&a)?.sum(&c.product(&a)?)?
        );
        prop_assert_eq!(&a.product(&Matrix::identity(n))?, &a);
        prop_assert_eq!(&Matrix::identity(n).product(&a)?, &a);
        prop_assert_eq!(a.product(&Matrix::epsilon(n, n))?, Matrix::epsilon(n, n));
        prop_assert_eq!(
            a.product(&b)?.transpose(),
            b.transpose().product(&a.transpose())?
        );
        prop_assert_eq!(Matrix::try_from(&DMatrix::from(&a))?, a);
    }

}

#[test]
fn bad_values_and_shapes_are_errors() {
    let from_rows =
        |rows: &[&[f64]]| Matrix::<MaxPlus>::from_rows(rows.iter().map(|row| row.iter().copied()));
    let nan = Err(Error::Entry {
        position: (0, 1),
        cause: Error::NotANumber.into(),
    });
    assert_eq!(from_rows(&[&[0.0, f64::NAN]]), nan);
    assert_eq!(
        Matrix::try_from(&DMatrix::from_row_slice(1, 2, &[0.0, f64::NAN])),
        nan
    );
    assert_eq!(
        from_rows(&[&[1.0], &[1.0, 2.0]]),
        Err(Error::RaggedRows {
            row: 1,
            found: 2,
            expected: 1
        })
    );
    let wide = from_rows(&[&[1.0, 2.0]]).unwrap();
    assert_eq!(
        wide.product(&wide).unwrap_err().to_string(),
        "a 1×2 matrix and a 1×2 matrix have no product"
    );
    assert_matches!(
        wide.sum(&wide.transpose()),
        Err(Error::ShapeMismatch { .. })
    );
    assert_eq!(
        wide.star(),
        Err(Error::NotSquare {
            rows: 1,
            columns: 2
        })
    );
}

#[test]
fn display_names_the_infinities() {
    let a: Matrix = Matrix::from_rows([[EPSILON, 1.25], [f64::INFINITY, 0.0]]).unwrap();
    assert_eq!(format!("{a:.2}"), "[   ε 1.25]\n[   ⊤ 0.00]");
}

#[test]
fn a_matrix_and_its_transpose_meet_only_along_arcs() {
    let a: Matrix = Matrix::from_rows([[EPSILON, 2.0], [-2.0, EPSILON]]).unwrap();
    let expected = Matrix::from_rows([[-4.0, EPSILON], [EPSILON, 4.0]]);
    assert_eq!(a.transpose().product(&a), expected);
}

#[test]
fn a_result_past_the_limit_is_refused_before_it_is_made() {
    let is_refused = |outcome| matches!(outcome, Err(Error::TooManyEntries { .. }));
    let column: Matrix = Matrix::epsilon(100_000, 1);
    let row = column.transpose();
    assert!(is_refused(column.product(&row)));
    assert!(is_refused(row.left_residual(&row)));
    assert!(is_refused(column.right_residual(&column)));

    let endless = || std::iter::repeat(MaxPlus::UNIT);
    assert!(is_refused(Matrix::new(usize::MAX, 2, endless())));
    assert!(Matrix::new(2, 2, endless()).is_err());
    assert_eq!(
        Matrix::new(1, 1, endless().take(1)),
        Ok(Matrix::identity(1))
    );

    let flat = Matrix::from_fn(usize::MAX, 0, |_, _| MaxPlus::UNIT);
    assert_eq!(flat.transpose().shape(), (0, usize::MAX));
    assert!(flat.apply(&[]).is_err());
}
