//! Readings: CSV with a line per unit and time, and a column for each thing that a net reads.

mod monitor;

use std::collections::HashMap;
use std::collections::HashSet;
use std::io::Read;

use ppn_engine::Net;

pub use self::monitor::Monitor;
use crate::Error;
use crate::log::{Sheet, Texts, cell::is_summary, fold};
use crate::table::unguarded;
use crate::text::{list, over_limit};

/// The readings of a file, which is read whole. A row with none counts as one.
const MAX_READINGS: usize = 8_000_000;

/// The headings of the two columns that every file of readings has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Headings<'a> {
    /// Of the column that says which unit was inspected, `unit` by default.
    pub unit: &'a str,
    /// Of the column that says when, on the net's clock, `time` by default.
    pub time: &'a str,
}

impl Default for Headings<'_> {
    fn default() -> Self {
        Self {
            unit: "unit",
            time: "time",
        }
    }
}

/// The readings of a fleet.
///
/// ```
/// use petriscope::ppn_engine::Life;
/// use petriscope::{Example, Headings, Monitor, Readings};
///
/// let net = Example::model("wear")?.into_net()?;
/// let file = "unit,time,increase\npump,1000,2.1\npump,2000,4.0\n";
/// let readings = Readings::read(file.as_bytes(), &net, Headings::default())?;
///
/// let mut monitor = Monitor::new(&net, &readings.units[0], 10_000, 0)?;
/// while monitor.advance()? {}
/// let forecast = monitor.forecast(&Life::new(&net, "health", "wear >= 10")?)?.unwrap();
/// assert!((forecast.quantiles[1] - 3000.0).abs() < 50.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Readings {
    /// In the order in which the file first names them.
    pub units: Vec<Unit>,
    /// The columns that the net reads and the file lacks.
    pub missing: Vec<String>,
    /// The lines that were left out because they are called `Total`, `Sum`, `Average` or the like.
    pub totals: Vec<u64>,
    /// The names of two units that differ only in case or spaces, and so may be one.
    pub namesakes: Option<[String; 2]>,
}

/// One of the things that a net describes, such as one pump.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Unit {
    /// Its name, which is empty if the file has no column for it.
    pub name: String,
    /// One for each time, in order.
    pub inspections: Vec<Inspection>,
}

/// What was read of a unit at one time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inspection {
    /// The time.
    pub time: f64,
    /// Each value, after the index of its column in [`Net::reading_columns`]. Blanks are left out.
    pub readings: Vec<(usize, f64)>,
}

impl Readings {
    /// Reads a whole file, laid out as a [log](crate::LogReader) may be. Its rows can be in any order.
    ///
    /// # Errors
    /// If the net reads nothing, a column that is needed is missing, there are no rows, or a row has
    /// no unit, no time of zero or more, or a reading that is neither a number nor a blank. Also past
    /// 8 million readings or 4 million units.
    pub fn read(input: impl Read, net: &Net, headings: Headings<'_>) -> Result<Self, Error> {
        let read = net.reading_columns().iter().map(String::as_str);
        let wanted: Vec<_> = [headings.unit, headings.time]
            .into_iter()
            .chain(read)
            .collect();
        check_names(&wanted)?;
        let mut sheet = Sheet::open(input, &wanted)?;
        let (unit, time) = key_columns(&sheet, &wanted)?;
        let (top, columns) = (sheet.line(), sheet.columns[2..].to_vec());

        let present = columns.iter().enumerate();
        let present: Vec<_> = present
            .filter_map(|(index, column)| Some((index, (*column)?)))
            .collect();
        let (mut names, mut units) = (Texts::default(), Vec::new());
        let (mut totals, mut readings, mut count) = (Vec::new(), Vec::new(), 0);
        while sheet.advance()? {
            let (line, is_total) = (sheet.line(), is_summary(sheet.text(unit.unwrap_or(time))));
            readings.clear();
            for &(index, column) in present.iter().filter(|_| !is_total) {
                readings.extend(sheet.number(column)?.map(|value| (index, value)));
            }
            count += readings.len().max(1);
            if count > MAX_READINGS {
                return Err(Error::log(line, None, over_limit(MAX_READINGS, "readings")));
            }
            if is_total {
                totals.push(line);
                continue;
            }
            let time = match sheet.number(time)? {
                Some(time) if time >= 0.0 => time.abs(),
                None if readings.is_empty() => continue,
                _ => return Err(sheet.fault(time, "is not a time of zero or more")),
            };
            let name = unit.map_or("", |unit| unguarded(sheet.text(unit)));
            if let Some(unit) = unit.filter(|_| name.is_empty()) {
                return Err(sheet.fault(unit, "names no unit; fill it in on every row"));
            }
            let readings = readings.clone();
            let inspection = Inspection { time, readings };
            match units.get_mut(names.number(name)) {
                Some(known) => Vec::push(known, inspection),
                None => units.push(vec![inspection]),
            }
            names
                .check("units")
                .map_err(|cause| Error::log(line, None, cause))?;
        }
        if units.is_empty() {
            return Err(Error::log(
                top,
                None,
                "there are no readings below the header",
            ));
        }
        let lacking = net
            .reading_columns()
            .iter()
            .zip(columns)
            .filter(|(_, column)| column.is_none());
        Ok(Self {
            namesakes: namesakes(&names),
            units: std::iter::zip(names.set, units)
                .map(|(name, rows)| Unit::new(name, rows))
                .collect(),
            missing: lacking.map(|(name, _)| name.clone()).collect(),
            totals,
        })
    }
}

