//! Installs peers under `target/peers`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result, ensure};

/// A file of this package.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A place for what is installed or built.
pub fn target(path: &str) -> PathBuf {
    source("../../target/peers").join(path)
}

/// The command that runs `python/SCRIPT` in a virtual environment with these pinned requirements.
pub fn python(script: &str, requirements: &[&str]) -> Result<Command> {
    let environment = target("venv").join(requirements.join("+").replace("==", "-"));
    let python = environment.join("bin/python");
    let complete = environment.join("complete");
    if !complete.exists() {
        eprintln!("installing {}", requirements.join(", "));
        let venv = ["-m", "venv", "--clear"];
        run(Command::new("python3").args(venv).arg(&environment))?;
        let pip = ["-m", "pip", "install", "-q", "--disable-pip-version-check"];
        run(Command::new(&python).args(pip).args(requirements))?;
        fs::write(complete, "")?;
    }
    let mut command = Command::new(python);
    command.arg("-B").arg(source("python").join(script));
    Ok(command)
}

/// The command that runs `cpp/PROGRAM.cpp`, built with the headers of a pinned package from conda-forge.
pub fn cpp(program: &str, package: &str) -> Result<Command> {
    let prefix = target("conda").join(package.replace('=', "-"));
    let complete = prefix.join("complete");
    if !complete.exists() {
        eprintln!("installing {package}");
        let create = [
            "create",
            "-qy",
            "--no-deps",
            "--override-channels",
            "-c",
            "conda-forge",
            package,
        ];
        run(Command::new("micromamba")
            .args(create)
            .arg("-p")
            .arg(&prefix))?;
        fs::write(complete, "")?;
    }
    let (code, binary) = (source(&format!("cpp/{program}.cpp")), prefix.join(program));
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified(&binary) < modified(&code).max(modified(&source("cpp/peer.hpp"))) {
        run(Command::new("c++")
            .args(["-std=c++17", "-O3", "-march=native", "-DNDEBUG"])
            .args(["-isystem", "include", "-o", program])
            .arg(code)
            .current_dir(&prefix))?;
    }
    Ok(Command::new(binary))
}

/// Runs a step of an installation, keeping standard output for the results.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.stdout(io::stderr()).status();
    let status = status.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
