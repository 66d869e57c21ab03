//! Builds and runs `benches/peers`, which lies outside the workspace.

use std::process::{self, Command};

use anyhow::{Context, Result};

/// Both sides get one thread, and an allocator that keeps its pages between calls.
const ENVIRONMENT: [(&str, &str); 7] = [
    ("MALLOC_MMAP_MAX_", "0"),
    ("MALLOC_TRIM_THRESHOLD_", "17179869184"),
    ("MKL_NUM_THREADS", "1"),
    ("NUMBA_NUM_THREADS", "1"),
    ("OMP_NUM_THREADS", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
    ("RAYON_NUM_THREADS", "1"),
];

pub(crate) fn run(name: Option<&str>, json: bool) -> Result<()> {
    let cargo = |action| {
        let place = "--manifest-path benches/peers/Cargo.toml --target-dir target/peers";
        crate::process::cargo(&format!("{action} --quiet --release {place}"))
    };
    // The compiler is better off without those settings, so the build is a step of its own.
    finish(&mut cargo("build"))?;
    let arguments = name.into_iter().chain(json.then_some("--json"));
    finish(cargo("run").arg("--").args(arguments).envs(ENVIRONMENT))
}

/// A command that fails has said why, so its status is passed on without another word.
fn finish(cargo: &mut Command) -> Result<()> {
    let status = cargo.status().context("cannot start cargo")?;
    if !status.success() {
        process::exit(status.code().unwrap_or(1));
    }
    Ok(())
}
