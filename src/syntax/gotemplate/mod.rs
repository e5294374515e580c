//! Go's `text/template`, as `kops toolbox template` runs it. The output remembers where each byte was written.

mod assignments;
mod ast;
mod error;
mod evaluator;
mod expression;
mod format;
mod functions;
mod lexer;
mod limits;
mod literal;
mod parser;
mod pipeline;
mod printf;
#[cfg(test)]
mod tests;
mod value;
mod values;

use std::collections::HashMap;

pub use error::{RenderError, RenderErrorKind};
pub use values::Values;

use crate::source::{Draft, FileId, Sources};

/// What kOps calls the template that it renders.
const MAIN: &str = "mainTemplate";

/// Snippets are named by their file's base name. Of two with one name, the later counts.
pub fn render(template: FileId, snippets: &[FileId], values: &Values, sources: &Sources) -> Result<Draft, RenderError> {
    let name_of = |file: FileId| sources[file].path.file_name().unwrap_or_default().to_string_lossy();
    let latest: HashMap<_, _> = snippets.iter().map(|&file| (name_of(file), file)).collect();

    let mut templates = parser::parse(template, MAIN, sources)?;
    for &file in snippets.iter().filter(|&&file| latest.get(&name_of(file)) == Some(&file)) {
        for (name, definition) in parser::parse(file, &name_of(file), sources)? {
            if !definition.is_blank || !templates.contains_key(&name) {
                templates.insert(name, definition);
            }
        }
    }
    evaluator::run(&templates, template, values, sources)
}

/// The first fault that kOps would find before it looks at any value.
pub fn check_syntax(template: FileId, sources: &Sources) -> Option<RenderError> {
    parser::parse(template, MAIN, sources).err()
}
