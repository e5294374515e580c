//! Words for a mismatch: what was found, what was expected, and the likely remedy.

use super::{Mismatch, Shape, Type};
use crate::finding::{Finding, Fix};
use crate::source::Sources;
use crate::syntax::units::{self, Quantity};
use crate::syntax::{Node, Style, Value, placeholder};
use crate::text::{self, code};

impl Mismatch {
    /// Names the map that holds an unknown key.
    pub fn holder(&self, kind: &str) -> String {
        match self.shape.field_path() {
            "" => kind.to_owned(),
            path if self.shape.name.is_empty() => format!("an item of `{path}`"),
            path => code(path),
        }
    }
}

/// Correcting a key that was being dropped changes what is applied, so this is only a suggestion.
pub fn respelling(mismatch: &Mismatch, sources: &Sources) -> Option<Fix> {
    let (_, near) = mismatch.meant_key()?;
    let text = sources.text(mismatch.key_span).replace(mismatch.key.as_str(), near);
    Some(Fix::suggestion(format!("rename the key to `{near}`"), mismatch.key_span, text))
}

/// The remedy for an unknown key that is a misspelling, or that belongs elsewhere in `kind`.
pub fn misplaced_key(mismatch: &Mismatch, kind: &Shape) -> Option<String> {
    let Mismatch { shape: parent, key, .. } = mismatch;
    if let Some((_, near)) = mismatch.meant_key() {
        return Some(format!("did you mean `{near}`?"));
    }
    let is_taint = ["key", "value", "effect"].iter().all(|name| parent.child(name).is_some());
    if is_taint && ["operator", "tolerationSeconds"].contains(&key.as_str()) {
        return Some("remove it: it belongs to a pod's toleration, not to a taint".to_owned());
    }
    let mut homes = Vec::new();
    kind.find_named(key, &mut homes);
    let steps = |home: &Shape| {
        let depth = home.path.matches('.').count();
        let shared = home.path.split('.').take(depth).zip(parent.path.split('.')).take_while(|(a, b)| a == b).count();
        depth + parent.path.split('.').count() - 2 * shared
    };
    homes.retain(|home| home.value_type.accepts(&mismatch.value));
    // A common word such as `type` is a field in many places; only one straight above or below is a fair guess.
    if homes.len() > 1 {
        let holder = |home: &Shape| home.path.rsplit_once('.').map_or("", |(holder, _)| holder);
        homes.retain(|home| {
            steps(home) <= 2 && (home.path.starts_with(parent.path) || parent.path.starts_with(holder(home)))
        });
    }
    let closest = homes.iter().map(|home| steps(home)).min()?;
    homes.retain(|home| steps(home) == closest);
    (homes.len() <= 2)
        .then(|| format!("did you mean {}?", text::list(homes.iter().map(|home| code(home.field_path())), "or")))
}

pub fn wrong_type(mismatch: &Mismatch, sources: &Sources) -> Finding {
    let Mismatch { shape, key, key_span, value, .. } = mismatch;
    let subject = if shape.path.ends_with(']') { format!("each item of {}", code(key)) } else { code(key) };
    let span = if value.is_collection() && !shape.path.ends_with(']') { *key_span } else { value.span };
    let written = &placeholder::as_written(value.span, sources);
    let label = match (&value.value, shape.value_type) {
        (Value::Str(_), Type::Duration | Type::Quantity | Type::Time) => {
            format!("not {}", name(shape.value_type))
        }
        (Value::Int(_), Type::Int { min, max }) => format!("outside {min} to {max}"),
        (Value::Float(_), Type::Int { .. } | Type::IntOrString) => "not a whole number in range".to_owned(),
        (Value::Bool(read), _) => format!("YAML reads this as the boolean {read}"),
        _ => format!("this is {}", value.type_name()),
    };
    Finding::error(span, format!("{subject} must be {}", name(shape.value_type)))
        .label(label)
        .help(remedy(mismatch, written))
        .fix(requoting(shape.value_type, value, sources))
}

