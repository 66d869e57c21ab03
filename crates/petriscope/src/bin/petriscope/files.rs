//! Where commands read from and write to.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use maxplus_core::{MaxPlus, SteadyState};
use petriscope::Model;
use same_file::Handle;
use umpl_filter::{Distribution, EventGraph};

/// The name of a file in messages.
pub(crate) fn label(path: &Path) -> String {
    if path == "-" {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

/// Opens a file, or standard input for `-`.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    Ok(if path == "-" {
        Box::new(io::stdin().lock())
    } else {
        Box::new(File::open(path).with_context(|| label(path))?)
    })
}

/// Refuses to read two files from standard input.
pub(crate) fn check_inputs(inputs: &[&Path]) -> Result<()> {
    ensure!(
        inputs.iter().filter(|path| **path == "-").count() < 2,
        "only one file can come from standard input"
    );
    Ok(())
}

pub(crate) fn read_model(path: &Path) -> Result<Model> {
    Model::read(open(path)?).with_context(|| label(path))
}

pub(crate) fn read_graph(path: &Path) -> Result<EventGraph<Distribution>> {
    let Model::Graph(graph) = read_model(path)? else {
        bail!("{} is a net, not an event graph; try `run`", label(path));
    };
    Ok(graph)
}

/// The steady state of the graph in this file, with each delay at its mean.
pub(crate) fn steady_state(graph: &EventGraph<Distribution>, path: &Path) -> Result<SteadyState> {
    if let Some(place) = graph.places().iter().find(|place| !place.delay.has_mean()) {
        let [from, to] = [place.from, place.to].map(|event| graph.events()[event].name());
        bail!(
            "{}: the delay from `{from}` to `{to}` has no mean; give its Student law more than 1 \
             degree of freedom",
            label(path)
        );
    }
    if !graph.classes().is_empty() {
        crate::note("note: mean delays are over all rows, of every class and with their hold-ups");
    }
    let means =
        graph.map(|delay| MaxPlus::new(delay.mean()).expect("a distribution's mean is finite"));
    means.steady_state().with_context(|| label(path))
}

/// The destination of a command's result.
#[derive(clap::Args)]
pub(crate) struct Output {
    /// Write the result to FILE instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    /// The file's extension, in lower case.
    pub(crate) fn extension(&self) -> Option<String> {
        Some(self.output.as_ref()?.extension()?.to_str()?.to_lowercase())
    }

    /// Refuses to write two results to one file.
    pub(crate) fn check_apart(&self, others: &[Option<&Path>]) -> Result<()> {
        let mut seen = Vec::new();
        for path in others
            .iter()
            .copied()
            .chain([self.output.as_deref()])
            .flatten()
        {
            let whole = resolved(path);
            ensure!(
                !seen.contains(&whole),
                "two results would go to {}",
                path.display()
            );
            seen.push(whole);
        }
        Ok(())
    }

    /// Lets `produce` write the result, to standard output or as [`write_file`] does.
    pub(crate) fn write(
        &self,
        inputs: &[&Path],
        produce: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        if let Some(path) = self.output.as_ref().filter(|path| *path != Path::new("-")) {
            return write_file(path, inputs, produce);
        }
        let is_input = Handle::stdout().is_ok_and(|output| is_among(&output, inputs));
        ensure!(
            !is_input,
            "standard output goes to an input of this command; choose another output"
        );
        produce(&mut io::stdout().lock())
    }
}

/// The path with no link or `..` in it, even if the file does not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let in_folder = || {
        let whole = std::path::absolute(path).ok()?;
        Some(
            fs::canonicalize(whole.parent()?)
                .ok()?
                .join(whole.file_name()?),
        )
    };
    fs::canonicalize(path)
        .ok()
        .or_else(in_folder)
        .unwrap_or_else(|| path.into())
}

/// Whether this is a regular file that is read under any name, or as standard input.
fn is_among(file: &Handle, inputs: &[&Path]) -> bool {
    let is_same = |input: &&Path| {
        if *input == "-" {
            Handle::stdin().is_ok_and(|input| input == *file)
        } else {
            // Opening a pipe a second time could wait for ever.
            input.is_file() && Handle::from_path(input).is_ok_and(|input| input == *file)
        }
    };
    file.as_file().metadata().is_ok_and(|file| file.is_file()) && inputs.iter().any(is_same)
}

/// Ctrl-C runs no destructor, so it would leave a draft behind.
fn remove_if_interrupted(draft: &Path) {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    if let Ok(mut drafts) = DRAFTS.lock() {
        drafts.push(draft.into());
    }
    // It fails, as it should, the second time and where signals are ignored, as under `nohup`.
    let _ = ctrlc::try_set_handler(|| {
        for draft in DRAFTS.lock().iter().flat_map(|drafts| drafts.iter()) {
            let _ = fs::remove_file(draft);
        }
        std::process::exit(130);
    });
}

/// Lets `produce` write a file. It appears only once it is whole, and never in the place of one of
/// the command's `inputs`.
pub(crate) fn write_file(
    path: &Path,
    inputs: &[&Path],
    produce: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let context = || format!("cannot write {}", path.display());
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|file| !file.is_file()) {
        // Renaming over a device or a pipe would replace it.
        return produce(&mut File::create(path).with_context(context)?);
    }
    if let Ok(file) = Handle::from_path(path) {
        let name = path.display();
        ensure!(
            !is_among(&file, inputs),
            "{name} is an input of this command; choose another output"
        );
        if Handle::stdout().is_ok_and(|output| output == file) {
            // As `/dev/stdout` is. Replacing it would lose what the shell has put there.
            return produce(&mut io::stdout().lock());
        }
    }
    let is_protected = existing
        .as_ref()
        .is_some_and(|file| file.permissions().readonly());
    ensure!(!is_protected, "{}: it is read-only", context());
    let target = resolved(path);
    let folder = target.parent().unwrap_or(Path::new("."));
    // `File::create_new` gives the user's usual permissions, not `tempfile`'s private ones.
    let mut draft = tempfile::Builder::new()
        .make_in(folder, |path| File::create_new(path))
        .with_context(context)?;
    remove_if_interrupted(draft.path());
    if let Some(existing) = existing {
        draft
            .as_file()
            .set_permissions(existing.permissions())
            .with_context(context)?;
    }
    produce(draft.as_file_mut())?;
    draft.persist(&target).with_context(context)?;
    Ok(())
}
