use particle_density::{Distribution, Particles};
use serde_json::{from_str, to_string};

use crate::{
    distributions::{families, irregular},
    oracle::assert_close,
};

#[test]
fn every_distribution_comes_back_as_it_was_written() {
    for law in families().into_iter().chain(irregular()) {
        assert_eq!(
            from_str::<Distribution>(&to_string(&law).unwrap()).unwrap(),
            law
        );
    }
}

#[test]
fn particles_come_back_with_their_weights_and_evidence() {
    let mut written = Particles::new(vec![vec![1.0, 2.0, 3.0], vec![4.0; 3]]).unwrap();
    written
        .reweight(&[f64::NEG_INFINITY, -2000.0, 1.0])
        .unwrap();
    let read: Particles = from_str(&to_string(&written).unwrap()).unwrap();
    assert_eq!(
        (read.columns(), read.weights()),
        (written.columns(), written.weights())
    );
    assert_eq!(read.ln_evidence(), written.ln_evidence());
    assert_close(read.ln_weights()[1], -2001.0, 1e-12);
}

#[test]
fn what_is_read_is_checked() {
    for text in [
        r#"{"columns": []}"#,
        r#"{"columns": [[1], [1, 2]]}"#,
        r#"{"columns": [[1]], "ln_weights": [null]}"#,
        r#"{"columns": [[1]], "ln_weights": [0, 0]}"#,
        r#"{"columns": [[1]], "support": [[2, null]]}"#,
    ] {
        assert!(from_str::<Particles>(text).is_err(), "{text}");
    }
    let error = from_str::<Distribution>(r#"{"beta": {"alpha": -1, "beta": 2}}"#).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("beta: alpha (-1) is not above 0")
    );
}
