//! What is under the pointer: an instance type's size and price, and the page of each rule that reports or is named there.

use serde_json::{Value, json};

use super::editor::View;
use super::positions::Position;
use crate::aws::PRICE_BASIS;
use crate::finding::current_id;
use crate::fleet::{Cloud, Machine, hundredths};
use crate::text;

pub fn at(view: &View, position: Position) -> Option<Value> {
    let word = word_at(&view.file.text, view.editor.encoding.offset(view.file, position));
    let outcome = &view.checked.outcome;
    let here = outcome
        .findings
        .iter()
        .filter(|finding| view.range(finding.span).is_some_and(|range| (range.start..=range.end).contains(&position)));
    let rules = text::distinct(here.map(|finding| &*finding.rule).chain([current_id(word)]));
    let pages = rules.into_iter().filter_map(|id| outcome.pages.iter().find(|page| page.id == id));
    let parts: Vec<String> = machine(word).into_iter().chain(pages.map(|page| page.text.to_string())).collect();
    (!parts.is_empty()).then(|| json!({"contents": {"kind": "markdown", "value": parts.join("\n\n---\n\n")}}))
}

fn word_at(text: &str, offset: usize) -> &str {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "./-_".contains(c);
    let (before, after) = text.split_at(offset);
    &text[before.trim_end_matches(is_part).len()..text.len() - after.trim_start_matches(is_part).len()]
}

fn machine(name: &str) -> Option<String> {
    let machine = [Cloud::Aws, Cloud::Google].map(|cloud| Machine::of(cloud, name));
    let Machine { vcpus, memory_gib, monthly_usd } = machine.into_iter().find(|it| it.vcpus.is_some())?;
    let (vcpus, memory) = (vcpus?, hundredths(memory_gib?));
    let price =
        monthly_usd.map(|usd| format!("\n\nAbout ${usd:.2} a month for one node, estimated from {PRICE_BASIS}."));
    let plural = if vcpus == 1.0 { "" } else { "s" };
    Some(format!("`{name}`: {vcpus} vCPU{plural}, {memory} GiB of memory{}", price.unwrap_or_default()))
}
