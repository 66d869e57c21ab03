use nalgebra::DMatrix;
use particle_density::{Density, Distribution, Error};

use crate::oracle::{
    EFFECTIVE, INF, N, Quadrature, and, assert_close, cloud, constant, gamma, lognormal, matrix,
    moments, normal, or, rng, uniform, vector,
};

#[test]
fn gaussians_are_exact_however_far_apart() {
    for distance in [0.0, 10.0, 50.0, 1e4] {
        let found = and(&normal(0.0, 1.0), &normal(distance, 1.0), &mut rng());
        let (mean, variance) = moments(&found.density);
        assert_close(mean, distance / 2.0, 1e-11);
        assert_close(variance, 0.5, 1e-15);
        let ln_overlap = -distance * distance / 4.0 - (4.0 * std::f64::consts::PI).ln() / 2.0;
        assert_close(found.ln_overlap, ln_overlap, 1e-14 * ln_overlap.abs());
    }
}

#[test]
fn the_precisions_of_correlated_gaussians_add() {
    let (a, s) = (vector([1.0, -2.0]), matrix([2.0, 0.9, 0.9, 1.0]));
    let (b, t) = (vector([0.0, 3.0]), matrix([1.0, -0.5, -0.5, 4.0]));
    let (p, q) = (
        s.clone().try_inverse().unwrap(),
        t.clone().try_inverse().unwrap(),
    );
    let covariance = (&p + &q).try_inverse().unwrap();
    let mean = &covariance * (p * &a + q * &b);
    let found = and(
        &Density::normal(a, s).unwrap(),
        &Density::normal(b, t).unwrap(),
        &mut rng(),
    )
    .density;
    assert_close((found.mean().unwrap() - mean).norm(), 0.0, 1e-14);
    assert_close(
        (found.covariance().unwrap() - covariance).norm(),
        0.0,
        1e-14,
    );
}

#[test]
fn example_3_of_the_paper_stays_in_closed_form() {
    let (rng, sd) = (&mut rng(), 5f64.sqrt());
    let [mut p1, mut p2, mut p3, t1] = [20.0, 15.0, 10.0, 25.0].map(|mean| normal(mean, sd));
    for expected in [
        (16.221_278_29, 42.524_457_94),
        (19.591_722_36, 33.695_878_87),
        (21.452_957_97, 21.114_552_83),
    ] {
        let conveyed = and(&or(&[(1.0, &p1), (1.0, &p2)]), &t1, rng).density;
        p3 = or(&[(1.0, &p3), (1.0, &conveyed)]);
        (p1, p2) = (and(&p1, &t1, rng).density, and(&p2, &t1, rng).density);
        assert_close(moments(&p3).0, expected.0, 1e-8);
        assert_close(moments(&p3).1, expected.1, 1e-8);
    }
}

#[test]
fn pairs_without_a_closed_form_agree_with_quadrature() {
    let rng = &mut rng();
    let weibull = Distribution::weibull(3.0, 1.0).unwrap().into();
    let triangle = Distribution::triangular(0.0, 1.0, 4.0).unwrap().into();
    for (f, g, range) in [
        (gamma(3.0, 2.0), normal(5.0, 2.0), (0.0, 30.0)),
        (gamma(20.0, 1.0), lognormal(60.0, 0.1), (10.0, 100.0)),
        (gamma(20.0, 1.0), lognormal(1000.0, 0.01), (700.0, 1100.0)),
        (gamma(2.0, 1.0), normal(-30.0, 1.0), (0.0, 1.0)),
        (gamma(2.0, 1e6), normal(7.0, 1e-6), (6.999_99, 7.000_01)),
        (weibull, normal(30.0, 1.0), (0.0, 10.0)),
        (triangle, normal(9.0, 0.2), (3.5, 4.0)),
        (uniform(50.0, 51.0), normal(0.0, 1.0), (50.0, 51.0)),
        (uniform(1e9, 1e9 + 4.0), normal(1e9, 1.0), (1e9, 1e9 + 4.0)),
        (uniform(-1e18, 1e18), normal(0.0, 1.0), (-9.0, 9.0)),
    ] {
        let expected = Quadrature::of_product(&f, &g, range);
        expected.assert_conjunction(&and(&f, &g, rng), EFFECTIVE);
        expected.assert_conjunction(&and(&g, &f, rng), EFFECTIVE);
    }
}

