//! Project tasks: reproduce the papers, run CI, check outside data.
fn main() {}
