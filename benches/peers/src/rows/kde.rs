//! A weighted kernel estimate onto 1,024 points, beside KDEpy.

use std::hint::black_box;

use anyhow::Result;
use particle_density::{Grid, KernelDensity};

use super::weighted_cloud;
use crate::agreement::agree;
use crate::child::Child;
use crate::install;
use crate::race::{Timing, race};

pub fn compare(n: usize) -> Result<Timing> {
    let cloud = weighted_cloud(n)?;
    let (values, weights) = (&cloud.columns()[0], cloud.weights());
    // KDEpy's own rules ignore the weights, so both sides are given the bandwidth.
    let bandwidth = cloud.kernel_density(0)?.bandwidth();
    let mut grid = Grid::new(-6.0, 6.0, 1024)?;
    let points: Vec<_> = grid.points().collect();
    let estimate = || KernelDensity::with_bandwidth(black_box(values), weights, bandwidth);
    let mut ours = || estimate().map(|estimate| black_box(estimate.onto(&mut grid))[0]);

    let kdepy = install::python(
        "kde.py",
        &["KDEpy==1.1.12", "numpy==2.4.6", "scipy==1.17.1"],
    )?;
    let mut peer = Child::start(kdepy, &[values, weights, &points, &[bandwidth]])?;

    let timing = race(n, &mut ours, [("KDEpy", &mut peer)])?;
    let [theirs] = peer.answer()?;
    agree(estimate()?.onto(&mut grid), &theirs, 1e-3)?;
    Ok(timing)
}
