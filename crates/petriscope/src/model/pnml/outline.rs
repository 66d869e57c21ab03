//! The parts of a file's net, gathered from its pages, and the names that its nodes go by.

use std::collections::{HashMap, HashSet};

use super::element::Element;
use super::values::Values;
use crate::model::limits::{MAX_ARCS, MAX_NODES, MAX_TRANSITIONS};
use crate::text::over_limit;
use crate::{Error, list};

/// Elements of a file, a net or a page that do not bear on what the net does. Colours and variables
/// that they declare are refused where they are used.
const REMARKS: [&str; 17] = [
    "declaration",
    "description",
    "finalmarkings",
    "k-bound",
    "label",
    "labels",
    "name",
    "note",
    "queries",
    "query",
    "shared-place",
    "shared-transition",
    "stategroup",
    "token",
    "tokenclass",
    "toolspecific",
    "variables",
];

/// A place or a transition, by its index among its kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NodeId {
    Place(usize),
    Transition(usize),
}

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// The net and its pages.
    pub(super) pages: Vec<Element<'a>>,
    pub(super) places: Vec<Element<'a>>,
    pub(super) transitions: Vec<Element<'a>>,
    pub(super) arcs: Vec<Element<'a>>,
    /// By id, with references followed.
    pub(super) nodes: HashMap<&'a str, NodeId>,
}

impl<'a> Outline<'a> {
    pub(super) fn new(root: Element<'a>, values: &mut Values<'a>) -> Result<Self, Error> {
        if root.tag() != "pnml" {
            let cause = format!("this XML is not PNML: it begins with <{}>", root.tag());
            return Err(root.fault(cause));
        }
        let (mut outline, mut references) = (Self::default(), Vec::new());
        let mut open = vec![root.children()];
        while let Some(siblings) = open.last_mut() {
            let Some(element) = siblings.next() else {
                open.pop();
                continue;
            };
            match (element.tag(), outline.pages.is_empty()) {
                ("net", _) if element.attribute("active") == Some("false") => {}
                ("net", false) => {
                    return Err(element.refusal("a second net or a subnet in one file"));
                }
                ("net", true) | ("page", false) => {
                    check_type(element)?;
                    outline.pages.push(element);
                    open.push(element.children());
                }
                ("place", false) => {
                    outline.add(element, NodeId::Place(outline.places.len()))?;
                    outline.places.push(element);
                }
                ("transition", false) => {
                    outline.add(element, NodeId::Transition(outline.transitions.len()))?;
                    outline.transitions.push(element);
                }
                ("arc" | "inputArc" | "outputArc" | "inhibitorArc", false) => {
                    outline.arcs.push(element);
                }
                ("referencePlace" | "referenceTransition", false) => references.push(element),
                ("definition" | "constant", _) => values.define(element),
                ("feature", _) => check_features(element)?,
                (tag, _) if REMARKS.contains(&tag) => {}
                _ => return Err(element.unknown()),
            }
            let counts = [
                (outline.places.len(), MAX_NODES, "places"),
                (outline.transitions.len(), MAX_TRANSITIONS, "transitions"),
                (outline.arcs.len(), MAX_ARCS, "arcs"),
                (references.len(), MAX_NODES, "references"),
            ];
            if let Some((_, limit, things)) = counts.iter().find(|(count, limit, _)| count > limit)
            {
                return Err(element.fault(over_limit(*limit, things)));
            }
        }
        if outline.pages.is_empty() {
            return Err(root.fault("the file holds no <net>"));
        }
        outline.follow(&references)?;
        Ok(outline)
    }

    fn add(&mut self, element: Element<'a>, node: NodeId) -> Result<(), Error> {
        match self.nodes.insert(element.required("id")?, node) {
            None => Ok(()),
            Some(_) => Err(element.fault("another node has this id")),
        }
    }

    /// Spreads out from the real nodes, so that a chain of references is walked once.
    fn follow(&mut self, references: &[Element<'a>]) -> Result<(), Error> {
        let mut referrers: HashMap<_, Vec<_>> = HashMap::new();
        let mut ready = Vec::new();
        for &reference in references {
            reference.only(&["id", "ref", "name"], &[])?;
            let target = reference.required("ref")?;
            match self.nodes.get(target) {
                Some(&node) => ready.push((reference, node)),
                None => referrers.entry(target).or_default().push(reference),
            }
        }
        while let Some((reference, node)) = ready.pop() {
            if matches!(node, NodeId::Place(_)) != (reference.tag() == "referencePlace") {
                return Err(reference.fault("it refers to a node of the other kind"));
            }
            self.add(reference, node)?;
            let next = referrers.remove(reference.required("id")?);
            ready.extend(next.into_iter().flatten().map(|next| (next, node)));
        }
        let lost = referrers.values().flatten();
        match lost.min_by_key(|reference| reference.index) {
            None => Ok(()),
            Some(lost) => {
                let target = list([lost.required("ref")?]);
                Err(lost.fault(format!("its reference to {target} leads to no node")))
            }
        }
    }

    /// Distinct names for the nodes of one kind: each one's name, or else its id, or `NAME (ID)`
    /// where several have one name.
    pub(super) fn names(&self, nodes: &[Element<'a>]) -> Result<Vec<String>, Error> {
        let (mut ids, mut names, mut is_muddled) = (Vec::new(), Vec::new(), false);
        for node in nodes {
            let id = node.required("id")?;
            let name = node.label("name")?.unwrap_or(id);
            // PIPE shows and reports ids, and an old file's names can be those ids shifted by one.
            let is_pipe = node.child("name").and_then(|n| n.child("value")).is_some();
            is_muddled |= is_pipe && name != id && self.nodes.contains_key(name);
            ids.push(id);
            names.push(name);
        }
        if is_muddled {
            return Ok(ids.into_iter().map(Into::into).collect());
        }
        let (mut given, mut made) = (HashSet::new(), HashSet::new());
        let shared: HashSet<_> = names.iter().filter(|name| !given.insert(**name)).collect();
        let distinct = names.iter().zip(ids).map(|(name, id)| {
            let mut distinct = (*name).to_owned();
            if shared.contains(name) {
                while given.contains(&*distinct) || !made.insert(distinct.clone()) {
                    distinct = format!("{distinct} ({id})");
                }
            }
            distinct
        });
        Ok(distinct.collect())
    }
}

fn check_type(net: Element<'_>) -> Result<(), Error> {
    let kind = net.attribute("type").unwrap_or_default();
    let kind = kind.rsplit('/').next().unwrap_or_default();
    let coloured = ["symmetric", "highlevel", "hlpn", "hlcore", "colo"];
    if coloured
        .iter()
        .any(|word| kind.to_lowercase().contains(word))
    {
        return Err(net.refusal(format!("a coloured net (type {})", list([kind]))));
    }
    Ok(())
}

fn check_features(features: Element<'_>) -> Result<(), Error> {
    let refused = [
        ("isColored", "a coloured net"),
        ("isGame", "a game"),
        ("isStochastic", "TAPAAL's stochastic mode"),
    ];
    for (flag, what) in refused {
        if features.flag(flag)? {
            return Err(features.refusal(what));
        }
    }
    Ok(())
}
