use particle_density::{Distribution, Error};

use crate::oracle::{INF, Quadrature, assert_close, rng};

fn families() -> Vec<Distribution> {
    [
        Distribution::uniform(-1.0, 3.0),
        Distribution::triangular(0.0, 1.0, 4.0),
        Distribution::triangular(0.0, 0.0, 4.0),
        Distribution::triangular(0.0, 4.0, 4.0),
        Distribution::normal(2.0, 3.0),
        Distribution::lognormal(5.0, 0.4),
        Distribution::gamma(3.0, 2.0),
        Distribution::gamma(1.0, 2.0),
        Distribution::gamma(5e3, 0.1),
        Distribution::gamma(1e9, 1e-3),
        Distribution::exponential(0.5),
        Distribution::weibull(2.5, 3.0),
        Distribution::weibull(1e6, 3.0),
    ]
    .map(Result::unwrap)
    .into()
}

#[test]
fn moments_entropy_and_cdf_are_integrals_of_the_density() {
    for law in families() {
        let range = (law.quantile(1e-13), law.quantile(1.0 - 1e-13));
        let whole = Quadrature::of(|x| law.ln_pdf(x), range);
        assert_close(whole.ln_mass, 0.0, 1e-6);
        assert_close(law.mean(), whole.mean, 1e-5 * whole.variance.sqrt());
        assert_close(law.variance(), whole.variance, 1e-5 * whole.variance);
        assert_close(law.entropy(), whole.entropy, 1e-5);
        let below = Quadrature::of(|x| law.ln_pdf(x), (range.0, law.mean()))
            .ln_mass
            .exp();
        assert_close(law.cdf(law.mean()), below, 1e-6);
        assert_close(law.survival(law.mean()), 1.0 - below, 1e-6);
    }
}

#[test]
fn the_quantile_inverts_the_cdf_far_into_both_tails() {
    let singular = [
        Distribution::gamma(0.05, 1.0),
        Distribution::weibull(0.3, 1.0),
    ]
    .map(Result::unwrap);
    for law in families().into_iter().chain(singular) {
        for p in [
            1e-300,
            1e-100,
            1e-15,
            1e-4,
            0.3,
            0.5,
            0.9,
            1.0 - 1e-9,
            1f64.next_down(),
        ] {
            let x = law.quantile(p);
            let slack = 1e-12 * x.abs() + f64::MIN_POSITIVE;
            let (tail, ends) = if p < 0.5 {
                (p, [law.cdf(x - slack), law.cdf(x + slack)])
            } else {
                (1.0 - p, [law.survival(x + slack), law.survival(x - slack)])
            };
            assert!(
                ends[0] <= tail * (1.0 + 1e-9) && tail * (1.0 - 1e-9) <= ends[1],
                "{law} at {p}: {x}, {ends:?}"
            );
        }
        assert_eq!((law.quantile(0.0), law.quantile(1.0)), law.support());
    }
}

#[test]
fn no_argument_or_parameter_in_range_gives_nan() {
    let sizes = [
        1e-300, 1e-100, 1e-9, 0.5, 1.0, 40.0, 1e7, 1e16, 1e100, 1e300,
    ];
    let makers = [
        Distribution::uniform,
        Distribution::normal,
        Distribution::lognormal,
        Distribution::gamma,
        Distribution::weibull,
    ];
    let pairs = sizes.into_iter().flat_map(|a| sizes.map(|b| (a, b)));
    for law in pairs
        .flat_map(|(a, b)| makers.map(|make| make(a, b)))
        .flatten()
    {
        for x in sizes
            .into_iter()
            .chain([-INF, -1.0, 0.0, 5e-324, f64::MAX, INF])
        {
            assert!(!law.ln_pdf(x).is_nan(), "{law:?} at {x:e}");
            assert!((0.0..=1.0).contains(&law.cdf(x)), "{law:?} at {x:e}");
        }
        assert!(law.quantile(0.25) <= law.quantile(0.75), "{law:?}");
        assert!(
            law.sample(&mut rng()).is_finite() && !law.entropy().is_nan(),
            "{law:?}"
        );
    }
}

#[test]
fn draws_pass_the_kolmogorov_smirnov_test() {
    let (rng, count) = (&mut rng(), 20_001);
    // The Dvoretzky–Kiefer–Wolfowitz bound, for a false alarm once in a million.
    let bound = (2e6_f64.ln() / (2.0 * count as f64)).sqrt();
    for law in families() {
        let mut bulk = vec![0.0; count];
        law.fill(&mut bulk, rng);
        for mut draws in [bulk, (0..count).map(|_| law.sample(rng)).collect()] {
            draws.sort_by(f64::total_cmp);
            for (rank, &x) in draws.iter().enumerate().step_by(10) {
                assert_close(law.cdf(x), rank as f64 / count as f64, bound);
            }
        }
    }
}

#[test]
fn a_family_without_spread_is_a_constant() {
    let point = Distribution::constant(2.0).unwrap();
    assert_eq!(Distribution::uniform(2.0, 2.0).unwrap(), point);
    assert_eq!(Distribution::normal(2.0, 0.0).unwrap(), point);
    assert_eq!(
        (point.cdf(1.9), point.cdf(2.0), point.quantile(0.3)),
        (0.0, 1.0, 2.0)
    );
    assert_eq!((point.pdf(1.9), point.pdf(2.0)), (0.0, INF));
}

#[test]
fn a_refusal_names_the_parameter_and_the_cause() {
    let message = |result: Result<Distribution, Error>| result.unwrap_err().to_string();
    assert_eq!(
        message(Distribution::triangular(0.0, 5.0, 2.0)),
        "triangular: mode (5) is above max (2)"
    );
    assert_eq!(
        message(Distribution::normal(INF, 1.0)),
        "normal: mean (inf) is not a finite number"
    );
    assert_eq!(
        message(Distribution::normal(0.0, -1.0)),
        "normal: sd (-1) is negative"
    );
    assert_eq!(
        message(Distribution::exponential(0.0)),
        "exponential: rate (0) is not above 0"
    );
    assert_eq!(
        message(Distribution::gamma(f64::NAN, 1.0)),
        "gamma: shape (NaN) is not a finite number"
    );
    assert_eq!(
        message(Distribution::weibull(1e-3, 1.0)),
        "weibull: the mean overflows with these parameters"
    );
    assert_eq!(
        message(Distribution::uniform(-1e200, 1e200)),
        "uniform: the variance overflows with these parameters"
    );
}
