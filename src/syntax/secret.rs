//! Finds the values that must not be printed: user data, bootstrap commands and credentials.
//!
//! It reads the text, not a tree, since a file that does not parse still holds its secrets. One reading serves YAML,
//! JSON and HCL, which all write a value after its key and a `:` or `=`.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use crate::text;

/// Parts of the keys that hold a script or a file, in lower case and without separators.
const SCRIPTS: &[&str] = &[
    "userdata",
    "customdata",
    "bootstrapcommand",
    "bootstrapextraargs",
    "cloudinit",
    "startupscript",
    "configurationvalues",
    "configoverride",
    "configadditions",
];
/// How the keys that hold a credential end.
const CREDENTIALS: &[&str] =
    &["password", "token", "secret", "secretkey", "accesskey", "privatekey", "apikey", "credentials", "webhookurl"];
/// Keys whose items hold scripts or files beside plain settings.
const COLLECTIONS: &[&str] =
    &["additionaluserdata", "fileassets", "hooks", "cloudinitprenodeadm", "cloudinitpostnodeadm"];
/// The plain settings of such an item.
const PLAIN: &[&str] = &[
    "name",
    "type",
    "contenttype",
    "filename",
    "path",
    "mode",
    "roles",
    "before",
    "requires",
    "image",
    "isbase64",
    "disabled",
    "userawmanifest",
];

/// No key is indented further than this.
const LONGEST_LEAD: usize = 200;

/// How a file writes its values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Notation {
    Yaml,
    /// A `.tfvars` file, in which even a word without quotes is a value.
    Variables,
    /// Terraform's code, in which only the strings are.
    Code,
}

pub struct Scanner<'a> {
    text: &'a str,
    notation: Notation,
}

impl<'a> Scanner<'a> {
    pub fn new(path: &Path, text: &'a str) -> Self {
        let notation = match path.extension().and_then(|ending| ending.to_str()) {
            Some("tf" | "tofu" | "hcl") => Notation::Code,
            Some("tfvars") => Notation::Variables,
            _ => Notation::Yaml,
        };
        Self { text, notation }
    }

    /// The secret values, in order. `sensitive` names more keys that hold one.
    pub fn secrets(&self, sensitive: &[String]) -> Vec<Range<usize>> {
        let (mut found, mut collection_end, mut done) = (Vec::new(), 0, 0);
        // A large file repeats a few keys, and judging one takes an edit distance.
        let mut harmless = HashSet::new();
        for (key, after) in self.keys() {
            if key.start < done || key.start >= collection_end && harmless.contains(&self.text[key.clone()]) {
                continue;
            }
            let name = text::fold(&self.text[key.clone()]);
            let is_collection = COLLECTIONS.contains(&&*name);
            let is_secret = holds_secret(&name)
                || sensitive.iter().any(|known| *known == self.text[key.clone()])
                || key.start < collection_end && !PLAIN.contains(&&*name);
            if !is_collection && !is_secret {
                harmless.insert(&self.text[key]);
                continue;
            }
            let mut value = self.value(key.start, after);
            if self.line_before(key.start).trim_start().starts_with('#') || self.line_before(key.start).contains(" # ")
            {
                value.end = value.end.min(self.line_end(after)).max(value.start);
            }
            if (is_collection || name == "execcontainer") && self.holds_keys(value.clone()) {
                collection_end = collection_end.max(value.end);
            } else {
                done = value.end;
                found.extend(self.literals(value));
            }
        }
        if self.notation == Notation::Code {
            let calls = self.text.match_indices("sensitive(").map(|(at, _)| at);
            found.extend(calls.flat_map(|at| self.literals(at..self.inline_end(at, true))));
        }
        found.extend(self.passwords_in_addresses());
        found.sort_by_key(|range| range.start);
        found
    }

    /// As in `user:password@host`.
    fn passwords_in_addresses(&self) -> impl Iterator<Item = Range<usize>> {
        self.text.match_indices('@').filter_map(|(at, _)| {
            let login = self.text[..at].rsplit(|c: char| c.is_whitespace() || "/\"'@".contains(c)).next()?;
            let (_, password) = login.split_once(':').filter(|(_, password)| !password.starts_with(':'))?;
            (!password.is_empty() && !self.text[at..].starts_with("@sha")).then_some(at - password.len()..at)
        })
    }