#[test]
fn a_pole_at_zero_is_sampled() {
    // The product of two gammas is a gamma: the shapes add less one, and the rates add.
    let found = and(&gamma(0.5, 1.0), &gamma(0.7, 1.0), &mut rng()).density;
    assert_close(moments(&found).0, 0.1, 5.0 * (0.05 / EFFECTIVE).sqrt());
}

#[test]
fn thirty_conjunctions_do_not_collapse() {
    let (rng, prior, reading) = (&mut rng(), gamma(20.0, 1.0), lognormal(60.0, 0.1));
    let posterior = (0..30).fold(prior.clone(), |state, _| and(&state, &reading, rng).density);
    let ln_product = |x| prior.ln_pdf(&[x]).unwrap() + 30.0 * reading.ln_pdf(&[x]).unwrap();
    Quadrature::of(ln_product, (40.0, 80.0)).assert_moments(&posterior, 0, EFFECTIVE);
    assert_close(
        Quadrature::of(|x| posterior.ln_pdf(&[x]).unwrap(), (40.0, 80.0)).ln_mass,
        0.0,
        5.0 / EFFECTIVE.sqrt(),
    );
}

#[test]
fn particles_do_not_collapse_under_a_hundred_readings() {
    let rng = &mut rng();
    let mut exact = normal(0.0, 1.0);
    let mut sampled = cloud(&exact, rng);
    for k in 0..100 {
        let reading = normal(0.7 + 0.1 * f64::from(k).sin(), 0.1);
        (exact, sampled) = (
            and(&exact, &reading, rng).density,
            and(&sampled, &reading, rng).density,
        );
    }
    Quadrature::of(|x| exact.ln_pdf(&[x]).unwrap(), (0.0, 1.0)).assert_moments(
        &sampled,
        0,
        EFFECTIVE / 2.0,
    );
}

#[test]
fn both_modes_keep_their_masses() {
    let rng = &mut rng();
    let modes = or(&[(1.0, &gamma(30.0, 0.1)), (3.0, &normal(20.0, 0.1))]);
    let evidence = lognormal(7.0, 0.5);
    let expected = Quadrature::of_product(&modes, &evidence, (0.0, 25.0));
    expected.assert_conjunction(&and(&modes, &evidence, rng), EFFECTIVE / 2.0);
    expected.assert_conjunction(&and(&cloud(&modes, rng), &evidence, rng), EFFECTIVE / 4.0);
}

#[test]
fn ten_skewed_variables_agree_with_quadrature_and_stay_positive() {
    let rng = &mut rng();
    let power = |law: &Distribution| Density::independent(vec![law.clone(); 10]).unwrap();
    for (f, g, range) in [
        (
            Distribution::gamma(20.0, 1.0),
            Distribution::lognormal(60.0, 0.1),
            (10.0, 100.0),
        ),
        (
            Distribution::exponential(1.0),
            Distribution::normal(0.0, 2.0),
            (0.0, 15.0),
        ),
    ] {
        let (f, g) = (f.unwrap(), g.unwrap());
        let expected = Quadrature::of(|x| f.ln_pdf(x) + g.ln_pdf(x), range);
        let found = and(&power(&f), &power(&g), rng);
        for axis in 0..10 {
            expected.assert_moments(&found.density, axis, EFFECTIVE / 2.0);
        }
        assert_close(
            found.ln_overlap,
            10.0 * expected.ln_mass,
            5.0 / (EFFECTIVE / 2.0).sqrt(),
        );
        assert!(
            found
                .density
                .as_particles()
                .unwrap()
                .columns()
                .iter()
                .flatten()
                .all(|&x| x > 0.0)
        );
    }
}

