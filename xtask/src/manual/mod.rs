//! Holds the docs to the product: every block of code is run, and every link is followed.

mod likeness;
mod shell;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::markdown::{Block, Page};
use shell::{Shell, Tool};

const COMMANDS: &str = "docs/commands.md";

/// Checks the pages whose path holds `only`. With `refresh`, rewrites what their commands print.
pub(crate) fn run(only: &str, refresh: bool) -> Result<()> {
    let tool = Tool::build()?;
    for path in pages()? {
        let name = path.strip_prefix(crate::workspace())?.to_string_lossy();
        if name.contains(only) {
            eprintln!("{name}");
            check(&path, &tool, refresh).with_context(|| name.into_owned())?;
        }
    }
    if COMMANDS.contains(only) {
        check_help(&tool)?;
    }
    Ok(())
}

fn pages() -> Result<Vec<PathBuf>> {
    let root = crate::workspace();
    let mut pages = vec![root.join("README.md"), root.join("CHANGELOG.md")];
    for folder in ["docs", "crates"] {
        for entry in fs::read_dir(root.join(folder))? {
            let path = entry?.path();
            if path.is_dir() {
                pages.push(path.join("README.md"));
            } else if path.extension() == Some("md".as_ref()) {
                pages.push(path);
            }
        }
    }
    pages.sort();
    Ok(pages)
}

/// A page's blocks run in order, in one folder that starts empty.
fn check(path: &Path, tool: &Tool, refresh: bool) -> Result<()> {
    let page = Page::read(path)?;
    for link in &page.links {
        follow(path, link).with_context(|| format!("the link to {link}"))?;
    }
    let shell = tool.shell()?;
    let (mut fresh, mut copied) = (String::new(), 0);
    for block in &page.blocks {
        let line = page.text[..block.span.start].lines().count();
        let shown = page.code(block);
        let seen = play(path, &page, block, &shell).with_context(|| format!("line {line}"))?;
        if refresh {
            fresh.extend([&page.text[copied..block.span.start], &seen]);
            copied = block.span.end;
        } else {
            ensure!(
                likeness::agree(shown, &seen),
                "line {line}: the page shows\n\n{shown}\nbut it is now\n\n{seen}\n\
                 If that is right, run `cargo xtask manual --refresh`."
            );
        }
    }
    fresh.push_str(&page.text[copied..]);
    // Touching a README would rebuild its crate.
    if fresh != page.text {
        fs::write(path, fresh)?;
    }
    Ok(())
}

/// Does what the block shows, and returns it as it would read now.
fn play(path: &Path, page: &Page, block: &Block, shell: &Shell<'_>) -> Result<String> {
    let code = page.code(block);
    match block.language.as_str() {
        "console" => return shell.transcript(code),
        "sh" => shell.script(code)?,
        "json" | "csv" => {
            let is_used = !block.file.is_empty() && {
                let later = page.blocks.iter().filter(|b| b.span.start > block.span.end);
                later.map(|b| page.code(b)).any(|c| c.contains(&block.file))
            };
            ensure!(is_used, "name a file on the fence, and use it in a command");
            shell.save(&block.file, code)?;
        }
        "rust" => ensure!(path.ends_with("README.md"), "only a README is a doctest"),
        "math" => {}
        other => bail!("nothing checks a block of the language `{other}`"),
    }
    Ok(code.to_owned())
}

fn follow(from: &Path, link: &str) -> Result<()> {
    if link.contains("://") {
        return Ok(());
    }
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let to = match file {
        "" => from.to_owned(),
        _ => from.with_file_name(file),
    };
    ensure!(to.exists(), "there is no such file");
    let is_found = anchor.is_empty() || Page::read(&to)?.anchors.iter().any(|a| a == anchor);
    ensure!(is_found, "there is no such heading");
    Ok(())
}

/// Each command's help has examples that run, and stands in the page of commands.
fn check_help(tool: &Tool) -> Result<()> {
    let page = Page::read(&crate::workspace().join(COMMANDS))?;
    let overview = tool.shell()?.run("petriscope --help")?;
    let lines = overview.lines().skip_while(|line| *line != "Commands:");
    let names = lines
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    for name in names.filter(|name| *name != "help").chain([""]) {
        eprintln!("petriscope {name} --help");
        let is_shown = name.is_empty() || page.text.contains(&format!("$ petriscope {name} -h"));
        ensure!(is_shown, "{COMMANDS} lacks `{name}`");

        let shell = tool.shell()?;
        let help = shell.run(&format!("petriscope {name} --help"))?;
        let examples = help
            .split_once("\nExample")
            .and_then(|(_, rest)| rest.split_once('\n'));
        let (_, examples) = examples.with_context(|| format!("`{name} --help` has no example"))?;
        shell.script(examples)?;
    }
    Ok(())
}
