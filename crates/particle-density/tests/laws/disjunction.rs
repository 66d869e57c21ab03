use particle_density::{Density, Distribution, Error};
use rand::RngExt;

use crate::oracle::{
    INF, N, and, assert_close, gamma, interval, moments, normal, or, rng, uniform,
};

#[test]
fn the_density_is_the_weighted_mean_of_the_terms() {
    let (a, b, c) = (normal(0.0, 1.0), gamma(2.0, 1.0), interval(0.0, 4.0).into());
    let mixture = or(&[(1.0, &a), (5.0, &Density::empty()), (1.0, &b), (4.0, &c)]);
    let expected = (a.pdf(&[1.0]).unwrap() + b.pdf(&[1.0]).unwrap() + 1.0) / 6.0;
    assert_close(mixture.pdf(&[1.0]).unwrap(), expected, 1e-15);
}

#[test]
fn equal_components_merge() {
    let (a, b) = (normal(0.0, 1.0), gamma(2.0, 1.0));
    let both = or(&[(1.0, &a), (1.0, &b)]);
    assert_eq!(
        or(&[(1.0, &both), (1.0, &a), (1.0, &gamma(2.0, 1.0))]).component_count(),
        2
    );
}

#[test]
fn merging_gaussians_bounds_the_size_and_keeps_the_moments() {
    let (mut state, mut mean, mut square) = (normal(0.0, 1.0), 0.0, 1.0);
    for k in 1..1000 {
        let (k, centre) = (f64::from(k), 30.0 * f64::from(k).sin());
        state = or(&[(k, &state), (1.0, &normal(centre, 2.0))]);
        mean += (centre - mean) / (k + 1.0);
        square += (centre * centre + 4.0 - square) / (k + 1.0);
    }
    assert_eq!(
        and(&state, &state, &mut rng()).density.component_count(),
        64
    );
    assert_eq!(state.component_count(), 64);
    assert_close(moments(&state).0, mean, 1e-9);
    assert_close(moments(&state).1, square - mean * mean, 1e-9);
}

#[test]
fn pooling_other_components_bounds_the_size_and_keeps_the_law() {
    let mut state = Density::empty();
    for k in (0..200).map(f64::from) {
        state = or(&[(k, &state), (1.0, &uniform(k, k + 1.0))]);
        assert!(state.component_count() <= 16);
    }
    assert_close(
        moments(&state).0,
        100.0,
        5.0 * 200.0 / (12.0 * N as f64).sqrt(),
    );
}

/// Mixes and conjoins laws of many families at random, and checks that the state stays small.
fn assert_bounded_over(operations: usize) {
    let (rng, mut state, particles) = (&mut rng(), normal(5.0, 1.0), 1000);
    let (mut refused, mut largest) = (0, [0; 2]);
    for step in 0..operations {
        let (c, w): (f64, f64) = (rng.random_range(4.0..6.0), rng.random_range(1.0..2.0));
        let law = match rng.random_range(0..6) {
            0 => Distribution::normal(c, w),
            1 => Distribution::uniform(c - 2.0 * w, c + 2.0 * w),
            2 => Distribution::gamma((c / w).powi(2), w * w / c),
            3 => Distribution::lognormal(c, w / c),
            4 => Distribution::triangular(c - 2.0 * w, c, c + 3.0 * w),
            _ => Distribution::student_t(4.0, c, w),
        };
        let law = Density::from(law.unwrap());
        if rng.random_bool(0.9) {
            state = Density::disjunction([(3.0, &state), (1.0, &law)], particles, rng).unwrap();
        } else if let Ok(both) = state.conjunction(&law, particles, rng) {
            state = both.density;
        } else {
            refused += 1;
        }
        assert!(state.component_count() <= 80);
        assert!((2.0..8.0).contains(&moments(&state).0));
        // The text shows the factors and the ancestors that each term keeps.
        if step % 50 == 0 {
            let half = &mut largest[2 * step / operations];
            *half = format!("{state:?}").len().max(*half);
        }
    }
    println!("{refused} refused, and at most {largest:?} bytes of text in each half");
    assert!(refused <= operations / 1000 && largest[1] < 4 * largest[0]);
}

#[test]
fn mixed_operations_keep_the_size_bounded() {
    assert_bounded_over(400);
}

#[test]
#[ignore = "takes minutes"]
fn a_hundred_thousand_mixed_operations_keep_the_size_bounded() {
    assert_bounded_over(100_000);
}

#[test]
fn a_state_without_a_finite_mass_cannot_be_weighed_against_another() {
    for improper in [Density::homogeneous(), interval(0.0, INF).into()] {
        let mixed =
            Density::disjunction([(1.0, &improper), (1.0, &normal(0.0, 1.0))], N, &mut rng());
        assert_eq!(mixed, Err(Error::Improper));
    }
}

#[test]
fn weights_must_be_finite_and_not_negative_but_may_be_huge() {
    let (a, b) = (normal(0.0, 1.0), normal(2.0, 1.0));
    for weight in [-1.0, INF, f64::NAN] {
        assert!(Density::disjunction([(weight, &a)], N, &mut rng()).is_err());
    }
    assert_eq!(moments(&or(&[(f64::MAX, &a), (f64::MAX, &b)])), (1.0, 2.0));
}
