//! A Pratt parser from tokens to a syntax tree with spans.

use super::function::Function;
use super::lexer::{Infix, Token, advice_on, tokens};
use super::{Error, MAX_LENGTH, MAX_NESTING, Result, Span};
use crate::Binary;

pub(super) struct Syntax<'a> {
    pub(super) kind: Kind<'a>,
    pub(super) span: Span,
}

pub(super) enum Kind<'a> {
    Number(f64),
    Name(&'a str),
    Negate(Box<Syntax<'a>>),
    Not(Box<Syntax<'a>>),
    /// Operators of one precedence, applied from the left. A list keeps a long sum shallow.
    Chain(Box<Syntax<'a>>, Vec<(Infix, Syntax<'a>)>),
    Call {
        name: &'a str,
        name_span: Span,
        arguments: Vec<Syntax<'a>>,
    },
    /// A vector's components, or a matrix's rows, in square brackets.
    Vector(Vec<Syntax<'a>>),
    /// A formula, and the names that follow it after dots.
    Components(Box<Syntax<'a>>, Vec<(&'a str, Span)>),
}

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Lowest,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Power,
}

impl Infix {
    fn precedence(self) -> Precedence {
        match self {
            Self::Or => Precedence::Or,
            Self::And => Precedence::And,
            Self::Compare(_) => Precedence::Comparison,
            Self::Arithmetic(Binary::Add | Binary::Sub) => Precedence::Sum,
            Self::Arithmetic(Binary::Pow) => Precedence::Power,
            Self::Arithmetic(_) => Precedence::Product,
        }
    }
}

pub(super) fn parse_formula(text: &str) -> Result<Syntax<'_>> {
    Parser::new(text)?.last_formula()
}