    /// The value that `place` is, or is the key of.
    pub fn value_at(&self, place: Range<usize>) -> Vec<Range<usize>> {
        let value = match self.separator_after(place.end) {
            Some(after) => self.value(place.start, after),
            // An empty place stands for a whole script. A name, such as a block's heading, is no value.
            None if !place.is_empty()
                && !self.text[..place.start].trim_end().ends_with(['=', ':', ',', '[', '(', '-']) =>
            {
                return Vec::new();
            }
            None => place.start..place.end.max(self.inline_end(place.start, true)),
        };
        self.literals(value)
    }

    /// Each word before a `:` or `=`, and the offset after that sign.
    fn keys(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        memchr::memchr2_iter(b':', b'=', self.text.as_bytes()).filter_map(|sign| {
            let word = self.text[..sign].trim_end_matches([' ', '\t']).trim_end_matches(['"', '\'']);
            let start = word.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-').len();
            self.separator_after(word.len()).filter(|_| start < word.len()).map(|after| (start..word.len(), after))
        })
    }

    fn separator_after(&self, key_end: usize) -> Option<usize> {
        let rest = self.text.get(key_end..)?;
        let is_quoted = rest.starts_with(['"', '\'']);
        let rest = rest[usize::from(is_quoted)..].trim_start_matches([' ', '\t']);
        // `arn:aws:iam` and `a == b` hold no key.
        let after = match rest.strip_prefix(':') {
            Some(after) => after.starts_with(char::is_whitespace).then_some(after).or(is_quoted.then_some(after)),
            None => rest.strip_prefix('=').filter(|after| !after.starts_with(['=', '>'])),
        };
        after.map(|after| self.text.len() - after.len())
    }

    fn value(&self, key_start: usize, after: usize) -> Range<usize> {
        let before = self.line_before(key_start);
        let lead = before.trim_end_matches(['"', '\'']);
        let opens_line = lead.trim_start_matches([' ', '\t', '-']).is_empty();
        let is_json = lead.len() < before.len() && self.text.trim_start().starts_with(['{', '[']);
        let end = match self.notation {
            Notation::Yaml if opens_line && !is_json => self.block_end(after, lead.len()),
            _ => self.inline_end(after, !opens_line || is_json),
        };
        let value = &self.text[after..end];
        let start = end - value.trim_start().len();
        start..start + value.trim().len()
    }

    /// The end of a YAML value: of its line, and of the lines that are indented below its key.
    fn block_end(&self, after: usize, key_column: usize) -> usize {
        let mut end = self.line_end(after);
        let is_open = self.text[after..end].trim_start().chars().next().is_none_or(|first| "#&!".contains(first));
        let mut read = end;
        for line in self.text[end..].split('\n').skip(1) {
            let code = line.trim_start();
            let indent = line.len() - code.len();
            if !(code.is_empty()
                || code.starts_with('#')
                || indent > key_column
                || is_open && indent == key_column && code.starts_with("- "))
            {
                break;
            }
            read += line.len() + 1;
            // A comment between two items does not end the list, but one after the last is no part of it.
            end = if code.starts_with('#') && indent <= key_column || code.is_empty() { end } else { read };
        }
        end
    }

