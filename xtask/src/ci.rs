//! Everything that a change must pass, apart from checks on outside data.

use anyhow::Result;

use crate::process::{cargo, finish};

pub(crate) const STEPS: [&str; 9] = [
    "fmt --all --check",
    "fmt --check --manifest-path benches/peers/Cargo.toml",
    "clippy --workspace --all-targets --all-features --locked -- -D warnings",
    "clippy --manifest-path benches/peers/Cargo.toml --target-dir target/peers --locked -- -D warnings",
    "doc --workspace --all-features --no-deps --locked",
    "test --workspace --all-features",
    "xtask reproduce",
    "xtask manual",
    "xtask package",
];

pub(crate) fn run() -> Result<()> {
    STEPS.iter().try_for_each(|step| {
        eprintln!("$ cargo {step}");
        finish(cargo(step).env("RUSTDOCFLAGS", "-D warnings"))
    })
}
