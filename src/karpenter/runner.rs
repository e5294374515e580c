//! Runs the rules.

use super::manifest::{Kind, Manifest, Object};
use super::model::Class;
use super::pairing::Fleet;
use super::rules::{self, Check, Context};
use crate::lint::{Analysis, Finding};
use crate::source::Unchecked;
use crate::syntax::placeholder;

pub fn check_manifest<'a>(manifest: &'a Manifest, fleet: &'a Fleet<'a>) -> Analysis {
    let sources = fleet.sources;
    let cx = Context { sources, fleet };
    let mut analysis =
        Analysis { findings: findings(manifest, &cx), comments: manifest.comments.clone(), ..Analysis::default() };
    for (text, branch) in &manifest.branches {
        let is_own = |finding: &Finding| placeholder::comes_from(finding.span, *text, sources);
        analysis.findings.extend(findings(branch, &cx).into_iter().filter(is_own));
        analysis.comments.extend(&branch.comments);
    }
    let limits = manifest.syntax_errors.iter().filter(|error| error.is_limit).map(|error| error.message.as_str());
    let unread = "part of this template cannot be read without its values; check the rendered manifest";
    for reason in limits.chain(manifest.is_partial.then_some(unread)) {
        analysis.unchecked.push(Unchecked { path: sources[manifest.file].path.clone(), reason: reason.to_owned() });
    }
    let is_unread = manifest.objects.is_empty() && manifest.syntax_errors.is_empty();
    analysis.files.extend((!is_unread).then_some(manifest.file));
    analysis
}

fn findings<'a>(manifest: &'a Manifest, cx: &Context<'a>) -> Vec<Finding> {
    let mut all = Vec::new();
    for rule in rules::all() {
        if let Check::File(check) = rule.check {
            let mut found = Vec::new();
            check(manifest, cx, &mut found);
            all.extend(found.into_iter().map(|finding| finding.of_rule(rule.page.id)));
        }
    }
    for object in &manifest.objects {
        let pool = (object.kind == Some(Kind::Pool)).then(|| cx.fleet.pool(object));
        let class = (object.kind == Some(Kind::Class)).then_some(Class { object });
        for rule in rules::all() {
            let mut found = Vec::new();
            match (&rule.check, &pool, &class) {
                (Check::Object(check), ..) => check(object, cx, &mut found),
                (Check::Pool(check), Some(pool), _) => check(pool, cx, &mut found),
                (Check::Class(check), _, Some(class)) => check(class, cx, &mut found),
                _ => {}
            }
            all.extend(found.into_iter().map(|finding| locate(finding, object).of_rule(rule.page.id)));
        }
    }
    all
}

/// Names the object and the field that the finding underlines.
fn locate(finding: Finding, object: &Object) -> Finding {
    Finding { object: object.title(), field: object.root.path_to(finding.span), ..finding }
}
