//! Monte Carlo studies of other people's stochastic nets, against their known answers.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use petriscope::Model;
use ppn_engine::{Ending, Mean, Net, Study};

/// How many half-widths of its 95% interval an estimate may miss by: four standard errors.
const HALF_WIDTHS: f64 = 2.0;

/// The widest half-width, as a share of the answer, that still makes a check.
const PRECISION: f64 = 0.02;

pub(super) fn check(dir: &Path) -> Result<()> {
    let net = read(dir, "qcomp_philosophers.json")?;
    let summary = Study::new(&net).run(0..200_000)?;
    ensure!(summary.count(Ending::Censored) == 0, "a run was cut off");
    let time = summary.time(Ending::Deadlock);
    compare("philosophers: time to deadlock", time, 550.0 / 101.0)?;

    let net = read(dir, "qcomp_readers_writers.json")?;
    let waiting = "tokens(p_r) + tokens(p_w) + tokens(p_lan_r) + tokens(p_lan_w) > 4";
    let study = Study::new(&net).until(net.condition(waiting)?);
    let summary = study.run(0..12_000)?;
    ensure!(
        summary.count(Ending::Until) == 12_000,
        "a run ended otherwise"
    );
    let time = summary.time(Ending::Until);
    compare("readers and writers: time until 5 wait", time, 263.0296)?;

    let net = read(dir, "pipe_gspn1.xml")?;
    let summary = Study::new(&net).horizon(20_000.0).run(0..50)?;
    for (name, answer) in [("P0", 1.694_352), ("P2", 0.305_648)] {
        let place = net.place(name).and_then(ppn_engine::PlaceId::symbolic);
        let tokens = place.and_then(|place| summary.mean_tokens(place));
        compare(&format!("gspn1: mean tokens of {name}"), tokens, answer)?;
    }
    Ok(())
}

pub(super) fn read(dir: &Path, name: &str) -> Result<Net> {
    let path = dir.join(name);
    let context = || path.display().to_string();
    let model = Model::read(File::open(&path).with_context(context)?);
    model.and_then(Model::into_net).with_context(context)
}

fn compare(what: &str, estimate: Option<Mean>, answer: f64) -> Result<()> {
    let known = estimate.and_then(|estimate| Some((estimate.mean, estimate.interval?.1)));
    let (mean, upper) = known.with_context(|| format!("{what}: no estimate"))?;
    let half = upper - mean;
    println!("{what}: {mean:.4} ± {half:.4} (answer {answer:.4})");
    ensure!(
        half <= PRECISION * answer,
        "{what}: the interval is too wide"
    );
    ensure!(
        (mean - answer).abs() <= HALF_WIDTHS * half,
        "{what}: the estimate is off"
    );
    Ok(())
}
