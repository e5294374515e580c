//! Rules as SARIF describes them.

use super::model::{Configuration, Help, Level, Message, Rule};
use crate::lint::{Finding, Page, Severity};
use crate::report::markup::escape;
use crate::text::inert;

/// Code scanning's limit, in characters.
const LONGEST_DESCRIPTION: usize = 1024;

pub fn level(severity: Severity) -> Level {
    match severity {
        Severity::Error => Level::Error,
        Severity::Warning => Level::Warning,
        Severity::Advice => Level::Note,
    }
}

pub fn from_page(page: &Page) -> Rule {
    let why = page.text.split("\n\n").skip_while(|paragraph| *paragraph != "## Why").nth(1);
    let why = why.map(|why| why.replace('\n', " ")).filter(|why| why.chars().count() <= LONGEST_DESCRIPTION);
    Rule {
        id: page.id.to_owned(),
        short_description: description(page.summary()),
        full_description: description(why.as_deref().unwrap_or(page.summary())),
        help: Help { text: page.text.to_owned(), markdown: page.text.to_owned() },
        default_configuration: Configuration { level: level(page.severity()) },
    }
}

/// For a rule that has no page, such as a user's policy.
pub fn from_finding(finding: &Finding) -> Rule {
    let help = inert(finding.help.as_deref().unwrap_or(&finding.message));
    Rule {
        id: finding.rule.to_string(),
        short_description: description(&finding.message),
        full_description: description(&finding.message),
        help: Help { markdown: escape(&help), text: help },
        default_configuration: Configuration { level: level(finding.severity) },
    }
}

fn description(text: &str) -> Message {
    Message { text: inert(text).chars().take(LONGEST_DESCRIPTION).collect() }
}
