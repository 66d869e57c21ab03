//! Conjunctions that leave few of the particles effective.

use particle_density::{Density, Error, Particles};

use crate::oracle::{
    EFFECTIVE, INF, N, Quadrature, and, assert_close, cloud, interval, lognormal, moments, normal,
    or, rng, uniform,
};

fn mapped(density: &Density, map: impl Fn(f64) -> f64) -> Density {
    let draws = density.draw(N, &mut rng()).unwrap();
    let values = draws.columns()[0].iter().map(|&x| map(x));
    Particles::new(vec![values.collect()]).unwrap().into()
}

#[test]
fn the_tail_of_a_bell_takes_a_surprising_reading() {
    let (rng, prior) = (&mut rng(), normal(0.0, 1.0));
    for other in [
        normal(3.3, 0.3),
        normal(-4.7, 0.3),
        interval(3.7, INF).into(),
    ] {
        let expected = Quadrature::of_product(&prior, &other, (-8.0, 8.0));
        // The fitted variance errs by √(2/N), which tilts the result by that times its distance.
        let tilt = 2.0 * expected.mean.powi(2) * expected.variance / N as f64;
        let found = and(&cloud(&prior, rng), &other, rng).density;
        expected.assert_moments(&found, 0, (tilt + EFFECTIVE.recip()).recip());
    }
}

#[test]
fn a_few_forerunners_of_a_skewed_set_are_not_taken_for_its_tail() {
    let rng = &mut rng();
    let particles = mapped(&lognormal(1.0, 1.0), |x| x - 2.0);
    let values = &particles.as_particles().unwrap().columns()[0];
    let last = values.iter().copied().fold(0.0, f64::max);
    for edge in [0.999 * last, 1.001 * last] {
        let region = interval(edge, INF);
        assert_eq!(particles.condition(&region, N, rng), Err(Error::Uninformed));
        assert_eq!(particles.overlaps(&region.into(), rng), Ok(false));
    }
}

#[test]
fn nothing_lies_past_an_abrupt_end_or_in_a_gap() {
    let rng = &mut rng();
    let particles = cloud(
        &or(&[(1.0, &uniform(0.0, 1.0)), (1.0, &uniform(5.0, 6.0))]),
        rng,
    );
    for region in [interval(6.0, INF), interval(2.5, 3.5)] {
        assert_eq!(particles.condition(&region, N, rng), Ok(Density::empty()));
    }
}

#[test]
fn a_lattice_is_not_smeared() {
    let (rng, whole) = (&mut rng(), mapped(&uniform(0.0, 20.0), f64::floor));
    let found = and(&whole, &normal(7.3, 0.3), rng).density;
    // Only 7 and 8 count, and the odds between them err as the numbers of their particles do.
    let share = 1.0 / (1.0 + (0.4_f64 / 0.18).exp());
    let error = share * (1.0 - share) * (40.0 / N as f64).sqrt();
    assert_close(moments(&found).0, 7.0 + share, 5.0 * error);
    assert!(and(&whole, &uniform(7.2, 7.8), rng).density.is_empty());
}

#[test]
fn a_curve_is_not_smeared() {
    let rng = &mut rng();
    let laws = [(0.0, 10.0), (1.0, 0.05)];
    let laws = laws.map(|(mean, sd)| particle_density::Distribution::normal(mean, sd).unwrap());
    let reading = Density::independent(laws).unwrap();
    let x = normal(0.0, 1.0).draw(N, rng).unwrap().columns()[0].clone();
    let mut state = Density::from(Particles::new(vec![x.clone(), x]).unwrap());
    for _ in 0..3 {
        let mut columns = state.particles_mut(N, rng).unwrap().columns_mut();
        let [x, y] = &mut columns[..] else {
            unreachable!()
        };
        y.iter_mut().zip(x.iter()).for_each(|(y, x)| *y = x * x);
        state = and(&state, &reading, rng).density;
    }
    let ln_posterior = |y: f64| -0.5 * (y + y.ln()) - 600.0 * (y - 1.0).powi(2);
    // The density of y at 1, times the effective width 2√π σ of the three readings.
    let draws = N as f64 * 0.242 * 0.102;
    Quadrature::of(ln_posterior, (0.5, 1.5)).assert_moments(&state, 1, draws);
}
