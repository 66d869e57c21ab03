//! A Pratt parser that resolves names, checks types and folds constants in one pass.

use std::f64::consts::PI;

use super::error::{ExpressionError, Problem};
use super::lexer::{Lexer, Token};
use super::operator::{Binary, Unary};
use super::tree::{Input, Node};
use crate::names::{Names, Numbered, UnknownName};

/// The deepest tree. It bounds every recursion over an expression, dropping it included.
pub(super) const MAX_DEPTH: usize = 256;

/// The most characters of an expression.
pub(super) const MAX_LENGTH: usize = 1_000_000;

/// The most operations in a row that are grouped from the left, if they could be grouped in pairs.
const MAX_CHAIN: usize = 64;

/// The names of the step's number, its time and its length.
pub(crate) const CLOCK_NAMES: [&str; 3] = ["k", "t", "dt"];

// How tightly each operator binds.
const OR: u8 = 1;
const AND: u8 = 2;
const COMPARISON: u8 = 3;
const SUM: u8 = 4;
const PRODUCT: u8 = 5;
const POWER: u8 = 6;

/// The type of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Number,
    Condition,
}

/// What an expression may name.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    /// The variables, draws and terms, if it is of one particle.
    pub(crate) columns: Option<&'a Numbered>,
    /// Whether it may read the clock.
    pub(crate) clock: bool,
    /// The net, if it may read the marking.
    pub(crate) net: Option<&'a Names>,
}

/// Reads `text` as an expression of type `expected`.
pub(crate) fn parse(text: &str, expected: Type, scope: Scope<'_>) -> Result<Node, ExpressionError> {
    if text.chars().nth(MAX_LENGTH).is_some() {
        return Err(Problem::TooLong.at(MAX_LENGTH + 1));
    }
    let mut parser = Parser {
        lexer: Lexer::new(text)?,
        scope,
        nesting: 0,
    };
    let term = parser.term(OR)?;
    if parser.lexer.token != Token::End {
        return Err(parser.lexer.unexpected("an operator"));
    }
    Ok(term.of_type(expected)?.node)
}

/// A parsed part of an expression.
pub(super) struct Term {
    pub(super) node: Node,
    kind: Type,
    column: usize,
    depth: usize,
}

impl Term {
    pub(super) fn leaf(node: Node, kind: Type, column: usize) -> Self {
        Self {
            node,
            kind,
            column,
            depth: 0,
        }
    }

    /// The term that `combine` makes of `operands`.
    pub(super) fn join<const N: usize>(
        operands: [Self; N],
        kind: Type,
        column: usize,
        combine: impl FnOnce([Node; N]) -> Node,
    ) -> Result<Self, ExpressionError> {
        let depth = 1 + operands.iter().map(|term| term.depth).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return Err(Problem::TooDeep.at(operands[N - 1].column));
        }
        Ok(Self {
            node: combine(operands.map(|term| term.node)),
            kind,
            column,
            depth,
        })
    }

    /// This term, followed by operations of one level. A long sum, or a long run of `and`, `or`,
    /// `min` or `max`, is grouped in pairs, so that it is not deep.
    pub(super) fn chain(
        self,
        rest: Vec<(Binary, Self)>,
        kind: Type,
        column: usize,
    ) -> Result<Self, ExpressionError> {
        let apply = |a, (op, b)| Self::join([a, b], kind, column, |[a, b]| Node::binary(op, a, b));
        let op = match rest.get(MAX_CHAIN) {
            Some((Binary::Add | Binary::Subtract, _)) => Binary::Add,
            Some(&(op @ (Binary::And | Binary::Or | Binary::Min | Binary::Max), _)) => op,
            _ => return rest.into_iter().try_fold(self, apply),
        };
        let mut terms = vec![self];
        for (sign, term) in rest {
            terms.push(match sign {
                Binary::Subtract => {
                    Self::join([term], kind, column, |[x]| Node::unary(Unary::Negate, x))?
                }
                _ => term,
            });
        }
        while terms.len() > 1 {
            let mut singles = std::mem::take(&mut terms).into_iter();
            while let Some(a) = singles.next() {
                terms.push(
                    singles
                        .next()
                        .into_iter()
                        .try_fold(a, |a, b| apply(a, (op, b)))?,
                );
            }
        }
        Ok(terms.remove(0))
    }

    fn of_type(self, expected: Type) -> Result<Self, ExpressionError> {
        let (expected, found) = match expected {
            _ if self.kind == expected => return Ok(self),
            Type::Number => ("a number, such as `if(CONDITION, 1, 0)`", "a condition"),
            Type::Condition => ("a condition, such as a comparison", "a number"),
        };
        Err(Problem::expected(expected, found).at(self.column))
    }
}

pub(super) struct Parser<'a> {
    pub(super) lexer: Lexer<'a>,
    pub(super) scope: Scope<'a>,
    nesting: usize,
}

