//! Tries the published crates as their users get them: from packages, outside the checkout.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use petriscope::Example;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::markdown::Page;
use crate::process::{cargo, finish, output};

const TOOL: &str = "petriscope";

/// What a library's user must not have to compile, unless by a feature.
const UNWANTED: [&str; 8] = [
    "anyhow",
    "clap",
    "csv",
    "indicatif",
    "kuva",
    "petriscope",
    "rayon",
    "serde_json",
];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Crate>,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
struct Crate {
    name: String,
    version: String,
    publish: Option<IgnoredAny>,
    features: BTreeMap<String, Vec<String>>,
}

impl Crate {
    fn folder(&self) -> String {
        format!("{}-{}", self.name, self.version)
    }
}

/// A folder with the unpacked crates, in which cargo takes them for those of the registry.
struct Outside {
    folder: tempfile::TempDir,
    target: PathBuf,
}

pub(crate) fn run() -> Result<()> {
    let metadata = output(&mut cargo("metadata --no-deps --format-version 1"))?;
    let mut metadata: Metadata = serde_json::from_str(&metadata)?;
    metadata.packages.retain(|member| member.publish.is_none());

    for member in &metadata.packages {
        check_features(member)?;
    }
    let outside = Outside::new(&metadata)?;
    for member in &metadata.packages {
        eprintln!("{} as the only dependency", member.name);
        outside.depend_on(member)?;
    }
    let tool = metadata.packages.iter().find(|member| member.name == TOOL);
    outside.install(tool.context("the tool is not in the workspace")?)
}

/// Lints the crate with no feature, and with each alone.
fn check_features(member: &Crate) -> Result<()> {
    let features = member.features.keys().map(String::as_str);
    for feature in [""].into_iter().chain(features) {
        eprintln!("{} with the features [{feature}]", member.name);
        let mut clippy = cargo("clippy --quiet --locked --no-default-features");
        clippy.args(["--package", &member.name, "--features", feature]);
        finish(clippy.args(["--", "-D", "warnings"]))?;
    }
    Ok(())
}

impl Outside {
    fn new(metadata: &Metadata) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        // Building the packages is left to the projects that depend on them.
        let mut package = cargo("package --quiet --locked --allow-dirty --no-verify");
        for member in &metadata.packages {
            package.args(["--package", &member.name]);
        }
        finish(package.arg("--target-dir").arg(folder.path()))?;

        let mut patches = vec!["[patch.crates-io]".to_owned()];
        for member in &metadata.packages {
            let (name, unpacked) = (&member.name, member.folder());
            let mut tar = Command::new("tar");
            tar.arg("-xzf").arg(format!("package/{unpacked}.crate"));
            finish(tar.current_dir(&folder))?;
            for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE", "examples"] {
                let is_there = folder.path().join(&unpacked).join(file).exists();
                ensure!(is_there, "the package of {name} has no {file}");
            }
            patches.push(format!("{name}.path = {unpacked:?}"));
        }
        fs::create_dir(folder.path().join(".cargo"))?;
        fs::write(folder.path().join(".cargo/config.toml"), patches.join("\n"))?;
        let target = metadata.target_directory.join("outside");
        Ok(Self { folder, target })
    }

    fn cargo(&self, project: &Path, line: &str) -> Command {
        let mut cargo = cargo(line);
        cargo.current_dir(project);
        cargo.env("CARGO_TARGET_DIR", &self.target);
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }

    /// Runs the program of the crate's README, and a library's examples, in a new project.
    fn depend_on(&self, member: &Crate) -> Result<()> {
        let Crate { name, version, .. } = member;
        let unpacked = self.folder.path().join(member.folder());
        let project = self.folder.path().join(format!("uses-{name}"));
        let programs = project.join("src/bin");
        fs::create_dir_all(&programs)?;
        let manifest = format!(
            "[package]\nname = 'user'\nedition = '2024'\n[dependencies]\n{name} = '{version}'\n"
        );
        fs::write(project.join("Cargo.toml"), manifest)?;

        let readme = Page::read(&unpacked.join("README.md"))?;
        let example = readme.blocks.iter().find(|block| block.language == "rust");
        let example = example.with_context(|| format!("the README of {name} has no program"))?;
        fs::write(programs.join("readme.rs"), readme.code(example))?;

        if name != TOOL {
            for entry in fs::read_dir(unpacked.join("examples"))? {
                let entry = entry?;
                if entry.file_type()?.is_file() {
                    fs::copy(entry.path(), programs.join(entry.file_name()))?;
                }
            }
            let tree = "tree --quiet --edges normal,build --prefix none";
            let tree = output(&mut self.cargo(&project, tree))?;
            let mut names = tree.lines().filter_map(|line| line.split(' ').next());
            let unwanted = names.find(|name| UNWANTED.contains(name));
            ensure!(unwanted.is_none(), "{name} pulls in {unwanted:?}");
        }
        for entry in fs::read_dir(&programs)? {
            let program = entry?.path();
            let mut run = self.cargo(&project, "run --quiet --bin");
            output(run.args(program.file_stem()))?;
        }
        Ok(())
    }

    /// Installs the tool, which must print every bundled file and draw every model among them.
    fn install(&self, tool: &Crate) -> Result<()> {
        eprintln!("{TOOL} installed");
        let folder = self.folder.path();
        let mut install = self.cargo(folder, "install --quiet --locked --debug --root . --path");
        finish(install.arg(tool.folder()))?;

        let tool = |arguments: &[&str]| {
            let mut tool = Command::new(folder.join("bin").join(TOOL));
            output(tool.args(arguments).current_dir(folder))
        };
        for Example { file, text, .. } in Example::ALL {
            tool(&["example", file, "--output", file])?;
            let printed = fs::read_to_string(folder.join(file))?;
            ensure!(printed == *text, "the installed tool prints another {file}");
            if Path::new(file).extension() == Some("json".as_ref()) {
                tool(&["draw", file])?;
            }
        }
        Ok(())
    }
}