/// The effective number of draws from `f` once they are weighted by `g`, which limits any method.
fn informative_draws(f: &Density, g: &Density, range: (f64, f64)) -> f64 {
    let ln_moment = |power: f64| {
        Quadrature::of(
            |x| f.ln_pdf(&[x]).unwrap() + power * g.ln_pdf(&[x]).unwrap(),
            range,
        )
        .ln_mass
    };
    N as f64 * (2.0 * ln_moment(1.0) - ln_moment(2.0)).exp()
}

#[test]
fn two_sets_of_particles_agree_with_quadrature() {
    let (rng, range) = (&mut rng(), (-10.0, 40.0));
    for (f, g) in [
        (normal(0.0, 1.0), normal(1.0, 2.0)),
        (normal(0.0, 1.0), normal(3.0, 1.0)),
        (gamma(3.0, 2.0), lognormal(4.0, 0.3)),
    ] {
        // The errors of the two sets add, and so does that of sampling their product.
        let draws = (informative_draws(&f, &g, range).recip()
            + informative_draws(&g, &f, range).recip()
            + EFFECTIVE.recip())
        .recip();
        let (a, b) = (cloud(&f, rng), cloud(&g, rng));
        let expected = Quadrature::of_product(&f, &g, range);
        expected.assert_conjunction(&and(&a, &b, rng), draws);
        expected.assert_conjunction(&and(&b, &a, rng), draws);
    }
}

#[test]
fn a_reading_finer_than_the_gaps_between_particles_is_resolved() {
    let rng = &mut rng();
    let (prior, reading) = (normal(0.0, 1.0), normal(0.5, 1e-6));
    let found = and(&cloud(&prior, rng), &reading, rng);
    Quadrature::of_product(&prior, &reading, (0.499_99, 0.500_01)).assert_moments(
        &found.density,
        0,
        EFFECTIVE,
    );
}

#[test]
fn a_heavy_tail_does_not_blur_the_bulk_of_the_particles() {
    let rng = &mut rng();
    let (prior, reading, range) = (lognormal(1.0, 3.0), normal(0.15, 0.04), (0.0, 0.5));
    let draws = informative_draws(&prior, &reading, range);
    Quadrature::of_product(&prior, &reading, range)
        .assert_conjunction(&and(&cloud(&prior, rng), &reading, rng), draws);
}

#[test]
fn particles_keep_two_modes_in_ten_dimensions() {
    let rng = &mut rng();
    let ball =
        |mean, sd| Density::independent(vec![Distribution::normal(mean, sd).unwrap(); 10]).unwrap();
    let (modes, evidence) = (
        or(&[(1.0, &ball(-5.0, 1.0)), (3.0, &ball(5.0, 1.0))]),
        ball(0.0, 3.0),
    );
    let exact = and(&modes, &evidence, rng);
    let ln_square = Density::ln_product_integral(&[&modes, &evidence, &evidence], N, rng).unwrap();
    let draws = N as f64 * (2.0 * exact.ln_overlap - ln_square).exp();
    let found = and(&cloud(&modes, rng), &evidence, rng);
    let (mean, variance) = moments(&exact.density);
    assert_close(
        moments(&found.density).0,
        mean,
        5.0 * (variance / draws).sqrt(),
    );
    assert_close(found.ln_overlap, exact.ln_overlap, 5.0 / draws.sqrt());
}

#[test]
fn a_result_beyond_the_particles_is_an_error() {
    let rng = &mut rng();
    let particles = cloud(&normal(0.0, 1.0), rng);
    for far in [
        normal(10.0, 1.0),
        normal(12.0, 0.5),
        normal(-9.0, 0.1),
        cloud(&normal(10.0, 1.0), rng),
        uniform(8.0, 9.0),
        constant(8.0),
    ] {
        assert_eq!(particles.conjunction(&far, N, rng), Err(Error::Uninformed));
    }
}

