//! The raw logs of two rail lines, with a line per stamp, against the wide files made from them.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use maxplus_core::EventGraphBuilder;
use petriscope::{LogLayout, LogReader};
use umpl_filter::EventGraph;

/// The midnight in Boston from which the wide file of the Orange line counts, in Unix seconds.
const ORANGE_MIDNIGHT: f64 = 1_707_282_000.0;

type Rows = Vec<(String, Vec<Option<f64>>)>;

pub(super) fn check(dir: &Path) -> Result<()> {
    let mut layout = LogLayout::default();
    layout.long = "train_id,berth,t_enters".parse().ok();
    let points = "A B C D E F G H";
    compare(
        dir,
        ["railvarr_berths_long.csv", "railvarr_wide.csv"],
        points,
        &layout,
        0.0,
    )?;

    layout.long = "trip_id,parent_station,stop_timestamp".parse().ok();
    layout.filters.extend("direction_id=1".parse());
    let stations = "grnst sbmnl jaksn rcmnl rugg masta bbsta tumnl chncl dwnxg state haecl north \
                    ccmnl sull astao welln mlmnl";
    let files = ["mbta_orange_long.csv", "mbta_orange_wide.csv"];
    compare(dir, files, stations, &layout, ORANGE_MIDNIGHT)
}

/// Both files must give the same rows in the same order, to the last bit, and with no model the
/// long one must give the events in the order of the line.
fn compare(
    dir: &Path,
    files: [&str; 2],
    events: &str,
    layout: &LogLayout,
    origin: f64,
) -> Result<()> {
    let [long, wide] = files;
    let events: Vec<_> = events.split(' ').collect();
    let builder = events
        .iter()
        .copied()
        .fold(EventGraph::<()>::builder(), EventGraphBuilder::event);
    let line = builder.build()?;
    let read = |name: &str, layout, origin: f64| -> Result<Rows> {
        let mut log = LogReader::with_layout(File::open(dir.join(name))?, &line, layout)?;
        let mut rows = Vec::new();
        while let Some(row) = log.next_row()? {
            let stamps = row
                .stamps
                .iter()
                .map(|stamp| stamp.map(|time| time - origin));
            rows.push((row.id.into(), stamps.collect()));
        }
        Ok(rows)
    };
    let plain = LogLayout::default();
    let gathered = read(long, layout, origin).context(long.to_owned())?;
    let given = read(wide, &plain, 0.0).context(wide.to_owned())?;
    let counts = (gathered.len(), given.len());
    ensure!(
        counts.0 == counts.1 && counts.0 > 0,
        "{long} and {wide} have {counts:?} rows"
    );
    for (ours, theirs) in gathered.iter().zip(&given) {
        ensure!(
            ours == theirs,
            "{long} gives {ours:?} where {wide} has {theirs:?}"
        );
    }

    let found = LogReader::discover(File::open(dir.join(long))?, layout)?;
    let names = found
        .events()
        .iter()
        .map(|name| name.trim_start_matches("place-"));
    let order: Vec<_> = names.filter(|name| events.contains(name)).collect();
    ensure!(order == events, "{long} gives its events as {order:?}");

    let stamps = given
        .iter()
        .flat_map(|(_, stamps)| stamps)
        .flatten()
        .count();
    println!(
        "{long}: the same {} rows and {stamps} stamps as {wide}",
        given.len()
    );
    Ok(())
}
