//! Bayesian updates, against the Kalman filter.

use nalgebra::DMatrix;
use particle_density::{Density, Distribution};

use crate::oracle::{
    EFFECTIVE, N, Quadrature, assert_close, gamma, matrix, normal, or, rng, vector,
};

#[test]
fn a_likelihood_agrees_with_quadrature() {
    let (prior, ln_likelihood) = (gamma(3.0, 2.0), |x: f64| -2.0 * (x.sqrt() - 5.0).powi(2));
    let found = prior
        .update(move |x: &[f64]| ln_likelihood(x[0]), N, &mut rng())
        .unwrap();
    Quadrature::of(
        |x| prior.ln_pdf(&[x]).unwrap() + ln_likelihood(x),
        (0.0, 80.0),
    )
    .assert_conjunction(&found, EFFECTIVE);
}

#[test]
fn an_affine_update_of_a_gaussian_mixture_is_exact() {
    let prior = or(&[(1.0, &normal(0.0, 1.0)), (2.0, &normal(4.0, 0.5))]);
    let (h, noise) = (vec![2.0].into(), Distribution::normal(5.0, 3.0).unwrap());
    let found = prior.affine_update(&h, 5.0, 9.0).unwrap();
    Quadrature::of(
        |x| prior.ln_pdf(&[x]).unwrap() + noise.ln_pdf(2.0 * x),
        (-9.0, 12.0),
    )
    .assert_conjunction(&found, 1e16);
    assert_eq!(gamma(3.0, 2.0).affine_update(&h, 5.0, 9.0), None);
}

/// Wear grows at a constant rate, which the particles hold as exp(rate), a skewed variable.
#[test]
fn a_constant_parameter_does_not_collapse_over_many_readings() {
    let (rng, noise) = (&mut rng(), Distribution::normal(0.0, 1.0).unwrap());
    let mut exact = Density::normal(vector([0.0, 1.0]), matrix([1.0, 0.0, 0.0, 0.25])).unwrap();
    let laws = [Ok(noise.clone()), Distribution::lognormal(1f64.exp(), 0.5)];
    let mut state = Density::independent(laws.map(Result::unwrap)).unwrap();
    let (step, mut wear) = (matrix([1.0, 1.0, 0.0, 1.0]), 0.0);
    let diffusion = DMatrix::from_diagonal(&vector([0.25, 0.0]));
    for _ in 0..150 {
        wear += 1.4 + 0.5 * noise.sample(rng);
        let reading = wear + noise.sample(rng);
        exact = exact
            .affine_image(&step, &vector([0.0; 2]), &diffusion)
            .unwrap();
        exact = exact
            .affine_update(&vector([1.0, 0.0]), reading, 1.0)
            .unwrap()
            .density;

        let mut columns = state.particles_mut(N, rng).unwrap().columns_mut();
        let [x, factor] = &mut columns[..] else {
            unreachable!()
        };
        for (x, factor) in x.iter_mut().zip(factor.iter()) {
            *x += factor.ln() + 0.5 * noise.sample(rng);
        }
        let ln_likelihood = move |x: &[f64]| -0.5 * (x[0] - reading).powi(2);
        state = state.update(ln_likelihood, N, rng).unwrap().density;
    }
    let mut found = state.as_particles().unwrap().clone();
    found.columns_mut()[1].iter_mut().for_each(|x| *x = x.ln());
    let (mean, variance) = (exact.mean().unwrap(), exact.variance().unwrap());
    for axis in 0..2 {
        // Each step adds about 1/2N to the squared error, of which half is forgotten.
        let error = 4.0 * (150.0 / (4.0 * N as f64)).sqrt();
        assert_close(
            found.mean().unwrap()[axis],
            mean[axis],
            error * variance[axis].sqrt(),
        );
        assert_close(
            found.covariance().unwrap()[(axis, axis)] / variance[axis],
            1.0,
            error,
        );
    }
}

#[test]
fn a_constant_keeps_its_bounds_through_moves() {
    let rng = &mut rng();
    let mut state =
        Density::independent(vec![Distribution::uniform(1.0, 2.0).unwrap(); 2]).unwrap();
    for _ in 0..2 {
        state.particles_mut(N, rng).unwrap().columns_mut()[0]
            .iter_mut()
            .for_each(|x| *x *= 1.001);
    }
    let inf = f64::INFINITY;
    assert_eq!(state.support().unwrap().bounds(), [(-inf, inf), (1.0, 2.0)]);
}
