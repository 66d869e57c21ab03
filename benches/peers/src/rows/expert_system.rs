//! Whole runs of the paper's expert system, beside numpy code that is written for that one net.

use anyhow::{Context, Result};
use petriscope::Example;
use ppn_engine::{Net, Run};
use rand::SeedableRng;
use rand_pcg::Pcg64Dxsm;

use crate::agreement::agree;
use crate::child::Child;
use crate::install;
use crate::race::{Timing, race};

const STEPS: usize = 25;

/// The mean and variance of `p1` and of `p3` at the end.
fn run(net: &Net, n: usize, rng: &mut Pcg64Dxsm) -> Result<Vec<f64>> {
    let mut run = Run::new(net, n, rng)?;
    for _ in 0..STEPS {
        run.step(rng)?;
    }
    let mut moments = Vec::new();
    for place in ["p1", "p3"] {
        let density = run.marking().density(place).context(place)?;
        moments.extend([density.mean()?[0], density.variance()?[0]]);
    }
    Ok(moments)
}

pub fn compare(n: usize) -> Result<Timing> {
    let net = Example::model("expert-system")?.into_net()?;
    let rng = &mut Pcg64Dxsm::seed_from_u64(1);
    let numpy = install::python("expert_system.py", &["numpy==2.4.6", "scipy==1.17.1"])?;
    let mut peer = Child::start(numpy, &[&[n as f64, STEPS as f64]])?;

    let timing = race(n, &mut || run(&net, n, rng), [("numpy", &mut peer)])?;
    let [theirs] = peer.answer()?;
    // The variances, of about 7, are the least certain: each side's is off by some 7 √(2/n).
    agree(&run(&net, n, rng)?, &theirs, 5.0 * 14.0 / (n as f64).sqrt())?;
    Ok(timing)
}
