//! Bounds against exact integer arithmetic, over the whole range of floats.

use interval_contractor::{Interval, IntervalMatrix, MaxPlusInterval, cycle_time};
use num_bigint::BigInt;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Every float is a whole multiple of 2⁻¹⁰⁷⁴, and the rest are guard bits.
const SCALE: usize = 1300;

/// value · 2^SCALE, with an infinity far beyond any product.
fn exact(value: f64) -> BigInt {
    let (biased, fraction) = (
        (value.abs().to_bits() >> 52) as usize,
        value.to_bits() % (1 << 52),
    );
    let size = match biased {
        0 => BigInt::from(fraction),
        2047 => BigInt::from(1) << 40_000,
        _ => BigInt::from(fraction + (1 << 52)) << (biased - 1),
    } << (SCALE - 1074);
    if value < 0.0 { -size } else { size }
}

/// eˣ · 2^SCALE by its series, to far more digits than a float has.
fn exponential(x: f64) -> BigInt {
    let one = exact(1.0);
    let (small, mut term, mut sum) = (exact(x) >> 30, one.clone(), one);
    for k in 1..20 {
        term = ((term * &small) >> SCALE) / k;
        sum += &term;
    }
    (0..30).fold(sum, |power, _| (&power * &power) >> SCALE)
}

/// Whether the point at which a rising `function` equals `level` is enclosed, with each bound at
/// most `floats` from the tightest.
fn encloses(
    found: Interval,
    floats: u32,
    function: impl Fn(f64) -> BigInt,
    level: &BigInt,
) -> bool {
    let inward = |bound, step: fn(f64) -> f64| (0..=floats).fold(bound, |x, _| step(x));
    let (lower, upper) = (found.lower(), found.upper());
    (&function(lower)..=&function(upper)).contains(&level)
        && function(inward(lower, f64::next_up)) > *level
        && function(inward(upper, f64::next_down)) < *level
}

/// Floats of every size, with many at the ends of the range and many with few bits set.
fn float() -> impl Strategy<Value = f64> {
    let biased = prop_oneof![
        0..2047_u64,
        0..3_u64,
        990..1060_u64,
        2044..2047_u64,
        480..520_u64
    ];
    let fraction = prop_oneof![
        0..1_u64 << 52,
        0..4_u64,
        (0..8_u64).prop_map(|top| top << 49),
        (1 << 52) - 4..1_u64 << 52
    ];
    (0..2_u64, biased, fraction)
        .prop_map(|(sign, biased, fraction)| f64::from_bits(sign << 63 | biased << 52 | fraction))
}

fn point(value: f64) -> Interval {
    Interval::point(value).unwrap()
}

fn signed_power(x: f64, n: u32) -> BigInt {
    exact(x.abs()).pow(n) * if x < 0.0 { -1 } else { 1 }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn basic_operations_are_the_tightest(a in float(), b in float()) {
        let (x, y) = (point(a), point(b));
        prop_assert!(encloses(x + y, 0, exact, &(exact(a) + exact(b))));
        prop_assert!(encloses(x * y, 0, |z| exact(z) << SCALE, &(exact(a) * exact(b))));
        prop_assert!(encloses(x.abs().sqrt(), 0, |z| signed_power(z, 2), &(exact(a.abs()) << SCALE)));
        if b != 0.0 {
            let dividend = exact(a * b.signum()) << SCALE;
            prop_assert!(encloses(x / y, 0, |z| exact(z) * exact(b.abs()), &dividend));
        }
    }

    #[test]
    fn powers_and_roots_keep_their_stated_error(a in float(), n in 1..12_u32) {
        prop_assume!(a != 0.0);
        let (a, power, scale) = (a.abs(), n.cast_signed(), SCALE * n as usize);
        let (x, positive) = (point(a), Interval::new(0.0, f64::INFINITY)?);
        let (raised, one) = (exact(a).pow(n), exact(1.0) << scale);
        prop_assert!(encloses(x.powi(power), 4 * n, |z| exact(z) << (scale - SCALE), &raised));
        prop_assert!(encloses(x.powi(-power), 4 * n, |z| exact(z) * &raised, &one));
        let level = exact(a) << (scale - SCALE);
        prop_assert!(encloses(positive.powi_rev(power, x), 8, |z| signed_power(z, n), &level));
        prop_assert!(encloses(positive.powi_rev(-power, x), 8, |z| signed_power(z, n) * exact(a), &one));
    }

    #[test]
    fn a_cycle_time_holds_the_exact_greatest_mean(
        arcs in prop_oneof![
            prop::array::uniform9(float()),
            prop::array::uniform9((-9..9).prop_map(|tenths| f64::from(tenths) / 10.0)),
            prop::array::uniform9((0..4_u64).prop_map(|k| f64::from_bits(0.3_f64.to_bits() + k))),
        ],
        present in prop::array::uniform9(any::<bool>()),
    ) {
        let arc = |k: usize| if present[k] { arcs[k] } else { f64::NEG_INFINITY };
        let a = IntervalMatrix::from_fn(3, 3, |i, j| MaxPlusInterval::new(arc(3 * i + j), arc(3 * i + j)).unwrap());
        let circuits: [&[usize]; 8] = [&[0], &[4], &[8], &[1, 3], &[2, 6], &[5, 7], &[1, 5, 6], &[2, 3, 7]];
        let whole = circuits.into_iter().filter(|circuit| circuit.iter().all(|&k| present[k]));
        let six_means = whole.map(|circuit| circuit.iter().map(|&k| exact(arcs[k])).sum::<BigInt>() * (6 / circuit.len()));
        if let Some(greatest) = six_means.max() {
            let found = cycle_time(&a)?;
            let (lower, upper) = (found.lower().get(), found.upper().get());
            prop_assert!(lower == f64::NEG_INFINITY || exact(lower) * 6 <= greatest);
            prop_assert!(upper == f64::INFINITY || greatest <= exact(upper) * 6);
            prop_assert!(upper <= lower.next_up().next_up());
        }
    }

    #[test]
    fn exp_and_ln_keep_their_stated_error(x in prop_oneof![-760.0..720.0, -1.0..1.0], y in prop_oneof![float(), 0.5..2.0]) {
        prop_assert!(encloses(point(x).exp(), 3, exact, &exponential(x)));
        prop_assume!(y != 0.0 && y.abs() != 1.0);
        prop_assert!(encloses(point(y.abs()).ln(), 3, exponential, &exact(y.abs())));
    }
}

#[test]
fn extreme_powers_end() {
    let x = Interval::new(0.5, 2.0).unwrap();
    for n in [i32::MIN, i32::MIN + 1, i32::MAX] {
        assert_eq!(x.powi(n), Interval::new(0.0, f64::INFINITY).unwrap());
        let roots = x.powi_rev(n, Interval::new(5e-324, f64::MAX).unwrap());
        assert!(roots.contains(1.0) && roots.width() < 1e-5);
    }
}

#[test]
fn extreme_bounds_are_shown_with_an_exponent() {
    let shown = |lower, upper| Interval::new(lower, upper).unwrap().to_string();
    assert_eq!(shown(-1e-300, 1.5e300), "[-1e-300, 1.5e300]");
    assert_eq!(shown(-0.0, 0.25), "[0, 0.25]");
    assert_eq!(shown(f64::NEG_INFINITY, 3.0), "[-inf, 3]");
}
