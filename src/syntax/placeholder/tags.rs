//! Finds the tags of Go, Jinja, Terraform and shell templates, and tells what each one does.

use std::ops::Range;

use super::{is_lower_case_value, is_name_byte, markers};

/// A file with more openers that never close is not read, since each costs a scan to its end.
const MAX_UNCLOSED: usize = 50;
/// Far more than any real template has.
const MAX_TAGS: usize = 5_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Print,
    If,
    Loop,
    /// Opens text that is printed elsewhere, if at all.
    Define,
    Else,
    End,
    Assign,
    Comment,
}

pub struct Tag<'a> {
    pub range: Range<usize>,
    /// Without delimiters and trim markers.
    pub code: &'a str,
    pub role: Role,
}

pub fn find(text: &str) -> Option<Vec<Tag<'_>>> {
    let (mut tags, mut done, mut unclosed) = (Vec::<Tag>::new(), 0, 0);
    let has_lower_case = memchr::memchr_iter(b'$', text.as_bytes()).any(|at| is_lower_case_value(text, at));
    for at in markers::openers(text) {
        if at < done {
            continue;
        }
        if tags.len() > MAX_TAGS {
            return None;
        }
        let follows_percent = at > done && text[..at].ends_with('%');
        let (start, closer, role): (_, _, fn(&str) -> Option<Role>) = match &text.as_bytes()[at..] {
            [b'{', b'{', ..] => (at, "}}", go_role),
            [b'{', b'%', ..] => (at, "%}", jinja_role),
            [b'{', b'#', b' ' | b'-' | b'\n' | b'\r', ..] => (at, "#}", |_| Some(Role::Comment)),
            [b'{', ..] if follows_percent => (at - 1, "}", terraform_role),
            [b'$', b'{', b'{', ..] => continue,
            [b'$', b'{', ..] => (at, "}", |code| (!code.starts_with("aws:")).then_some(Role::Print)),
            _ => {
                if let Some(length) = markers::length(&text[at..]).or(bare_name(&text[at..], has_lower_case)) {
                    done = at + length;
                    tags.push(Tag { range: at..done, code: &text[at..done], role: Role::Print });
                }
                continue;
            }
        };
        let rest = &text[start + 2..];
        let Some(length) = code_length(rest, closer) else {
            unclosed += 1;
            if unclosed > MAX_UNCLOSED {
                return None;
            }
            continue;
        };
        let code = rest[..length].trim_matches(['-', '~', '+']).trim();
        done = start + 2 + length + closer.len();
        tags.extend(role(code).map(|role| Tag { range: start..done, code, role }));
        if closer == "%}" && code == "raw" {
            done += text[..done + text[done..].find("endraw")?].rfind("{%")?.checked_sub(done)?;
        }
    }
    Some(tags)
}

/// The length of a leading `$NAME` or `<<NAME>>`.
fn bare_name(text: &str, may_be_lower_case: bool) -> Option<usize> {
    let (opener, closer) = [("$", ""), ("<<", ">>")].into_iter().find(|(opener, _)| text.starts_with(opener))?;
    let rest = &text[opener.len()..];
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || (*byte == b'-' && !closer.is_empty());
    let length = rest.bytes().take_while(is_part).count();
    let starts_name =
        |byte: u8| is_name_byte(byte) || (may_be_lower_case && closer.is_empty() && byte.is_ascii_lowercase());
    let is_name = length >= 2 && rest.bytes().next().is_some_and(starts_name);
    (is_name && rest[length..].starts_with(closer)).then_some(opener.len() + length + closer.len())
}

