use particle_density::{Density, Distribution, Error};

use crate::oracle::{
    EFFECTIVE, INF, N, Quadrature, assert_close, cloud, constant, gamma, interval, matrix, normal,
    or, rng, uniform, vector,
};

#[test]
fn the_gaussian_bound_is_attained_by_a_gaussian() {
    let joint = Density::normal(vector([1.0, 2.0]), matrix([2.0, 1.0, 1.0, 3.0])).unwrap();
    let expected = (std::f64::consts::TAU * std::f64::consts::E).ln() + 5f64.ln() / 2.0;
    assert_close(joint.gaussian_entropy().unwrap(), expected, 1e-14);
    assert_close(joint.entropy(N, &mut rng()).unwrap(), expected, 1e-14);
}

#[test]
fn the_entropy_of_a_mixture_agrees_with_quadrature_and_is_below_the_bound() {
    let rng = &mut rng();
    let mixture = or(&[
        (1.0, &normal(0.0, 1.0)),
        (2.0, &normal(4.0, 0.5)),
        (1.0, &gamma(9.0, 1.0)),
    ]);
    let expected = Quadrature::of(|x| mixture.ln_pdf(&[x]).unwrap(), (-10.0, 60.0)).entropy;
    assert_close(mixture.entropy(N, rng).unwrap(), expected, 1e-6);
    assert!(expected < mixture.gaussian_entropy().unwrap());
    // The standard deviation of ln f is about 1.
    assert_close(
        cloud(&mixture, rng).entropy(N, rng).unwrap(),
        expected,
        5.0 / (N as f64).sqrt(),
    );
}

#[test]
fn a_point_mass_has_no_entropy_to_speak_of() {
    assert_eq!(constant(1.0).gaussian_entropy(), Ok(-INF));
    let spiked = or(&[(1.0, &constant(1.0)), (1.0, &normal(0.0, 1.0))]);
    assert_eq!(spiked.entropy(N, &mut rng()), Ok(-INF));
}

#[test]
fn information_content_is_the_divergence_from_the_homogeneous_state() {
    let (rng, domain) = (&mut rng(), interval(0.0, 40.0));
    let mut content = |state: &Density| state.information_content(&domain, N, rng);
    assert_eq!(content(&Density::homogeneous()), Ok(0.0));
    assert_close(content(&uniform(0.0, 10.0)).unwrap(), 4f64.ln(), 1e-14);
    assert_eq!(content(&uniform(50.0, 60.0)), Err(Error::Empty));
    for (state, tolerance) in [
        (normal(20.0, 1.0), 1e-9),
        (normal(0.0, 1.0), 5.0 / EFFECTIVE.sqrt()),
    ] {
        let entropy = Quadrature::of(|x| state.ln_pdf(&[x]).unwrap(), (0.0, 40.0)).entropy;
        assert_close(content(&state).unwrap(), 40f64.ln() - entropy, tolerance);
    }
    assert_eq!(
        normal(0.0, 1.0).information_content(&interval(0.0, INF), N, rng),
        Err(Error::Improper)
    );
}

#[test]
fn product_integrals_agree_with_quadrature() {
    let rng = &mut rng();
    let f = or(&[(1.0, &normal(2.0, 1.0)), (2.0, &normal(5.0, 2.0))]);
    let sampled = 5.0 * (2.0 / EFFECTIVE).sqrt();
    for (g, tolerance) in [
        (normal(3.0, 1.0), 1e-9),
        (gamma(3.0, 1.0), sampled),
        (interval(0.0, 2.0).into(), 1e-6),
    ] {
        let expected = Quadrature::of(
            |x| f.ln_pdf(&[x]).unwrap() + 2.0 * g.ln_pdf(&[x]).unwrap(),
            (-20.0, 30.0),
        );
        for factors in [[&f, &g, &g], [&g, &g, &f]] {
            assert_close(
                Density::ln_product_integral(&factors, N, rng).unwrap(),
                expected.ln_mass,
                tolerance,
            );
        }
    }
}

#[test]
fn divergences_agree_with_closed_forms_in_every_representation() {
    let rng = &mut rng();
    let (f, g) = (normal(1.0, 1.0), normal(0.0, 2.0));
    let expected = 2f64.ln() + 0.25 - 0.5;
    assert_close(f.kl_divergence(&g, N, rng).unwrap(), expected, 1e-15);
    let (a, b) = (cloud(&f, rng), cloud(&g, rng));
    for (f, g) in [(&a, &g), (&f, &b), (&a, &b)] {
        assert_close(
            f.kl_divergence(g, N, rng).unwrap(),
            expected,
            5.0 / (N as f64).sqrt(),
        );
    }
    let tenfold =
        |rate| Density::independent(vec![Distribution::exponential(rate).unwrap(); 10]).unwrap();
    let found = tenfold(1e9).kl_divergence(&tenfold(3e9), N, rng).unwrap();
    assert_close(found, 10.0 * (2.0 - 3f64.ln()), 1e-9);

    let mixture = or(&[(1.0, &f), (2.0, &gamma(9.0, 1.0))]);
    let own = Quadrature::of(|x| mixture.ln_pdf(&[x]).unwrap(), (-10.0, 60.0));
    let cross = -g.ln_pdf(&[own.mean]).unwrap() + own.variance / 8.0;
    assert_close(
        mixture.kl_divergence(&g, N, rng).unwrap(),
        cross - own.entropy,
        1e-6,
    );
}

#[test]
fn a_divergence_is_infinite_where_supports_demand_it() {
    let rng = &mut rng();
    let gapped = or(&[(1.0, &uniform(0.0, 0.5)), (1.0, &uniform(0.500_001, 1.0))]);
    let spiked = or(&[(1.0, &constant(1.0)), (3.0, &normal(0.0, 1.0))]);
    for (f, g) in [
        (normal(50.0, 1.0), gamma(50.0, 1.0)),
        (uniform(0.0, 1.0), gapped),
        (spiked.clone(), normal(0.0, 1.0)),
        (cloud(&normal(0.0, 1.0), rng), uniform(-1.0, 1.0)),
    ] {
        assert_eq!(f.kl_divergence(&g, N, rng), Ok(INF));
    }
    assert_close(
        constant(1.0).kl_divergence(&spiked, N, rng).unwrap(),
        4f64.ln(),
        1e-14,
    );
    let particles = cloud(&normal(0.0, 1.0), rng);
    assert_eq!(
        normal(9.0, 1.0).kl_divergence(&particles, N, rng),
        Err(Error::Uninformed)
    );
}

#[test]
fn marginal_quantiles_invert_the_distribution_function() {
    let rng = &mut rng();
    let joint = Density::normal(vector([1.0, -2e-9]), matrix([4.0, 1e-9, 1e-9, 1e-18])).unwrap();
    assert_close(joint.quantile(1, 0.975).unwrap(), -0.040_036_015e-9, 1e-17);
    assert_close(
        cloud(&joint, rng).cdf(0, 1.0).unwrap(),
        0.5,
        2.5 / (N as f64).sqrt(),
    );

    let spiked = or(&[(1.0, &constant(-3.0)), (3.0, &uniform(0.0, 3.0))]);
    assert_eq!(spiked.support().unwrap().bounds(), [(-3.0, 3.0)]);
    assert_eq!(spiked.quantile(0, 0.2), Ok(-3.0));
    assert_close(spiked.quantile(0, 0.5).unwrap(), 1.0, 1e-14);
    assert!(spiked.cdf(1, 0.0).is_err() && spiked.quantile(0, 1.5).is_err());
}
