//! What goes wrong between a file's text and the objects that kOps sees.

use super::prelude::*;
use crate::kops::manifest::SeparatorFault;
use crate::schema::Problem;
use crate::source::{Encoding, Sources};
use crate::syntax::{Style, Value, yaml};

pub fn syntax(manifest: &Manifest, sources: &Sources, out: &mut Vec<Finding>) {
    let file = &sources[manifest.file];
    for error in manifest.syntax_errors.iter().filter(|error| !error.is_limit) {
        let line = &file.text[file.line_range(file.line_of(error.span.start))];
        let help = if error.message.contains("UTF-8") {
            "save the file as UTF-8"
        } else if error.message.contains("JSON") {
            "quote every key and string and drop comments and trailing commas, or write block YAML"
        } else if error.message.contains("anchor") {
            "define the anchor above, in the same document: anchors do not cross a `---`"
        } else if line.trim_start_matches(' ').starts_with('\t') {
            "indent with spaces, not tabs"
        } else if line.contains("\"\"") {
            "use one pair of quotes"
        } else {
            "check the indentation, quotes and brackets on this line and the one before"
        };
        let finding = Finding::error(error.span, format!("kOps cannot read this file: {}", error.message));
        out.push(finding.help(help));
    }
}

pub fn separator_not_exact(manifest: &Manifest, sources: &Sources, out: &mut Vec<Finding>) {
    let file = &sources[manifest.file];
    for fault in &manifest.separator_faults {
        let SeparatorFault::Inexact { separator, dropped } = *fault else { continue };
        let line = crate::source::Span::new(manifest.file, file.line_range(file.line_of(separator.start)));
        let (label, help) = match sources.text(line) {
            _ if matches!(file.encoding, Encoding::Utf16 { .. }) => {
                ("kOps finds no separator in a UTF-16 file", "save the file as UTF-8")
            }
            text if text.contains('\r') => ("this line ends in a bare carriage return", "use LF or CRLF line ends"),
            "---" => ("one separator too many", "leave a single `---` line between two objects"),
            text if text.trim_end() == "---" => ("there are blanks after the dashes", "remove the blanks"),
            text if text.starts_with("---") => ("this line holds more than `---`", "move the rest to the next line"),
            _ => ("there is no `---` before this", "put a `---` line between two objects"),
        };
        let mut finding = Finding::error(line, "kOps silently skips the object after this line").label(label);
        if !line.contains(dropped) {
            finding = finding.related(dropped, "never applied");
        }
        out.push(finding.note("kOps cuts a file only at lines that are exactly `---`").help(help));
    }
}

pub fn empty_document(manifest: &Manifest, _: &Sources, out: &mut Vec<Finding>) {
    for fault in &manifest.separator_faults {
        let SeparatorFault::EmptySection { separator, is_first } = *fault else { continue };
        let (side, result) = match is_first {
            true => ("before", "before it applies anything"),
            false => ("after", "once the objects above are already stored"),
        };
        out.push(
            Finding::error(separator, format!("kOps stops at the empty document {side} this separator"))
                .note(format!("`kops create -f` and `replace -f` fail with \"Object 'Kind' is missing\", {result}"))
                .help("remove this `---`"),
        );
    }
}

pub fn duplicate_key(manifest: &Manifest, _: &Sources, out: &mut Vec<Finding>) {
    for object in &manifest.objects {
        // Two objects that lack a separator repeat every top-level key, which is one mistake.
        let is_top_level = |key_span| object.root.entries().iter().any(|entry| entry.key_span == key_span);
        let mut of_objects = object.duplicates.iter().filter(|d| d.key == "apiVersion" || d.key == "kind");
        let second_object = of_objects.find(|duplicate| is_top_level(duplicate.second));
        if let Some(duplicate) = second_object {
            out.push(
                Finding::error(duplicate.second, "a second object starts here without a separator")
                    .related(duplicate.first, "this object is never applied")
                    .help("put a `---` line between the two objects"),
            );
            continue;
        }
        for duplicate in &object.duplicates {
            let severity = if duplicate.same_value { Severity::Advice } else { Severity::Warning };
            out.push(
                Finding::new(severity, duplicate.second, format!("{} is set twice", code(&duplicate.key)))
                    .label("this one wins")
                    .related(duplicate.first, "this one is dropped whole")
                    .help("keep one, and merge into it what the other holds"),
            );
        }
    }
}

pub fn accidental_octal(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let is_reported =
        |span| object.mismatches.iter().any(|m| m.problem != Problem::ReleaseBound && m.value.span.contains(span));
    let Some(spec) = object.spec().node() else { return };
    spec.walk(&mut |node| {
        let (Value::Int(number), Style::Plain) = (&node.value, node.style) else { return };
        let written = cx.sources.text(node.span);
        if written.starts_with('0') && yaml::is_accidental_octal(written) && !is_reported(node.span) {
            out.push(
                Finding::warning(node.span, format!("kOps reads {} as the octal number {number}", code(written)))
                    .help(format!("drop the leading zero: {}", code(written.trim_start_matches('0')))),
            );
        }
    });
}
