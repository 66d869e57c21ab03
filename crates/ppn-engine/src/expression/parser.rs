//! A Pratt parser that resolves names, checks types and folds constants in one pass.

use std::f64::consts::PI;

use super::error::{ExpressionError, Problem};
use super::lexer::{Lexer, Token};
use super::operator::{Binary, Unary};
use super::tree::{Input, Node};
use crate::names::{Names, UnknownName};

/// The deepest tree. It bounds every recursion over an expression, dropping it included.
pub(super) const MAX_DEPTH: usize = 256;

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
    /// The variables and draws.
    pub(crate) columns: &'a [String],
    /// Whether it may read the clock.
    pub(crate) clock: bool,
    /// The net, if it may read the marking.
    pub(crate) net: Option<&'a Names>,
}

/// Reads `text` as an expression of type `expected`.
pub(crate) fn parse(text: &str, expected: Type, scope: Scope<'_>) -> Result<Node, ExpressionError> {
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
        while let Some((op, level)) = infix(&self.lexer.token).filter(|&(_, level)| level >= floor)
        {
            let (takes, gives) = match level {
                OR | AND => (Type::Condition, Type::Condition),
                COMPARISON if left.kind == Type::Condition => {
                    return Err(Problem::ChainedComparison.at(self.lexer.column));
                }
                COMPARISON => (Type::Number, Type::Condition),
                _ => (Type::Number, Type::Number),
            };
            self.lexer.advance()?;
            let right = self.term(if level == POWER { POWER } else { level + 1 })?;
            let column = left.column;
            let operands = [left.of_type(takes)?, right.of_type(takes)?];
            left = Term::join(operands, gives, column, |[a, b]| Node::binary(op, a, b))?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Term, ExpressionError> {
        let column = self.lexer.column;
        let token = self.lexer.token.clone();
        match token {
            Token::Number(number) => {
                self.lexer.advance()?;
                Ok(Term::leaf(Node::Constant(number), Type::Number, column))
            }
            Token::Name(name) => {
                self.lexer.advance()?;
                if self.lexer.accept("(")? {
                    self.call(&name, column)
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
        let (node, kind) = match (columns.iter().position(|known| known == name), name) {
            (Some(index), _) => (Node::Input(Input::Column(index)), Type::Number),
            (_, "k") if clock => (Node::Input(Input::Step), Type::Number),
            (_, "t") if clock => (Node::Input(Input::Time), Type::Number),
            (_, "dt") if clock => (Node::Input(Input::StepLength), Type::Number),
            _ if net.is_some_and(|net| net.variable(name).is_ok()) => {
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
                let known = columns.iter().map(String::as_str).chain(clock_names);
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
