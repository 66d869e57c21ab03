use anyhow::{Context, Result, bail};
use petriscope::{list, write_graph};
use umpl_filter::{Fit, LeftOut};

use crate::history::Source;
use crate::note;
use crate::output::Output;

/// A place that binds in less than this share of the rows is named.
const RARE: f64 = 0.05;

/// The most places that a note names.
const NAMED: usize = 40;

const AFTER_HELP: &str = "\
Examples:
  petriscope example flow-line > line.json
  petriscope simulate line.json --rows 2000 > log.csv
  petriscope fit log.csv --structure line.json > fitted.json
  petriscope example pipeline-log | petriscope fit - --events make,made,scan,scanned";

/// Learn a model from a log: a line through its events, or the delays of a given graph
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub(crate) fn execute(self) -> Result<()> {
        self.output.write(&self.source.files()?, |output| {
            let history = self.source.read()?;
            let mut names = history.events.iter();
            if let Some(name) = names.find(|name| name.contains(char::is_control)) {
                bail!(
                    "{}: the name {} holds a control character, which no event of a model can; \
                     remove it",
                    self.source.label(),
                    list([&**name])
                );
            }
            let rows = history.rows.len();
            let fit = history.fit(rows).with_context(|| self.source.label())?;
            note(format_args!("learnt from {rows} rows: {}", summary(&fit)));
            tell_rare_places(&fit);
            tell_left_out(fit.left_out);
            Ok(write_graph(&fit.graph, output)?)
        })
    }
}

pub(crate) fn summary(fit: &Fit) -> String {
    let classes = fit.graph.classes();
    let delays = classes.iter().flat_map(|class| &class.delays);
    let factors = match delays.map(|delay| delay.loadings.len()).max().unwrap_or(0) {
        0 => "independent delays".into(),
        1 => "delays that share 1 factor".into(),
        count => format!("delays that share {count} factors"),
    };
    match classes.len() {
        0 | 1 => format!("1 class of rows, with {factors}"),
        count => format!("{count} classes of rows, with {factors}"),
    }
}

fn tell_rare_places(fit: &Fit) {
    let name = |event: usize| fit.graph.events()[event].name();
    let tell = |is_learnt: bool, what: &str| {
        let places = fit.graph.places().iter().zip(&fit.places);
        let mut rare =
            places.filter(|(_, found)| found.binding < RARE && (found.binding > 0.0) == is_learnt);
        let named = rare.by_ref().take(NAMED).map(|(place, found)| {
            let tokens = match place.tokens {
                0 => String::new(),
                1 => "1 token, ".into(),
                count => format!("{count} tokens, "),
            };
            let evidence = if is_learnt {
                format!("{:.1}% of rows", 100.0 * found.binding)
            } else if place.delay.support().1.is_finite() {
                format!("at most {}", place.delay.support().1)
            } else {
                "apart from hold-ups".into()
            };
            format!(
                "{} → {} ({tokens}{evidence})",
                name(place.from),
                name(place.to)
            )
        });
        let named = named.collect::<Vec<_>>().join(", ");
        match rare.count() {
            _ if named.is_empty() => {}
            0 => note(format_args!("{what}: {named}")),
            more => note(format_args!("{what}: {named} and {more} more")),
        }
    };
    tell(true, "these places rarely bind, so their delays are rough");
    tell(
        false,
        "these places rarely or never bind, so the log only bounds their delays",
    );
}

pub(crate) fn tell_left_out(left_out: LeftOut) {
    let counts = [
        (left_out.duplicate_rows, "rows that repeat the one before"),
        (
            left_out.surplus_rows,
            "rows beyond an even sample, except as bounds",
        ),
        (left_out.unpaired, "stamps whose cause has no stamp"),
        (left_out.backward, "delays that run backwards"),
        (left_out.overtakes, "headways in which a row overtakes"),
        (left_out.pauses, "stamps after a long pause"),
        (
            left_out.headways,
            "headway places, which the log does not bear out",
        ),
    ];
    for (count, what) in counts.into_iter().filter(|&(count, _)| count > 0) {
        note(format_args!("left out {count} of the {what}"));
    }
}
