//! The tool and its file readers, as users meet them.

mod analyze;
mod analyze_net;
mod answers;
mod discovery;
mod draw;
mod draw_net;
mod estimate;
mod file_limits;
mod fit;
mod graph_files;
mod guide;
mod harness;
mod limits;
mod logs;
mod long_logs;
mod mutations;
mod names;
mod output;
mod plot;
mod plot_net;
mod pnml;
mod readings;
mod run;
mod simulate;
mod study;
mod times;
