//! The laws of the scalars.

use maxplus_core::{Error, MaxPlus, MaxPlusF32, MaxPlusI64, MinPlus, MinPlusI64};
use num_traits::{CheckedDiv, CheckedMul, Inv, One, Pow, Zero};
use proptest::prelude::*;

use crate::values::{scalar, seeded, value};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn scalars_form_an_idempotent_commutative_semiring(
        a in scalar(),
        b in scalar(),
        c in scalar(),
    ) {
        prop_assert_eq!(a + b, b + a);
        prop_assert_eq!((a + b) + c, a + (b + c));
        prop_assert_eq!(a + a, a);
        prop_assert_eq!(a + MaxPlus::EPSILON, a);
        prop_assert_eq!(a * b, b * a);
        prop_assert_eq!((a * b) * c, a * (b * c));
        prop_assert_eq!(a * MaxPlus::UNIT, a);
        prop_assert_eq!(a * MaxPlus::EPSILON, MaxPlus::EPSILON);
        prop_assert_eq!(a * (b + c), a * b + a * c);
        prop_assert_eq!(a <= b, a + b == b);
    }

    #[test]
    fn division_is_the_residual_of_the_product(a in scalar(), b in scalar(), x in scalar()) {
        prop_assert_eq!(a * x <= b, x <= b / a);
    }

    #[test]
    fn a_rounded_residual_still_meets_its_bound(a in -1e3..1e3, b in -1e3..1e3) {
        let x = value(b) / value(a);
        prop_assert!(value(a) * x <= value(b));
        prop_assert!(x.get() >= f64::next_down(b - a));
    }

    #[test]
    fn min_plus_keeps_the_smaller_number(a in -99..99_i64, b in -99..99_i64, k in 0..9_u32) {
        let (x, y) = (MinPlusI64::new(a)?, MinPlusI64::new(b)?);
        prop_assert_eq!((x + y).get(), a.min(b));
        prop_assert_eq!((x * y).get(), a + b);
        prop_assert_eq!((x / y).get(), a - b);
        prop_assert_eq!(x.pow(k).get(), a * i64::from(k));
        prop_assert_eq!(x.inv().get(), -a);
        prop_assert_eq!((x.dual() + y.dual()).get(), a.max(b));
        prop_assert_eq!([x, y].into_iter().sum::<MinPlusI64>(), x + y);
        prop_assert_eq!([x, y].into_iter().product::<MinPlusI64>(), x * y);
    }
}

#[test]
fn the_infinities_follow_the_direction() {
    assert_eq!(MinPlus::zero().get(), f64::INFINITY);
    assert_eq!(MinPlusI64::EPSILON.get(), i64::MAX);
    assert_eq!(MinPlusI64::new(i64::MIN), Ok(MinPlusI64::TOP));
    assert_eq!(MaxPlusI64::new(i64::MIN), Ok(MaxPlusI64::EPSILON));
    assert_eq!(MaxPlus::EPSILON.dual(), MinPlus::TOP);
    assert_eq!(MinPlusI64::EPSILON * MinPlusI64::TOP, MinPlusI64::EPSILON);
    assert_eq!(format!("{} {:2}", MinPlus::one(), MinPlus::EPSILON), "0  ε");
}

#[test]
fn nan_and_overflow_are_reported() {
    assert_eq!(MaxPlusF32::new(f32::NAN), Err(Error::NotANumber));
    assert_eq!(MinPlus::new(f64::NAN), Err(Error::NotANumber));
    assert_eq!(MaxPlusI64::new(-i64::MAX), Err(Error::Overflow));
    let [greatest, one] = [i64::MAX - 1, 1].map(|weight| MaxPlusI64::new(weight).unwrap());
    assert_eq!(greatest.checked_mul(&one), None);
    assert_eq!(greatest.inv().checked_div(&one), None);
    assert_eq!(greatest.checked_mul(&one.inv()), Some(greatest / one));
    assert_eq!(value(f64::MAX).checked_mul(&value(f64::MAX)), None);
}

#[test]
#[should_panic(expected = "overflowed i64")]
fn the_integer_operator_never_wraps() {
    let half = MaxPlusI64::new(1 << 62).unwrap();
    let _ = half * half;
}
