//! Interval matrices and their contractors, against brute force.

use interval_contractor::{
    Contractor, Interval, IntervalMatrix, Matrix, MaxOfSums, MaxPlus, MaxPlusInterval, Semiring,
    contract_product, cycle_time,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const EPSILON: f64 = f64::NEG_INFINITY;

/// Large enough for the vector kernel, and for the star to work in blocks.
const ORDER: usize = 14;

fn range(lower: f64, upper: f64) -> MaxPlusInterval {
    MaxPlusInterval::new(lower, upper).unwrap()
}

fn matrix(value: impl Strategy<Value = f64> + Clone) -> impl Strategy<Value = IntervalMatrix> {
    prop::collection::vec((value.clone(), value), ORDER * ORDER).prop_map(|entries| {
        Matrix::from_fn(ORDER, ORDER, |i, j| {
            let (a, b) = entries[i * ORDER + j];
            range(a.min(b), a.max(b))
        })
    })
}

fn by_terms(a: &IntervalMatrix, b: &IntervalMatrix) -> IntervalMatrix {
    let entry = |i, j| {
        (0..ORDER).fold(MaxPlusInterval::EPSILON, |sum, k| {
            sum + a[(i, k)] * b[(k, j)]
        })
    };
    Matrix::from_fn(ORDER, ORDER, entry)
}

/// A value, which may be ε or ⊤, and an interval around it.
fn planted() -> impl Strategy<Value = (MaxPlus, MaxPlusInterval)> {
    let value = prop_oneof![12 => (-9..9).prop_map(f64::from), 3 => Just(EPSILON), 1 => Just(f64::INFINITY)];
    prop::array::uniform3(value).prop_map(|mut values| {
        values.sort_by(f64::total_cmp);
        (
            MaxPlus::new(values[1]).unwrap(),
            range(values[0], values[2]),
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_product_is_within_a_float_of_the_tightest(
        a in matrix(prop_oneof![50 => -9.0..9.0, 50 => Just(EPSILON), 9 => -1e-320..1e-320]),
        b in matrix(prop_oneof![900 => -1e3..1e3, 100 => Just(0.0), 1 => Just(f64::INFINITY), 1 => Just(f64::MAX)]),
    ) {
        for (a, b) in [(&a, &b), (&b, &b)] {
            for (found, tight) in a.product(b)?.entries().iter().zip(by_terms(a, b).entries()) {
                let (lower, upper) = (tight.lower().get(), tight.upper().get());
                prop_assert!([lower, lower.next_down()].contains(&found.lower().get()));
                prop_assert!([upper, upper.next_up()].contains(&found.upper().get()));
            }
        }
    }

    #[test]
    fn whole_numbers_stay_exact(a in matrix((-99..=0).prop_map(f64::from))) {
        prop_assert_eq!(a.product(&a)?, by_terms(&a, &a));
        for bound in [MaxPlusInterval::lower, MaxPlusInterval::upper] {
            prop_assert_eq!(a.star()?.map(bound), a.map(bound).star()?);
        }
    }

    #[test]
    #[expect(clippy::cast_possible_truncation, reason = "every value is a whole number")]
    fn circuits_of_weight_zero_have_a_star(steps in prop::collection::vec(1_i64 << 40..1 << 53, ORDER)) {
        // A path with opposite arcs, whose sums are too long for a float.
        let a = Matrix::from_fn(ORDER, ORDER, |i, j| {
            let weight = match i.abs_diff(j) {
                1 if i > j => steps[j] as f64,
                1 => -steps[i] as f64,
                _ => EPSILON,
            };
            range(weight, weight)
        });
        let (star, height) = (a.star()?, |i: usize| steps[..i].iter().sum::<i64>());
        for (k, entry) in star.entries().iter().enumerate() {
            let (lower, upper) = (entry.lower().get() as i64, entry.upper().get() as i64);
            prop_assert!((lower..=upper).contains(&(height(k / ORDER) - height(k % ORDER))));
            prop_assert!(upper - lower < 1 << 10);
        }
    }

    #[test]
    fn cycle_times_are_the_tightest_around_the_mean_of_a_ring(weights in prop::collection::vec(-99..99_i32, 1..8)) {
        let n = weights.len();
        let arc = |j: usize| range(weights[j].into(), f64::from(weights[j]) + 1.0);
        let a = Matrix::from_fn(n, n, |i, j| if i == (j + 1) % n { arc(j) } else { MaxPlusInterval::EPSILON });
        let (total, count) = (f64::from(weights.iter().sum::<i32>()), n as f64);
        let mean = Interval::new(total, total + count)? / Interval::point(count)?;
        prop_assert_eq!(cycle_time(&a)?, range(mean.lower(), mean.upper()));
    }

    #[test]
    fn a_planted_product_survives(
        a in prop::array::uniform12(planted()),
        x in prop::array::uniform4(planted()),
        slack in 0.0..3.0,
    ) {
        let z = Matrix::from_fn(3, 4, |i, j| a[4 * i + j].0).apply(&x.map(|x| x.0))?;
        let mut zs: Vec<_> = z.iter().map(|z| range(z.get() - slack, z.get())).collect();
        let (mut matrix, mut xs) = (Matrix::from_fn(3, 4, |i, j| a[4 * i + j].1), x.map(|x| x.1));
        let allocations = allocation_counter::measure(|| {
            assert_eq!(contract_product(&mut matrix, &mut xs, &mut zs), Ok(true));
        });
        prop_assert_eq!(allocations.count_total, 0);
        let points = a.iter().chain(&x).map(|entry| entry.0).chain(z);
        prop_assert!(matrix.entries().iter().chain(&xs).chain(&zs).zip(points).all(|(side, point)| side.contains(point)));
    }

    #[test]
    fn one_equation_contracts_to_the_hull_of_its_solutions(sides in prop::array::uniform5((0..6_i32, 0..4_i32))) {
        let mut hull = [Interval::EMPTY; 5];
        for code in 0..256 {
            let [a, x, b, y] = [0, 1, 2, 3].map(|j| sides[j].0 + (code >> (2 * j) & 3).min(sides[j].1));
            let z = (a + x).max(b + y);
            if (0..=sides[4].1).contains(&(z - 4 - sides[4].0)) {
                for (side, value) in hull.iter_mut().zip([a, x, b, y, z]) {
                    *side = side.hull(Interval::point(value.into())?);
                }
            }
        }
        let mut bounds = sides.map(|(at, width)| Interval::new(at.into(), (at + width).into()).unwrap());
        bounds[4] = bounds[4] + Interval::point(4.0)?;
        MaxOfSums::new(5, 4, [(0, 1), (2, 3)])?.contract(&mut bounds)?;
        prop_assert_eq!(bounds, hull);
    }
}

#[test]
fn a_diverging_star_carries_the_circuit_of_the_upper_bounds() {
    let mut a = IntervalMatrix::epsilon(ORDER, ORDER);
    for (from, to) in [(2, 9), (9, 12), (12, 2)] {
        a[(to, from)] = range(-5.0, 0.1);
    }
    let Err(maxplus_core::Error::PositiveCircuit { mut circuit, .. }) = a.star() else {
        panic!("the star must diverge");
    };
    circuit.sort_unstable();
    assert_eq!(circuit, [2, 9, 12]);
}

#[test]
fn an_unbounded_arc_counts_only_on_a_circuit() {
    let (none, open) = (MaxPlusInterval::EPSILON, range(1.0, f64::INFINITY));
    let mut a = IntervalMatrix::from_rows([[range(EPSILON, 3.0), none], [open, none]]).unwrap();
    assert_eq!(cycle_time(&a), Ok(range(EPSILON, 3.0)));
    a[(0, 1)] = range(1.0, 1.0);
    assert_eq!(cycle_time(&a), Ok(open));
    assert!(contract_product(&mut a, &mut [open], &mut [open; 2]).is_err());
    assert_eq!(
        contract_product(&mut a, &mut [open; 2], &mut [none; 2]),
        Ok(false)
    );
}
