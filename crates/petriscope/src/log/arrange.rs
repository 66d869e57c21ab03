//! Which stamps of a long log make a row, and in which order the rows ran.

use std::ops::Range;

use super::long::Stamp;

/// How many stamps of each event are enough to find its usual place in a row.
const SAMPLE: usize = 500;

/// The stamps that repeated an event of their row.
#[derive(Default)]
pub(super) struct Repeats {
    /// At the same time.
    pub(super) same: u64,
    pub(super) later: u64,
    /// The line of one that was later.
    pub(super) line: u64,
}

pub(super) fn median(values: &mut [f64]) -> f64 {
    match values.len() {
        0 => 0.0,
        count => *values.select_nth_unstable_by(count / 2, f64::total_cmp).1,
    }
}

/// Cuts stamps that are sorted by id and time into rows, and removes the duplicates.
///
/// An event that comes again within the length of a usual row is a duplicate. After that, its id
/// is on another run, which began after the longest pause since the event last came.
pub(super) fn rows(stamps: &mut Vec<Stamp>, events: usize) -> (Vec<Range<usize>>, Repeats) {
    let usual = usual_length(stamps, events);
    let (mut rows, mut repeats) = (Vec::new(), Repeats::default());
    let mut last: Vec<Option<usize>> = vec![None; events];
    let (mut start, mut kept) = (0, 0);
    for index in 0..stamps.len() {
        let stamp = stamps[index];
        let mut cut = (stamps[start].id != stamp.id).then_some(kept);
        if let Some(earlier) = last[stamp.event].filter(|&at| at >= start && cut.is_none()) {
            let since = stamp.time - stamps[earlier].time;
            if since == 0.0 {
                repeats.same += 1;
                continue;
            } else if since <= usual {
                (repeats.later, repeats.line) = (repeats.later + 1, stamp.line);
                continue;
            }
            stamps[kept] = stamp;
            let pause = |&at: &usize| stamps[at].time - stamps[at - 1].time;
            cut = (earlier + 1..=kept).max_by(|a, b| pause(a).total_cmp(&pause(b)));
        }
        if let Some(cut) = cut {
            rows.push(start..cut);
            start = cut;
        }
        (stamps[kept], last[stamp.event]) = (stamp, Some(kept));
        kept += 1;
    }
    stamps.truncate(kept);
    rows.extend((start < kept).then_some(start..kept));
    (rows, repeats)
}

/// The median time from an id's first stamp to its last new event.
fn usual_length(stamps: &[Stamp], events: usize) -> f64 {
    let mut seen_by = vec![None; events];
    let length = |stamps: &[Stamp]| {
        let is_new = |stamp: &&Stamp| seen_by[stamp.event].replace(stamp.id) != Some(stamp.id);
        let end = stamps
            .iter()
            .filter(is_new)
            .fold(stamps[0].time, |_, stamp| stamp.time);
        (end > stamps[0].time).then_some(end - stamps[0].time)
    };
    let mut lengths: Vec<_> = stamps
        .chunk_by(|a, b| a.id == b.id)
        .filter_map(length)
        .collect();
    median(&mut lengths)
}

/// Refuses a log in which many rows run one way along a line, and the rest the other way.
pub(super) fn check_direction(
    stamps: &[Stamp],
    rows: &[Range<usize>],
    events: usize,
) -> Result<(), String> {
    let mut ranks = vec![None; events];
    let fullest = rows
        .iter()
        .max_by_key(|row| row.len())
        .cloned()
        .unwrap_or_default();
    for (rank, stamp) in stamps[fullest].iter().enumerate() {
        ranks[stamp.event] = Some(rank);
    }
    let (mut along, mut against, mut all) = (0_usize, 0, 0);
    for row in rows {
        let ranked = stamps[row.clone()]
            .iter()
            .filter_map(|stamp| ranks[stamp.event]);
        let steps = ranked.clone().zip(ranked.skip(1));
        let (up, count) = steps.fold((0, 0), |(up, count), (a, b)| {
            (up + usize::from(a < b), count + 1)
        });
        if count >= 2 {
            along += usize::from(5 * up >= 4 * count);
            against += usize::from(5 * up <= count);
            all += 1;
        }
    }
    let fewer = along.min(against);
    if fewer >= 2 && 5 * fewer >= all && 10 * (along + against) >= 9 * all {
        return Err(format!(
            "{along} rows pass the events in one direction and {against} in the other; choose one \
             with --where COLUMN=VALUE"
        ));
    }
    Ok(())
}

