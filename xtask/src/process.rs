//! Running other programs to their end.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Cargo in the workspace, with the words of `line` as its first arguments.
pub(crate) fn cargo(line: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(line.split(' ')).current_dir(crate::workspace());
    cargo
}

/// What the command printed, unless it failed. Its notes go to our standard error.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}

/// Lets the command print for itself.
pub(crate) fn finish(command: &mut Command) -> Result<()> {
    output(command.stdout(Stdio::inherit())).map(drop)
}
