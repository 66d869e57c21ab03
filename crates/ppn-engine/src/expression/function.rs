//! The functions of the language, and how their arguments are read.

use super::error::{ExpressionError, Problem};
use super::event::Event;
use super::lexer::Token;
use super::operator::{Binary, Unary};
use super::parser::{Parser, Term, Type};
use super::tree::{Input, Node, Statistic};
use crate::names::{Names, UnknownName};

#[derive(Clone, Copy)]
enum Function {
    Unary(Unary),
    Binary(Binary),
    /// Of two or more arguments.
    Fold(Binary),
    If,
    Tokens,
    /// Of a place and a variable, which a net of one variable may leave out.
    Marginal(fn(usize) -> Statistic),
    /// Of a place and perhaps a variable.
    Joint(fn(Option<usize>) -> Statistic),
    Probability,
}

const fn scalar(f: fn(f64) -> f64) -> Function {
    Function::Unary(Unary::Scalar(f))
}

const FUNCTIONS: &[(&str, Function)] = &[
    ("abs", Function::Unary(Unary::Abs)),
    ("sqrt", Function::Unary(Unary::Sqrt)),
    ("exp", Function::Unary(Unary::Exp)),
    ("ln", Function::Unary(Unary::Ln)),
    ("log", Function::Unary(Unary::Ln)),
    ("log2", scalar(f64::log2)),
    ("log10", scalar(f64::log10)),
    ("sin", scalar(f64::sin)),
    ("cos", scalar(f64::cos)),
    ("tan", scalar(f64::tan)),
    ("asin", scalar(f64::asin)),
    ("acos", scalar(f64::acos)),
    ("atan", scalar(f64::atan)),
    ("sinh", scalar(f64::sinh)),
    ("cosh", scalar(f64::cosh)),
    ("tanh", scalar(f64::tanh)),
    ("floor", scalar(f64::floor)),
    ("ceil", scalar(f64::ceil)),
    ("round", scalar(f64::round)),
    ("sign", scalar(|x| if x == 0.0 { 0.0 } else { x.signum() })),
    ("pow", Function::Binary(Binary::Power)),
    ("mod", Function::Binary(Binary::Scalar(f64::rem_euclid))),
    ("atan2", Function::Binary(Binary::Scalar(f64::atan2))),
    ("min", Function::Fold(Binary::Min)),
    ("max", Function::Fold(Binary::Max)),
    ("if", Function::If),
    ("tokens", Function::Tokens),
    ("mean", Function::Marginal(Statistic::Mean)),
    ("variance", Function::Marginal(Statistic::Variance)),
    (
        "gaussian_entropy",
        Function::Joint(Statistic::GaussianEntropy),
    ),
    ("entropy", Function::Joint(Statistic::Entropy)),
    ("probability", Function::Probability),
];

impl<'a> Parser<'a> {
    /// The rest of a call to `name`, after its opening bracket. `text` is all from the name on.
    pub(super) fn call(
        &mut self,
        name: &str,
        text: &'a str,
        column: usize,
    ) -> Result<Term, ExpressionError> {
        let Some(&(_, function)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
            let known = FUNCTIONS.iter().map(|(known, _)| *known);
            return Err(Problem::from(UnknownName::new("function", name, known)).at(column));
        };
        let net = self.scope.net;
        let net = || net.ok_or_else(|| Problem::OutsideGuard(name.to_owned()).at(column));
        let leaf = |input| Term::leaf(Node::Input(input), Type::Number, column);
        let term = match function {
            Function::Unary(op) => {
                let x = self.argument(Type::Number)?;
                Term::join([x], Type::Number, column, |[x]| Node::unary(op, x))?
            }
            Function::Binary(op) => self.fold(op, false, column)?,
            Function::Fold(op) => self.fold(op, true, column)?,
            Function::If => self.choice(column)?,
            Function::Tokens => leaf(Input::Tokens(self.look_up(net()?, Names::symbolic)?)),
            Function::Marginal(statistic) => {
                let (place, variable) = self.place_and_variable(net()?)?;
                let variable = variable
                    .or((net()?.variables().len() == 1).then_some(0))
                    .ok_or_else(|| Problem::WhichVariable(name.to_owned()).at(column))?;
                leaf(Input::Statistic(place, statistic(variable)))
            }
            Function::Joint(statistic) => {
                let (place, variable) = self.place_and_variable(net()?)?;
                leaf(Input::Statistic(place, statistic(variable)))
            }
            Function::Probability => self.probability(net()?, text, column)?,
        };
        self.lexer.expect(")")?;
        Ok(term)
    }

    fn later_number(&mut self) -> Result<Term, ExpressionError> {
        self.lexer.expect(",")?;
        self.argument(Type::Number)
    }

    fn fold(&mut self, op: Binary, many: bool, column: usize) -> Result<Term, ExpressionError> {
        let first = self.argument(Type::Number)?;
        let mut rest = vec![(op, self.later_number()?)];
        while many && self.lexer.token == Token::Symbol(",") {
            rest.push((op, self.later_number()?));
        }
        first.chain(rest, Type::Number, column)
    }

    fn choice(&mut self, column: usize) -> Result<Term, ExpressionError> {
        let condition = self.argument(Type::Condition)?;
        let operands = [condition, self.later_number()?, self.later_number()?];
        Term::join(operands, Type::Number, column, |nodes| {
            Node::If(Box::new(nodes))
        })
    }

    fn probability(
        &mut self,
        net: &'a Names,
        text: &'a str,
        column: usize,
    ) -> Result<Term, ExpressionError> {
        if self.scope.columns.is_some() {
            return Err(Problem::NestedProbability.at(column));
        }
        let place = self.look_up(net, Names::numerical)?;
        self.lexer.expect(",")?;
        self.scope.columns = Some(&net.variables);
        let condition = self.argument(Type::Condition)?;
        self.scope.columns = None;
        let text = self.lexer.since(text).trim_end().to_owned() + ")";
        Term::join([condition], Type::Number, column, |[condition]| {
            let statistic = Statistic::Probability(Box::new(Event::new(condition)), text.into());
            Node::Input(Input::Statistic(place, statistic))
        })
    }

    fn place_and_variable(
        &mut self,
        net: &Names,
    ) -> Result<(usize, Option<usize>), ExpressionError> {
        let place = self.look_up(net, Names::numerical)?;
        let variable = self
            .lexer
            .accept(",")?
            .then(|| self.look_up(net, Names::variable));
        Ok((place, variable.transpose()?))
    }

    /// Takes a name and gives the index that `find` has for it.
    fn look_up(
        &mut self,
        net: &Names,
        find: fn(&Names, &str) -> Result<usize, UnknownName>,
    ) -> Result<usize, ExpressionError> {
        let Token::Name(name) = &self.lexer.token else {
            return Err(self.lexer.unexpected("a name"));
        };
        let index =
            find(net, name).map_err(|unknown| Problem::from(unknown).at(self.lexer.column))?;
        self.lexer.advance()?;
        Ok(index)
    }
}
