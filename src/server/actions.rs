//! Code actions: a finding's fix, and the comments that accept or ignore it.

use serde_json::{Value, json};

use super::diagnostics;
use super::editor::View;
use super::positions::Range;
use crate::finding::{Edit, Finding, Severity};
use crate::text;

pub const KIND: &str = "quickfix";

/// `only` lists the kinds of action that the editor wants, if it does not want all.
pub fn at(view: &View, asked: Range, only: &Value) -> Value {
    let is_wanted = only.as_array().is_none_or(|kinds| kinds.iter().any(|kind| kind == KIND));
    let (editor, sources) = (view.editor, &view.checked.sources);
    let mut actions = Vec::new();
    for finding in view.checked.outcome.findings.iter().filter(|_| is_wanted) {
        let Some(range) = view.range(finding.span).filter(|range| range.shares_a_line_with(asked)) else { continue };
        let mut offer = |title: String, uri: String, edits: Vec<Value>, is_preferred: bool| {
            actions.push(json!({
                "title": title,
                "kind": KIND,
                "isPreferred": is_preferred,
                "diagnostics": [diagnostics::of(finding, sources, editor)],
                "edit": {"changes": {uri: edits}},
            }));
        };
        if let Some(fix) = &finding.fix
            && let Some(first) = fix.edits.first().filter(|edit| view.is_current(edit.span))
        {
            let edit = |edit: &Edit| json!({"range": editor.range(edit.span, sources), "newText": edit.text});
            let title = format!("{}: {}", if fix.is_safe { "Fix" } else { "Suggestion" }, fix.title);
            offer(title, editor.uri(&sources[first.span.file].path), fix.edits.iter().map(edit).collect(), fix.is_safe);
        }
        if let Some((title, directive)) = comment_for(finding, view)
            && let Some(edit) = comment_above(range.start.line as usize + 1, &directive, view)
        {
            offer(title, editor.uri(&view.file.path), vec![edit], false);
        }
    }
    actions.into()
}

/// The action's title and the comment's words. A loss of nodes is accepted, since an ignore would hide the next one too.
fn comment_for(finding: &Finding, view: &View) -> Option<(String, String)> {
    if !finding.groups.is_empty() && finding.severity > Severity::Advice {
        let names = text::distinct(finding.groups.iter().map(|group| text::inert(&group.name))).join(", ");
        return Some((format!("Accept this edit of {names}"), format!("accept[{names}]")));
    }
    let can_be_ignored = view.is_current(finding.span) && !finding.is_syntax_error() && finding.groups.is_empty();
    can_be_ignored.then(|| (format!("Ignore {} here", finding.rule), format!("ignore[{}]", finding.rule)))
}

/// `None` in JSON, which has no comments, and where a template would join the comment to its neighbour.
fn comment_above(line: usize, directive: &str, view: &View) -> Option<Value> {
    let file = view.file;
    let bytes = file.line_range(line);
    let (before, text) = (&file.text[..bytes.start], &file.text[bytes.clone()]);
    let is_json = file.path.extension().is_some_and(|ending| ending == "json");
    if is_json || text.trim_start().starts_with("{{-") || before.trim_end().ends_with("-}}") {
        return None;
    }
    let indent = &text[..text.len() - text.trim_start().len()];
    let range = view.editor.encoding.range(file, bytes.start..bytes.start);
    Some(json!({"range": range, "newText": format!("{indent}# iglint: {directive} reason{}", file.line_end())}))
}
