//! The report on a Monte Carlo study of a net.

use std::io::{self, Write};

use indexmap::IndexMap;
use petriscope::rounded;
use ppn_engine::{Ending, Mean, Net, Place, Summary, Transition};
use serde::Serialize;

use super::Align::Left;
use super::{Report, table};

/// The end times, token counts and throughputs of a study.
#[derive(Serialize)]
pub(crate) struct StudyReport<'a> {
    runs: u64,
    censored: u64,
    firings: u64,
    total_time: f64,
    end_time: Figure,
    endings: IndexMap<&'static str, Group>,
    mean_tokens: IndexMap<&'a str, Figure>,
    occupancy: IndexMap<&'a str, Figure>,
    throughput: IndexMap<&'a str, Figure>,
}

/// The runs that ended in one way.
#[derive(Serialize)]
struct Group {
    runs: u64,
    share: Figure,
    time: Figure,
}

/// An estimate with its 95% interval, of which any part may be unknown.
#[derive(Clone, Copy, Serialize)]
struct Figure {
    mean: Option<f64>,
    lower: Option<f64>,
    upper: Option<f64>,
}

impl Figure {
    fn of(estimate: impl Into<Option<Mean>>) -> Self {
        let estimate = estimate.into();
        let (lower, upper) = estimate.and_then(|estimate| estimate.interval).unzip();
        let mean = estimate.map(|estimate| estimate.mean);
        Self { mean, lower, upper }
    }

    fn text(self) -> String {
        match [self.mean, self.lower, self.upper].map(|number| number.map(|x| rounded(x, 5))) {
            [Some(mean), Some(lower), Some(upper)] if lower != upper => {
                format!("{mean} [{lower}, {upper}]")
            }
            [Some(mean), ..] => mean,
            _ => "-".into(),
        }
    }
}

impl<'a> StudyReport<'a> {
    /// Gathers the report. `summary` must be of a study of `net`.
    pub(crate) fn new(net: &'a Net, summary: &Summary) -> Self {
        let by_name = |names: &[&'a str], figure: fn(&Summary, usize) -> Option<Mean>| {
            let figures = (0..).map(|index| Figure::of(figure(summary, index)));
            names.iter().copied().zip(figures).collect()
        };
        let places: Vec<_> = net.symbolic_places().iter().map(Place::name).collect();
        let transitions: Vec<_> = net.transitions().iter().map(Transition::name).collect();
        let group = |ending| Group {
            runs: summary.count(ending),
            share: Figure::of(summary.share(ending)),
            time: Figure::of(summary.time(ending)),
        };
        Self {
            runs: summary.runs(),
            censored: summary.count(Ending::Censored),
            firings: summary.firings(),
            total_time: summary.total_time(),
            end_time: Figure::of(summary.end_time()),
            endings: IndexMap::from([
                ("until", group(Ending::Until)),
                ("deadlock", group(Ending::Deadlock)),
                ("censored", group(Ending::Censored)),
            ]),
            mean_tokens: by_name(&places, Summary::mean_tokens),
            occupancy: by_name(&places, Summary::occupancy),
            throughput: by_name(&transitions, Summary::throughput),
        }
    }
}

impl Report for StudyReport<'_> {
    fn write_text(&self, text: &mut dyn Write) -> io::Result<()> {
        let Self { runs, firings, .. } = self;
        writeln!(text, "runs: {runs}\nfirings: {firings}")?;
        let caveat = match self.censored {
            0 => String::new(),
            censored => format!(", counting {censored} censored runs as ended when cut off"),
        };
        writeln!(text, "end time: {}{caveat}", self.end_time.text())?;

        let groups = self.endings.iter().filter(|(_, group)| group.runs > 0);
        let endings = groups.map(|(&name, Group { runs, share, time })| {
            [name.into(), runs.to_string(), share.text(), time.text()]
        });
        table(
            text,
            ["ending", "runs", "share", "time"].map(|name| (name, Left)),
            endings,
        )?;
        let places = self.mean_tokens.iter().zip(self.occupancy.values());
        let places = places.map(|((&name, mean), share)| [name.into(), mean.text(), share.text()]);
        table(
            text,
            ["place", "mean tokens", "occupancy"].map(|name| (name, Left)),
            places,
        )?;
        let transitions = self.throughput.iter();
        let transitions = transitions.map(|(&name, rate)| [name.into(), rate.text()]);
        table(
            text,
            ["transition", "throughput"].map(|name| (name, Left)),
            transitions,
        )?;
        writeln!(text, "\nBrackets hold 95% confidence intervals.")
    }
}
