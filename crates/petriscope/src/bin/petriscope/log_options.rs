//! The options of every command that reads a log.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use petriscope::{DateOrder, LogLayout, LongColumns, RowFilter};

#[derive(clap::Args)]
pub(crate) struct LogOptions {
    /// The log has a line per stamp, in these columns; + joins two, as in trip,stop,date+clock
    #[arg(long, value_name = "ID,EVENT,TIME", help_heading = HEADING)]
    long: Option<LongColumns>,
    /// Keep only such lines; != drops them. Repeat it for more values or columns
    #[arg(long = "where", value_name = "COLUMN=VALUE", help_heading = HEADING)]
    filters: Vec<RowFilter>,
    /// Take a column, or a name in a long log, as this event. It can be repeated
    #[arg(long, value_name = "NAME=EVENT", value_parser = rename, help_heading = HEADING)]
    rename: Vec<(String, String)>,
    /// Remove this from the start of the log's names, such as place-
    #[arg(long, value_name = "TEXT", help_heading = HEADING)]
    strip_prefix: Option<String>,
    /// The column of ids in a wide log [default: the first, unless it is an event]
    #[arg(long, value_name = "COLUMN", conflicts_with = "long", help_heading = HEADING)]
    id: Option<String>,
    /// How to read a date such as 01/02/2024, if no other date shows it
    #[arg(long, value_name = "ORDER", value_parser = date_order(), help_heading = HEADING)]
    dates: Option<DateOrder>,
}

const HEADING: &str = "Reading the log";

fn rename(text: &str) -> Result<(String, String), &'static str> {
    let names = text
        .split_once('=')
        .map(|(name, event)| (name.trim().into(), event.trim().into()));
    names.ok_or("expected a name in the log and an event, such as t_out=exit")
}

fn date_order() -> impl TypedValueParser<Value = DateOrder> {
    PossibleValuesParser::new(["day-first", "month-first"]).map(|order| match &*order {
        "day-first" => DateOrder::DayFirst,
        _ => DateOrder::MonthFirst,
    })
}

impl LogOptions {
    pub(crate) fn layout(&self) -> LogLayout {
        let mut layout = LogLayout::default();
        layout.long.clone_from(&self.long);
        layout.filters.clone_from(&self.filters);
        layout.renames.clone_from(&self.rename);
        layout.prefix.clone_from(&self.strip_prefix);
        layout.id.clone_from(&self.id);
        layout.dates = self.dates;
        layout
    }
}
