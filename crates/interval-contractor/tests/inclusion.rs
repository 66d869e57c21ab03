//! An interval operation holds the result of the same operation on any points inside.

use interval_contractor::{Interval, IntervalMatrix, MaxPlusInterval};
use maxplus_core::{Matrix, MaxPlus, Semiring};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ORDER: usize = 4;

/// An interval and a point inside it, up to `greatest`.
fn planted(greatest: f64) -> impl Strategy<Value = (MaxPlusInterval, MaxPlus)> {
    let value = prop_oneof![5 => -100.0..greatest, 1 => Just(f64::NEG_INFINITY)];
    prop::array::uniform3(value).prop_map(|mut values| {
        values.sort_by(f64::total_cmp);
        (
            MaxPlusInterval::new(values[0], values[2]).unwrap(),
            MaxPlus::new(values[1]).unwrap(),
        )
    })
}

fn planted_matrix(greatest: f64) -> impl Strategy<Value = (IntervalMatrix, Matrix)> {
    prop::collection::vec(planted(greatest), ORDER * ORDER).prop_map(|entries| {
        let entry = |i, j| entries[i * ORDER + j];
        (
            Matrix::from_fn(ORDER, ORDER, |i, j| entry(i, j).0),
            Matrix::from_fn(ORDER, ORDER, |i, j| entry(i, j).1),
        )
    })
}

fn holds(intervals: &IntervalMatrix, points: &Matrix) -> bool {
    intervals
        .entries()
        .iter()
        .zip(points.entries())
        .all(|(interval, &point)| interval.contains(point))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn sums_and_products_hold_those_of_their_points(
        (a, x) in planted_matrix(100.0),
        (b, y) in planted_matrix(100.0),
    ) {
        prop_assert!(holds(&a.sum(&b)?, &x.sum(&y)?));
        prop_assert!(holds(&a.product(&b)?, &x.product(&y)?));
    }

    #[test]
    fn the_star_holds_that_of_its_points((a, x) in planted_matrix(0.0)) {
        prop_assert!(holds(&a.star()?, &x.star()?));
    }

    #[test]
    fn the_bounds_of_a_product_are_the_products_of_the_bounds(
        (a, _) in planted_matrix(100.0),
        (b, _) in planted_matrix(100.0),
    ) {
        let product = a.product(&b)?;
        for bound in [MaxPlusInterval::lower, MaxPlusInterval::upper] {
            let nearest = a.map(bound).product(&b.map(bound))?;
            for (outward, nearest) in product.map(bound).entries().iter().zip(nearest.entries()) {
                prop_assert!(
                    (nearest.get().next_down()..=nearest.get().next_up()).contains(&outward.get())
                );
            }
        }
    }

    #[test]
    #[expect(clippy::cast_possible_truncation, reason = "every value is a whole number")]
    fn rounding_is_outward_and_tight(
        a in -1_i64 << 53..1 << 53,
        shift in 0..60,
        b in -1_i64 << 53..1 << 53,
    ) {
        let (a, b) = (i128::from(a) << shift, i128::from(b));
        let point = |value| MaxPlusInterval::new(value as f64, value as f64);
        let sum = point(a)? * point(b)?;
        let (lower, upper) = (sum.lower().get(), sum.upper().get());
        prop_assert!((lower as i128..=upper as i128).contains(&(a + b)));
        prop_assert_eq!(
            upper,
            if lower as i128 == a + b {
                lower
            } else {
                lower.next_up()
            }
        );
    }
}

#[test]
fn infinities_and_overflow_keep_their_meaning() {
    let interval = |lower, upper| MaxPlusInterval::new(lower, upper).unwrap();
    let (huge, unbounded) = (interval(f64::MAX, f64::MAX), interval(0.0, f64::INFINITY));
    assert_eq!(huge * huge, interval(f64::MAX, f64::INFINITY));
    assert_eq!(
        unbounded * MaxPlusInterval::EPSILON,
        MaxPlusInterval::EPSILON
    );
    assert_eq!(
        (interval(1.0, 2.0) * interval(-1.0, -1.0)).to_string(),
        "[0, 1]"
    );
}

#[test]
fn bounds_that_hold_nothing_are_refused() {
    for (lower, upper) in [(2.0, 1.0), (f64::NAN, 1.0), (0.0, f64::NAN)] {
        assert!(
            Interval::new(lower, upper).is_err() && MaxPlusInterval::new(lower, upper).is_err()
        );
    }
    assert!(Interval::point(f64::NEG_INFINITY).is_err());
    assert!(Interval::EMPTY.is_subset(Interval::point(1.0).unwrap()));
    assert_eq!(
        (Interval::EMPTY.width(), Interval::ENTIRE.width()),
        (0.0, f64::INFINITY)
    );
}
