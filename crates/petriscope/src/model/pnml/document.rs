//! An XML file as a compact tree, which holds no more than PNML needs.
//!
//! A general tree takes ten times the size of the file. This one takes about as much as the file.

use std::ops::Range;

use encoding_rs::Encoding;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::entities::{Entities, MAX_ENTITY_DEPTH};
use crate::model::limits::MAX_VALUES;
use crate::text::over_limit;
use crate::{Error, list};

/// How many elements can stand within each other.
const MAX_DEPTH: usize = 1_000_000;

/// A piece of [`Document::strings`].
#[derive(Clone, Copy, Default)]
pub(super) struct Span(u32, u32);

/// An element. Its descendants follow it.
pub(super) struct Node {
    /// Without any namespace.
    pub(super) tag: Span,
    /// The text directly within it, trimmed.
    pub(super) text: Span,
    attributes: Span,
    /// The index after its last descendant.
    end: u32,
    pub(super) line: u32,
}

pub(super) struct Attribute {
    /// Without any namespace.
    pub(super) name: Span,
    pub(super) value: Span,
    pub(super) has_namespace: bool,
}

#[derive(Default)]
pub(in crate::model) struct Document {
    /// In the order of the file, without `<graphics>`. The first is the root.
    pub(super) nodes: Vec<Node>,
    attributes: Vec<Attribute>,
    strings: String,
}

/// The encoding that an XML declaration names.
pub(in crate::model) fn declared_encoding(
    bytes: &[u8],
) -> Result<Option<&'static Encoding>, Error> {
    if bytes.starts_with(b"<?xml")
        && let Ok(Event::Decl(declaration)) = Reader::from_reader(bytes).read_event()
        && let Some(Ok(label)) = declaration.encoding()
    {
        let unknown = || Error::model("line 1", format!("unknown encoding {}", list([&*label])));
        let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)?;
        // A declaration that could be read a byte at a time is not in UTF-16, whatever it says.
        return Ok(Some(encoding.output_encoding()));
    }
    Ok(None)
}

/// The limits keep every index and offset below 2³².
fn narrow(index: usize) -> u32 {
    index.try_into().unwrap_or(u32::MAX)
}

impl Span {
    fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

impl Node {
    pub(super) fn end(&self) -> usize {
        self.end as usize
    }
}

impl Document {
    pub(in crate::model) fn parse(text: &str) -> Result<Self, Error> {
        let mut parser = Parser::default();
        let outcome = parser.read(text, 0).and_then(|()| {
            let has_root = !parser.document.nodes.is_empty();
            has_root
                .then_some(())
                .ok_or_else(|| malformed("it has no element"))
        });
        outcome.map_err(|cause| Error::model(format!("line {}", parser.breaks + 1), cause))?;
        Ok(parser.document)
    }

    pub(super) fn string(&self, span: Span) -> &str {
        &self.strings[span.range()]
    }

    pub(super) fn attributes(&self, node: &Node) -> &[Attribute] {
        &self.attributes[node.attributes.range()]
    }

