use super::Layout;
use crate::syntax::{Entry, Node, Style, Value, placeholder};
use crate::testing::parse_yaml;

pub fn rewrite(text: &str, layout: &Layout) -> Option<String> {
    let stream = parse_yaml(text);
    // The tree does not keep what makes these files faulty, or templates.
    let mut is_plain = stream.error.is_none() && placeholder::marks(text).next().is_none();
    is_plain &= text.lines().all(|line| line == "---" || !line.starts_with("---"));
    is_plain &= stream.documents.first().is_some_and(|document| document.marker.is_none() || text.starts_with("---"));
    for document in &stream.documents {
        is_plain &= document.duplicates.is_empty() && document.overrides.is_empty();
        is_plain &= !document.root.entries().is_empty();
        document.root.walk(&mut |node| is_plain &= node.style != Style::Indirect);
    }
    let writer = Writer { text, layout };
    let documents =
        stream.documents.iter().map(|document| format!("{}\n", writer.block(&document.root, 0).trim_start()));
    is_plain.then(|| documents.collect::<Vec<_>>().join("---\n"))
}

struct Writer<'a> {
    text: &'a str,
    layout: &'a Layout,
}

impl Writer<'_> {
    /// What follows a key's colon or an item's dash.
    fn block(&self, node: &Node, depth: usize) -> String {
        if depth >= self.layout.flow_depth || (node.items().is_empty() && node.entries().is_empty()) {
            return format!(" {}{}", self.flow(node), self.layout.line_end());
        }
        let entries = self.layout.order(node.entries()).into_iter().map(|entry| (self.key(entry), &entry.value));
        let children = entries.chain(node.items().iter().map(|item| ("-".to_owned(), item)));
        let margin = self.layout.margin(depth);
        children.map(|(start, child)| format!("\n{margin}{start}{}", self.block(child, depth + 1))).collect()
    }

    fn flow(&self, node: &Node) -> String {
        match &node.value {
            Value::List(items) => format!("[{}]", items.iter().map(|i| self.flow(i)).collect::<Vec<_>>().join(", ")),
            Value::Map(entries) => {
                let entry = |entry: &Entry| format!("{} {}", self.key(entry), self.flow(&entry.value));
                format!("{{{}}}", self.layout.order(entries.iter().map(entry)).join(", "))
            }
            Value::Str(text) => self.string(text, &self.text[node.span.range()]),
            Value::Null => "null".to_owned(),
            _ => self.text[node.span.range()].to_owned(),
        }
    }

    fn key(&self, entry: &Entry) -> String {
        let written = &self.text[entry.key_span.range()];
        let is_string = parse_yaml(written).documents[0].root.as_str().is_some();
        format!("{}:", if is_string { self.string(&entry.key, written) } else { written.to_owned() })
    }

    fn string(&self, text: &str, written: &str) -> String {
        let is_word = text.chars().all(|c| c.is_alphanumeric() || "-./_".contains(c));
        match self.layout.quote {
            None if is_word && text == written && !text.is_empty() => text.to_owned(),
            Some('\'') if !text.contains(char::is_control) => format!("'{}'", text.replace('\'', "''")),
            _ => serde_json::Value::from(text).to_string(),
        }
    }
}