/// The events in their usual order in time, each with its number of stamps.
///
/// Tukey's median polish takes a stamp as its row's time plus its event's, so partial rows and
/// wild stamps do not mislead it.
pub(super) fn usual_order(
    stamps: &[Stamp],
    rows: &[Range<usize>],
    events: usize,
) -> Vec<(usize, usize)> {
    let (mut counts, mut sample) = (vec![0; events], Vec::new());
    for row in rows.iter().map(|row| &stamps[row.clone()]) {
        if row.len() > 1 && row.iter().any(|stamp| counts[stamp.event] < SAMPLE) {
            sample.push(row);
        }
        for stamp in row {
            counts[stamp.event] += 1;
        }
    }
    let (mut offsets, mut rest) = (vec![0.0; events], Vec::new());
    for _ in 0..10 {
        let mut by_event = vec![Vec::new(); events];
        for &row in &sample {
            rest.clear();
            rest.extend(row.iter().map(|stamp| stamp.time - offsets[stamp.event]));
            let start = median(&mut rest);
            for stamp in row {
                by_event[stamp.event].push(stamp.time - start);
            }
        }
        offsets = by_event.iter_mut().map(|times| median(times)).collect();
    }
    let mut order: Vec<_> = counts.into_iter().enumerate().collect();
    order.sort_by(|a, b| offsets[a.0].total_cmp(&offsets[b.0]));
    order
}

/// Sorts rows by their time at the first event. A row that joins later goes between the rows that
/// passed its own first event just before and after it.
pub(super) fn sort_rows(stamps: &[Stamp], rows: &mut Vec<Range<usize>>, order: &[(usize, usize)]) {
    let mut passes = vec![Vec::new(); order.len()];
    for (index, row) in rows.iter().enumerate() {
        for stamp in &stamps[row.clone()] {
            passes[stamp.event].push((stamp.time, index));
        }
    }
    let mut keys: Vec<Option<f64>> = vec![None; rows.len()];
    for passes in order.iter().map(|&(event, _)| &passes[event]) {
        if passes.iter().all(|&(_, row)| keys[row].is_some()) {
            continue;
        }
        let mut placed: Vec<_> = passes
            .iter()
            .filter_map(|&(time, row)| Some((time, keys[row]?)))
            .collect();
        placed.sort_by(|a, b| a.0.total_cmp(&b.0));
        for &(time, row) in passes {
            keys[row].get_or_insert_with(|| {
                let (before, after) =
                    placed.split_at(placed.partition_point(|pass| pass.0 <= time));
                match (before.last(), after.first()) {
                    (Some(a), Some(b)) => a.1 + (b.1 - a.1) * (time - a.0) / (b.0 - a.0),
                    (Some(only), None) | (None, Some(only)) => only.1 + (time - only.0),
                    (None, None) => time,
                }
            });
        }
    }
    let mut keyed: Vec<_> = keys.into_iter().flatten().zip(rows.drain(..)).collect();
    // Of rows that start together, the fuller goes first, and then the one that ends first.
    let end = |row: &Range<usize>| stamps[row.end - 1].time;
    keyed.sort_by(|(a, one), (b, other)| {
        let by_rest = || {
            other
                .len()
                .cmp(&one.len())
                .then(end(one).total_cmp(&end(other)))
        };
        a.total_cmp(b).then_with(by_rest)
    });
    rows.extend(keyed.into_iter().map(|(_, row)| row));
}

/// How many rows pass some event before the last row that passed it, and the first such stamp.
pub(super) fn overtaking(
    stamps: &[Stamp],
    rows: &[Range<usize>],
    events: usize,
) -> (u64, Option<Stamp>) {
    let (mut last, mut count, mut first) = (vec![f64::NEG_INFINITY; events], 0, None);
    for row in rows.iter().map(|row| &stamps[row.clone()]) {
        if let Some(&early) = row.iter().find(|stamp| stamp.time < last[stamp.event]) {
            count += 1;
            first.get_or_insert(early);
        }
        for stamp in row {
            last[stamp.event] = stamp.time;
        }
    }
    (count, first)
}
