//! The code, the links and the anchors of a Markdown page.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
pub(crate) struct Page {
    pub(crate) text: String,
    pub(crate) blocks: Vec<Block>,
    pub(crate) links: Vec<String>,
    /// The headings, as GitHub spells them in links.
    pub(crate) anchors: Vec<String>,
}

/// Code whose fence reads `LANGUAGE` or `LANGUAGE FILE`.
pub(crate) struct Block {
    pub(crate) language: String,
    pub(crate) file: String,
    /// Where the code lies in the page.
    pub(crate) span: Range<usize>,
}

impl Page {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path);
        let text = text.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self::new(text))
    }

    pub(crate) fn new(text: String) -> Self {
        let mut page = Self::default();
        let mut words = String::new();
        for (event, span) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::Text(part) | Event::Code(part) => words.push_str(&part),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&words)),
                Event::Start(Tag::CodeBlock(kind)) => {
                    page.blocks.push(Block::new(&kind, &text, span));
                }
                _ => {}
            }
        }
        Self { text, ..page }
    }

    pub(crate) fn code(&self, block: &Block) -> &str {
        &self.text[block.span.clone()]
    }
}

impl Block {
    fn new(kind: &CodeBlockKind<'_>, text: &str, fenced: Range<usize>) -> Self {
        let info = match kind {
            CodeBlockKind::Fenced(info) => info,
            CodeBlockKind::Indented => "",
        };
        let (language, file) = info.split_once(' ').unwrap_or((info, ""));
        let lines = &text[fenced.clone()];
        let after = |newline: Option<usize>| fenced.start + newline.map_or(0, |at| at + 1);
        Self {
            language: language.to_owned(),
            file: file.to_owned(),
            span: after(lines.find('\n'))..after(lines.rfind('\n')),
        }
    }
}

fn anchor(heading: &str) -> String {
    let mut anchor = heading.to_lowercase().replace(' ', "-");
    anchor.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    anchor
}

#[cfg(test)]
mod tests {
    use super::Page;

    #[test]
    fn a_page_gives_its_code_its_links_and_githubs_anchors() {
        let text = "## Nets (`--bench net`)\n[a](b.md#c)\n\n```csv log.csv\nx\n1\n```\nEnd\n";
        let page = Page::new(text.to_owned());
        assert_eq!(page.anchors, ["nets---bench-net"]);
        assert_eq!(page.links, ["b.md#c"]);
        let block = &page.blocks[0];
        let found = [&*block.language, &block.file, page.code(block)];
        assert_eq!(found, ["csv", "log.csv", "x\n1\n"]);
    }
}