impl Unit {
    fn new(name: String, mut inspections: Vec<Inspection>) -> Self {
        inspections.sort_by(|a, b| a.time.total_cmp(&b.time));
        inspections.dedup_by(|later, first| {
            let is_same = later.time == first.time;
            if is_same {
                first.readings.append(&mut later.readings);
            }
            is_same
        });
        // The order of the rows must not decide the result.
        for Inspection { readings, .. } in &mut inspections {
            readings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        }
        Self { name, inspections }
    }
}

fn namesakes(names: &Texts) -> Option<[String; 2]> {
    let mut seen = HashMap::new();
    names.set.iter().find_map(|name| {
        let earlier: &String = seen.insert(fold(name).replace(' ', ""), name)?;
        Some([earlier.clone(), name.clone()])
    })
}

/// `wanted` has the headings of the unit and the time, and then of the readings.
fn check_names(wanted: &[&str]) -> Result<(), Error> {
    let cause = if wanted.len() == 2 {
        "no transition has a `reading` density, so the net has no use for readings".to_owned()
    } else if let Some(i) = (0..2).find(|&i| wanted[i + 1..].contains(&wanted[i])) {
        format!("column {} would have two uses", list([wanted[i]]))
    } else {
        return Ok(());
    };
    Err(Error::model("plausible_net.transitions", cause))
}

/// The columns of the unit and the time. Only a file with no spare column can do without the first,
/// since units that were taken for one would spoil each other.
fn key_columns(sheet: &Sheet<'_>, wanted: &[&str]) -> Result<(Option<usize>, usize), Error> {
    let headings = || sheet.headings().iter().map(String::as_str);
    let used: HashSet<_> = sheet.columns.iter().flatten().collect();
    let is_spare =
        |(column, name): (usize, &str)| !name.trim().is_empty() && !used.contains(&column);
    let (lacking, remedy) = match sheet.columns[..] {
        [_, _, ref read @ ..] if read.iter().all(Option::is_none) => (
            &wanted[2..],
            "the net's `reading` says which column it reads",
        ),
        [_, None, ..] => (
            &wanted[1..2],
            "name the one with the times by --time-column",
        ),
        [None, ..] if headings().enumerate().any(is_spare) => (
            &wanted[..1],
            "add it, or name the one with the units by --unit-column",
        ),
        [unit, Some(time), ..] => return Ok((unit, time)),
        _ => (wanted, "add them"),
    };
    let (lacking, found) = (list(lacking.iter().copied()), list(headings()));
    let cause = format!("there is no column {lacking} among {found}; {remedy}");
    Err(Error::log(sheet.line(), None, cause))
}
