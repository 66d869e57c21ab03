//! The flags that several commands share, and the kinds of value that flags take.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(crate) struct Seed {
    /// Seed of the random numbers; the same seed gives the same result
    #[arg(long, value_name = "S", default_value_t = 0, value_parser = count(0..=u64::MAX))]
    pub(crate) seed: u64,
}

impl Seed {
    pub(crate) fn rng(&self) -> impl rand::Rng + use<> {
        particle_density::rng(self.seed)
    }
}

#[derive(clap::Args)]
pub(crate) struct Particles {
    /// The number of particles, wherever a result has no closed form
    #[arg(long = "particles", value_name = "N", default_value_t = 10_000, value_parser = particles)]
    pub(crate) count: usize,
}

/// The limit depends on the model, so the libraries check it, and name it.
fn particles(text: &str) -> Result<usize, &'static str> {
    let count = whole(text).and_then(|count| count.try_into().ok());
    count.ok_or("expected a whole number such as 1e6; no model takes more than 1e8 particles")
}

#[derive(clap::Args)]
pub(crate) struct Online {
    /// Use only each row and the rows before it
    #[arg(long)]
    pub(crate) online: bool,
}

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Plot {
    /// Also draw the result, in a file that ends in .svg
    #[arg(long, value_name = "FILE", value_parser = svg)]
    plot: Option<PathBuf>,
}

impl Plot {
    pub(crate) fn path(&self) -> Option<&Path> {
        self.plot.as_deref()
    }
}

fn svg(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_svg = path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("svg"));
    is_svg
        .then_some(path)
        .ok_or("plots are SVG, so expected a name such as plot.svg")
}

/// Reads `1e6` as well as `1000000`.
fn whole(text: &str) -> Option<u64> {
    let digits = || format!("{}", text.parse::<f64>().ok()?).parse().ok();
    text.parse().ok().or_else(digits)
}

/// A large number as it is easiest to type.
pub(crate) fn brief(number: u64) -> String {
    let (plain, power) = (number.to_string(), format!("{number:e}"));
    if power.len() + 1 < plain.len() {
        power
    } else {
        plain
    }
}

pub(crate) fn count(
    range: RangeInclusive<u64>,
) -> impl Fn(&str) -> Result<u64, String> + Clone + Send + Sync {
    move |text| {
        let [least, most] = [*range.start(), *range.end()].map(brief);
        let count = whole(text).filter(|count| range.contains(count));
        count.ok_or(format!("expected a whole number from {least} to {most}"))
    }
}

/// A finite number that `is_allowed`.
pub(crate) fn number(
    is_allowed: fn(f64) -> bool,
    expected: &'static str,
) -> impl Fn(&str) -> Result<f64, String> + Clone + Send + Sync {
    move |text| {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        let number = number.filter(|&number| is_allowed(number));
        number.ok_or(format!("expected {expected}"))
    }
}

pub(crate) fn duration() -> impl Fn(&str) -> Result<f64, String> + Clone + Send + Sync {
    number(|time| time >= 0.0, "a finite time of zero or more")
}
