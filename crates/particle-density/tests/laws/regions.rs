use nalgebra::{DMatrix, DVector};
use particle_density::{Density, Error, Particles, Region};

use crate::oracle::{
    EFFECTIVE, INF, N, Quadrature, and, assert_close, cloud, constant, interval, matrix, moments,
    normal, rng, such_that, uniform, vector,
};

#[test]
fn a_region_far_in_the_tail_is_reached_as_a_box_or_as_a_predicate() {
    let (rng, standard) = (&mut rng(), normal(0.0, 1.0));
    for edge in [-1.0, 3.0, 10.0, 50.0] {
        let expected = Quadrature::of(|x| standard.ln_pdf(&[x]).unwrap(), (edge, edge + 8.0));
        for region in [interval(edge, INF), such_that(move |x| x >= edge)] {
            let region = Density::from(region);
            assert_eq!(standard.overlaps(&region, rng), Ok(true));
            expected.assert_conjunction(&and(&standard, &region, rng), EFFECTIVE / 2.0);
        }
    }
}

#[test]
fn a_region_in_two_pieces_keeps_both() {
    let (standard, tails) = (
        normal(0.0, 1.0),
        such_that(|x| !(-4.0..4.2).contains(&x)).into(),
    );
    Quadrature::of_product(&standard, &tails, (-10.0, 10.0))
        .assert_conjunction(&and(&standard, &tails, &mut rng()), EFFECTIVE / 2.0);
}

#[test]
fn a_rare_half_space_is_found_in_ten_dimensions() {
    let standard = Density::normal(DVector::zeros(10), DMatrix::identity(10, 10)).unwrap();
    let beyond = Region::everywhere(10)
        .unwrap()
        .such_that(|x: &[f64]| x.iter().sum::<f64>() > 6.0 * 10f64.sqrt());
    let found = standard.probability(&beyond, N, &mut rng()).unwrap();
    assert_close(
        found / 9.865_876_450_377e-10,
        1.0,
        5.0 / (EFFECTIVE / 2.0).sqrt(),
    );
}

#[test]
fn a_thin_ridge_is_followed_to_a_bound() {
    let ridge = Density::normal(vector([0.0, 0.0]), matrix([1.0, 0.9999, 0.9999, 1.0])).unwrap();
    let half_plane = Region::new([(0.0, INF), (-INF, INF)]).unwrap();
    let found = ridge.condition(&half_plane, N, &mut rng()).unwrap();
    Quadrature::of(|x| -x * x / 2.0, (0.0, 9.0)).assert_moments(&found, 0, EFFECTIVE);
}

#[test]
fn a_region_that_no_proposal_fits_is_an_error() {
    let fine_comb = such_that(|x| (1e4 * x + 0.5).rem_euclid(1.0) < 1e-5);
    assert_eq!(
        normal(0.0, 1.0).condition(&fine_comb, N, &mut rng()),
        Err(Error::Intractable)
    );
}

#[test]
fn the_probability_of_a_quadrant_is_sheppards() {
    let joint = Density::normal(vector([0.0, 0.0]), matrix([1.0, 0.5, 0.5, 1.0])).unwrap();
    let quadrant = Region::new([(0.0, INF); 2]).unwrap();
    assert_close(
        3.0 * joint.probability(&quadrant, N, &mut rng()).unwrap(),
        1.0,
        5.0 / EFFECTIVE.sqrt(),
    );
}

#[test]
fn the_probability_of_an_interval_keeps_its_digits_in_the_tail() {
    let found = normal(0.0, 1.0)
        .probability(&interval(10.0, INF), N, &mut rng())
        .unwrap();
    assert_close(found / 7.619_853_024_160_527e-24, 1.0, 1e-12);
}

#[test]
fn conditioning_twice_is_conditioning_once() {
    let rng = &mut rng();
    for region in [interval(1.0, 2.0), such_that(|x| x > 1.0)] {
        let once = normal(0.0, 1.0).condition(&region, N, rng).unwrap();
        assert_eq!(once.condition(&region, N, rng).unwrap(), once);
        assert_eq!(once.probability(&region, N, rng), Ok(1.0));
    }
}

#[test]
fn conditioning_particles_keeps_those_inside() {
    let rng = &mut rng();
    let particles = Particles::weighted(vec![vec![1.0, 2.0, 3.0]], &[4.0, 1.0, 3.0])
        .unwrap()
        .into();
    let found = and(&particles, &interval(1.5, INF).into(), rng);
    assert_close(moments(&found.density).0, 2.75, 1e-14);
    assert_close(found.ln_overlap, 0.5_f64.ln(), 1e-14);
    assert_close(
        particles.probability(&interval(1.5, INF), N, rng).unwrap(),
        0.5,
        1e-14,
    );
}

#[test]
fn a_region_that_no_particle_reaches_is_an_error_and_enables_nothing() {
    let rng = &mut rng();
    let (particles, far) = (cloud(&normal(0.0, 1.0), rng), interval(9.0, INF));
    assert_eq!(particles.condition(&far, N, rng), Err(Error::Uninformed));
    assert_eq!(particles.probability(&far, N, rng), Ok(0.0));
    assert_eq!(particles.overlaps(&far.into(), rng), Ok(false));
}

#[test]
fn a_region_without_mass_gives_the_empty_state() {
    let rng = &mut rng();
    for region in [
        interval(2.0, 3.0),
        interval(0.5, 0.5),
        such_that(|x| x > 2.0),
    ] {
        assert!(
            uniform(0.0, 1.0)
                .condition(&region, N, rng)
                .unwrap()
                .is_empty()
        );
        assert_eq!(uniform(0.0, 1.0).overlaps(&region.into(), rng), Ok(false));
    }
    assert_eq!(
        constant(0.5).condition(&interval(0.5, 0.5), N, rng),
        Ok(constant(0.5))
    );
}

#[test]
fn a_bounded_region_stands_for_the_uniform_density_over_it() {
    let rng = &mut rng();
    assert_eq!(moments(&interval(0.0, 6.0).into()), (3.0, 3.0));
    let disc = Region::new([(-1.0, 1.0); 2])
        .unwrap()
        .such_that(|x: &[f64]| x[0].hypot(x[1]) < 1.0)
        .into();
    let area = and(&Density::homogeneous(), &disc, rng).ln_overlap;
    assert_close(area, std::f64::consts::PI.ln(), 5.0 / EFFECTIVE.sqrt());
    let chord = Quadrature::of(|x| (1.0 - x * x).ln() / 2.0, (-1.0, 1.0));
    chord.assert_moments(&disc.draw(N, rng).unwrap().into(), 0, EFFECTIVE / 2.0);
}

#[test]
fn states_without_a_finite_mass_have_no_moments_or_draws() {
    for (state, error) in [
        (Density::homogeneous(), Error::Improper),
        (interval(0.0, INF).into(), Error::Improper),
        (Density::empty(), Error::Empty),
    ] {
        assert_eq!(state.mean(), Err(error.clone()));
        assert_eq!(state.draw(N, &mut rng()), Err(error));
    }
}

#[test]
fn bounds_must_hold_a_number() {
    for ends in [(2.0, 1.0), (f64::NAN, 1.0), (INF, INF)] {
        assert!(Region::new([ends]).is_err());
    }
    assert!(Region::everywhere(0).is_err() && Region::everywhere(usize::MAX).is_err());
}
