//! The state spaces of nets that other tools saved.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use petriscope::{Model, write_pnml};
use ppn_engine::{Net, Reach, Search};

use super::studies::read;

/// Each file's markings, edges and deadlocks.
const TIMED: [(&str, [u64; 3]); 9] = [
    ("mcc_ERK-PT-000001.pnml", [13, 30, 0]),
    ("mcc_Philosophers-PT-000005.pnml", [243, 945, 2]),
    ("mcc_FMS-PT-00002.pnml", [3444, 16_311, 0]),
    ("pipe_gspn1.xml", [9, 13, 0]),
    ("pipe_simple_vanishing.xml", [8, 7, 4]),
    ("prom_running-example.pnml", [9, 13, 1]),
    (PM4PY, [4, 4, 0]),
    ("woped_TwoTrafficLightsSafeFair.pnml", [6, 6, 0]),
    ("tapaal_inhibitors-test001.pnml", [6, 8, 0]),
];

const PM4PY: &str = "pm4py_stochastic_running_example.pnml";

/// A net with more markings than this.
const LARGE: (&str, usize) = ("tina_Murphy.pnml", 40_000);

pub(super) fn check(dir: &Path) -> Result<()> {
    let timed = TIMED.map(|(file, counts)| (file, Search::new(), counts));
    let untimed = (PM4PY, Search::new().untimed(), [8, 14, 1]);
    for (file, search, counts) in timed.into_iter().chain([untimed]) {
        check_counts(read(dir, file)?, search, counts).context(file)?;
    }
    let (file, limit) = LARGE;
    let net = read(dir, file)?;
    let reach = Search::new().budget(limit).explore(&net)?;
    ensure!(
        matches!(reach, Reach::Partial(_)),
        "{file}: the search must stop at its limit"
    );
    println!(
        "petri: the counts of {} nets hold, as read and once exported; {file} stops at the limit",
        TIMED.len()
    );
    Ok(())
}

fn check_counts(net: Net, search: Search, expected: [u64; 3]) -> Result<()> {
    let mut exported = Vec::new();
    write_pnml(&net, &mut exported)?;
    let again = Model::read(&exported[..])?.into_net()?;
    for net in [net, again] {
        let Reach::Complete(space) = search.explore(&net)? else {
            bail!("the search stopped at its limit");
        };
        let found = [space.states, space.edges, space.deadlocks];
        ensure!(found == expected, "found {found:?}, not {expected:?}");
    }
    Ok(())
}
