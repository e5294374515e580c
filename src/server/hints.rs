//! Inlay hints: what each edited line does to the running nodes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::editor::View;
use super::positions::Range;
use crate::finding::GroupId;
use crate::impact::{Effect, Impact, Nodes};
use crate::text;

type Groups<'a> = BTreeMap<&'a GroupId, &'a Impact>;

pub fn within(view: &View, asked: Range) -> Value {
    let mut lines = BTreeMap::<u32, BTreeMap<Reverse<Effect>, Groups>>::new();
    for impact in &view.checked.outcome.impacts {
        for cause in impact.causes.iter().filter(|cause| view.is_current(cause.span)) {
            let Some(Range { start, .. }) = view.range(cause.span) else { continue };
            if (asked.start.line..=asked.end.line).contains(&start.line) {
                lines
                    .entry(start.line)
                    .or_default()
                    .entry(Reverse(cause.effect))
                    .or_default()
                    .insert(&impact.id, impact);
            }
        }
    }
    let hints = lines.iter().map(|(&line, effects)| {
        let label: Vec<_> = effects.iter().map(|(effect, groups)| describe(effect.0, groups)).collect();
        let position = view.editor.encoding.position(view.file, view.file.line_range(line as usize + 1).end);
        json!({"position": position, "label": label.join("; "), "paddingLeft": true})
    });
    hints.collect()
}

/// "replaces between 3 and 9 nodes in prod".
fn describe(effect: Effect, groups: &Groups) -> String {
    let count = text::count(groups.len(), "group");
    let nodes = Nodes::total(groups.values().copied()).map_or_else(|| format!("the nodes of {count}"), Nodes::counted);
    let what = match effect {
        Effect::Destroy => format!("removes {nodes}"),
        Effect::Replace => format!("replaces {nodes}"),
        Effect::Roll => format!("rolls {nodes}"),
        Effect::Unknown => format!("has an unknown effect on {count}"),
        Effect::Ignored => format!("is never applied to {count}"),
        Effect::Create => format!("creates {count}"),
        Effect::InPlace | Effect::None => format!("keeps the nodes of {count}"),
    };
    let places = groups.keys().map(|id| id.environment.as_ref().unwrap_or(&id.cluster)).filter(|it| !it.is_empty());
    match text::distinct(places.map(|place| text::one_line(place))) {
        places if places.is_empty() => what,
        places => format!("{what} in {}", text::first_of(places, 2, "more")),
    }
}