impl Parser<'_> {
    /// A whole argument of a function.
    pub(super) fn argument(&mut self, expected: Type) -> Result<Term, ExpressionError> {
        self.term(OR)?.of_type(expected)
    }

    /// The longest term whose operators bind at least as tightly as `floor`.
    fn term(&mut self, floor: u8) -> Result<Term, ExpressionError> {
        if self.nesting > MAX_DEPTH {
            return Err(Problem::TooDeep.at(self.lexer.column));
        }
        self.nesting += 1;
        let mut left = self.operand()?;
        while let Some((_, level)) = infix(&self.lexer.token).filter(|&(_, level)| level >= floor) {
            let (takes, gives) = match level {
                OR | AND => (Type::Condition, Type::Condition),
                COMPARISON => (Type::Number, Type::Condition),
                _ => (Type::Number, Type::Number),
            };
            let mut rest = Vec::new();
            while let Some((op, _)) = infix(&self.lexer.token).filter(|&(_, own)| own == level) {
                if level == COMPARISON && (left.kind == Type::Condition || !rest.is_empty()) {
                    return Err(Problem::ChainedComparison.at(self.lexer.column));
                }
                self.lexer.advance()?;
                let right = self.term(if level == POWER { POWER } else { level + 1 })?;
                left = left.of_type(takes)?;
                rest.push((op, right.of_type(takes)?));
            }
            let column = left.column;
            left = left.chain(rest, gives, column)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Term, ExpressionError> {
        let (text, column) = (self.lexer.ahead, self.lexer.column);
        let token = self.lexer.token.clone();
        match token {
            Token::Number(number) => {
                self.lexer.advance()?;
                Ok(Term::leaf(Node::Constant(number), Type::Number, column))
            }
            Token::Name(name) => {
                self.lexer.advance()?;
                if self.lexer.accept("(")? {
                    self.call(&name, text, column)
                } else {
                    self.name(&name, column)
                }
            }
            Token::Symbol("(") => {
                self.lexer.advance()?;
                let term = self.term(OR)?;
                self.lexer.expect(")")?;
                Ok(Term { column, ..term })
            }
            Token::Symbol("+") => {
                self.lexer.advance()?;
                self.term(POWER)?.of_type(Type::Number)
            }
            Token::Symbol("-") => self.prefix(Unary::Negate, POWER, Type::Number),
            Token::Symbol("not") => self.prefix(Unary::Not, COMPARISON, Type::Condition),
            _ => Err(self.lexer.unexpected("a number, a name or `(`")),
        }
    }

    fn prefix(&mut self, op: Unary, floor: u8, kind: Type) -> Result<Term, ExpressionError> {
        let column = self.lexer.column;
        self.lexer.advance()?;
        let operand = self.term(floor)?.of_type(kind)?;
        Term::join([operand], kind, column, |[x]| Node::unary(op, x))
    }

    fn name(&self, name: &str, column: usize) -> Result<Term, ExpressionError> {
        let Scope {
            columns,
            clock,
            net,
        } = self.scope;
        let (node, kind) = match (columns.and_then(|known| known.get(name)), name) {
            (Some(index), _) => (Node::Input(Input::Column(index)), Type::Number),
            (_, "k") if clock => (Node::Input(Input::Step), Type::Number),
            (_, "t") if clock => (Node::Input(Input::Time), Type::Number),
            (_, "dt") if clock => (Node::Input(Input::StepLength), Type::Number),
            _ if net.is_some_and(|net| net.variables.get(name).is_some()) => {
                return Err(Problem::BareVariable(name.to_owned()).at(column));
            }
            (_, "pi") => (Node::Constant(PI), Type::Number),
            (_, "true") => (Node::Constant(1.0), Type::Condition),
            (_, "false") => (Node::Constant(0.0), Type::Condition),
            _ if net.is_some_and(|net| net.get(name).is_some()) => {
                let expected = format!("`tokens({name})`, `mean({name})` or the like");
                return Err(Problem::expected(&expected, "a bare place").at(column));
            }
            _ => {
                let clock_names = CLOCK_NAMES.into_iter().filter(|_| clock);
                let columns = columns.into_iter().flat_map(Numbered::names);
                let known = columns.map(String::as_str).chain(clock_names);
                let unknown = UnknownName::new("name", name, known.chain(["pi"]));
                return Err(Problem::from(unknown).at(column));
            }
        };
        Ok(Term::leaf(node, kind, column))
    }
}

fn infix(token: &Token) -> Option<(Binary, u8)> {
    let Token::Symbol(symbol) = token else {
        return None;
    };
    Some(match *symbol {
        "or" => (Binary::Or, OR),
        "and" => (Binary::And, AND),
        "<" => (Binary::Less, COMPARISON),
        "<=" => (Binary::LessOrEqual, COMPARISON),
        ">" => (Binary::Greater, COMPARISON),
        ">=" => (Binary::GreaterOrEqual, COMPARISON),
        "==" => (Binary::Equal, COMPARISON),
        "!=" => (Binary::Unequal, COMPARISON),
        "+" => (Binary::Add, SUM),
        "-" => (Binary::Subtract, SUM),
        "*" => (Binary::Multiply, PRODUCT),
        "/" => (Binary::Divide, PRODUCT),
        "^" => (Binary::Power, POWER),
        _ => return None,
    })
}