    fn store(&mut self, text: &str) -> Span {
        let start = self.strings.len();
        self.strings.push_str(text);
        Span(narrow(start), narrow(self.strings.len()))
    }
}

fn malformed(cause: impl std::fmt::Display) -> String {
    format!("this is not well-formed XML: {cause}")
}

#[derive(Default)]
struct Parser {
    document: Document,
    entities: Entities,
    /// The open elements, each with the start of its share of `text`. One that is dropped has no index.
    open: Vec<(Option<usize>, usize)>,
    text: String,
    /// The line breaks before what is being read.
    breaks: usize,
}

impl Parser {
    /// Reads the file, or at a `depth` above 0, what an entity stands for.
    fn read(&mut self, xml: &str, depth: usize) -> Result<(), String> {
        let (mut reader, outside) = (Reader::from_str(xml), self.open.len());
        reader.config_mut().expand_empty_elements = true;
        let mut unread = xml.as_bytes();
        loop {
            if depth == 0 {
                let position = usize::try_from(reader.buffer_position()).unwrap_or(xml.len());
                let passed = position.saturating_sub(xml.len() - unread.len());
                let passed = unread.split_off(..passed).unwrap_or_default();
                self.breaks += passed
                    .iter()
                    .map(|&byte| usize::from(byte == b'\n'))
                    .sum::<usize>();
            }
            match reader.read_event().map_err(malformed)? {
                Event::Start(tag) => self.start(&tag)?,
                Event::End(_) => self.end(),
                Event::Text(text) => self.add_text(&text.xml10_content())?,
                Event::CData(text) => self.add_text(&text.xml10_content())?,
                Event::GeneralRef(name) => self.refer(&name, depth)?,
                Event::DocType(doctype) if depth == 0 => self.entities.declare(&doctype)?,
                Event::Eof if self.open.len() == outside => return Ok(()),
                Event::Eof => return Err(malformed("it ends within an element")),
                _ => {}
            }
        }
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<(), String> {
        let (name, document) = (tag.local_name(), &mut self.document);
        let is_dropped = match self.open.last() {
            Some((parent, _)) => parent.is_none() || name.as_ref() == "graphics",
            None if document.nodes.is_empty() => false,
            None => return Err(malformed("it has a second root element")),
        };
        if self.open.len() == MAX_DEPTH {
            return Err(over_limit(MAX_DEPTH, "elements within each other"));
        }
        let index = (!is_dropped).then_some(document.nodes.len());
        self.open.push((index, self.text.len()));
        if is_dropped {
            return Ok(());
        }
        let check_room = |document: &Document| {
            let has_room = document.nodes.len() + document.attributes.len() < MAX_VALUES;
            let full = || over_limit(MAX_VALUES, "elements and attributes");
            has_room.then_some(()).ok_or_else(full)
        };
        let first = document.attributes.len();
        for attribute in tag.attributes() {
            check_room(document)?;
            let attribute = attribute.map_err(malformed)?;
            if attribute.key.as_namespace_binding().is_none() {
                let resolve = |name: &str| self.entities.resolve(name);
                let value = attribute
                    .normalized_value_with(XmlVersion::Implicit1_0, MAX_ENTITY_DEPTH, resolve)
                    .map_err(|cause| self.entities.excess().unwrap_or_else(|| malformed(cause)))?;
                let (name, prefix) = attribute.key.decompose();
                let attribute = Attribute {
                    name: document.store(name.as_ref()),
                    value: document.store(&value),
                    has_namespace: prefix.is_some(),
                };
                document.attributes.push(attribute);
            }
        }
        check_room(document)?;
        let node = Node {
            tag: document.store(name.as_ref()),
            text: Span::default(),
            attributes: Span(narrow(first), narrow(document.attributes.len())),
            end: 0,
            line: narrow(self.breaks + 1),
        };
        document.nodes.push(node);
        Ok(())
    }

    fn end(&mut self) {
        let Some((index, start)) = self.open.pop() else {
            return;
        };
        if let Some(index) = index {
            let text = self.document.store(self.text[start..].trim());
            let end = narrow(self.document.nodes.len());
            let node = &mut self.document.nodes[index];
            (node.text, node.end) = (text, end);
        }
        self.text.truncate(start);
    }

    fn add_text(&mut self, text: &str) -> Result<(), String> {
        match self.open.last() {
            Some(&(_, start)) if start == self.text.len() => self.text += text.trim_ascii_start(),
            Some(_) => self.text += text,
            None if text.trim_ascii().is_empty() => {}
            None => return Err(malformed("it has text outside its root element")),
        }
        Ok(())
    }

    fn refer(&mut self, name: &BytesRef<'_>, depth: usize) -> Result<(), String> {
        if let Some(letter) = name.resolve_char_ref().map_err(malformed)? {
            return self.add_text(letter.encode_utf8(&mut [0; 4]));
        }
        if let Some(letter) = quick_xml::escape::resolve_xml_entity(name) {
            return self.add_text(letter);
        }
        if depth == MAX_ENTITY_DEPTH {
            return Err(over_limit(MAX_ENTITY_DEPTH, "entities within each other"));
        }
        let xml = self
            .entities
            .resolve(name)
            .map(str::to_owned)
            .ok_or_else(|| {
                let unknown =
                    || malformed(format!("the entity {} is not declared", list([&**name])));
                self.entities.excess().unwrap_or_else(unknown)
            })?;
        self.read(&xml, depth + 1)
    }
}
