//! The results that are no tables: as text for people, or as JSON.

mod backtest;
mod graph;
mod net;
mod study;

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use petriscope::printable;
use serde::Serialize;

pub(crate) use self::backtest::{BacktestReport, Errors};
pub(crate) use self::graph::GraphReport;
pub(crate) use self::net::NetReport;
pub(crate) use self::study::StudyReport;

/// The most names or lines in a list of the text.
const SHOWN: usize = 50;

/// In its JSON, a figure that is unbounded or does not exist is `null`.
pub(crate) trait Report: Serialize {
    fn write_text(&self, text: &mut dyn Write) -> io::Result<()>;
}

#[derive(clap::Args)]
pub(crate) struct Format {
    /// Print every figure in full, as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

impl Format {
    pub(crate) fn write(&self, report: &impl Report, output: &mut dyn Write) -> Result<()> {
        let mut output = BufWriter::new(output);
        if self.json {
            serde_json::to_writer_pretty(&mut output, report).map_err(io::Error::from)?;
            writeln!(output)?;
        } else {
            report.write_text(&mut output)?;
        }
        Ok(output.flush()?)
    }
}

#[derive(Clone, Copy)]
enum Align {
    Left,
    Right,
}

/// Writes an empty line, and then the lines in columns.
fn table<const N: usize>(
    text: &mut dyn Write,
    columns: [(&str, Align); N],
    lines: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let header = columns.map(|column| column.0.to_owned());
    let lines: Vec<_> = [header].into_iter().chain(lines).collect();
    // One long name must not pad every line.
    let width = |column: usize| {
        let widths = lines.iter().map(|line| line[column].chars().count());
        widths.fold(0, usize::max).min(60)
    };
    let widths: [_; N] = std::array::from_fn(width);
    writeln!(text)?;
    for line in &lines {
        let cells: [_; N] = std::array::from_fn(|column| {
            let (cell, width) = (printable(&line[column]), widths[column]);
            match columns[column].1 {
                Align::Left => format!("{cell:width$}"),
                Align::Right => format!("{cell:>width$}"),
            }
        });
        writeln!(text, "{}", cells.join("  ").trim_end())?;
    }
    Ok(())
}

/// The items in a line, cut short if they are many, or nothing if there are none.
fn joined(items: impl IntoIterator<Item = impl AsRef<str>>, between: &str) -> Option<String> {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN);
    let mut shown: Vec<_> = shown.map(|item| printable(item.as_ref())).collect();
    let more = items.count();
    shown.extend((more > 0).then(|| format!("({more} more)")));
    (!shown.is_empty()).then(|| shown.join(between))
}

/// The way round a circuit, back to its first node.
fn circuit(nodes: &[&str]) -> String {
    let ends = joined(nodes, " → ").zip(nodes.first());
    ends.map_or_else(String::new, |(way, first)| {
        format!("{way} → {}", printable(first))
    })
}
