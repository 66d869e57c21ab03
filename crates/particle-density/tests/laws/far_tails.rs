use particle_density::{Distribution as D, Error};

use crate::oracle::{INF, assert_close};

/// A law, a point, and there the log-density and the logarithm of the lesser tail, from mpmath at
/// 60 digits.
#[rustfmt::skip]
fn references() -> Vec<(Result<D, Error>, f64, f64, f64)> {
    vec![
        (D::normal(0.0, 1.0), -50.0, -1.250_918_938_533e3, -1.254_831_361_139e3),
        (D::truncated_normal(0.0, 1.0, 40.0, 41.0), 40.001, 3.649_502_980_549e0, -3.238_185_297_660e0),
        (D::truncated_normal(0.0, 1.0, 40.0, 41.0), 40.9, -3.271_549_651_945e1, -3.644_397_823_921e1),
        (D::gamma(1e-3, 1.0), 0.5, -6.714_724_852_004e0, -7.487_454_751_906e0),
        (D::gamma(1e-3, 1.0), 900.0, -9.137_027_712_539e2, -9.137_038_794_105e2),
        (D::gamma(1e6, 1.0), 1_000_500.0, -7.952_152_119_514e0, -1.176_197_065_787e0),
        (D::gamma(1e6, 1.0), 950_000.0, -1.301_069_788_152e3, -1.298_125_728_805e3),
        (D::gamma(1e6, 1.0), 1.05e6, -1.217_711_314_628e3, -1.214_667_211_758e3),
        (D::gamma(1e6, 1.0), 2e6, -3.068_613_392_811e5, -3.068_606_461_360e5),
        (D::gamma(1e6, 1.0), 1e5, -1.402_590_617_103e6, -1.402_592_814_328e6),
        (D::gamma(5e4, 1.0), 50_100.0, -6.430_694_211_086e0, -1.118_009_165_783e0),
        (D::gamma(3.0, 1.0), 1e-200, -9.217_271_843_782e2, -1.383_342_815_266e3),
        (D::beta(1e6, 2e6), 0.3, -7.772_840_587_120e3, -7.785_914_223_323e3),
        (D::beta(1e6, 2e6), 0.333_4, 7.260_063_515_825e0, -9.083_263_938_050e-1),
        (D::beta(1e-3, 5.0), 0.01, -2.345_308_984_674e0, -5.968_165_719_868e0),
        (D::student_t(1.0, 0.0, 1.0), 1e200, -9.221_787_670_835e2, -4.616_617_484_847e2),
        (D::student_t(2.5, 0.0, 1.0), -0.3, -1.078_532_095_176e0, -9.322_392_720_583e-1),
        (D::student_t(1e6, 0.0, 1.0), -45.0, -1.012_396_175_872e3, -1.016_201_308_627e3),
        (D::weibull(4.0, 1.0), 1e-100, -6.893_892_335_371e2, -9.210_340_371_976e2),
    ]
}

#[test]
fn far_tails_and_extreme_parameters_keep_nine_digits() {
    for (law, x, ln_pdf, ln_tail) in references() {
        let law = law.unwrap();
        println!("{law} at {x}");
        let tolerance = |value: f64| 1e-9 + 1e-12 * value.abs();
        assert_close(law.ln_pdf(x), ln_pdf, tolerance(ln_pdf));
        assert_close(
            law.ln_cdf(x).min(law.ln_survival(x)),
            ln_tail,
            tolerance(ln_tail),
        );
    }
}

#[test]
fn a_normal_cut_far_out_is_nearly_exponential() {
    // The excess over z has the mean 1/z − 2/z³ + 10/z⁵ and the variance 1/z² − 6/z⁴ + 50/z⁶.
    for z in [40.0_f64, 1e3, 1e6] {
        let law = D::truncated_normal(-z, 1.0, 0.0, 1.0).unwrap();
        let r = z.powi(-2);
        assert_close(law.mean() * z, 1.0 - 2.0 * r + 10.0 * r * r, 2e-7);
        assert_close(law.variance() / r, 1.0 - 6.0 * r + 50.0 * r * r, 2e-7);
    }
}

#[test]
fn heavy_tails_say_which_moments_they_lack() {
    let t = |dof| D::student_t(dof, 3.0, 2.0).unwrap();
    assert_eq!(
        (t(2.0).mean(), t(2.0).variance(), t(4.0).variance()),
        (3.0, INF, 8.0)
    );
    assert!(t(1.5).has_mean() && !t(1.0).has_mean());
    assert_close(t(1.0).quantile(0.75), 5.0, 1e-13);
    assert_close(t(1.0).entropy(), (8.0 * std::f64::consts::PI).ln(), 1e-12);
    let mixed = D::mixture([(1.0, t(1.0)), (9.0, t(30.0))]).unwrap();
    assert!(!mixed.has_mean() && mixed.variance() == INF);
}

#[test]
fn a_tiny_gamma_shape_keeps_its_upper_tail() {
    // P(X > x)/shape tends to the exponential integral E₁(x), from Abramowitz and Stegun, Table 5.1.
    for shape in [1e-10, 1e-20, 1e-100] {
        let law = D::gamma(shape, 1.0).unwrap();
        for (x, integral) in [
            (0.5, 0.559_773_595),
            (1.0, 0.219_383_934),
            (2.0, 0.048_900_511),
        ] {
            assert_close(law.survival(x) / shape, integral, 1e-9);
        }
    }
    let [below, above] = [1e-4_f64.next_down(), 1e-4].map(|a| D::gamma(a, 1.0).unwrap());
    assert_close(below.ln_survival(0.7), above.ln_survival(0.7), 1e-9);
}

#[test]
fn a_weibull_law_holds_where_the_age_over_the_scale_underflows() {
    let ln_age = -400.0 * 10_f64.ln();
    for shape in [0.5, 1.0, 3.0] {
        let law = D::weibull(shape, 1e100).unwrap();
        let expected = (shape / 1e100).ln() + (shape - 1.0) * ln_age;
        assert_close(law.ln_pdf(1e-300), expected, 1e-9);
        assert_close(law.ln_cdf(1e-300), shape * ln_age, 1e-9);
    }
    assert_close(
        D::weibull(0.5, 1e100).unwrap().cdf(1e-300) * 1e200,
        1.0,
        1e-9,
    );
}
