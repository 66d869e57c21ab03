//! Stars and least solutions, dense and sparse.

use std::assert_matches;

use maxplus_core::{Error, Matrix, MaxPlus, MinPlusI64, SparseMatrix};
use proptest::prelude::*;

use crate::values::{EPSILON, convergent, matrix, scalar, seeded, series, sparse, value, weight};

/// The weight of the circuit that an error carries, which must be elementary.
fn circuit_weight(a: &Matrix, error: &Error) -> MaxPlus {
    let Error::PositiveCircuit { node, circuit, .. } = error else {
        panic!("{error}")
    };
    assert_eq!(*node, circuit[0]);
    assert!((0..circuit.len()).all(|i| !circuit[..i].contains(&circuit[i])));
    let arcs = circuit.iter().zip(circuit.iter().cycle().skip(1));
    arcs.map(|(&from, &to)| a[(to, from)]).product()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_star_is_the_sum_of_the_powers(a in convergent(68)) {
        prop_assert_eq!(a.star()?, series(&a));
        prop_assert_eq!(a.plus()?, a.product(&series(&a))?);
        prop_assert_eq!(sparse(&a).star()?, sparse(&series(&a)));
        prop_assert_eq!(sparse(&a).plus()?, sparse(&a.plus()?));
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
    fn a_search_gives_the_star_times_the_vector(
        (a, b) in convergent(40).prop_flat_map(|a| {
            let n = a.shape().0;
            (Just(a), prop::collection::vec(prop_oneof![scalar(), Just(MaxPlus::EPSILON)], n))
        }),
    ) {
        let least = series(&a).apply(&b)?;
        prop_assert_eq!(&a.least_solution(&b)?, &least);
        prop_assert_eq!(sparse(&a).least_solution(&b)?, least);
    }

    #[test]
    fn the_star_fails_exactly_on_a_positive_circuit_and_carries_it(
        a in (1..30_usize).prop_flat_map(|n| {
            let number = (-900..45).prop_map(value);
            matrix(n, n, prop_oneof![500 => number, 500 => Just(MaxPlus::EPSILON), 1 => Just(MaxPlus::TOP)])
        }),
    ) {
        let walks = a.product(&series(&a))?;
        let diverges = (0..a.shape().0).any(|node| walks[(node, node)] > MaxPlus::UNIT);
        for error in [a.star().err(), sparse(&a).star().err()] {
            prop_assert_eq!(error.is_some(), diverges);
            prop_assert!(error.is_none_or(|error| circuit_weight(&a, &error) > MaxPlus::UNIT));
        }
        let finite = a.map(|arc| arc.min(value(1000)));
        if let Err(error) = finite.least_solution(&vec![MaxPlus::UNIT; a.shape().0]) {
            prop_assert!(circuit_weight(&finite, &error) > MaxPlus::UNIT);
        } else {
            prop_assert!(finite.star().is_ok());
        }
    }

    #[test]
    fn a_normalized_matrix_has_a_star_whose_critical_columns_are_eigenvectors(
        a in (1..9_usize).prop_flat_map(|n| matrix(n, n, (1000..1099).prop_map(|k| value(f64::from(k) / 10.0)))),
    ) {
        let (star, spectrum) = (a.normalized()?.star()?, a.spectrum()?);
        prop_assert!(sparse(&a).normalized()?.star().is_ok());
        let node = spectrum.critical_circuit()?.unwrap().nodes()[0];
        let v: Vec<_> = (0..a.shape().0).map(|i| star[(i, node)]).collect();
        prop_assert_eq!(v[node], MaxPlus::UNIT);
        for (image, &v) in a.apply(&v)?.into_iter().zip(&v) {
            prop_assert!((image.get() - (spectrum.eigenvalue() * v).get()).abs() < 1e-12);
        }
    }

    /// Every circuit has weight 0 before rounding, and about half of them more after it.
    #[test]
    fn rounding_neither_stops_nor_spoils_a_star(
        tenths in prop::collection::vec(-9999..9999, 1..70),
        start in prop::sample::select(vec![0.0, 1.7e9]),
    ) {
        let n = tenths.len();
        let a = Matrix::from_fn(n, n, |i, j| value(f64::from(tenths[i] - tenths[j]) / 10.0));
        let is_near = |found: &[MaxPlus], exact: &[MaxPlus], scale: f64| {
            let near = |(x, y): (&MaxPlus, &MaxPlus)| (x.get() - y.get()).abs() <= 2.0 * n as f64 * f64::EPSILON * scale;
            found.iter().zip(exact).all(near)
        };
        prop_assert!(is_near(a.star()?.entries(), a.entries(), 2e3));
        let mut b = vec![MaxPlus::EPSILON; n];
        b[0] = value(start);
        prop_assert!(is_near(&a.least_solution(&b)?, &a.apply(&b)?, 2e3 + start));
    }
}

#[test]
fn a_circuit_counts_at_any_scale_and_is_named() {
    for unit in [1e-300, 1e-9, 1.0, 1e290] {
        let arcs = [(1, 0, 1e6 * unit), (2, 1, -1e6 * unit), (0, 2, 1e-6 * unit)];
        let a: SparseMatrix = SparseMatrix::from_entries(3, 3, arcs).unwrap();
        let message = a.star().unwrap_err().to_string();
        assert!(
            message.starts_with("the circuit 0 → 1 → 2 → 0 has"),
            "{message}"
        );
        assert!(Matrix::try_from(&a).unwrap().star().is_err());
    }
}

#[test]
fn a_circuit_that_no_time_reaches_leaves_a_least_solution() {
    let a: Matrix = Matrix::from_rows([[1.0, EPSILON], [0.0, EPSILON]]).unwrap();
    let b = [MaxPlus::EPSILON, value(3)];
    assert_eq!(a.least_solution(&b).unwrap(), b);
}

#[test]
fn an_unreachable_integer_entry_stays_epsilon_beside_a_negative_arc() {
    for n in [3, 40] {
        let arcs = SparseMatrix::<MinPlusI64>::from_entries(n, n, [(1, 0, -5)]).unwrap();
        let star = Matrix::try_from(&arcs).unwrap().star().unwrap();
        let expected = arcs.sum(&SparseMatrix::identity(n).unwrap()).unwrap();
        assert_eq!(SparseMatrix::try_from(&star).as_ref(), Ok(&expected));
        assert_eq!(arcs.star(), Ok(expected));
    }
}

#[test]
fn a_chain_of_a_million_nodes_is_solved_either_way_round() {
    const N: usize = 1_000_000;
    let forward: SparseMatrix =
        SparseMatrix::from_entries(N, N, (1..N).map(|i| (i, i - 1, 1.0))).unwrap();
    let start = vec![MaxPlus::UNIT; N];
    assert_eq!(
        forward.least_solution(&start).unwrap()[N - 1],
        value(999_999)
    );
    let back = SparseMatrix::from_entries(N, N, (1..N).map(|i| (i, i - 1, -2.0))).unwrap();
    let both_ways = forward.transpose().sum(&back).unwrap();
    assert_eq!(both_ways.least_solution(&start).unwrap()[0], value(999_999));
    assert_matches!(forward.star(), Err(Error::TooManyEntries { .. }));
}

#[test]
fn rounding_in_one_circuit_hides_nothing_elsewhere() {
    let star = |extra: [(usize, usize, f64); 2]| {
        let arcs = [
            (1, 0, 0.1),
            (2, 1, 0.2),
            (0, 2, -0.3),
            (4, 3, 1e15),
            (5, 3, 1e15),
        ];
        let a: SparseMatrix = SparseMatrix::from_entries(6, 6, arcs.into_iter().chain(extra))?;
        Matrix::try_from(&a)?.star()
    };
    assert_eq!(star([(4, 5, 1e-3); 2]).unwrap()[(4, 5)], value(1e-3));
    assert_matches!(
        star([(4, 5, 1e-8), (5, 4, 1e-8)]),
        Err(Error::PositiveCircuit { node: 4 | 5, .. })
    );
}

/// The deadline makes one component of it, in which a first-in, first-out search is quadratic.
#[test]
fn a_long_project_with_a_deadline_is_solved() {
    const N: usize = 200_000;
    let tasks = (1..N).flat_map(|i| [(i, i - 1, 1.0), (i, i * 7919 % 100_003 % i, 0.5)]);
    let a: SparseMatrix =
        SparseMatrix::from_entries(N, N, tasks.chain([(0, N - 1, -1e9)])).unwrap();
    let mut start = vec![MaxPlus::EPSILON; N];
    start[0] = MaxPlus::UNIT;
    assert_eq!(a.least_solution(&start).unwrap()[N - 1], value(199_999));
}

#[test]
fn a_star_through_a_hub_is_refused_before_it_is_built() {
    let spokes = (1..50_000).flat_map(|i| [(0, i, 1.0), (i + 50_000, 0, 1.0)]);
    let hub: SparseMatrix = SparseMatrix::from_entries(100_000, 100_000, spokes).unwrap();
    assert_matches!(
        hub.star(),
        Err(Error::TooManyEntries {
            found: 2_499_900_001,
            ..
        })
    );
}