/// The two sides of `left = right`.
pub(super) fn parse_equation(text: &str) -> Result<[Syntax<'_>; 2]> {
    let mut parser = Parser::new(text)?;
    let left = parser.formula(Precedence::Lowest)?;
    if parser.peek() == Token::End {
        let help = match &left.kind {
            Kind::Chain(_, rest) if matches!(rest[0].0, Infix::Compare(_)) => "join the sides with a single `=`",
            _ => "add `= 0` if this should vanish",
        };
        return Err(Error::new(&left.span, "expected an equation, `left = right`").help(help));
    }
    parser.expect(Token::Symbol('='), "an operator or `=`")?;
    Ok([left, parser.last_formula()?])
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Span)>,
    position: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Result<Self> {
        let length = text.len();
        if length > MAX_LENGTH {
            let message = format!("the formula is {length} bytes long; the limit is {MAX_LENGTH}");
            return Err(Error::new(&(0..length), message));
        }
        Ok(Self { text, tokens: tokens(text), position: 0, nesting: 0 })
    }

    fn last_formula(&mut self) -> Result<Syntax<'a>> {
        let formula = self.formula(Precedence::Lowest)?;
        self.expect(Token::End, "an operator")?;
        Ok(formula)
    }

    /// A formula whose operators all bind more tightly than `floor`.
    fn formula(&mut self, floor: Precedence) -> Result<Syntax<'a>> {
        let start = self.span().start;
        let mut left = self.nested(Self::operand)?;
        while let Some(level) = self.infix().map(Infix::precedence).filter(|&level| level > floor) {
            let mut rest = Vec::new();
            while let Some(infix) = self.infix().filter(|infix| infix.precedence() == level) {
                self.position += 1;
                let right = match level {
                    // An exponent takes the powers after it too.
                    Precedence::Power => self.nested(|this| this.formula(Precedence::Product))?,
                    _ => self.formula(level)?,
                };
                rest.push((infix, right));
            }
            left = Syntax { kind: Kind::Chain(Box::new(left), rest), span: self.span_from(start) };
        }
        Ok(left)
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Result<Syntax<'a>>) -> Result<Syntax<'a>> {
        if self.nesting > MAX_NESTING {
            let message = format!("the formula is nested more than {MAX_NESTING} deep");
            return Err(Error::new(&self.span(), message).help("name its parts as parameters"));
        }
        self.nesting += 1;
        let syntax = parse(self);
        self.nesting -= 1;
        syntax
    }

    fn operand(&mut self) -> Result<Syntax<'a>> {
        let (token, span) = (self.peek(), self.span());
        self.position += 1;
        let kind = match token {
            Token::Number(value) => Kind::Number(value),
            Token::Name(name) if self.accept(Token::Symbol('(')) => {
                Kind::Call { name, name_span: span.clone(), arguments: self.list(')')? }
            }
            Token::Name(name) => Kind::Name(name),
            Token::Not => Kind::Not(Box::new(self.formula(Precedence::And)?)),
            Token::Infix(Infix::Arithmetic(Binary::Sub)) => Kind::Negate(Box::new(self.formula(Precedence::Product)?)),
            Token::Infix(Infix::Arithmetic(Binary::Add)) => {
                return self.formula(Precedence::Product);
            }
            Token::Symbol('[') => Kind::Vector(self.list(']')?),
            Token::Symbol('(') => {
                let inner = self.formula(Precedence::Lowest)?;
                self.close(&span, ')', "an operator or `)`")?;
                inner.kind
            }
            _ => {
                self.position -= 1;
                return Err(self.unexpected("a number, a name or `(`"));
            }
        };
        let operand = Syntax { kind, span: self.span_from(span.start) };
        Ok(self.with_components(operand))
    }

    /// An operand with any `.x` that follows it.
    fn with_components(&mut self, operand: Syntax<'a>) -> Syntax<'a> {
        let mut names = Vec::new();
        while let Token::Component(name) = self.peek() {
            names.push((name, self.span()));
            self.position += 1;
        }
        let span = self.span_from(operand.span.start);
        if names.is_empty() { operand } else { Syntax { kind: Kind::Components(Box::new(operand), names), span } }
    }

    /// Formulas between commas, from just after an opening bracket.
    fn list(&mut self, closer: char) -> Result<Vec<Syntax<'a>>> {
        let opener = self.tokens[self.position - 1].1.clone();
        let mut items = Vec::new();
        if self.peek() != Token::Symbol(closer) {
            items.push(self.formula(Precedence::Lowest)?);
            while self.accept(Token::Symbol(',')) {
                items.push(self.formula(Precedence::Lowest)?);
            }
        }
        self.close(&opener, closer, &format!("an operator, `,` or `{closer}`"))?;
        Ok(items)
    }

    fn close(&mut self, opener: &Span, closer: char, expected: &str) -> Result<()> {
        if self.peek() == Token::End {
            return Err(Error::new(opener, format!("this bracket has no closing `{closer}`")));
        }
        self.expect(Token::Symbol(closer), expected)
    }

    /// Takes `token`, which must follow the operand that was just read.
    fn expect(&mut self, token: Token, expected: &str) -> Result<()> {
        if self.accept(token) {
            return Ok(());
        }
        let error = self.unexpected(expected);
        let (previous, span) = self.tokens[self.position - 1].clone();
        let (left, right) = (&self.text[span], &self.text[self.span()]);
        Err(match (previous, self.peek()) {
            (Token::Name(name), Token::Name(_) | Token::Number(_)) if Function::named(name).is_some() => {
                error.help(format!("write `{name}({right})`"))
            }
            (Token::Number(_), Token::Number(_)) => error,
            (_, Token::Name(_) | Token::Number(_) | Token::Symbol('(')) => {
                error.help(format!("to multiply, write `{left}*{right}`"))
            }
            _ => error,
        })
    }

    fn unexpected(&self, expected: &str) -> Error {
        let found = match self.peek() {
            Token::End => "the end of the formula".to_owned(),
            Token::Symbol(symbol) if !symbol.is_ascii_graphic() => {
                format!("`{}`", symbol.escape_debug())
            }
            _ => format!("`{}`", &self.text[self.span()]),
        };
        let help = if let Token::Symbol(symbol) = self.peek() { advice_on(symbol) } else { None };
        let message = format!("expected {expected}, found {found}");
        Error { span: self.span(), message, help: help.map(String::from) }
    }

    fn accept(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        self.position += usize::from(found);
        found
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.position].0
    }

    fn infix(&self) -> Option<Infix> {
        if let Token::Infix(infix) = self.peek() { Some(infix) } else { None }
    }

    fn span(&self) -> Span {
        self.tokens[self.position].1.clone()
    }

    /// From `start` to the end of the last token taken.
    fn span_from(&self, start: usize) -> Span {
        start..self.tokens[self.position - 1].1.end
    }
}
