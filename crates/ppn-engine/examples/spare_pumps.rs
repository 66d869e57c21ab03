//! How many spare pumps does a station need? Two must run, and one crew repairs those that fail.

use ppn_engine::{Distribution, Net, Servers, Study, Transition};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times are in hours. A pump wears only while it runs.
fn station(spares: u64) -> Result<Net> {
    let go = |name, from, to| Transition::builder(name).input(from, 1).output(to, 1);
    let fail = go("fail", "running", "broken")
        .delay(Distribution::weibull(1.5, 1000.0)?)
        .servers(Servers::Infinite);
    let repair = go("repair", "broken", "spare").delay(Distribution::lognormal(100.0, 0.5)?);
    let net = Net::builder()
        .continuous()
        .symbolic_place("running", 2)
        .capacity("running", 2)
        .symbolic_place("spare", spares)
        .symbolic_place("broken", 0)
        .transition(fail)
        .transition(repair)
        .transition(go("start", "spare", "running"));
    Ok(net.build()?)
}

fn main() -> Result<()> {
    println!("spares  pumps running  hours to a shortfall");
    for spares in 0..4 {
        let net = station(spares)?;
        let steady = Study::new(&net).horizon(1e6).run(0..100)?;
        let running = steady.mean_tokens(0).ok_or("no time passed")?;
        let shortfall = net.condition("tokens(running) + tokens(spare) < 2")?;
        let first = Study::new(&net).until(shortfall).run(0..1000)?.end_time();
        println!("{spares:6}  {:13.4}  {:20.0}", running.mean, first.mean);
    }
    Ok(())
}
