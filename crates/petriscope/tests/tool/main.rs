//! The tool and its file readers, as users meet them.

mod analyze;
mod draw;
mod estimate;
mod graph_files;
mod harness;
mod logs;
mod output;
mod run;
mod simulate;
mod study;
