//! The entities that an XML file declares, and the limit on what they add to it.

use std::cell::Cell;
use std::collections::HashMap;

use quick_xml::escape::resolve_xml_entity;

use crate::text::over_limit;

/// How many entities can stand within each other.
pub(super) const MAX_ENTITY_DEPTH: usize = 10;

/// The length of their declarations and of all their uses.
const MAX_ENTITY_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Entities {
    texts: HashMap<String, String>,
    bytes: Cell<usize>,
}

impl Entities {
    /// Takes each `<!ENTITY name "text">` of a document type. One in another file is never fetched.
    pub(super) fn declare(&mut self, doctype: &str) -> Result<(), String> {
        self.spend(doctype);
        self.excess().map_or(Ok(()), Err)?;
        let mut rest = doctype;
        while let Some((_, markup)) = rest.split_once('<') {
            let after = |end| markup.split_once(end).map_or("", |(_, after)| after);
            rest = if markup.starts_with("!--") {
                after("-->")
            } else if markup.starts_with('?') {
                after("?>")
            } else if let Some((name, text, after)) = declaration(markup) {
                self.texts.entry(name.into()).or_insert_with(|| text.into());
                after
            } else {
                markup
            };
        }
        Ok(())
    }

    /// What an entity stands for, unless it is unknown or there is an [`excess`](Self::excess).
    pub(super) fn resolve(&self, name: &str) -> Option<&str> {
        resolve_xml_entity(name).or_else(|| {
            let text = self.texts.get(name)?;
            self.spend(text);
            self.excess().is_none().then_some(text)
        })
    }

    /// The cause of an error, once the limit is passed.
    pub(super) fn excess(&self) -> Option<String> {
        (self.bytes.get() > MAX_ENTITY_BYTES)
            .then(|| over_limit(MAX_ENTITY_BYTES >> 20, "MiB of entities"))
    }

    fn spend(&self, text: &str) {
        self.bytes.update(|bytes| bytes.saturating_add(text.len()));
    }
}

/// The name and the text of the entity that `markup` begins with, and what follows them.
fn declaration(markup: &str) -> Option<(&str, &str, &str)> {
    let rest = markup.strip_prefix("!ENTITY")?.trim_start();
    let (name, rest) = rest.split_at(rest.find(|c: char| c.is_whitespace() || c == '<')?);
    let (quote @ ("\"" | "'"), rest) = rest.trim_start().split_at_checked(1)? else {
        return None;
    };
    let (text, after) = rest.split_once(quote)?;
    Some((name, text, after))
}