/// Where `closer` stands outside strings and braces.
fn code_length(rest: &str, closer: &str) -> Option<usize> {
    if closer == "#}" {
        return rest.find(closer);
    }
    if rest.trim_start_matches(['-', ' ']).starts_with("/*") {
        let end = rest.find("*/")?;
        return Some(end + rest[end..].find(closer)?);
    }
    let (mut quote, mut depth, mut bytes) = (None, 0_usize, rest.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(b'"' | b'\''), b'\\') => drop(bytes.next()),
            (Some(b'"' | b'\''), b'\n') => return None,
            (Some(open), _) => quote = quote.filter(|_| byte != open),
            (None, _) if depth == 0 && rest.as_bytes()[at..].starts_with(closer.as_bytes()) => return Some(at),
            (None, b'"' | b'\'' | b'`') => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

pub fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && !"_$.".contains(c)).filter(|word| !word.is_empty())
}

fn keyword(code: &str) -> &str {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

/// Jinja prints with the same braces, and may call a variable `range` or `block`.
fn go_role(code: &str) -> Option<Role> {
    let keyword = keyword(code);
    let rest = code[keyword.len()..].trim_start();
    let has_operand = !rest.is_empty() && !rest.starts_with(['|', '[']);
    let after_variable = code.strip_prefix('$').map(|name| name[self::keyword(name).len()..].trim_start());
    Some(match keyword {
        "if" | "with" | "block" if has_operand => Role::If,
        "range" if has_operand => Role::Loop,
        "define" if has_operand => Role::Define,
        "else" => Role::Else,
        "end" if rest.is_empty() => Role::End,
        "break" | "continue" => Role::Comment,
        _ if code.starts_with("/*") => Role::Comment,
        _ if after_variable.is_some_and(|rest| rest.starts_with(":=") || rest.starts_with('=')) => Role::Assign,
        _ => Role::Print,
    })
}

fn jinja_role(code: &str) -> Option<Role> {
    Some(match keyword(code) {
        "if" | "with" | "block" => Role::If,
        "for" => Role::Loop,
        "set" if code.contains('=') => Role::Assign,
        "set" | "macro" | "call" | "filter" => Role::Define,
        "else" | "elif" => Role::Else,
        "raw" | "endraw" | "do" | "import" | "from" | "break" | "continue" => Role::Comment,
        word if word.starts_with("end") => Role::End,
        _ => Role::Print,
    })
}

fn terraform_role(code: &str) -> Option<Role> {
    match keyword(code) {
        "if" => Some(Role::If),
        "for" => Some(Role::Loop),
        "else" => Some(Role::Else),
        "endif" | "endfor" => Some(Role::End),
        _ => None,
    }
}

impl Tag<'_> {
    /// The function whose result is printed, with its arguments.
    fn last_call(&self) -> &str {
        self.code.rsplit('|').next().unwrap_or_default().trim()
    }

    /// The quote mark that the tag prints around its value.
    pub fn quote(&self) -> &'static str {
        let call = self.last_call();
        let is_piped = call.len() < self.code.len();
        // Ansible's `quote` is for shells, and leaves a plain word as it is. Go's values start with `.` or `$`.
        let subject = self.code.split('|').next().unwrap_or_default().trim();
        let is_jinja = is_piped && subject.starts_with(char::is_alphabetic) && !subject.contains(' ');
        match keyword(call) {
            _ if is_jinja => "",
            _ if call.matches('(').count() != call.matches(')').count() => "",
            "quote" if is_piped || call.starts_with("quote ") => "\"",
            "squote" if is_piped || call.starts_with("squote ") => "'",
            "printf" if call.starts_with("printf \"%q\"") => "\"",
            _ => "",
        }
    }

    /// The line break and the blanks that `nindent` or `indent` prints first.
    pub fn indentation(&self) -> String {
        let mut words = words(self.last_call());
        let (function, width) = (words.next(), words.next().and_then(|width| width.parse::<u8>().ok()));
        let blanks = " ".repeat(width.unwrap_or(0).into());
        // Jinja's leaves the first line alone unless it is told otherwise.
        let skips_first = self.last_call().starts_with("indent(") && words.next().is_none();
        match function {
            Some("nindent") => format!("\n{blanks}"),
            Some("indent") if !skips_first => blanks,
            _ => String::new(),
        }
    }
}
