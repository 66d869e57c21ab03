//! Splits an expression into numbers, names and symbols.

use std::fmt;

use super::error::{ExpressionError, Problem};

/// Longer symbols come first, so that `<=` is not read as `<`.
const SYMBOLS: [&str; 14] = [
    "<=", ">=", "==", "!=", "<", ">", "+", "-", "*", "/", "^", "(", ")", ",",
];
const KEYWORDS: [&str; 3] = ["and", "or", "not"];
/// Other languages' spellings, and this one's.
const FOREIGN: [(&str, &str); 5] = [
    ("**", "`^`"),
    ("&", "`and`"),
    ("|", "`or`"),
    ("!", "`not`"),
    ("=", "`==`"),
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Number(f64),
    Name(String),
    /// An operator, a keyword or punctuation.
    Symbol(&'static str),
    End,
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "`{number}`"),
            Self::Name(name) => write!(f, "`{name}`"),
            Self::Symbol(symbol) => write!(f, "`{symbol}`"),
            Self::End => f.write_str("the end"),
        }
    }
}

/// The tokens of a text, with one of look-ahead.
pub(super) struct Lexer<'a> {
    /// The text from the next token on, and that after it.
    pub(super) ahead: &'a str,
    rest: &'a str,
    rest_column: usize,
    /// The next token.
    pub(super) token: Token,
    /// Where the next token starts, in characters from 1.
    pub(super) column: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Result<Self, ExpressionError> {
        let mut lexer = Self {
            ahead: text,
            rest: text,
            rest_column: 1,
            token: Token::End,
            column: 1,
        };
        lexer.advance()?;
        Ok(lexer)
    }

    /// Moves to the following token.
    pub(super) fn advance(&mut self) -> Result<(), ExpressionError> {
        self.skip(self.rest.len() - self.rest.trim_start().len());
        (self.ahead, self.column) = (self.rest, self.rest_column);
        let (token, length) = first_token(self.rest).map_err(|problem| problem.at(self.column))?;
        self.token = token;
        self.skip(length);
        Ok(())
    }

    /// The text up to the next token, from where the lexer had `ahead` before it.
    pub(super) fn since(&self, ahead: &'a str) -> &'a str {
        &ahead[..ahead.len() - self.ahead.len()]
    }

    /// Takes `symbol` if it comes next.
    pub(super) fn accept(&mut self, symbol: &'static str) -> Result<bool, ExpressionError> {
        let found = self.token == Token::Symbol(symbol);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    /// Takes `symbol`, which must come next.
    pub(super) fn expect(&mut self, symbol: &'static str) -> Result<(), ExpressionError> {
        if self.accept(symbol)? {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{symbol}`")))
        }
    }

    /// The error for finding the next token in place of `expected`.
    pub(super) fn unexpected(&self, expected: &str) -> ExpressionError {
        Problem::expected(expected, &self.token).at(self.column)
    }

    fn skip(&mut self, bytes: usize) {
        let (skipped, rest) = self.rest.split_at(bytes);
        self.rest_column += skipped.chars().count();
        self.rest = rest;
    }
}

/// The token that starts `text`, and its length in bytes.
fn first_token(text: &str) -> Result<(Token, usize), Problem> {
    match text.chars().next() {
        None => Ok((Token::End, 0)),
        Some('0'..='9' | '.') => number(text),
        Some(quote @ ('\'' | '"')) => quoted(text, quote),
        Some(first) if first.is_alphabetic() || first == '_' => Ok(word(text)),
        Some(first) => symbol(text, first),
    }
}

fn number(text: &str) -> Result<(Token, usize), Problem> {
    let mut previous = ' ';
    let ends = |c: char| {
        let in_exponent = matches!((previous, c), ('e' | 'E', '+' | '-'));
        previous = c;
        !(c.is_alphanumeric() || c == '.' || in_exponent)
    };
    let digits = &text[..text.find(ends).unwrap_or(text.len())];
    match digits.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok((Token::Number(number), digits.len())),
        _ => Err(Problem::expected("a finite number", format!("`{digits}`"))),
    }
}

fn word(text: &str) -> (Token, usize) {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_');
    let word = &text[..end.unwrap_or(text.len())];
    let keyword = KEYWORDS.into_iter().find(|&keyword| keyword == word);
    let token = keyword.map_or_else(|| Token::Name(word.to_owned()), Token::Symbol);
    (token, word.len())
}

/// A name in quotes, in which a doubled quote stands for itself.
fn quoted(text: &str, quote: char) -> Result<(Token, usize), Problem> {
    let mut name = String::new();
    let mut rest = text;
    loop {
        let (part, after) = rest[1..]
            .split_once(quote)
            .ok_or_else(|| Problem::expected("a closing quote", Token::End))?;
        name.push_str(part);
        if !after.starts_with(quote) {
            return Ok((Token::Name(name), text.len() - after.len()));
        }
        name.push(quote);
        rest = after;
    }
}

fn symbol(text: &str, first: char) -> Result<(Token, usize), Problem> {
    let symbol = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol));
    let foreign = FOREIGN.into_iter().find(|(theirs, _)| {
        text.starts_with(theirs) && symbol.is_none_or(|symbol| symbol.len() < theirs.len())
    });
    match (foreign, symbol) {
        (Some((theirs, ours)), _) => Err(Problem::expected(ours, format!("`{theirs}`"))),
        (None, Some(symbol)) => Ok((Token::Symbol(symbol), symbol.len())),
        (None, None) => Err(Problem::expected(
            "a number, a name or an operator",
            format!("`{first}`"),
        )),
    }
}
