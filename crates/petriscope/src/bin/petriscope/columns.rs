//! Which columns of numbers make a line, when the user does not say.

/// How many rows are looked at.
const SAMPLE: usize = 2000;

/// A column that varies this many times more or less than most is on no clock of theirs.
const FOREIGN: f64 = 20.0;

type Row = Vec<Option<f64>>;

/// The columns of the line, in its order: all that are on one clock if they can be put in order,
/// or else the longest run of neighbours that are in order, which leaves out a timetable.
pub(crate) fn line_among(rows: &[Row], columns: usize) -> Vec<usize> {
    let rows: Vec<_> = rows
        .iter()
        .step_by(rows.len().div_ceil(SAMPLE).max(1))
        .collect();
    let values = |column: usize| rows.iter().filter_map(move |row| row[column]);
    let spreads: Vec<_> = (0..columns)
        .map(|column| spread(values(column).collect()))
        .collect();
    let mut sorted = spreads.clone();
    sorted.sort_by(f64::total_cmp);
    let typical = sorted[columns / 2];
    let is_clock = |&column: &usize| {
        let is_origin = column == 0 && values(column).all(|time| time == 0.0);
        is_origin || (typical / FOREIGN..=typical * FOREIGN).contains(&spreads[column])
    };
    let clocks: Vec<_> = (0..columns).filter(is_clock).collect();

    // The share of the rows in which one column is no later than another.
    let order = |a: usize, b: usize| {
        let pairs = rows
            .iter()
            .filter_map(|row| Some(f64::from(row[a]? <= row[b]?)));
        let (ordered, all) = pairs.fold((0.0, 0.0), |(sum, all), one| (sum + one, all + 1.0));
        if all > 0.0 {
            ordered / all
        } else {
            f64::from(a < b)
        }
    };
    let mut chain: Vec<usize> = Vec::new();
    for &column in &clocks {
        let before = chain
            .iter()
            .rposition(|&other| order(other, column) >= order(column, other));
        chain.insert(before.map_or(0, |at| at + 1), column);
    }
    if chain.array_windows().all(|&[a, b]| order(a, b) >= 0.95) {
        return chain;
    }
    let runs = clocks.chunk_by(|&a, &b| order(a, b) >= 0.6);
    runs.rev()
        .max_by_key(|run| run.len())
        .unwrap_or_default()
        .into()
}

/// The range of the middle four fifths.
fn spread(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    let cut = values.len() / 10;
    values
        .get(cut)
        .map_or(0.0, |low| values[values.len() - 1 - cut] - low)
}