#[test]
fn a_component_that_the_particles_cannot_reach_drops_out() {
    let rng = &mut rng();
    let (prior, either) = (
        normal(0.0, 1.0),
        or(&[(1.0, &normal(1.0, 1.0)), (1.0, &normal(40.0, 1.0))]),
    );
    let found = and(&cloud(&prior, rng), &either, rng);
    Quadrature::of_product(&prior, &either, (-9.0, 9.0)).assert_conjunction(&found, EFFECTIVE);
}

#[test]
fn disjoint_supports_give_the_empty_state() {
    let rng = &mut rng();
    let drawn = uniform(-3.0, -2.0).draw(100, rng).unwrap().into();
    for f in [
        uniform(-2.0, -1.0),
        uniform(-1.0, 0.0),
        constant(-1.0),
        drawn,
    ] {
        for g in [gamma(2.0, 1.0), uniform(0.0, 1.0)] {
            let found = and(&f, &g, rng);
            assert!(found.density.is_empty() && found.ln_overlap == -INF);
            assert_eq!(f.overlaps(&g, rng), Ok(false));
        }
    }
}

#[test]
fn a_point_mass_absorbs_any_density_that_allows_it() {
    let (rng, point, law) = (&mut rng(), constant(2.0), gamma(3.0, 1.0));
    let found = and(&point, &law, rng);
    assert_eq!(found.density, point);
    assert_close(found.ln_overlap, law.ln_pdf(&[2.0]).unwrap(), 1e-14);
    assert!(and(&constant(0.0), &law, rng).density.is_empty());

    let spiked = or(&[(1.0, &point), (1.0, &law)]);
    let found = and(&spiked, &spiked, rng);
    assert_eq!((found.density, found.ln_overlap), (point, INF));
}

#[test]
fn a_constant_variable_conditions_the_others() {
    let pinned = Density::independent([
        Distribution::constant(1.0).unwrap(),
        Distribution::uniform(-9.0, 9.0).unwrap(),
    ]);
    let joint = Density::normal(vector([0.0, 0.0]), matrix([1.0, 0.8, 0.8, 1.0])).unwrap();
    let found = and(&pinned.unwrap(), &joint, &mut rng());
    assert_eq!(moments(&found.density), (1.0, 0.0));
    Quadrature::of(|y| joint.ln_pdf(&[1.0, y]).unwrap(), (-9.0, 9.0)).assert_moments(
        &found.density,
        1,
        EFFECTIVE,
    );
    assert_close(
        found.ln_overlap,
        normal(0.0, 1.0).ln_pdf(&[1.0]).unwrap() - 18f64.ln(),
        5.0 / EFFECTIVE.sqrt(),
    );
}

#[test]
fn dimensions_must_agree() {
    let (rng, line) = (&mut rng(), normal(0.0, 1.0));
    let plane = Density::normal(vector([0.0, 0.0]), matrix([1.0, 0.0, 0.0, 1.0])).unwrap();
    let mismatch = Some(Error::Dimension {
        expected: 1,
        found: 2,
    });
    assert_eq!(line.conjunction(&plane, N, rng).err(), mismatch);
    assert_eq!(
        Density::disjunction([(1.0, &line), (1.0, &plane)], N, rng).err(),
        mismatch
    );
    assert_eq!(line.pdf(&[0.0, 0.0]).err(), mismatch);
}

#[test]
fn a_covariance_must_be_symmetric_and_positive_definite() {
    for covariance in [
        matrix([1.0, 0.5, 0.0, 1.0]),
        matrix([1.0, 2.0, 2.0, 1.0]),
        matrix([1.0, 1.0, 1.0, 1.0]),
        matrix([1.0, f64::NAN, 0.0, 1.0]),
        DMatrix::identity(1, 1),
    ] {
        assert!(Density::normal(vector([0.0, 0.0]), covariance).is_err());
    }
}
