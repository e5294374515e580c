//! The functions that Helm adds, and the methods of its objects.

use ignore::overrides::OverrideBuilder;

use super::{Body, Call, Family, Function, Outcome, Stop, UNKNOWN, choosing, exactly, json, yaml};
use crate::syntax::gotemplate::RenderError;
use crate::syntax::gotemplate::value::{ANY, Data, Dict, Value};
use crate::text::code;

/// The item types that mark the maps that have methods.
pub const FILES: &str = "[]uint8";
pub const API_VERSIONS: &str = "APIVersion";

pub const FUNCTIONS: Family = &[
    ("tpl", Function { fewest: 2, most: 2, body: Body::Evaluate }),
    ("required", choosing(exactly(2, required))),
    ("toYaml mustToYaml", choosing(exactly(1, |call| yaml::encode(call, false)))),
    ("toYamlPretty", choosing(exactly(1, |call| yaml::encode(call, true)))),
    ("fromYaml", exactly(1, |call| shaped(yaml::decode(call)?, Data::dict([])))),
    ("fromYamlArray", exactly(1, |call| shaped(yaml::decode(call)?, Data::list(ANY, [])))),
    ("fromJson", exactly(1, |call| shaped(json::decode(call)?.ok_or(Stop::Unknown)?, Data::dict([])))),
    ("fromJsonArray", exactly(1, |call| shaped(json::decode(call)?.ok_or(Stop::Unknown)?, Data::list(ANY, [])))),
    // This one asks the cluster.
    ("lookup", UNKNOWN),
    ("toToml mustToToml fromToml", UNKNOWN),
    ("mustToDuration durationSeconds durationMilliseconds durationMicroseconds durationNanoseconds", UNKNOWN),
    ("durationMinutes durationHours durationDays durationWeeks durationRoundTo durationTruncateTo", UNKNOWN),
];

/// The receiver is a method's last argument.
pub fn method(receiver: &Data, name: &str) -> Option<Function> {
    let Data::Dict(dict) = receiver else { return None };
    Some(match (dict.item_type, name) {
        (FILES, "Get") => exactly(2, file),
        (FILES, "Lines") => exactly(2, lines),
        (FILES, "Glob") => exactly(2, glob),
        (FILES, "GetBytes" | "AsConfig" | "AsSecrets") => UNKNOWN,
        (API_VERSIONS, "Has") => exactly(2, has_api),
        _ => return None,
    })
}

fn required(call: &Call) -> Outcome {
    let value = call.value(1)?;
    if value.is_guess || !(matches!(value.data, Data::Nil | Data::Str(_)) && value.data.is_blank()) {
        return Ok(value.clone());
    }
    let reason = call.string(0).map(|reason| format!(": {}", code(reason))).unwrap_or_default();
    let subject = code(call.run.sources.text(call.argument(1)?.span));
    let error = RenderError::failed(call.span, format!("the chart requires {subject}, which has no value{reason}"));
    Err(error.help("set it in the values of this deployment").related(value.supplier, "it is blank here").into())
}

/// `value`, if it is of the kind of `empty`.
fn shaped(value: Value, empty: Data) -> Outcome {
    match value.data {
        Data::Nil => Ok(empty.into()),
        _ if value.data.go_kind() == empty.go_kind() => Ok(value),
        _ => Err(Stop::Unknown),
    }
}

fn file(call: &Call) -> Outcome {
    Ok(call.dict(1)?.get(call.string(0)?).unwrap_or(Data::from("").into()))
}

fn lines(call: &Call) -> Outcome {
    let Data::Str(content) = file(call)?.data else { return Err(Stop::Unknown) };
    call.give_strings(content.text.split_terminator('\n'))
}

fn glob(call: &Call) -> Outcome {
    let (pattern, files) = (call.string(0)?, call.dict(1)?.snapshot());
    // Helm's `**` crosses directories wherever it stands, and git's only between slashes.
    let pattern = pattern.replace("**.", "**/*.");
    let mut builder = OverrideBuilder::new("");
    let matcher = builder.add(&format!("/{pattern}")).and_then(|builder| builder.build()).map_err(|_| Stop::Unknown)?;
    call.spend(call.data(1)?.own_size() + 64 * pattern.len())?;
    let matching = files.into_iter().filter(|(name, _)| matcher.matched(&**name, false).is_whitelist());
    call.give(Data::Dict(Dict::new(FILES, matching)))
}

/// A cluster that runs Karpenter serves its v1 API and no earlier one. Of other APIs nothing is known.
fn has_api(call: &Call) -> Outcome {
    let mut parts = call.string(0)?.split('/');
    match parts.next() {
        Some("karpenter.sh" | "karpenter.k8s.aws") => call.give(parts.next() == Some("v1")),
        _ => Err(Stop::Unknown),
    }
}
