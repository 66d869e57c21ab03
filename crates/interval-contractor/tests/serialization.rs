//! Round trips through JSON, which has no infinities of its own.
#![cfg(feature = "serde")]

use interval_contractor::{Interval, IntervalMatrix, MaxPlusInterval, Semiring};
use serde_json::{from_str, to_string};

#[test]
fn intervals_and_their_matrices_come_back_the_same() -> Result<(), Box<dyn std::error::Error>> {
    let third = Interval::point(1.0)? / Interval::point(3.0)?;
    let sides = [third, Interval::ENTIRE, Interval::EMPTY];
    assert_eq!(from_str::<[Interval; 3]>(&to_string(&sides)?)?, sides);
    let late = MaxPlusInterval::new(0.1, f64::INFINITY)?;
    let a = IntervalMatrix::from_rows([[late, MaxPlusInterval::EPSILON]])?;
    assert_eq!(from_str::<IntervalMatrix>(&to_string(&a)?)?, a);
    assert_eq!(to_string(&late)?, r#"{"lower":0.1,"upper":"inf"}"#);
    Ok(())
}

#[test]
fn what_could_not_be_built_is_not_read() {
    for text in [r#"{"lower":2,"upper":1}"#, r#"{"lower":null,"upper":1}"#] {
        assert!(from_str::<Interval>(text).is_err());
        assert!(from_str::<MaxPlusInterval>(text).is_err());
    }
    assert!(from_str::<Interval>(r#"{"lower":"inf","upper":"inf"}"#).is_err());
    assert!(from_str::<MaxPlusInterval>(r#"{"lower":"inf","upper":"-inf"}"#).is_err());
}
