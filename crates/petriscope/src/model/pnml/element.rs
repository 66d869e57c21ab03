//! Elements of a PNML file: their labels, and faults that say where they are.

use std::fmt::Display;

use super::document::{Document, Node};
use crate::{Error, list};

/// Children that any element may have any number of.
const DECORATIONS: [&str; 4] = ["toolspecific", "arcpath", "label", "description"];

/// How the names begin by which a tool's own data shows that it changes what a net does.
const TELLTALES: [&str; 20] = [
    "capacity",
    "delay",
    "deterministic",
    "distribution",
    "duration",
    "eft",
    "exponential",
    "firing",
    "guard",
    "inhibit",
    "interval",
    "invariant",
    "lft",
    "priorit",
    "rate",
    "reset",
    "server",
    "stochastic",
    "timed",
    "weight",
];

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    document: &'a Document,
    /// Its rank in the file.
    pub(super) index: usize,
}

impl<'a> Element<'a> {
    pub(super) fn root(document: &'a Document) -> Self {
        Self { document, index: 0 }
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    fn node(self) -> &'a Node {
        &self.document.nodes[self.index]
    }

    /// Its name, without any namespace.
    pub(super) fn tag(self) -> &'a str {
        self.document.string(self.node().tag)
    }

    pub(super) fn attribute(self, name: &str) -> Option<&'a str> {
        let mut attributes = self.document.attributes(self.node()).iter();
        let attribute =
            attributes.find(|attribute| self.document.string(attribute.name) == name)?;
        Some(self.document.string(attribute.value))
    }

    pub(super) fn required(self, name: &str) -> Result<&'a str, Error> {
        self.attribute(name)
            .ok_or_else(|| self.fault(format!("it has no `{name}`")))
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let end = self.node().end();
        let within = move |index| (index < end).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |child| {
            within(child.node().end())
        })
    }

    pub(super) fn child(self, tag: &str) -> Option<Self> {
        self.children().find(|child| child.tag() == tag)
    }

    /// The text directly within it, trimmed.
    pub(super) fn text(self) -> &'a str {
        self.document.string(self.node().text)
    }

    /// The value of a label, whether it is an attribute or a child, unless it is blank.
    pub(super) fn label(self, name: &str) -> Result<Option<&'a str>, Error> {
        let child = self.child(name).map(Self::value).transpose()?;
        let attribute = self.attribute(name).map(str::trim);
        self.agreed(name, attribute, child)
    }

    /// The one value of a thing that can be given in two ways.
    pub(super) fn agreed(
        self,
        name: &str,
        a: Option<&'a str>,
        b: Option<&'a str>,
    ) -> Result<Option<&'a str>, Error> {
        match [a, b].map(|text| text.filter(|text| !text.is_empty())) {
            [Some(a), Some(b)] if a != b => {
                let both = list([a, b]);
                Err(self.fault(format!("its `{name}` is given twice, as {both}")))
            }
            [a, b] => Ok(a.or(b)),
        }
    }

    /// Tools put a label's value in `<text>`, in `<value>`, in an attribute, or bare.
    fn value(self) -> Result<&'a str, Error> {
        if let Some(inner) = self.child("text").or_else(|| self.child("value")) {
            return Ok(inner.text());
        }
        self.only(&["value"], &[])?;
        let attribute = self.attribute("value").map(str::trim);
        Ok(attribute.unwrap_or_else(|| self.text()))
    }

    pub(super) fn flag(self, name: &str) -> Result<bool, Error> {
        match self.label(name)?.map(str::to_lowercase).as_deref() {
            None | Some("false" | "0") => Ok(false),
            Some("true" | "1") => Ok(true),
            Some(other) => Err(self.misread(name, "`true` or `false`", other)),
        }
    }

    /// Refuses every attribute and child but these and decorations, and a child that is repeated.
    pub(super) fn only(self, labels: &[&str], more_labels: &[&str]) -> Result<(), Error> {
        let is_known = |name| labels.contains(&name) || more_labels.contains(&name);
        for attribute in self.document.attributes(self.node()) {
            let [name, value] =
                [attribute.name, attribute.value].map(|at| self.document.string(at));
            if !attribute.has_namespace && !is_known(name) && !value.trim().is_empty() {
                return Err(self.refusal(format!("the attribute {}", list([name]))));
            }
        }
        for child in self.children().filter(|c| !DECORATIONS.contains(&c.tag())) {
            if !is_known(child.tag()) {
                return Err(child.unknown());
            }
            if self
                .child(child.tag())
                .is_some_and(|first| first.index != child.index)
            {
                return Err(child.fault(format!("<{}> is given twice", child.tag())));
            }
        }
        Ok(())
    }

    /// The `<toolspecific>` children of the tools that are read, with the tools' names.
    ///
    /// The standard lets a reader skip the others. They are refused if they seem to bear on behaviour.
    pub(super) fn tools(self, read: &[&str]) -> Result<Vec<(&'a str, Self)>, Error> {
        let mut tools = Vec::new();
        for block in self.children().filter(|c| c.tag() == "toolspecific") {
            let tool = block.attribute("tool").unwrap_or_default();
            if read.contains(&tool) {
                tools.push((tool, block));
            } else if let Some(name) = block.telltale() {
                let [name, tool] = [name, tool].map(|text| list([text]));
                return Err(block.refusal(format!("the {name} of the tool {tool}")));
            }
        }
        Ok(tools)
    }

    fn telltale(self) -> Option<&'a str> {
        let names = |element: Self| {
            let attributes = self.document.attributes(element.node()).iter();
            let attributes = attributes.map(move |attribute| self.document.string(attribute.name));
            attributes
                .chain(element.attribute("key"))
                .chain([element.tag()])
        };
        let begins = |name: &str, start: &str| {
            let head = name.get(..start.len());
            head.is_some_and(|head| head.eq_ignore_ascii_case(start))
        };
        let mut names = (self.index..self.node().end()).flat_map(|index| names(self.at(index)));
        names.find(|name| TELLTALES.iter().any(|start| begins(name, start)))
    }

    /// A fault at this element's line, in the node or arc that it is part of.
    pub(super) fn fault(self, cause: impl Display) -> Error {
        let line = self.node().line;
        let earlier = (0..=self.index).rev().map(|index| self.at(index));
        let mut ancestors = earlier.filter(|element| element.node().end() > self.index);
        let owner = ancestors.find_map(|element| {
            let ends = element.attribute("source").zip(element.attribute("target"));
            Some(match ends {
                Some((from, to)) => format!(", arc from {} to {}", list([from]), list([to])),
                None => format!(", {} {}", element.tag(), list([element.attribute("id")?])),
            })
        });
        Error::model(format!("line {line}{}", owner.unwrap_or_default()), cause)
    }

    pub(super) fn refusal(self, what: impl Display) -> Error {
        self.fault(format!("{what} cannot be honoured"))
    }

    /// The refusal of this whole element.
    pub(super) fn unknown(self) -> Error {
        match self.tag() {
            tag @ ("hlinitialMarking" | "hlinscription" | "condition") => {
                self.refusal(format!("<{tag}>, which belongs to a coloured net,"))
            }
            "transportArc" => self.refusal("a transport arc"),
            tag => self.refusal(format!("<{tag}>")),
        }
    }

    pub(super) fn misread(self, name: &str, expected: &str, found: &str) -> Error {
        let found = list([found]);
        self.fault(format!("its {name} must be {expected}, not {found}"))
    }
}
