//! Where results go, and what is never lost on the way.

use std::fs::{self, File};

use crate::harness::{Folder, Outcome, example};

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
fn an_input_is_not_overwritten_under_another_name() {
    let folder = Folder::with(&[("line.json", example("rail-line")), ("log.csv", "A\n0\n")]);
    let log = folder.path("log.csv");
    let mut piped = folder.command("estimate line.json - --output log.csv".split(' '));
    piped.stdin(File::open(&log).unwrap());
    let mut appended = folder.command("estimate line.json log.csv".split(' '));
    appended.stdout(File::options().append(true).open(&log).unwrap());
    fs::hard_link(&log, folder.path("link.csv")).unwrap();
    let linked = folder.command("estimate line.json log.csv --places link.csv".split(' '));
    let saved = folder.command("estimate line.json log.csv --save log.csv".split(' '));
    for command in [piped, appended, linked, saved] {
        Outcome::of(command).assert_refused("an input of this command");
        assert_eq!(fs::read_to_string(&log).unwrap(), "A\n0\n");
    }
}

#[test]
fn a_closed_pipe_ends_every_command_quietly() {
    let folder = Folder::with(&[
        ("line.json", example("flow-line")),
        ("log.csv", example("flow-line-log")),
        ("net.json", example("expert-system")),
    ]);
    for line in [
        "example",
        "example flow-line",
        "simulate line.json --rows 100000000",
        "estimate line.json log.csv --places places.csv",
        "analyze line.json --rows 3000",
        "analyze line.json --rows 3000 --json",
        "draw line.json",
        "fit log.csv",
        "backtest log.csv --observe sensor3,sensor12",
        "draw line.json --dot",
        "run net.json --particles 100",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(line.split(' '));
        command.stdout(writer);
        let outcome = Outcome::of(command);
        let is_quiet = outcome.notes.lines().all(|line| line.starts_with("note: "));
        assert!(
            outcome.status == Some(0) && is_quiet,
            "{line}: {}",
            outcome.notes
        );
    }
}

#[test]
fn a_closed_pipe_loses_no_other_result() {
    let folder = Folder::with(&[
        ("line.json", example("flow-line")),
        ("log.csv", example("flow-line-log")),
        ("net.json", example("repairable-system")),
    ]);
    for line in [
        "estimate line.json log.csv --save out.svg",
        "estimate line.json log.csv --places - --output out.svg",
        "run net.json --steps 5000 --plot out.svg",
    ] {
        folder.run(line);
        let whole = fs::read(folder.path("out.svg")).unwrap();
        fs::remove_file(folder.path("out.svg")).unwrap();
        let mut command = folder.command(line.split(' '));
        command.stdout(std::io::pipe().map(|(_, writer)| writer).unwrap());
        assert_eq!(Outcome::of(command).status, Some(0), "{line}");
        assert!(fs::read(folder.path("out.svg")).unwrap() == whole, "{line}");
    }
}

#[test]
fn any_one_result_can_go_to_standard_output() {
    let folder = Folder::with(&[("line.json", example("rail-line")), ("log.csv", "A\n0\n")]);
    let run = |flags| folder.run(&format!("estimate line.json log.csv {flags}"));
    run("--places -").assert_refused("two results would go to standard output");
    assert!(
        run("--places - --output out.csv")
            .csv
            .starts_with("row,id,from,to,")
    );
    assert!(!folder.path("-").exists());
}

#[test]
fn a_state_that_cannot_be_saved_is_refused_before_the_work() {
    let folder = Folder::with(&[("line.json", example("rail-line")), ("log.csv", "A\n0\n")]);
    let outcome = folder.run("estimate line.json log.csv --save none/state");
    outcome.assert_refused("cannot write none/state");
    assert_eq!(outcome.csv, "");
}

#[test]
fn standard_input_serves_one_file() {
    for line in [
        "simulate - --rows 1 --inputs -",
        "estimate - -",
        "fit - --structure -",
        "run - --data -",
        "life - - --place p --limit x>1",
    ] {
        Folder::with(&[]).run(line).assert_refused("only one file");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_command_leaves_no_draft() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    // Where HUP, INT or TERM is ignored, as under `nohup`, the tool leaves all three as they are.
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    if u64::from_str_radix(ignored.unwrap().trim(), 16).unwrap() & 0x4003 != 0 {
        return;
    }

    let folder = Folder::with(&[("line.json", example("rail-line"))]);
    let mut command = folder.command("estimate line.json - --online --output out.csv".split(' '));
    let mut tool = command.stdin(Stdio::piped()).spawn().unwrap();
    // More than the pipe holds, so the tool is at work once it is written. It then waits for more.
    let log = format!(
        "note,A\n{}",
        format!("{},0\n", "x".repeat(10_000)).repeat(300)
    );
    let mut input = tool.stdin.take().unwrap();
    input.write_all(log.as_bytes()).unwrap();
    let files = || fs::read_dir(folder.path("")).unwrap().count();
    assert_eq!(files(), 2);
    let kill = format!("kill {}", tool.id());
    Command::new("sh").args(["-c", &kill]).status().unwrap();
    assert_eq!((tool.wait().unwrap().code(), files()), (Some(130), 1));
}
