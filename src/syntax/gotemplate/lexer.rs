//! Cuts a template into text and actions, and each action into tokens.

use super::RenderError;
use crate::source::{FileId, Span};
use crate::text::code;

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

pub enum Item<'a> {
    /// Less what `{{-` and `-}}` trim.
    Text(Span),
    Action(Span, Vec<Token<'a>>),
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub follows_space: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Dot,
    Field,
    Variable,
    Number,
    Character,
    String,
    Pipe,
    Open,
    Close,
    Comma,
    Declare,
    Assign,
}

pub struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        Self { file, text, at: 0 }
    }

    pub fn next_item(&mut self) -> Result<Option<Item<'a>>, RenderError> {
        while !self.rest().is_empty() {
            let start = self.at;
            let (text, after) = self.rest().split_at(self.rest().find("{{").unwrap_or(self.rest().len()));
            let trims = after.strip_prefix("{{-").is_some_and(|inside| inside.starts_with(SPACES));
            let kept = if trims { text.trim_end_matches(SPACES) } else { text };
            self.at += text.len();
            if !kept.is_empty() {
                return Ok(Some(Item::Text(Span::new(self.file, start..start + kept.len()))));
            }
            let opening = Span::new(self.file, self.at..self.at + 2);
            self.at += if trims { 4 } else { 2 };
            if !self.rest().starts_with("/*") {
                return self.action(opening).map(Some);
            }
            self.comment(opening)?;
        }
        Ok(None)
    }

    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn span_from(&self, start: usize) -> Span {
        Span::new(self.file, start..self.at)
    }

    fn eat(&mut self, accepts: impl Fn(char) -> bool) -> bool {
        let next = self.rest().chars().next().filter(|&c| accepts(c));
        self.at += next.map_or(0, char::len_utf8);
        next.is_some()
    }

    fn eat_all(&mut self, accepts: impl Fn(char) -> bool) {
        self.at += self.rest().len() - self.rest().trim_start_matches(accepts).len();
    }

    /// Passes `}}`, if it comes next, and gives its span.
    fn closing(&mut self) -> Option<Span> {
        let trims = self.rest().strip_prefix(SPACES).is_some_and(|rest| rest.starts_with("-}}"));
        if !trims && !self.rest().starts_with("}}") {
            return None;
        }
        self.at += if trims { 4 } else { 2 };
        let span = self.span_from(self.at - 2);
        self.eat_all(|c| trims && SPACES.contains(&c));
        Some(span)
    }

    fn comment(&mut self, opening: Span) -> Result<(), RenderError> {
        self.at += 2;
        let length = self.rest().find("*/");
        self.at += length.map_or(0, |length| length + 2);
        length.and_then(|_| self.closing()).map(drop).ok_or_else(|| {
            RenderError::syntax(opening, "this comment is not closed")
                .help("end it with `*/}}` or `*/ -}}`, spaced exactly so")
        })
    }

    fn action(&mut self, opening: Span) -> Result<Item<'a>, RenderError> {
        let mut tokens = Vec::new();
        let mut follows_space = false;
        loop {
            if let Some(closing) = self.closing() {
                return Ok(Item::Action(opening.to(closing), tokens));
            }
            if self.eat(|c| SPACES.contains(&c)) {
                follows_space = true;
                continue;
            }
            if self.rest().is_empty() {
                return Err(unclosed(opening));
            }
            let start = self.at;
            let kind = self.token().map_err(|error| self.blame(error, opening))?;
            let text = self.text.get(start..self.at).unwrap_or_default();
            tokens.push(Token { kind, text, span: self.span_from(start), follows_space });
            follows_space = false;
        }
    }

    /// An action that lacks its `}}` runs on into the YAML below, where the fault would make no sense.
    fn blame(&self, error: RenderError, opening: Span) -> RenderError {
        let inside = self.text.get(opening.end as usize..).unwrap_or_default();
        let before_next = inside.split("{{").next().unwrap_or_default();
        if before_next.contains("}}") { error } else { unclosed(opening) }
    }

    fn token(&mut self) -> Result<Kind, RenderError> {
        let start = self.at;
        let first = self.rest().chars().next().unwrap_or_default();
        self.eat(|_| true);
        match first {
            '|' => Ok(Kind::Pipe),
            '(' => Ok(Kind::Open),
            ')' => Ok(Kind::Close),
            ',' => Ok(Kind::Comma),
            '=' => Ok(Kind::Assign),
            ':' if self.eat(|c| c == '=') => Ok(Kind::Declare),
            '"' | '`' => self.quoted(start, first, Kind::String),
            '\'' => self.quoted(start, first, Kind::Character),
            '.' if self.rest().starts_with(|c: char| c.is_ascii_digit()) => Ok(self.number()),
            '+' | '-' | '0'..='9' => Ok(self.number()),
            '.' if self.rest().starts_with(is_in_name) => self.name(start, Kind::Field),
            '.' => self.name(start, Kind::Dot),
            '$' => self.name(start, Kind::Variable),
            _ if is_in_name(first) => self.name(start, Kind::Word),
            _ => {
                let message = format!("{} has no meaning in an action", code(&first.to_string()));
                Err(RenderError::syntax(self.span_from(start), message).help(match first {
                    '/' => "write a comment as `{{/* … */}}`, with no space after the braces",
                    '[' => "take an item with `index`, as in `index .zones 0`",
                    '<' | '>' | '!' | '&' | '*' | '%' => "templates have functions for operators, as in `gt 2 1`",
                    _ => "to keep braces as text, write `{{ \"{{\" }}`",
                }))
            }
        }
    }

    fn name(&mut self, start: usize, kind: Kind) -> Result<Kind, RenderError> {
        self.eat_all(is_in_name);
        let rest = self.rest();
        if rest.starts_with(SPACES) || rest.starts_with(['.', ',', '|', ':', '(', ')']) || rest.starts_with("}}") {
            return Ok(kind);
        }
        let stray: String = rest.chars().take(1).collect();
        self.at += stray.len();
        let error = RenderError::syntax(self.span_from(start), format!("a name cannot hold {}", code(&stray)));
        Err(match stray.as_str() {
            "[" => error.help("take an item with `index`, as in `index .zones 0`"),
            "-" if rest.starts_with("-}}") => error.help("put a space before `-}}`"),
            _ if kind == Kind::Field => error.help("read such a key with `index`, as in `index . \"my-key\"`"),
            _ => error.help("put a space after the name"),
        })
    }

    /// Takes all that could belong to a number. The parser judges it.
    fn number(&mut self) -> Kind {
        loop {
            self.eat_all(|c| is_in_name(c) || c == '.');
            let in_exponent = self.text.get(..self.at).is_some_and(|text| text.ends_with(['e', 'E', 'p', 'P']));
            if !self.eat(|c| in_exponent && matches!(c, '+' | '-')) {
                return Kind::Number;
            }
        }
    }

    fn quoted(&mut self, start: usize, quote: char, kind: Kind) -> Result<Kind, RenderError> {
        let is_raw = quote == '`';
        while !self.eat(|c| c == quote) {
            self.eat(|c| !is_raw && c == '\\');
            if !self.eat(|c| is_raw || c != '\n') {
                let error = RenderError::syntax(Span::new(self.file, start..start + 1), "this string is not closed");
                return Err(error.help("add the closing quote"));
            }
        }
        Ok(kind)
    }
}

fn unclosed(opening: Span) -> RenderError {
    RenderError::syntax(opening, "this action is not closed").help("end it with `}}`")
}

fn is_in_name(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}
