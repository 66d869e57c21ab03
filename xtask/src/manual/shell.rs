//! A reader's terminal: an empty folder, with the tool on the path.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::process::{cargo, finish};

/// The tool, built as for the tests.
pub(super) struct Tool {
    folder: PathBuf,
}

pub(super) struct Shell<'a> {
    tool: &'a Tool,
    folder: TempDir,
}

impl Tool {
    pub(super) fn build() -> Result<Self> {
        let build = "test --workspace --all-features --test tool --no-run --target-dir target";
        finish(&mut cargo(build))?;
        let folder = crate::workspace().join("target/debug");
        Ok(Self { folder })
    }

    /// Its folder lies within the workspace, so that cargo works there too.
    pub(super) fn shell(&self) -> Result<Shell<'_>> {
        let folder = TempDir::new_in(&self.folder)?;
        Ok(Shell { tool: self, folder })
    }
}

impl Shell<'_> {
    pub(super) fn save(&self, file: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.folder.path().join(file), text)?)
    }

    /// The command's notes and then its output, unless it fails.
    pub(super) fn run(&self, command: &str) -> Result<String> {
        let path = env::var_os("PATH").unwrap_or_default();
        let path = [self.tool.folder.clone()]
            .into_iter()
            .chain(env::split_paths(&path));
        let output = Command::new("bash")
            .args(["-o", "pipefail", "-c", command])
            .env("PATH", env::join_paths(path)?)
            .env_remove("CLICOLOR_FORCE")
            .current_dir(&self.folder)
            .output()
            .context("cannot start bash")?;
        let printed = String::from_utf8([output.stderr, output.stdout].concat())?;
        ensure!(output.status.success(), "`{command}` failed:\n{printed}");
        Ok(printed)
    }

    /// Runs each line, but for those that are other steps of CI.
    pub(super) fn script(&self, lines: &str) -> Result<()> {
        for line in lines.replace("\\\n", "").lines() {
            if !is_step_of_ci(line) {
                self.run(line)?;
            }
        }
        Ok(())
    }

    /// Runs the commands that follow `$`, and puts what each prints below it.
    pub(super) fn transcript(&self, shown: &str) -> Result<String> {
        let (mut transcript, mut command) = (String::new(), String::new());
        for line in shown.lines() {
            if line.starts_with("$ ") || !command.is_empty() {
                command.extend([line, "\n"]);
                if !line.ends_with('\\') {
                    transcript.push_str(&command);
                    let printed = self.run(&command[2..])?;
                    transcript.extend(printed.lines().flat_map(|line| [line.trim_end(), "\n"]));
                    command.clear();
                }
            }
        }
        Ok(transcript)
    }
}

fn is_step_of_ci(line: &str) -> bool {
    let command = line.split('#').next().unwrap_or(line).trim();
    // `xtask package` installs the tool.
    let others = ["xtask ci", "install --locked --path crates/petriscope"];
    let step = command.strip_prefix("cargo ");
    step.is_some_and(|step| crate::ci::STEPS.contains(&step) || others.contains(&step))
}
