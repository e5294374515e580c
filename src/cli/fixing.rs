//! `--fix` and `--diff`: the fixes are written, or printed as a patch.

use std::io::IsTerminal;
use std::path::Path;

use super::Output;
use crate::source::{self, Encoding, Fatal, Sources};
use crate::text::{self, code};
use crate::workspace::Fixes;

/// Writes every file that it can, and then fails for the first that it could not.
pub fn write(fixes: &Fixes, except: Option<&Path>, sources: &Sources) -> Result<(), Fatal> {
    let files = fixes.files.iter().filter(|(path, _)| Some(path.as_path()) != except);
    let results: Vec<_> = files
        .map(|(path, (file, text))| {
            let original = &sources[*file];
            source::rewrite(path, &original.encode(&original.text), &original.encode(text)).map_err(|error| {
                Fatal::new(format!("{} cannot be written, and is unchanged: {error}", code(&sources.name(*file))))
            })
        })
        .collect();
    results.into_iter().collect()
}

/// A patch that `git apply` takes.
pub fn print(fixes: &Fixes, sources: &Sources, output: &Output) -> Result<(), Fatal> {
    let mut patch = String::new();
    for (path, (file, text)) in &fixes.files {
        let original = &sources[*file];
        let mark = if original.encoding == Encoding::Utf8WithMark { "\u{feff}" } else { "" };
        let (old, new) = (format!("{mark}{}", original.text), format!("{mark}{text}"));
        let [from, to] = ["a", "b"].map(|side| patch_name(&format!("{side}/{}", sources.display(path))));
        let formatter = diffy::PatchFormatter::new().suppress_blank_empty(false);
        let diff = formatter.fmt_patch(&diffy::create_patch(&old, &new)).to_string();
        // The library's own two lines of heading do not quote names as git does.
        let hunks = diff.splitn(3, '\n').nth(2).filter(|hunks| !hunks.is_empty());
        patch.extend(hunks.map(|hunks| format!("--- {from}\n+++ {to}\n{hunks}")));
    }
    if std::io::stdout().is_terminal() {
        patch = patch.lines().map(|line| text::inert(&line.replace('\t', "    ")) + "\n").collect();
    }
    output.write(|out| out.write_all(patch.as_bytes()))
}

/// "Fixed 2 findings in 1 file."
pub fn summary(fixes: &Fixes, verb: &str) -> String {
    format!("{verb} {} in {}.", text::count(fixes.count, "finding"), text::count(fixes.files.len(), "file"))
}

/// git quotes a name with special characters as C does, and ends one that has a space with a tab.
fn patch_name(name: &str) -> String {
    let is_special = |c: char| c.is_ascii_control() || c == '"' || c == '\\';
    if name.contains(is_special) {
        let escape = |c: char| if is_special(c) { format!("\\{:03o}", u32::from(c)) } else { c.to_string() };
        format!("\"{}\"", name.chars().map(escape).collect::<String>())
    } else {
        format!("{name}{}", if name.contains(' ') { "\t" } else { "" })
    }
}
