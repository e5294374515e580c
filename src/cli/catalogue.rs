//! `iglint explain` and `iglint rules`.

use super::Output;
use super::args::ListFormat;
use crate::error::Fatal;
use crate::lint;
use crate::text::code;

pub fn explain(id: &str, output: &Output) -> Result<(), Fatal> {
    let unknown = || Fatal::new(format!("there is no rule {}", code(id))).help(lint::unknown_rule_help(id));
    let page = lint::find_page(id).ok_or_else(unknown)?;
    output.write(|out| out.write_all(page.text.as_bytes()))
}

pub fn list(format: ListFormat, output: &Output) -> Result<(), Fatal> {
    let pages = lint::all_pages();
    output.write(|out| match format {
        ListFormat::Pretty => {
            let width = pages.iter().map(|page| page.id.len()).max().unwrap_or(0);
            pages.iter().try_for_each(|page| writeln!(out, "{:width$}  {:7}  {}", page.id, page.severity(), page.summary()))
        }
        ListFormat::Json => {
            let describe = |page: &lint::Page| {
                serde_json::json!({"id": page.id, "severity": page.severity(), "summary": page.summary()})
            };
            let rules: Vec<_> = pages.iter().map(describe).collect();
            writeln!(out, "{:#}", serde_json::json!({"version": 1, "rules": rules}))
        }
    })
}
