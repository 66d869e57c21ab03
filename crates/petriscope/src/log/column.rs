//! What the first cells of a column show about it.

use std::collections::HashSet;

use super::cell::{is_blank, number};
use super::header::{bare, words_but};
use crate::TimeForm;
use crate::time::{DAY, Written};

/// Words that head a first column of ids, even if these are numbers.
const IDS: &str = "no nr number index row k train trip vehicle part item job order case serial";

/// What a column mostly holds, from the least like a stamp to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Content {
    Nothing,
    Text,
    Numbers,
    /// Dates alone.
    Days,
    Clocks,
    /// Dates with clock times.
    Dates,
}

pub(super) struct Column<'a> {
    pub(super) heading: &'a str,
    pub(super) cells: Vec<&'a str>,
    pub(super) content: Content,
    pub(super) distinct: usize,
}

impl<'a> Column<'a> {
    pub(super) fn new(heading: &'a str, cells: Vec<&'a str>) -> Self {
        let filled: Vec<_> = cells.iter().filter(|cell| !is_blank(cell)).collect();
        // A few bad cells leave it a column of times, so that they are reported when it is read.
        let tested: Vec<_> = filled.iter().step_by(1 + filled.len() / 100).collect();
        let mostly = |test: fn(&str) -> bool| {
            let mut passed = tested.iter().filter(|cell| test(cell));
            passed.nth(tested.len() / 2).is_some()
        };
        let content = if filled.is_empty() {
            Content::Nothing
        } else if mostly(|cell| number(cell).is_some()) {
            Content::Numbers
        } else if mostly(|cell| matches!(Written::split(cell), Some(Written::Clock(_)))) {
            Content::Clocks
        } else if mostly(|cell| Written::read(cell).is_some()) {
            if mostly(|cell| cell.contains([':', 'T'])) {
                Content::Dates
            } else {
                Content::Days
            }
        } else {
            Content::Text
        };
        Self {
            heading: bare(heading),
            distinct: filled.into_iter().collect::<HashSet<_>>().len(),
            content,
            cells,
        }
    }

    fn numbers(&self) -> Vec<f64> {
        self.cells
            .iter()
            .filter_map(|cell| Some(number(cell)?.0))
            .collect()
    }

    /// The words of its heading that are not in this list.
    pub(super) fn words_but(&self, list: &str) -> Vec<String> {
        words_but(self.heading, list)
    }

    /// Whether its numbers end in anything from 00 to 59 and in nothing else, as `081530` does.
    pub(super) fn lacks_colons(&self) -> bool {
        let numbers = self.numbers();
        let is_clock =
            |number: &f64| number.fract() == 0.0 && (0.0..60.0).contains(&(number % 100.0));
        let endings: HashSet<_> = numbers
            .iter()
            .map(|number| (number % 100.0).to_bits())
            .collect();
        endings.len() >= 30
            && numbers.iter().all(is_clock)
            && numbers.iter().any(|&number| number >= 100.0)
    }

    /// The upper quartile of its clock times, and how far that is from the lower, in seconds.
    pub(super) fn height_and_spread(&self) -> (f64, f64) {
        let (form, day) = (TimeForm::default(), DAY as f64);
        let times = self.cells.iter().filter_map(|cell| form.parse(cell).ok());
        let mut times: Vec<_> = times.collect();
        // Times on both sides of midnight lie close together on a day that starts at noon.
        let [from_midnight, from_noon] = [0.0, day / 2.0].map(|shift| {
            for time in &mut times {
                *time = (*time - shift).rem_euclid(day);
            }
            times.sort_by(f64::total_cmp);
            let quartile = |nth| times.get(nth * times.len() / 4).copied().unwrap_or(0.0);
            (quartile(3), quartile(3) - quartile(1))
        });
        (from_midnight.0, from_midnight.1.min(from_noon.1))
    }

    pub(super) fn is_named_as_id(&self, is_first: bool) -> bool {
        let is_first_id = self.words_but(IDS).is_empty()
            || ["Id", "ID"].iter().any(|end| self.heading.ends_with(end));
        self.words_but("").last().is_some_and(|word| word == "id") || (is_first && is_first_id)
    }

    /// Whether it numbers the rows, perhaps with some missing.
    pub(super) fn counts(&self) -> bool {
        let numbers = self.numbers();
        let ones = numbers
            .windows(2)
            .filter(|pair| pair[1] - pair[0] == 1.0)
            .count();
        2 * ones >= numbers.len() && numbers.iter().all(|number| number.fract() == 0.0)
    }

    pub(super) fn repeats(&self) -> bool {
        self.distinct >= 2 && 3 * self.distinct <= 2 * self.cells.len()
    }
}