/// Adds or removes quotes, where that alone gives the wanted type and leaves the text as it reads.
pub fn requoting(wanted: Type, value: &Node, sources: &Sources) -> Option<Fix> {
    // An alias may need the value as it is.
    let has_anchor = sources.before(value.span).trim_end().rsplit([' ', '[', '{', ',']).next()?.starts_with('&');
    let fits = |plain| wanted.accepts(&Node::new(plain, value.span));
    match (value.style, &value.value) {
        _ if has_anchor => None,
        (Style::Plain, Value::Bool(_) | Value::Int(_) | Value::Float(_)) if wanted == Type::String => {
            Some(Fix::safe("quote the value", value.span, format!("\"{}\"", sources.text(value.span))))
        }
        (Style::Quoted, Value::Str(text)) => {
            let integer = text.parse().ok().filter(|number: &i64| number.to_string() == *text).map(Value::Int);
            let plain = integer.or(text.parse().ok().map(Value::Bool))?;
            fits(plain).then(|| Fix::safe("remove the quotes", value.span, text.as_str()))
        }
        _ => None,
    }
}

fn name(value_type: Type) -> &'static str {
    match value_type {
        Type::Object | Type::Map => "a map",
        Type::List => "a list",
        Type::String => "a string",
        Type::Bool => "a boolean",
        Type::Int { .. } => "an integer",
        Type::Float => "a number",
        Type::Duration => "a duration",
        Type::Quantity => "a quantity",
        Type::IntOrString => "an integer or a string",
        Type::Time => "a time",
        Type::Any => "a value",
    }
}

fn remedy(mismatch: &Mismatch, written: &str) -> String {
    let value = &mismatch.value;
    let content = value.as_str().unwrap_or(written);
    match mismatch.shape.value_type {
        Type::String if !value.is_collection() && value.style == Style::Plain => {
            format!("quote it: {}", code(&format!("\"{written}\"")))
        }
        Type::String => "write it as one quoted string".to_owned(),
        Type::Int { .. } if value.as_str().is_some() && content.parse::<i64>().is_ok() => {
            format!("remove the quotes: {}", code(content))
        }
        Type::Int { .. } | Type::Float => "write a bare number, with no quotes or unit".to_owned(),
        Type::IntOrString => "write a whole number, or a percentage such as `25%`".to_owned(),
        Type::Bool => "write `true` or `false`, without quotes".to_owned(),
        Type::Duration => duration_remedy(content),
        Type::Quantity => quantity_remedy(content),
        Type::Time => "write a time such as `2024-03-01T10:00:00Z`, or remove the field".to_owned(),
        Type::List if !value.is_collection() => format!("write {}", code(&format!("[{written}]"))),
        Type::List => "start each item with `- `".to_owned(),
        Type::Object | Type::Map | Type::Any => match mismatch.shape.child(content) {
            Some(child) if !child.name.is_empty() => {
                format!("write `{}: {{}}` on the next line, indented", child.name)
            }
            _ => "write `key: value` pairs, indented and without `- `".to_owned(),
        },
    }
}

fn duration_remedy(content: &str) -> String {
    let (number, unit) = units::split_number(content);
    match (number.parse::<f64>(), unit.trim()) {
        (Ok(days), "d" | "day" | "days") => {
            format!("the largest unit is the hour: write `{}h`", days * 24.0)
        }
        (Ok(_), "") => format!("add a unit, as in `{number}s`"),
        _ => "write a number and a unit (`ms`, `s`, `m` or `h`) with no space, as in `1h30m`".to_owned(),
    }
}

fn quantity_remedy(content: &str) -> String {
    let (number, unit) = units::split_number(content.trim());
    let meant = match unit.trim().to_ascii_lowercase().trim_end_matches('b') {
        "k" => "k",
        "m" if unit.contains(['M', 'b']) => "M",
        "g" => "G",
        "t" => "T",
        "ki" => "Ki",
        "mi" => "Mi",
        "gi" => "Gi",
        "ti" => "Ti",
        _ => "?",
    };
    match format!("{number}{meant}") {
        corrected if Quantity::parse(&corrected).is_some() => {
            format!("did you mean {}?", code(&corrected))
        }
        _ => "write a number with an optional suffix, as in `500m`, `4G` or `4Gi`".to_owned(),
    }
}

#[test]
fn a_key_inside_its_own_map_is_sent_one_level_up() {
    let text = "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata: {name: a}\n\
                spec: {role: Node, rollingUpdate: {rollingUpdate: {maxSurge: 1}}}\n";
    let findings = crate::check_text(&[("a.yaml", text)]);
    let help = findings.iter().find(|finding| finding.rule == "kops/unknown-field").and_then(|f| f.help.as_deref());
    assert!(help.is_some_and(|help| help.contains("`spec.rollingUpdate`")), "{findings:?}");
}
