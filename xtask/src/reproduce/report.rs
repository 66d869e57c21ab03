use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

/// A Markdown page that is printed as it grows, with its tables and figures in files beside it.
pub(super) struct Report {
    folder: PathBuf,
    page: String,
    held: usize,
    refuted: usize,
    failed: Vec<String>,
}

impl Report {
    pub(super) fn create(folder: PathBuf) -> Result<Self> {
        fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
        Ok(Self {
            folder,
            page: String::new(),
            held: 0,
            refuted: 0,
            failed: Vec::new(),
        })
    }

    pub(super) fn heading(&mut self, level: usize, title: &str) {
        self.block(&format!("{} {title}", "#".repeat(level)));
    }

    pub(super) fn paragraph(&mut self, text: &str) {
        self.block(&textwrap::fill(text, wrapping()));
    }

    /// Adds a table, and writes it as `name`.csv.
    pub(super) fn table(
        &mut self,
        name: &str,
        header: &[&str],
        rows: &[Vec<String>],
    ) -> Result<()> {
        let header: Vec<_> = header.iter().map(ToString::to_string).collect();
        let all = || [&header].into_iter().chain(rows);
        let mut csv = csv::Writer::from_writer(Vec::new());
        all().try_for_each(|row| csv.write_record(row))?;
        self.write(&format!("{name}.csv"), csv.into_inner()?)?;

        let width = |column: usize| {
            all()
                .map(|row| row[column].chars().count())
                .fold(3, usize::max)
        };
        let widths: Vec<_> = (0..header.len()).map(width).collect();
        let rule: Vec<_> = widths.iter().map(|&width| "-".repeat(width)).collect();
        let line = |row: &Vec<String>| {
            let cells: Vec<_> = row
                .iter()
                .zip(&widths)
                .map(|(cell, &width)| format!("{cell:width$}"))
                .collect();
            format!("| {} |", cells.join(" | "))
        };
        let lines: Vec<_> = [&header, &rule].into_iter().chain(rows).map(line).collect();
        self.block(&lines.join("\n"));
        Ok(())
    }

    pub(super) fn figure(&mut self, name: &str, caption: &str, svg: &str) -> Result<()> {
        ensure!(
            !svg.contains("NaN"),
            "{name}.svg has a coordinate that is NaN"
        );
        self.write(&format!("{name}.svg"), svg)?;
        self.block(&format!("![{name}]({name}.svg)"));
        self.paragraph(caption);
        Ok(())
    }

    /// A claim that must hold.
    pub(super) fn claim(&mut self, holds: bool, claim: &str, evidence: &str) {
        if holds {
            self.held += 1;
        } else {
            self.failed.push(claim.into());
        }
        self.verdict(if holds { "holds" } else { "FAILS" }, claim, evidence);
    }

    /// A claim that is known not to follow from the paper. If it holds after all, then `reason` is
    /// wrong, which is a failure too.
    pub(super) fn refuted(&mut self, holds: bool, claim: &str, reason: &str) {
        if holds {
            self.claim(
                false,
                &format!("This was expected not to hold: {claim}"),
                reason,
            );
        } else {
            self.refuted += 1;
            self.verdict("does not hold", claim, reason);
        }
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.heading(2, "Summary");
        let (held, refuted, failed) = (self.held, self.refuted, self.failed.len());
        self.paragraph(&format!(
            "{held} claims hold, {refuted} do not hold for the reasons given, and {failed} fail."
        ));
        self.write("README.md", format!("{}\n", self.page.trim_end()))?;
        ensure!(
            failed == 0,
            "these claims fail:\n{}",
            self.failed.join("\n")
        );
        Ok(())
    }

    fn verdict(&mut self, verdict: &str, claim: &str, evidence: &str) {
        let text = format!("- **{verdict}**: {claim} {evidence}");
        self.block(&textwrap::fill(&text, wrapping().subsequent_indent("  ")));
    }

    fn block(&mut self, text: &str) {
        println!("{text}\n");
        self.page.extend([text, "\n\n"]);
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.folder.join(name);
        fs::write(&path, contents).with_context(|| path.display().to_string())
    }
}

fn wrapping() -> textwrap::Options<'static> {
    textwrap::Options::new(100).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_fails_exactly_when_a_verdict_is_not_the_expected_one() {
        let folder = tempfile::tempdir().unwrap();
        for (claim, refuted) in [(true, false), (false, false), (true, true)] {
            let mut report = Report::create(folder.path().into()).unwrap();
            report.claim(claim, "A.", "");
            report.refuted(refuted, "B.", "");
            assert_eq!(report.finish().is_ok(), claim && !refuted);
        }
    }
}
