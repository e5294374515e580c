//! Compares values as Karpenter's hash does, and tells a sure change from one that rests on a template's values.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::impact::{Cause, Change, Effect};
use crate::source::{HOLE, PieceKind, Sources};
use crate::syntax::units::{self, Quantity};
use crate::syntax::{Field, Value};

/// The CRDs' defaults, by key.
const DEFAULTS: [(&str, &str); 8] = [
    ("expireAfter", "2592000s"),
    ("consolidateAfter", "0s"),
    ("consolidationPolicy", "\"WhenEmptyOrUnderutilized\""),
    ("budgets", "[{\"nodes\":\"10%\"}]"),
    ("httpEndpoint", "\"enabled\""),
    ("httpProtocolIPv6", "\"disabled\""),
    ("httpPutResponseHopLimit", "1"),
    ("httpTokens", "\"required\""),
];

const DURATIONS: [&str; 4] = ["expireAfter", "terminationGracePeriod", "consolidateAfter", "evictionSoftGracePeriod"];

/// The fields whose keys are the user's own, and so mean nothing here.
const FREE_MAPS: [&str; 3] = ["labels", "annotations", "tags"];

static HOLE_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("{HOLE}[0-9a-f]{{8}}")).expect("the pattern is valid"));

/// A text that is equal for equal values: lists are sets, and durations and sizes count by amount.
pub fn canonical(key: &str, field: Field) -> String {
    let Some(node) = field.node() else {
        return match DEFAULTS.iter().find(|(own, _)| *own == key) {
            _ if field.is_unknown() => format!("{:?}", field.hole().map(|hole| hole.style)),
            Some((_, default)) => (*default).to_owned(),
            None => String::new(),
        };
    };
    let sorted = |mut parts: Vec<String>| {
        parts.sort_unstable();
        parts.join(",")
    };
    match &node.value {
        Value::List(_) => format!("[{}]", sorted(field.items().map(|item| canonical("", item)).collect())),
        Value::Map(_) => {
            let entries = field.entries().chain(field.hole_entries());
            let entries = entries.map(|entry| (entry.key(), canonical(meaning(key, entry.key()), entry)));
            // A hole on a line of its own is a key with no value.
            let entries = entries
                .filter(|(key, value)| !value.is_empty() || key.starts_with(HOLE))
                .map(|(key, value)| format!("{key:?}:{value}"));
            format!("{{{}}}", sorted(entries.collect()))
        }
        Value::Bool(false) if key == "rootVolume" => String::new(),
        Value::Str(text) => {
            let seconds = units::duration_seconds(text).filter(|_| DURATIONS.contains(&key));
            let bytes = Quantity::parse(text).filter(|_| key == "volumeSize").map(|size| size.amount.to_string());
            seconds.map(|seconds| format!("{seconds}s")).or(bytes).unwrap_or_else(|| format!("{text:?}"))
        }
        other => node.as_int().map_or_else(|| format!("{other:?}"), |number| number.to_string()),
    }
}

/// The key that says how to compare the value under `key` of the map `holder`.
fn meaning<'a>(holder: &'a str, key: &'a str) -> &'a str {
    if FREE_MAPS.contains(&holder) || DURATIONS.contains(&holder) { holder } else { key }
}

/// Whether the change is more than another way to write the same.
pub fn is_real(change: &Change) -> bool {
    let key = change.path.iter().fold("", |holder, key| meaning(holder, key));
    let is_defaulted = matches!(key, "metadataOptions" | "metadata") && is_emptiness(change);
    !is_defaulted && canonical(key, change.before) != canonical(key, change.after)
}

/// Whether an empty list or map comes or goes.
fn is_emptiness(change: &Change) -> bool {
    [change.before, change.after].iter().all(|side| side.is_blank() && side.str().is_none())
}

/// The cause for a field that Karpenter hashes.
pub fn hashed(change: &Change, sources: &Sources) -> Cause {
    if is_emptiness(change) {
        return possibly(
            change,
            "Karpenter may treat an empty value as different from an absent one, and mark the nodes as drifted",
        );
    }
    if rests_on_holes(change, sources) {
        return possibly(change, ON_VALUES);
    }
    cause(change, Effect::Roll)
}

pub const ON_VALUES: &str = "the nodes drift if the value differs, which iglint cannot see";

pub fn possibly(change: &Change, reason: &str) -> Cause {
    cause(change, Effect::Unknown).because(reason)
}

pub fn cause(change: &Change, effect: Effect) -> Cause {
    // A whole `spec` may hold user data too.
    let is_secret = matches!(change.path.as_slice(), [] | ["userData"]);
    if is_secret { change.hidden_cause("spec", effect) } else { change.cause("spec", effect) }
}

/// Whether the two sides may be equal for some values. A change is sure only if the same holes have other text around them.
pub fn rests_on_holes(change: &Change, sources: &Sources) -> bool {
    let parts = |field: Field| {
        let Some(node) = field.node().or(field.hole()) else { return field.is_absent().then(Default::default) };
        let text = sources.text(node.span);
        let tags = sources.pieces(node.span).iter().filter(|piece| piece.kind == PieceKind::Hole);
        // A tag that is written the same has another name once a block around it, or a variable in it, is edited.
        let names = HOLE_NAME.find_iter(text).map(|name| name.as_str());
        let holes: BTreeSet<&str> = tags.map(|piece| sources.text(piece.source)).chain(names).collect();
        let around = HOLE_NAME.replace_all(text, HOLE.to_string());
        let is_block = text.starts_with(['|', '>']) || text.contains('\n') && field.hole().is_some();
        Some((holes, if is_block { around.into_owned() } else { around.replace(['"', '\''], "") }))
    };
    let Some(((old_holes, old_text), (holes, text))) = parts(change.before).zip(parts(change.after)) else {
        return true;
    };
    old_holes != holes || !holes.is_empty() && old_text == text
}
