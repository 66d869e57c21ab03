use std::assert_matches;

use maxplus_core::{Error, Matrix, MaxPlus, MaxPlusI64, MinPlus, SparseMatrix};
use proptest::prelude::*;

use crate::oracle::config;

/// Every length of a circuit divides it, so all means are whole and all sums exact.
const SCALE: f64 = 60.0;

fn value(number: f64) -> MaxPlus {
    MaxPlus::new(number).unwrap()
}

fn matrix() -> impl Strategy<Value = Matrix> {
    let finite = (-3..4).prop_map(|w| value(SCALE * f64::from(w)));
    let entry = prop_oneof![1 => finite, 2 => Just(MaxPlus::EPSILON)];
    (1..=6usize, prop::collection::vec(entry, 36))
        .prop_map(|(n, entries)| Matrix::from_fn(n, n, |i, j| entries[6 * i + j]))
}

fn column(entries: &[MaxPlus]) -> Matrix {
    Matrix::from_fn(entries.len(), 1, |i, _| entries[i])
}

fn power(a: &Matrix, exponent: u64) -> Matrix {
    (0..exponent).fold(Matrix::identity(a.shape().0), |p, _| p.product(a).unwrap())
}

/// Karp, *A characterization of the minimum cycle mean in a digraph*.
fn karp(a: &Matrix) -> f64 {
    let n = a.shape().0;
    let mut walks = vec![column(&vec![MaxPlus::UNIT; n])];
    (0..n).for_each(|k| walks.push(a.product(&walks[k]).unwrap()));
    let walk = |k: usize, v: usize| walks[k].entries()[v].get();
    let mean = |v, k| (walk(n, v) - walk(k, v)) / (n - k) as f64;
    let least = |v| (0..n).map(|k| mean(v, k)).fold(f64::INFINITY, f64::min);
    let ends = (0..n).filter(|&v| walk(n, v).is_finite());
    ends.map(least).fold(f64::NEG_INFINITY, f64::max)
}

/// Whether `v` is a combination of `basis`: the greatest one below it must reach it.
fn spans<'a>(basis: impl Iterator<Item = &'a Vec<MaxPlus>>, v: &[MaxPlus]) -> bool {
    let mut sum = vec![MaxPlus::EPSILON; v.len()];
    for b in basis {
        let support = b.iter().zip(v).filter(|(b, _)| b.is_finite());
        let factor = support.map(|(b, v)| value(v.get() - b.get())).min();
        for (sum, &b) in sum.iter_mut().zip(b) {
            *sum = (*sum).max(factor.unwrap() * b);
        }
    }
    sum == v
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_form_gives_the_mean_of_karp(a in matrix()) {
        let mean = value(karp(&a));
        prop_assert_eq!(a.spectrum()?.eigenvalue(), mean);
        let circuit = a.spectrum()?.critical_circuit()?;
        prop_assert_eq!(circuit.as_ref().map_or(MaxPlus::EPSILON, |c| value(c.ratio())), mean);
        prop_assert_eq!(SparseMatrix::try_from(&a)?.spectrum()?.critical_circuit()?, circuit);
        let negated = a.map(|x| MinPlus::new(-x.get()).unwrap()).spectrum()?;
        prop_assert_eq!(negated.eigenvalue().get(), -mean.get());
        prop_assert!(negated.critical_circuit()?.is_none_or(|c| c.ratio() == -mean.get()));
        #[expect(clippy::cast_possible_truncation)]
        let whole = a.map(|x| MaxPlusI64::new(x.get() as i64).unwrap());
        prop_assert_eq!(whole.spectrum()?.eigenvalue(), mean);
    }

    #[test]
    fn the_eigenvectors_are_a_basis_of_every_eigenspace(a in matrix()) {
        let spectrum = a.spectrum()?;
        let pairs = spectrum.eigenvectors().collect::<Result<Vec<_>, _>>()?;
        let holds = |lambda: MaxPlus, v: &[MaxPlus]| {
            let scaled = column(v).map(|x| lambda * x);
            v.iter().any(|x| x.is_finite()) && a.product(&column(v)).unwrap() == scaled
        };
        let basis = |lambda| pairs.iter().filter(move |pair| pair.0 == lambda).map(|pair| &pair.1);
        for (lambda, v) in &pairs {
            prop_assert!(holds(*lambda, v));
            prop_assert!(!spans(basis(*lambda).filter(|&other| !std::ptr::eq(other, v)), v));
        }
        let mut values: Vec<_> = pairs.iter().map(|pair| pair.0).collect();
        values.dedup();
        prop_assert_eq!(spectrum.eigenvalues(), values);

        // An eigenspace is spanned by columns of (A − λ)*, and λ is the mean of a closed walk.
        let n = a.shape().0;
        for (length, j) in (1..=6).take(n).flat_map(|k| (0..n).map(move |j| (k, j))) {
            let lambda = value(power(&a, length).entries()[j * n + j].get() / length as f64);
            let mut v = Matrix::from_fn(n, 1, |i, _| Matrix::identity(n).entries()[i * n + j]);
            for _ in (0..n).filter(|_| lambda.is_finite()) {
                v = v.sum(&a.product(&v)?.map(|x| x * value(-lambda.get())))?;
            }
            prop_assert_eq!(holds(lambda, v.entries()), spans(basis(lambda), v.entries()));
        }
    }

    #[test]
    fn the_generalised_eigenvector_advances_by_the_cycle_times(a in matrix()) {
        let (chi, v) = a.spectrum()?.cycle_times()?;
        let at = |k: f64| Matrix::from_fn(v.len(), 1, |i, _| v[i] * value(k * chi[i].get()));
        prop_assert_eq!(a.product(&at(1e6))?, at(1e6 + 1.0));
        let late = power(&a, 6).product(&column(&vec![MaxPlus::UNIT; v.len()]))?;
        prop_assert!(late.entries().iter().zip(&v).all(|(x, v)| x.is_finite() == v.is_finite()));
    }

    #[test]
    fn powers_of_an_irreducible_matrix_repeat_with_the_cyclicity(a in matrix()) {
        let n = a.shape().0;
        let ring = |i, j| if i == (j + 1) % n { MaxPlus::UNIT } else { MaxPlus::EPSILON };
        let a = a.sum(&Matrix::from_fn(n, n, ring))?;
        let spectrum = a.spectrum()?;
        let late = (0..16).try_fold(a.clone(), |p, _| p.product(&p))?;
        let repeats = |&c: &u64| {
            let factor = value(c as f64 * spectrum.eigenvalue().get());
            late.product(&power(&a, c)).unwrap() == late.map(|x| factor * x)
        };
        prop_assert_eq!((1..=6).find(repeats), Some(spectrum.critical_graph().cyclicity()?));
    }
}

#[test]
fn a_spectrum_needs_a_square_matrix_without_top() {
    let wide: Matrix = Matrix::epsilon(1, 2);
    assert_matches!(wide.spectrum(), Err(Error::NotSquare { .. }));
    let top: Matrix = Matrix::from_rows([[0.0, f64::INFINITY], [0.0, 0.0]]).unwrap();
    let (row, column) = (0, 1);
    assert_eq!(top.spectrum().err(), Some(Error::TopEntry { row, column }));
    let empty: Matrix = Matrix::epsilon(0, 0);
    assert_eq!(empty.spectrum().unwrap().eigenvalues(), []);
}
