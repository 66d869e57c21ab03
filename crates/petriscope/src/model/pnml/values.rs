//! Numbers as the tools write them.

use std::collections::HashMap;

use super::element::Element;
use crate::{Error, list};

/// The longest text that a name can stand for, since it is read again at each use.
const MAX_DEFINITION: usize = 1000;

/// What a file's numbers depend on.
#[derive(Default)]
pub(super) struct Values<'a> {
    /// PIPE's parameters and TAPAAL's constants.
    definitions: HashMap<&'a str, &'a str>,
    /// The first of PIPE's token colours to be used.
    colour: Option<String>,
}

impl<'a> Values<'a> {
    pub(super) fn define(&mut self, element: Element<'a>) {
        let value = element.attribute("expression");
        let value = value.or_else(|| element.attribute("value"));
        if let Some(value) = value.filter(|value| value.len() <= MAX_DEFINITION) {
            let names = ["id", "name"].map(|key| element.attribute(key));
            let names = names.into_iter().flatten();
            self.definitions.extend(names.map(|name| (name, value)));
        }
    }

    /// A number, a fraction, or the name of one.
    pub(super) fn real(&self, at: Element<'_>, name: &str, text: &str) -> Result<f64, Error> {
        let resolve = |text: &str| {
            let text = text.trim();
            let defined = || self.definitions.get(text)?.trim().parse().ok();
            text.parse().ok().or_else(defined)
        };
        let text = self
            .definitions
            .get(text)
            .filter(|_| resolve(text).is_none())
            .unwrap_or(&text);
        if text.contains(['#', '(']) {
            let text = list([*text]);
            return Err(at.refusal(format!("the marking-dependent {name} {text}")));
        }
        let value: Option<f64> = match text.split_once('/') {
            Some((above, below)) => resolve(above)
                .zip(resolve(below))
                .map(|(a, b): (f64, f64)| a / b),
            None => resolve(text),
        };
        let value = value.filter(|value| value.is_finite());
        value.ok_or_else(|| at.misread(name, "a number", text))
    }

    pub(super) fn whole<T: std::str::FromStr>(
        &self,
        at: Element<'_>,
        name: &str,
        text: &str,
    ) -> Result<T, Error> {
        if let Ok(exact) = text.trim().parse() {
            return Ok(exact);
        }
        let digits = self.real(at, name, text)?.to_string();
        let misread = |_| at.misread(name, "a whole number within its range", text);
        digits.parse().map_err(misread)
    }

    /// A count of tokens. PIPE's `Default,2,Red,0` will do while the net uses only one colour.
    pub(super) fn tokens(&mut self, at: Element<'_>, name: &str, text: &str) -> Result<u64, Error> {
        let mut parts = text.split(',').map(str::trim);
        let is_name = |part: &str| !part.is_empty() && part.parse::<f64>().is_err();
        if parts.clone().count() % 2 == 1 || !parts.clone().next().is_some_and(is_name) {
            return self.whole(at, name, text);
        }
        let mut total = 0_u64;
        while let Some((colour, count)) = parts.next().zip(parts.next()) {
            let count = self.whole(at, name, count)?;
            if count > 0 {
                let first = self.colour.get_or_insert_with(|| colour.into());
                if first != colour {
                    let colours = list([first.as_str(), colour]);
                    return Err(at.refusal(format!("tokens of two colours ({colours})")));
                }
            }
            let sum = total.checked_add(count);
            total = sum.ok_or_else(|| at.misread(name, "below 2^64", text))?;
        }
        Ok(total)
    }
}
