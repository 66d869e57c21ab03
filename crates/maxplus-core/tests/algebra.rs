//! The laws of the semiring, its matrices and the star.

use maxplus_core::{Error, Matrix, MaxPlus};
use nalgebra::DMatrix;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const EPSILON: f64 = f64::NEG_INFINITY;

fn value(number: impl Into<f64>) -> MaxPlus {
    MaxPlus::new(number.into()).unwrap()
}

/// Whole numbers, whose sums are exact, and ε.
fn weight() -> impl Strategy<Value = MaxPlus> {
    prop_oneof![3 => (-50..50).prop_map(value), 1 => Just(MaxPlus::EPSILON)]
}

fn scalar() -> impl Strategy<Value = MaxPlus> {
    prop_oneof![7 => weight(), 1 => Just(MaxPlus::TOP)]
}

fn matrix(
    rows: usize,
    columns: usize,
    entry: impl Strategy<Value = MaxPlus>,
) -> impl Strategy<Value = Matrix> {
    prop::collection::vec(entry, rows * columns)
        .prop_map(move |entries| Matrix::from_fn(rows, columns, |i, j| entries[i * columns + j]))
}

/// Factors with sizes on both sides of the kernel's tile, panel and block edges.
fn factors() -> impl Strategy<Value = (Matrix, Matrix)> {
    let shape = prop_oneof![
        8 => (0..20_usize, 0..40_usize, 0..20_usize),
        1 => (1..6_usize, 250..530_usize, 1..11_usize),
        1 => (125..135_usize, 1..5_usize, 1..11_usize),
    ];
    let entry = |top| {
        let number = (-1e3..1e3).prop_map(value);
        prop_oneof![50 => number, 9 => Just(MaxPlus::EPSILON), 1 => Just(top)]
    };
    let top = prop::sample::select(vec![MaxPlus::UNIT, MaxPlus::TOP]);
    (shape, top.clone(), top).prop_flat_map(move |((n, p, q), left, right)| {
        (matrix(n, p, entry(left)), matrix(p, q, entry(right)))
    })
}

/// Arcs of either sign and no positive circuit: non-positive weights shifted by a potential.
fn convergent(max_order: usize) -> impl Strategy<Value = Matrix> {
    (0..max_order).prop_flat_map(|n| {
        let arc = prop_oneof![1 => (-30..=0).prop_map(value), 4 => Just(MaxPlus::EPSILON)];
        (matrix(n, n, arc), prop::collection::vec(-40..40, n)).prop_map(move |(a, potential)| {
            Matrix::from_fn(n, n, |i, j| a[(i, j)] * value(potential[i] - potential[j]))
        })
    })
}

/// E ⊕ A ⊕ A² ⊕ …, to at least the order of A, by squaring E ⊕ A.
fn series(a: &Matrix) -> Matrix {
    let order = a.shape().0;
    let first = a.sum(&Matrix::identity(order)).unwrap();
    let squarings = order.next_power_of_two().ilog2();
    (0..squarings).fold(first, |sum, _| sum.product(&sum).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn scalars_form_an_idempotent_commutative_semiring(
        a in scalar(),
        b in scalar(),
        c in scalar(),
    ) {
        prop_assert_eq!(a + b, b + a);
        prop_assert_eq!((a + b) + c, a + (b + c));
        prop_assert_eq!(a + a, a);
        prop_assert_eq!(a + MaxPlus::EPSILON, a);
        prop_assert_eq!(a * b, b * a);
        prop_assert_eq!((a * b) * c, a * (b * c));
        prop_assert_eq!(a * MaxPlus::UNIT, a);
        prop_assert_eq!(a * MaxPlus::EPSILON, MaxPlus::EPSILON);
        prop_assert_eq!(a * (b + c), a * b + a * c);
        prop_assert_eq!(a <= b, a + b == b);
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

    #[test]
    fn the_vector_product_equals_plain_arithmetic((a, b) in factors()) {
        let plain = Matrix::from_fn(a.shape().0, b.shape().1, |i, j| {
            value(
                (0..a.shape().1)
                    .map(|k| a[(i, k)].get() + b[(k, j)].get())
                    .fold(EPSILON, f64::max),
            )
        });
        prop_assert_eq!(a.product(&b)?, plain);
    }

    #[test]
    fn the_star_is_the_sum_of_the_powers(a in convergent(68)) {
        prop_assert_eq!(a.star()?, series(&a));
    }

    #[test]
    fn the_star_gives_the_least_solution(
        (a, b, mut other) in convergent(9).prop_flat_map(|a| {
            let n = a.shape().0;
            (Just(a), matrix(n, 1, weight()), matrix(n, 1, scalar()))
        }),
    ) {
        let least = a.star()?.product(&b)?;
        prop_assert_eq!(&a.product(&least)?.sum(&b)?, &least);
        // Any vector, raised until it absorbs A x ⊕ b, must end above the least solution.
        for _ in 0..=a.shape().0 {
            other = a.product(&other)?.sum(&b)?.sum(&other)?;
        }
        prop_assert_eq!(least.sum(&other)?, other);
    }

    #[test]
    fn the_star_fails_exactly_on_a_positive_circuit(
        a in (1..45_usize).prop_flat_map(|n| matrix(n, n, (-1500..25).prop_map(value))),
    ) {
        let walks = a.product(&series(&a))?;
        let positive = |node| walks[(node, node)] > MaxPlus::UNIT;
        match a.star() {
            Err(Error::PositiveCircuit { node, .. }) => prop_assert!(positive(node)),
            star => prop_assert!(star.is_ok() && !(0..a.shape().0).any(positive)),
        }
    }
}

#[test]
fn bad_values_and_shapes_are_errors() {
    let from_rows =
        |rows: &[&[f64]]| Matrix::<MaxPlus>::from_rows(rows.iter().map(|row| row.iter().copied()));
    assert_eq!(from_rows(&[&[f64::NAN]]), Err(Error::NotANumber));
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
    assert!(matches!(
        wide.sum(&wide.transpose()),
        Err(Error::ShapeMismatch { .. })
    ));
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
