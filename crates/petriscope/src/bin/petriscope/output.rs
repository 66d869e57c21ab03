//! Where results go. A file appears only once it is whole, and never replaces an input.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

#[derive(clap::Args)]
pub(crate) struct Output {
    /// Write the result to FILE instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    fn path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("-"))
    }

    /// The file's extension, in lower case.
    pub(crate) fn extension(&self) -> Option<String> {
        Some(self.path().extension()?.to_str()?.to_lowercase())
    }

    /// Lets `produce` write the only result.
    pub(crate) fn write(
        &self,
        inputs: &[&Path],
        produce: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let mut output = self.open(inputs, &[])?;
        produce(&mut output)?;
        output.finish()
    }

    /// Begins the main result, if it and the `others` each have a file of their own.
    pub(crate) fn open(&self, inputs: &[&Path], others: &[Option<&Path>]) -> Result<Sink> {
        let mut seen = Vec::new();
        for path in [self.path()].iter().chain(others.iter().flatten()) {
            let is_stdout = *path == "-" || Handle::stdout().is_ok_and(|out| is_at(&out, path));
            let file = (!is_stdout).then(|| resolved(path));
            let name = path.display();
            if seen.contains(&file) {
                ensure!(is_stdout, "two results would go to {name}");
                ensure!(
                    *path != "-",
                    "two results would go to standard output; give one a file, as with --output"
                );
                anyhow::bail!("standard output goes to {name} as well; choose another file");
            }
            seen.push(file);
        }
        let sink = Sink::new(self.path(), inputs)?;
        let is_alone = others.iter().all(Option::is_none);
        Ok(if is_alone { sink } else { sink.among_others() })
    }
}

/// A result on its way. If it is dropped before it is finished, its file stays as it was.
pub(crate) enum Sink {
    Stream(Box<dyn Write>),
    Draft(NamedTempFile, PathBuf),
}

impl Sink {
    /// For a result that may not be wanted.
    pub(crate) fn optional(path: Option<&Path>, inputs: &[&Path]) -> Result<Option<Self>> {
        let sink = |path| Self::new(path, inputs).map(Self::among_others);
        path.map(sink).transpose()
    }

    fn among_others(self) -> Self {
        match self {
            Self::Stream(stream) => Self::Stream(Box::new(Dispensable(Some(stream)))),
            draft @ Self::Draft(..) => draft,
        }
    }

    fn new(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let stdout = Handle::stdout().ok();
        // Replacing the file behind `/dev/stdout` would lose what the shell has put there.
        if path == "-" || stdout.as_ref().is_some_and(|out| is_at(out, path)) {
            ensure!(
                !stdout.is_some_and(|out| is_among(&out, inputs)),
                "standard output goes to an input of this command; choose another output"
            );
            return Ok(Self::Stream(Box::new(io::stdout().lock())));
        }
        let context = || format!("cannot write {}", path.display());
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            // Renaming over a device or a pipe would replace it.
            let stream = File::create(path).with_context(context)?;
            return Ok(Self::Stream(Box::new(stream)));
        }
        ensure!(
            !Handle::from_path(path).is_ok_and(|file| is_among(&file, inputs)),
            "{} is an input of this command; choose another output",
            path.display()
        );
        let permissions = existing.map(|file| file.permissions());
        let is_protected = permissions.as_ref().is_some_and(fs::Permissions::readonly);
        ensure!(!is_protected, "{}: it is read-only", context());
        let target = resolved(path);
        let folder = target.parent().unwrap_or(Path::new("."));
        // `File::create_new` gives the user's usual permissions, not `tempfile`'s private ones.
        let draft = tempfile::Builder::new()
            .make_in(folder, |path| File::create_new(path))
            .with_context(context)?;
        remove_if_interrupted(draft.path());
        if let Some(permissions) = permissions {
            let file = draft.as_file();
            file.set_permissions(permissions).with_context(context)?;
        }
        Ok(Self::Draft(draft, target))
    }

    /// Puts the file in its place.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.flush()?;
        if let Self::Draft(draft, target) = self {
            let context = || format!("cannot write {}", target.display());
            draft.persist(&target).with_context(context)?;
        }
        Ok(())
    }

    /// Writes the whole result at once.
    pub(crate) fn finish_with(mut self, result: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(result.as_ref())?;
        self.finish()
    }

    fn file(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(stream) => stream,
            Self::Draft(draft, _) => draft.as_file_mut(),
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

/// A stream whose reader may leave, as `head` does, without the other results being lost.
struct Dispensable(Option<Box<dyn Write>>);

impl Dispensable {
    fn offer(&mut self, act: impl FnOnce(&mut Box<dyn Write>) -> io::Result<()>) -> io::Result<()> {
        match self.0.as_mut().map_or(Ok(()), act) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.0 = None;
                Ok(())
            }
            outcome => outcome,
        }
    }
}

impl Write for Dispensable {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.offer(|stream| stream.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.offer(Write::flush)
    }
}

/// The path with no link or `..` in it, even if the file does not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let in_folder = || {
        let whole = std::path::absolute(path).ok()?;
        let folder = fs::canonicalize(whole.parent()?).ok()?;
        Some(folder.join(whole.file_name()?))
    };
    fs::canonicalize(path)
        .ok()
        .or_else(in_folder)
        .unwrap_or_else(|| path.into())
}

/// Whether this is the regular file at `path`. Opening a pipe to find out could wait for ever.
fn is_at(file: &Handle, path: &Path) -> bool {
    path.is_file() && Handle::from_path(path).is_ok_and(|other| other == *file)
}

/// Whether this is a regular file that is read under any name, or as standard input.
fn is_among(file: &Handle, inputs: &[&Path]) -> bool {
    let is_same = |input: &&Path| {
        if *input == "-" {
            Handle::stdin().is_ok_and(|input| input == *file)
        } else {
            is_at(file, input)
        }
    };
    file.as_file().metadata().is_ok_and(|file| file.is_file()) && inputs.iter().any(is_same)
}

/// Ctrl-C runs no destructor, so it would leave behind a hidden draft, of gigabytes perhaps.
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
