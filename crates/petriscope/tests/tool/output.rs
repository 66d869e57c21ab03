//! Where results go, and what is never lost on the way.

use std::fs;
use std::process::Stdio;

use crate::harness::{Folder, example};

#[test]
fn an_output_file_appears_whole_or_not_at_all() {
    let folder = Folder::with(&[
        ("line.json", example("rail-line")),
        ("good.csv", "A\n0\n"),
        ("bad.csv", "A\n0\nx\n"),
        ("out.csv", "precious"),
    ]);
    let read = |name| fs::read_to_string(folder.path(name)).unwrap();
    folder
        .run("estimate line.json bad.csv --output out.csv")
        .assert_refused("line 3");
    assert_eq!(read("out.csv"), "precious");
    folder
        .run("estimate line.json good.csv --output ./good.csv")
        .assert_refused("is an input");
    assert_eq!(read("good.csv"), "A\n0\n");
    assert_eq!(
        folder
            .run("estimate line.json good.csv --output out.csv")
            .csv,
        ""
    );
    assert_eq!(
        read("out.csv"),
        folder.run("estimate line.json good.csv").csv
    );
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 4);
}

#[test]
fn a_closed_pipe_ends_the_tool_quietly() {
    let folder = Folder::with(&[("line.json", example("flow-line"))]);
    let mut command = folder.command(["simulate", "line.json", "--rows", "100000000"]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
