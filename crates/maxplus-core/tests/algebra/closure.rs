//! Stars and least solutions, dense and sparse.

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
    assert!(matches!(forward.star(), Err(Error::TooManyEntries { .. })));
}
