use particle_density::{Distribution, Error};
use proptest::{collection::vec, num::f64::ANY, prelude::*};

use crate::oracle::{INF, Quadrature, assert_close, cases, rng};

pub(crate) fn families() -> Vec<Distribution> {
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
        Distribution::gamma(1e6, 1.0),
        Distribution::truncated_normal(0.0, 1.0, 40.0, 41.0),
        Distribution::truncated_normal(1.0, 2.0, 0.0, INF),
        Distribution::truncated_normal(1.0, 2.0, -INF, 0.5),
        Distribution::truncated_normal(5.0, 1e6, 0.0, 1.0),
        Distribution::beta(2.0, 5.0),
        Distribution::beta(1.0, 1.0),
        Distribution::beta_between(1e6, 3e6, -1.0, 3.0),
        Distribution::student_t(8.0, 1.0, 2.0),
        Distribution::student_t(1e6, 1.0, 2.0),
        mixture([
            Distribution::normal(0.0, 1.0),
            Distribution::normal(1.0, 0.1),
        ]),
        mixture([
            Distribution::gamma(3.0, 1.0),
            Distribution::normal(9.0, 2.0),
        ]),
    ]
    .map(Result::unwrap)
    .into()
}

/// Laws that defeat a plain quadrature, by a pole, a heavy tail or a gap.
fn singular() -> Vec<Distribution> {
    [
        Distribution::gamma(0.05, 1.0),
        Distribution::weibull(0.3, 1.0),
        Distribution::gamma(0.4, 3.0),
        Distribution::beta(0.5, 0.5),
        Distribution::student_t(1.0, 0.0, 1.0),
        Distribution::student_t(2.0, -3.0, 0.1),
        mixture([
            Distribution::uniform(0.0, 1.0),
            Distribution::uniform(5.0, 7.0),
        ]),
        Distribution::from_quantiles([(0.0, 0.0), (0.4, 2.0), (0.6, 3.0), (0.95, 20.0)]),
    ]
    .map(Result::unwrap)
    .into()
}

/// Those, and laws whose draws repeat.
pub(crate) fn irregular() -> Vec<Distribution> {
    let repeating = [
        Distribution::gamma(1e-3, 1.0),
        Distribution::constant(1.0),
        Distribution::empirical(&[0.0, 1.0, 1.0, 2.5, 7.0, 8.0, 9.0]),
        mixture([Distribution::constant(0.0), Distribution::exponential(2.0)]),
    ];
    [singular(), repeating.map(Result::unwrap).into()].concat()
}

fn mixture([a, b]: [Result<Distribution, Error>; 2]) -> Result<Distribution, Error> {
    Distribution::mixture([(2.0, a?), (1.0, b?)])
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn a_slice_gets_what_each_of_its_values_gets(
        levels in vec(prop_oneof![0.0..1.0, (-40.0..0.0).prop_map(f64::exp)], 0..12),
        others in vec(prop_oneof![ANY, -60.0..60.0, Just(0.0), Just(1.0), Just(INF), Just(f64::NAN)], 0..20),
    ) {
        for law in families().into_iter().chain(irregular()) {
            let inside = levels.iter().flat_map(|&p| [law.quantile(p), law.quantile(1.0 - p)]);
            let points: Vec<_> = inside.chain(others.iter().copied()).collect();
            let (mut densities, mut tails) = (points.clone(), points.clone());
            law.ln_pdf_each(&mut densities);
            law.ln_cdf_each(&mut tails);
            for (i, &x) in points.iter().enumerate() {
                for (found, plain) in [(densities[i], law.ln_pdf(x)), (tails[i], law.ln_cdf(x))] {
                    let is_close = (found - plain).abs() <= 1e-9 * (1.0 + plain.abs().min(f64::MAX));
                    let is_same = found == plain || x.is_nan() && found.is_nan();
                    prop_assert!(is_close || is_same, "{law} at {x:e}: {found}, not {plain}");
                }
            }
        }
    }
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
    let steep = Distribution::gamma(1e-3, 1.0);
    for law in families().into_iter().chain(singular()).chain(steep) {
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
        1e-300, 1e-100, 1e-9, 0.5, 1.0, 40.0, 1e7, 1e16, 1e100, 1e300, 1e305,
    ];
    let makers = [
        Distribution::uniform,
        Distribution::normal,
        Distribution::lognormal,
        Distribution::gamma,
        Distribution::weibull,
        Distribution::beta,
        |dof, scale| Distribution::student_t(dof, 1.0, scale),
        |sd, min| Distribution::truncated_normal(0.0, sd, min, 2.0 * min),
        |sd, max| Distribution::truncated_normal(1.0, sd, -INF, max),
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
            assert!(
                law.ln_cdf(x) <= 0.0 && law.ln_survival(x) <= 0.0,
                "{law:?} at {x:e}"
            );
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
    for law in families().into_iter().chain(singular()) {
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