    /// The end of a value that brackets and quotes delimit. Inside a one-line map or list, a comma ends it too.
    fn inline_end(&self, start: usize, is_item: bool) -> usize {
        let (mut at, mut depth) = (start, 0usize);
        while let Some(&byte) = self.text.as_bytes().get(at) {
            match byte {
                b'\n' if depth == 0 => break,
                b',' | b']' | b'}' | b')' if depth == 0 && is_item => break,
                b'[' | b'{' | b'(' => depth += 1,
                b']' | b'}' | b')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            at = self.literal_end(at).unwrap_or(at + 1);
        }
        at
    }

    /// The end of the string or heredoc that starts at `start`. One that is never closed ends with its line.
    fn literal_end(&self, start: usize) -> Option<usize> {
        let rest = self.text.get(start..)?;
        if self.notation != Notation::Yaml && rest.starts_with("<<") {
            let mut lines = rest.split_inclusive('\n');
            let opening = lines.next()?;
            let marker = opening.trim_start_matches(['<', '-']).trim();
            let body: usize = lines.take_while(|line| line.trim() != marker).map(str::len).sum();
            return Some(self.line_end(start + opening.len() + body));
        }
        let quote =
            rest.bytes().next().filter(|&byte| byte == b'"' || byte == b'\'' && self.notation == Notation::Yaml)?;
        let mut is_escaped = false;
        let length = rest[1..].bytes().position(|byte| {
            let ends = byte == b'\n' || byte == quote && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            ends
        });
        let closing = length.map_or(self.text.len(), |length| start + 1 + length);
        Some(closing + usize::from(self.text.as_bytes().get(closing) == Some(&quote)))
    }

    /// The parts of a value that could be secret.
    fn literals(&self, value: Range<usize>) -> Vec<Range<usize>> {
        if self.notation != Notation::Code {
            let text = self.text[value.clone()].trim_matches(['"', '\'']);
            let is_plain = ["", "true", "false", "null", "[]", "{}", "~"].contains(&text)
                || text.starts_with("{{") && text.ends_with("}}") && text.matches("{{").count() == 1;
            return if is_plain { Vec::new() } else { vec![value] };
        }
        let (mut literals, mut at) = (Vec::new(), value.start);
        while at < value.end {
            let end = self.literal_end(at);
            literals.extend(end.filter(|end| end - at > 2).map(|end| at..end));
            at = end.unwrap_or(at + 1);
        }
        literals
    }

    fn holds_keys(&self, value: Range<usize>) -> bool {
        let text = self.text[value.clone()].trim_start_matches(|c: char| c.is_whitespace() || "-[{\"".contains(c));
        let key_length = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
        text.starts_with('#') && !text.starts_with("#!")
            || self.separator_after(value.end - text.len() + key_length).is_some()
    }

    /// Only its end, when the line is long.
    fn line_before(&self, at: usize) -> &'a str {
        let before = &self.text[self.text.floor_char_boundary(at.saturating_sub(LONGEST_LEAD))..at];
        before.rsplit('\n').next().unwrap_or(before)
    }

    fn line_end(&self, at: usize) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[at..]).map_or(self.text.len(), |length| at + length)
    }
}

/// A misspelt key is the commonest reason to show its line, so near names count too.
fn holds_secret(key: &str) -> bool {
    let is_near = || text::nearest(key, ["userdata", "prebootstrapcommands", "overridebootstrapcommand"]).is_some();
    !key.ends_with("path")
        && (SCRIPTS.iter().any(|word| key.contains(word))
            || CREDENTIALS.iter().any(|word| key.ends_with(word))
            || is_near())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets<'a>(name: &str, text: &'a str) -> Vec<&'a str> {
        Scanner::new(Path::new(name), text).secrets(&["pin".to_owned()]).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn a_yaml_value_ends_with_its_indentation_or_its_comma() {
        assert_eq!(secrets("a.yaml", "a:\n  userData: |\n    x, y\n\n    z\n  b: 1\n"), ["|\n    x, y\n\n    z"]);
        assert_eq!(secrets("a.yaml", "- preBootstrapCommands:\n  - x\n  - y\n  b: 1\n"), ["- x\n  - y"]);
        assert_eq!(secrets("a.yaml", "userData: # a\n- x\n# b\n- y\n# c\nd: 1\n"), ["# a\n- x\n# b\n- y"]);
        assert_eq!(secrets("a.yaml", "a: {userDta: x y, b: 1, token: 'p, q'}\n"), ["x y", "'p, q'"]);
        assert_eq!(secrets("a.json", "{\n \"userData\":\"x\\\"y\", \"b\": 1}"), ["\"x\\\"y\""]);
    }

    #[test]
    fn only_the_content_of_a_listed_script_is_secret() {
        let text = "additionalUserData:\n- name: a.sh\n  contnet: x\n  type: t\nrole: Node\n";
        assert_eq!(secrets("a.yaml", text), ["x"]);
        assert_eq!(secrets("a.yaml", "additionalUserData: join x\n"), ["join x"]);
    }

    #[test]
    fn in_code_only_strings_are_secret() {
        let text = "user_data = base64encode(<<-EOT\n x\n EOT\n)\nhttp_tokens = \"required\"\ntoken = var.t\nb = sensitive(\"y\")";
        assert_eq!(secrets("a.tf", text), ["<<-EOT\n x\n EOT", "\"y\""]);
        assert_eq!(secrets("a.tfvars", "pin = unquoted\nsize = 1\npin = \"open\n"), ["unquoted", "\"open"]);
    }

    #[test]
    fn switches_and_addresses_are_not_secret() {
        assert!(
            secrets("a.yaml", "mountToken: true\nuserData: {{ .Values.script }}\nrole: arn:aws:secret:x\n").is_empty()
        );
    }
}
