use std::process::Command;

use anyhow::{Context, Result, ensure};

const STEPS: [&str; 7] = [
    "fmt --all --check",
    "fmt --check --manifest-path benches/peers/Cargo.toml",
    "clippy --workspace --all-targets --locked -- -D warnings",
    "clippy --workspace --all-targets --all-features --locked -- -D warnings",
    "doc --workspace --all-features --no-deps --locked",
    "test --workspace --all-features",
    "xtask reproduce",
];

pub(crate) fn run() -> Result<()> {
    for step in STEPS {
        eprintln!("$ cargo {step}");
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(step.split(' '))
            .env("RUSTDOCFLAGS", "-D warnings")
            .current_dir(crate::workspace());
        let status = cargo.status().context("cannot start cargo")?;
        ensure!(status.success(), "`cargo {step}` failed");
    }
    Ok(())
}
