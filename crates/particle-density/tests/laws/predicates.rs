//! Regions that can only be tried point by point.

use nalgebra::{DMatrix, DVector};
use particle_density::{Density, Distribution, Error, Region};

use crate::oracle::{EFFECTIVE, N, and, assert_close, gamma, moments, normal, or, rng, such_that};

fn standard_mass(min: f64, max: f64) -> f64 {
    let standard = Distribution::normal(0.0, 1.0).unwrap();
    standard.cdf(max) - standard.cdf(min)
}

fn disc_within(half_width: f64, radius: f64) -> Density {
    let square = Region::new([(-half_width, half_width); 2]).unwrap();
    square
        .such_that(move |x: &[f64]| x[0] * x[0] + x[1] * x[1] < radius * radius)
        .into()
}

#[test]
fn a_sure_event_has_probability_one() {
    let (rng, standard) = (&mut rng(), normal(0.0, 1.0));
    let sampled = and(&standard, &gamma(2.0, 1.0), rng).density;
    let mixed = or(&[(0.1, &standard), (0.7, &sampled), (0.3, &gamma(3.0, 1.0))]);
    for density in [standard, sampled, mixed] {
        for _ in 0..10 {
            assert_eq!(
                density.probability(&such_that(|x| x * x >= 0.0), N, rng),
                Ok(1.0)
            );
        }
    }
}

#[test]
fn a_probability_is_at_least_as_good_as_a_count() {
    let rng = &mut rng();
    let teeth = 0.999_f64.acos() / std::f64::consts::PI;
    for (region, p) in [
        (such_that(|x| x.abs() < 3.0), standard_mass(-3.0, 3.0)),
        (
            such_that(|x| (x.abs() - 1.0).abs() < 0.01),
            2.0 * standard_mass(0.99, 1.01),
        ),
        (such_that(|x| (50.0 * x).sin() > 0.999), teeth),
    ] {
        let found = normal(0.0, 1.0).probability(&region, N, rng).unwrap();
        assert_close(found, p, 5.0 * (p * (1.0 - p) / N as f64).sqrt());
    }
}

#[test]
fn two_slivers_keep_their_masses_however_thin() {
    let rng = &mut rng();
    for width in [1e-2, 1e-3, 1e-5] {
        let slivers = such_that(move |x| (x.abs() - 1.0).abs() < width).into();
        let found = and(&normal(0.0, 1.0), &slivers, rng);
        let error = 5.0 / (EFFECTIVE / 2.0).sqrt();
        assert_close(moments(&found.density).0, 0.0, error);
        let mass = 2.0 * standard_mass(1.0 - width, 1.0 + width);
        assert_close(found.ln_overlap, mass.ln(), error);

        // A normal reading at 1 weighs the two as e⁰ to e⁻².
        let read = and(&found.density, &normal(1.0, 1.0), rng).density;
        assert_close(moments(&read).0, 1f64.tanh(), error);
    }
}

#[test]
fn a_thin_ring_is_sampled_all_round() {
    let plane = Density::normal(DVector::zeros(2), DMatrix::identity(2, 2)).unwrap();
    let ring = Region::everywhere(2).unwrap();
    let ring = ring.such_that(|x: &[f64]| (x[0] * x[0] + x[1] * x[1] - 1.0).abs() < 0.02);
    let (found, error) = (
        and(&plane, &ring.into(), &mut rng()),
        5.0 / EFFECTIVE.sqrt(),
    );
    assert_close(
        found.ln_overlap,
        ((-0.49_f64).exp() - (-0.51_f64).exp()).ln(),
        error,
    );
    assert_close(moments(&found.density).0, 0.0, error * 0.5_f64.sqrt());
    assert_close(moments(&found.density).1, 0.5, error * 0.125_f64.sqrt());
}

#[test]
fn a_small_region_is_found_in_a_large_box() {
    let found = disc_within(300.0, 1.0).normalised(N, &mut rng()).unwrap();
    assert_close(moments(&found).0, 0.0, 5.0 * 0.5 / EFFECTIVE.sqrt());
    assert_close(moments(&found).1, 0.25, 5.0 * 0.25 / EFFECTIVE.sqrt());
}

#[test]
fn a_region_without_a_point_cannot_be_mixed() {
    let terms = [disc_within(1.0, 0.0), disc_within(1.0, 1.0)];
    let mixed = Density::disjunction(terms.iter().map(|term| (1.0, term)), N, &mut rng());
    assert_eq!(mixed, Err(Error::NoPoint));
}
