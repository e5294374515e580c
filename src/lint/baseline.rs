//! `--only-new`: hiding the findings that the base has too.

use std::collections::HashMap;

use super::Finding;
use crate::source::Sources;

/// Matches by rule, object and field, never by line. Each old finding hides one new one.
pub fn hide_known(findings: &mut Vec<Finding>, known: &[Finding], sources: &Sources) {
    let mut remaining: HashMap<String, Vec<&str>> = HashMap::new();
    for finding in known {
        remaining.entry(finding.identity(sources)).or_default().push(sources.text(finding.span));
    }
    // Among the items of one list, those whose text is unchanged are the old ones.
    for needs_same_text in [true, false] {
        findings.retain(|finding| {
            let Some(texts) = remaining.get_mut(&finding.identity(sources)) else { return true };
            let position = texts.iter().rposition(|&text| !needs_same_text || text == sources.text(finding.span));
            position.map(|position| texts.swap_remove(position)).is_none()
        });
    }
}
