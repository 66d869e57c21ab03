//! Plausible nets of many shapes and sizes: their steps, firings, readings, forecasts and searches.

mod cases;
mod shapes;

use criterion::{Criterion, Throughput};
use petriscope::Example;
use ppn_engine::Net;

use crate::shapes::Result;

fn bundled(name: &str) -> Result<Net> {
    Ok(Example::model(name)?.into_net()?)
}

fn main() -> Result<()> {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let bench = &mut |name: String, work: &mut dyn FnMut() -> Result<u64>| {
        let mut work = || work().expect("the net runs");
        let mut group = criterion.benchmark_group("net");
        group.throughput(Throughput::Elements(work()));
        group.bench_function(name, |b| b.iter(&mut work));
    };
    let expert_system = bundled("expert-system")?;
    cases::steps(bench, "expert-system/1e3", &expert_system, 1_000, 25);
    cases::steps(bench, "expert-system/1e5", &expert_system, 100_000, 25);
    cases::densities(bench)?;
    cases::readings(bench)?;
    let cracks = bundled("crack-growth")?;
    cases::life(bench, "wear", &bundled("wear")?, "wear >= 10")?;
    cases::life(bench, "crack", &cracks, "length >= 49.8")?;
    cases::life(bench, "never", &cracks, "length <= 1")?;
    cases::firings(bench)?;
    cases::tokens(bench)?;
    cases::structure(bench)?;
    criterion.final_summary();
    Ok(())
}
