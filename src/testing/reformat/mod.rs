//! Writes a sample in another layout, with the same meaning.

mod hcl;
mod yaml;

use proptest::prelude::*;

use super::samples::Sample;

#[derive(Clone, Debug)]
pub struct Layout {
    indent: usize,
    has_comments: bool,
    reverses_keys: bool,
    /// Put around strings in YAML, and around the keys of objects in HCL.
    quote: Option<char>,
    has_crlf: bool,
    /// YAML is in flow style from this depth on.
    flow_depth: usize,
}

pub fn layout() -> impl Strategy<Value = Layout> {
    let quote = prop::sample::select(&[None, Some('"'), Some('\'')][..]);
    (2..6usize, any::<[bool; 3]>(), quote, 1..8usize).prop_map(|(indent, switches, quote, flow_depth)| {
        let [has_comments, reverses_keys, has_crlf] = switches;
        Layout { indent, has_comments, reverses_keys, quote, has_crlf, flow_depth }
    })
}

impl Layout {
    /// A file whose meaning depends on how it is written stays as it is.
    pub fn apply(&self, sample: &Sample) -> Sample {
        let rewrite = |path: &str, text: &str| match path.rsplit_once('.')?.1 {
            _ if text.contains("iglint:") => None,
            "yaml" => yaml::rewrite(text, self),
            "tf" | "tfvars" => hcl::rewrite(text, self),
            _ => None,
        };
        let files = sample.0.iter().map(|(path, text)| match rewrite(path, text) {
            // A heredoc keeps its carriage returns.
            Some(new) if self.has_crlf && !text.contains("<<") => (path.clone(), new.replace('\n', "\r\n")),
            new => (path.clone(), new.unwrap_or_else(|| text.clone())),
        });
        Sample(files.collect())
    }

    /// What comes before a key that starts a line.
    fn margin(&self, depth: usize) -> String {
        let spaces = " ".repeat(self.indent * depth);
        if self.has_comments { format!("\n{spaces}# née: \"a\" = [1\n{spaces}") } else { spaces }
    }

    fn line_end(&self) -> &'static str {
        if self.has_comments { " # it's é" } else { "" }
    }

    fn order<T>(&self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        if self.reverses_keys {
            items.reverse();
        }
        items
    }
}
