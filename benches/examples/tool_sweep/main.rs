//! Times the tool's commands on generated inputs: a tiny one, a usual one and ten times that.
//!
//! `cargo run --release -p benches --example tool_sweep -- target/release/petriscope [FILTER]`
//!
//! It prints a Markdown table of processor time on one thread and of peak memory, for the lines that
//! contain FILTER. It needs `bash` and GNU `time`.

mod cases;
mod shapes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cases::{CASES, Input};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The size of every tiny input.
const TINY: usize = 4;

/// A command is stopped after this many seconds of processor time.
const PATIENCE: u32 = 5;

/// The status of a command that was stopped so.
const KILLED: i32 = 128 + 9;

struct Tool {
    program: PathBuf,
    folder: PathBuf,
}

impl Tool {
    fn prepare(&self, input: Input, size: usize) -> Result<()> {
        let write = |name, text| fs::write(self.folder.join(name), text);
        match input {
            Input::Model(model) => write("model", model(size))?,
            Input::Log(parts, every) => {
                let (model, rows) = parts(size);
                write("model", model)?;
                write("log", self.log(rows, every)?)?;
            }
            Input::Readings(parts) => {
                let (model, readings) = parts(size);
                write("model", model)?;
                write("log", readings)?;
            }
        }
        Ok(())
    }

    /// Rows of the model, with a stamp of one event in `every`.
    fn log(&self, rows: usize, every: usize) -> Result<String> {
        let mut simulate = Command::new(&self.program);
        simulate.args(["simulate", "model", "--rows", &rows.to_string()]);
        let all = String::from_utf8(simulate.current_dir(&self.folder).output()?.stdout)?;
        let thin = |line: &str| line.split(',').step_by(every).collect::<Vec<_>>().join(",") + "\n";
        Ok(all.lines().map(thin).collect())
    }

    /// The time and the memory of a command, or why it has none.
    fn measure(&self, arguments: &str) -> Result<String> {
        // GNU time counts in hundredths of a second, and bash in thousandths.
        let script = format!(
            "ulimit -t {PATIENCE} -v 4000000; TIMEFORMAT='%3U %3S'
             time env time -q -f %M \"$0\" {arguments} > /dev/null"
        );
        let mut bash = Command::new("bash");
        bash.args(["-c", &script]).arg(&self.program);
        bash.env("RAYON_NUM_THREADS", "1").env("LC_ALL", "C");
        let output = bash.current_dir(&self.folder).output()?;
        let notes = String::from_utf8(output.stderr)?;
        let figures = notes.split_whitespace().rev().take(3).map(str::parse);
        let [system, user, kilobytes] = figures.collect::<std::result::Result<Vec<f64>, _>>()?[..]
        else {
            return Err(notes.into());
        };
        let (seconds, megabytes) = (user + system, kilobytes / 1e3);
        Ok(match output.status.code() {
            Some(0) if seconds < 1.0 => format!("{:.0} ms, {megabytes:.0} MB", 1e3 * seconds),
            Some(0) => format!("{seconds:.1} s, {megabytes:.0} MB"),
            Some(1) => {
                eprintln!("{arguments}: {notes}");
                "refused".into()
            }
            Some(KILLED) => format!("over {PATIENCE} s"),
            _ => return Err(format!("{arguments}: {notes}").into()),
        })
    }
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let program = arguments.next().ok_or("give the path of the tool")?;
    let filter = arguments.next().unwrap_or_default();
    let folder = tempfile::tempdir()?;
    let tool = Tool {
        program: Path::new(&program).canonicalize()?,
        folder: folder.path().into(),
    };
    println!("| Command | Usual size | Tiny | Usual | Ten times |\n|---|---|---|---|---|");
    for &(command, usual, noun, input) in CASES {
        let is_file = |word: &&str| ["model", "log"].contains(word) || word.starts_with("out");
        let words: Vec<_> = command.split(' ').filter(|word| !is_file(word)).collect();
        let label = format!("`{}` | {usual} {noun}", words.join(" "));
        if !label.contains(&filter) {
            continue;
        }
        let cell = |size: usize| {
            tool.prepare(input, size)?;
            tool.measure(&command.replace('N', &size.to_string()))
        };
        let cells = [cell(TINY)?, cell(usual)?, cell(10 * usual)?];
        println!("| {label} | {} |", cells.join(" | "));
    }
    Ok(())
}
