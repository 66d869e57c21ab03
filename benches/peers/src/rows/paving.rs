//! Set inversion, beside Codac with and without its centred form.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use interval_contractor::{Contractor, Interval, pave, relaxed, variables};

use crate::child::Child;
use crate::install;
use crate::race::{Contender, Timing, race};

/// The place of each beacon and the bounds on its range to (3, 4). The last is an outlier.
const BEACONS: [[f64; 4]; 5] = [
    [0.0, 0.0, 4.7, 5.3],
    [8.0, 0.0, 6.1, 6.7],
    [8.0, 9.0, 6.8, 7.4],
    [0.0, 9.0, 5.5, 6.1],
    [4.0, -2.0, 1.7, 2.3],
];

/// The ring at two precisions, and then the localisation.
pub fn compare() -> Result<Vec<Timing>> {
    let [x, y] = variables();
    let mut ring = (x.sqr() + y.sqr()).within(1.0, 2.0)?;
    let range = |&[a, b, lower, upper]: &[f64; 4]| {
        ((x - a).sqr() + (y - b).sqr()).sqrt().within(lower, upper)
    };
    let ranges = BEACONS.iter().map(range).collect::<Result<Vec<_>, _>>()?;
    Ok(vec![
        one(&mut ring, &[], 3.0, 100)?,
        one(&mut ring, &[], 3.0, 1000)?,
        one(&mut relaxed(1, ranges)?, BEACONS.as_flattened(), 10.0, 200)?,
    ])
}

/// Paves [−reach, reach]². Codac's precision is 1 / size, and ours is that or as much finer as it
/// takes to enclose the area as tightly on both sides.
fn one(
    contractor: &mut impl Contractor,
    beacons: &[f64],
    reach: f64,
    size: usize,
) -> Result<Timing> {
    let precision = 1.0 / size as f64;
    let start = |centred| {
        let codac = install::python("paving.py", &["numpy==2.4.6", "codac==2.1.2"])?;
        Child::start(codac, &[&[reach, precision, centred], beacons])
    };
    let (mut natural, mut centred) = (start(0.0)?, start(1.0)?);
    let theirs = area(&mut natural)?.intersection(area(&mut centred)?);

    let bounds = [Interval::new(-reach, reach)?; 2];
    let mut is_as_tight = |&precision: &f64| {
        pave(contractor, &bounds, precision).is_ok_and(|paving| paving.volume().is_subset(theirs))
    };
    let mut finer = (0..20).map(|steps| precision * 0.95_f64.powi(steps));
    let precision = finer.find(&mut is_as_tight);
    let precision = precision.with_context(|| format!("no paving has its area in {theirs}"))?;

    let paving = pave(contractor, &bounds, precision)?;
    ensure!(paving.is_precise(), "the paving ran out of boxes");
    eprintln!(
        "area {} at precision {precision:.5}; codac {theirs}",
        paving.volume()
    );
    let mut ours = || pave(contractor, black_box(&bounds), precision);
    race(
        size,
        &mut ours,
        [("codac", &mut natural), ("codac centred", &mut centred)],
    )
}

fn area(peer: &mut Child) -> Result<Interval> {
    peer.time(1)?;
    let [areas] = peer.answer()?;
    Ok(Interval::new(areas[0], areas[0] + areas[1])?)
}
