//! Cutting text into tokens.

use rustc_hash::FxHashSet;

use super::Span;
use crate::Binary;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Comparison {
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
}

/// An operator that stands between its operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Infix {
    Or,
    And,
    Compare(Comparison),
    Arithmetic(Binary),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    Name(&'a str),
    /// A name after a dot, as in `u.x`.
    Component(&'a str),
    Infix(Infix),
    Not,
    /// One of `( ) [ ] , =`, or a character that has no meaning.
    Symbol(char),
    End,
}

const OPERATORS: &[(&[&str], Infix)] = &[
    (&["^", "**"], Infix::Arithmetic(Binary::Pow)),
    (&["+"], Infix::Arithmetic(Binary::Add)),
    (&["-", "−", "–"], Infix::Arithmetic(Binary::Sub)),
    (&["*", "×", "·", "⋅"], Infix::Arithmetic(Binary::Mul)),
    (&["/", "÷"], Infix::Arithmetic(Binary::Div)),
    (&["<=", "≤"], Infix::Compare(Comparison::LessEqual)),
    (&[">=", "≥"], Infix::Compare(Comparison::GreaterEqual)),
    (&["!=", "≠"], Infix::Compare(Comparison::NotEqual)),
    (&["=="], Infix::Compare(Comparison::Equal)),
    (&["<"], Infix::Compare(Comparison::Less)),
    (&[">"], Infix::Compare(Comparison::Greater)),
];

/// The identifiers in `text`, each once, in order of appearance. Functions are among them, and a
/// derivative such as `exact_xx` appears as it is written;
/// [`Scope::dependencies`](crate::Scope::dependencies) sees through it.
pub fn names_in(text: &str) -> Vec<&str> {
    let mut seen = FxHashSet::default();
    let names = tokens(text).into_iter().filter_map(|(token, _)| match token {
        Token::Name(name) => Some(name),
        _ => None,
    });
    names.filter(|&name| seen.insert(name)).collect()
}

/// The tokens of `text`, of which the last is [`Token::End`].
pub(super) fn tokens(text: &str) -> Vec<(Token<'_>, Span)> {
    let mut tokens = Vec::new();
    let mut end = 0;
    while let Some(blank) = text[end..].find(|c: char| !c.is_whitespace()) {
        let start = end + blank;
        let (token, length) = first_token(&text[start..]);
        end = start + length;
        tokens.push((token, start..end));
    }
    tokens.push((Token::End, end..end));
    tokens
}

/// The token that `text` starts with, and its length.
pub(super) fn first_token(text: &str) -> (Token<'_>, usize) {
    let Some(first) = text.chars().next() else { return (Token::End, 0) };
    let name_length = |text| run_length(text, |c| c.is_alphabetic() || c.is_ascii_digit() || c == '_');
    if let Some(name) = text.strip_prefix('.').filter(|rest| rest.starts_with(char::is_alphabetic)) {
        let length = name_length(name);
        return (Token::Component(&name[..length]), 1 + length);
    }
    if first.is_alphabetic() || first == '_' {
        let length = name_length(text);
        let token = match &text[..length] {
            "and" => Token::Infix(Infix::And),
            "or" => Token::Infix(Infix::Or),
            "not" => Token::Not,
            name => Token::Name(name),
        };
        return (token, length);
    }
    let operator = || {
        OPERATORS.iter().find_map(|&(spellings, infix)| {
            let spelling = spellings.iter().find(|&spelling| text.starts_with(spelling))?;
            Some((Token::Infix(infix), spelling.len()))
        })
    };
    number(text).or_else(operator).unwrap_or((Token::Symbol(first), first.len_utf8()))
}

fn number(text: &str) -> Option<(Token<'_>, usize)> {
    let after_digits = |start: usize| start + run_length(&text[start..], |c| c.is_ascii_digit());
    let mut end = after_digits(0);
    if text[end..].starts_with('.') {
        end = after_digits(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if after_digits(exponent) > exponent {
            end = after_digits(exponent);
        }
    }
    Some((Token::Number(text[..end].parse().ok()?), end))
}

fn run_length(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

/// What to write in place of a character that is borrowed from print or from another language.
pub(super) fn advice_on(symbol: char) -> Option<&'static str> {
    Some(match symbol {
        '²' | '³' | '¹' | '⁰' | '⁴'..='⁻' => "write a power as `x^2`",
        '√' => "write `sqrt(x)`",
        '∇' | '∆' | 'Δ' => "write `grad(u)`, `div(v)` or `lap(u)`",
        '∂' | '\'' | '′' => "write a derivative as `u_x` or `diff(u, x)`",
        '|' => "write `abs(x)` for an absolute value, and `or` between tests",
        '&' => "write `and` between tests",
        '!' | '~' => "write `not` before a test",
        '%' => "write a remainder as `a - b*floor(a/b)`",
        '[' | '{' | '}' => "group with `(` and `)`",
        '=' => "compare with `==`; only an equation has a `=`, and just one",
        _ => return None,
    })
}
