//! The dense star, beside scipy's shortest paths over the negated weights.

use std::hint::black_box;

use anyhow::Result;

use super::{numbers, square, uniform};
use crate::agreement::agree;
use crate::child::Child;
use crate::install;
use crate::race::{Timing, race};

pub fn compare(n: usize) -> Result<Timing> {
    let weights = uniform(n * n, -100.0..-1.0, 1);
    let matrix = square(n, &weights)?;
    let mut ours = || black_box(&matrix).star();

    let scipy = install::python("star.py", &["numpy==2.4.6", "scipy==1.17.1"])?;
    let mut peer = Child::start(scipy, &[&weights])?;

    let timing = race(n, &mut ours, [("scipy", &mut peer)])?;
    let [theirs] = peer.answer()?;
    agree(&numbers(&ours()?), &theirs, 1e-12)?;
    Ok(timing)
}
