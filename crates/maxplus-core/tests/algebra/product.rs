//! The vector kernels against plain arithmetic, for every scalar.

use maxplus_core::{
    Direction, Error, Matrix, Max, MaxPlus, MaxPlusI64, Min, SparseMatrix, Tropical, Weight,
};
use proptest::prelude::*;

use crate::values::{EPSILON, matrix, seeded, value};

/// Factors with sizes on both sides of the kernel's routes, tiles and blocks.
fn factors() -> impl Strategy<Value = (Matrix, Matrix)> {
    let shape = prop_oneof![
        8 => (0..7_usize, 0..20_usize, 0..11_usize),
        8 => (0..40_usize, 0..40_usize, 0..40_usize),
        1 => (1..12_usize, 1015..1035_usize, 1..11_usize),
    ];
    let entry = |top| {
        let number = (-1e3..1e3).prop_map(value);
        prop_oneof![50 => number, 9 => Just(MaxPlus::EPSILON), 1 => Just(top)]
    };
    let top = prop::sample::select(vec![MaxPlus::UNIT, MaxPlus::UNIT, MaxPlus::TOP]);
    (shape, top.clone(), top).prop_flat_map(move |((n, p, q), left, right)| {
        (matrix(n, p, entry(left)), matrix(p, q, entry(right)))
    })
}

/// Checks a product over one scalar against the operators, which `scalars` checks in turn.
fn check<W: Weight, D: Direction>(a: &Matrix, b: &Matrix, weight: impl Fn(f64) -> W) {
    let convert = |entry: MaxPlus| match entry {
        MaxPlus::EPSILON => Tropical::<W, D>::EPSILON,
        MaxPlus::TOP => Tropical::TOP,
        finite => Tropical::new(weight(finite.get())).unwrap(),
    };
    let (a, b) = (a.map(convert), b.map(convert));
    let ((rows, inner), columns) = (a.shape(), b.shape().1);
    let entry = |i, j| (0..inner).map(|k| a[(i, k)] * b[(k, j)]).sum();
    let plain = Matrix::from_fn(rows, columns, entry);
    let mut reused = Matrix::from_fn(9, 9, |_, _| Tropical::TOP);
    a.product_into(&b, &mut reused).unwrap();
    assert_eq!(reused, plain);
    if columns == 1 {
        assert_eq!(a.apply(b.entries()).unwrap(), plain.entries());
    }
}

#[expect(clippy::cast_possible_truncation, reason = "any nearby weight will do")]
fn check_every_scalar(a: &Matrix, b: &Matrix) {
    check::<f64, Max>(a, b, |x| x);
    check::<f32, Min>(a, b, |x| x as f32);
    // Close together but far from 0, then too far apart for floats.
    check::<i64, Max>(a, b, |x| (x * 2e12) as i64 + (1 << 61));
    check::<i64, Min>(a, b, |x| (x * 1e15) as i64 + 1);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_vector_product_equals_plain_arithmetic((a, b) in factors()) {
        let plain = Matrix::from_fn(a.shape().0, b.shape().1, |i, j| {
            let sums = (0..a.shape().1).map(|k| a[(i, k)].get() + b[(k, j)].get());
            value(sums.fold(EPSILON, f64::max))
        });
        prop_assert_eq!(a.product(&b)?, plain);
        check_every_scalar(&a, &b);
    }
}

#[test]
fn a_product_of_several_blocks_and_threads_is_right() {
    let scrambled = |rows, columns| {
        Matrix::from_fn(rows, columns, |i, j| {
            value(((i * 977 + j * j) as f64).sin() * 999.0)
        })
    };
    check_every_scalar(&scrambled(21, 601), &scrambled(601, 253));
    // More columns than are packed at once.
    check::<f64, Max>(&scrambled(25, 18), &scrambled(18, 2951), |x| x);
}

#[test]
fn epsilon_absorbs_top_in_either_order_and_in_every_lane() {
    for (n, lane) in [2, 5, 40]
        .into_iter()
        .flat_map(|n| (1..n).map(move |lane| (n, lane)))
    {
        let entry = |k, first, rare| match k {
            0 => value(first),
            _ if k == lane => rare,
            _ => MaxPlus::UNIT,
        };
        for (rows, columns) in [(1, 1), (n, 1), (1, n), (n, n)] {
            let a = Matrix::from_fn(rows, n, |_, k| entry(k, 1, MaxPlus::EPSILON));
            let b = Matrix::from_fn(n, columns, |k, _| entry(k, 2, MaxPlus::TOP));
            let threes = Matrix::from_fn(rows, columns, |_, _| value(3));
            assert_eq!(
                b.transpose().product(&a.transpose()),
                Ok(threes.transpose())
            );
            assert_eq!(a.product(&b), Ok(threes));
        }
    }
}

#[test]
fn epsilon_absorbs_top_beside_a_factor_that_is_streamed() {
    let infinities = [MaxPlus::EPSILON, MaxPlus::TOP];
    for [left, right] in [infinities, [infinities[1], infinities[0]]] {
        let a = Matrix::from_fn(5, 400, |_, k| if k == 399 { left } else { value(1) });
        let b = Matrix::from_fn(400, 400, |k, _| if k == 399 { right } else { value(2) });
        assert_eq!(a.product(&b), Ok(Matrix::from_fn(5, 400, |_, _| value(3))));
    }
}

#[test]
fn overflow_is_an_error_on_every_route() {
    fn check<W: Weight>(half: W) {
        for n in [1, 3, 8, 30] {
            let a = Matrix::from_fn(n, n, |_, _| Tropical::<W, Max>::new(half).unwrap());
            assert_eq!(a.product(&a), Err(Error::Overflow));
            assert_eq!(a.apply(&a.entries()[..n]), Err(Error::Overflow));
            let sparse = SparseMatrix::try_from(&a).unwrap();
            assert_eq!(sparse.power(2), Err(Error::Overflow));
            assert_eq!(sparse.power(1), Ok(sparse));
        }
    }
    for sign in [1_i8, -1] {
        check(f64::from(sign) * 1e308);
        check(f32::from(sign) * 2e38);
        check(i64::from(sign) << 62);
    }
    let chain = [(1, 0, 1 << 62), (2, 1, 1 << 62)];
    let chain = SparseMatrix::<MaxPlusI64>::from_entries(3, 3, chain).unwrap();
    assert_eq!(chain.star(), Err(Error::Overflow));
    assert_eq!(
        Matrix::try_from(&chain).unwrap().star(),
        Err(Error::Overflow)
    );
}
