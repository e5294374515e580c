//! Terraform's built-in functions. Those that need more than their arguments' values (`try`, `can`, and the ones
//! that read files) are in the evaluator.

mod arguments;
mod conversions;
mod encodings;
mod format;
mod hashes;
mod lists;
mod maps;
mod networks;
mod numbers;
mod patterns;
mod sets;
mod strings;
mod tables;
#[cfg(test)]
mod tests;
mod times;

use arguments::{Call, Outcome, Stop};
pub use conversions::stringify;
pub use maps::known_key;
use md5::Md5;
use sha1::Sha1;
use sha2::{Sha256, Sha512};
use unicode_segmentation::UnicodeSegmentation;

use super::value::{Symbol, Value};
use crate::source::Span;

/// Terraform would stop with an error here. `try` and `can` catch it.
pub struct Failure;

pub type Evaluated = Result<Value, Failure>;

/// Different arguments give these a different result.
const INJECTIVE: &[&str] = &[
    "base64encode",
    "base64gzip",
    "base64sha256",
    "base64sha512",
    "format",
    "join",
    "jsonencode",
    "md5",
    "sha1",
    "sha256",
    "sha512",
    "textencodebase64",
    "urlencode",
    "uuidv5",
    "yamlencode",
];

/// These give a new result at every run.
const VOLATILE: &[&str] = &["bcrypt", "plantimestamp", "timestamp", "uuid"];

/// `span` is the whole call.
pub fn call(name: &str, arguments: Vec<Value>, span: Span) -> Evaluated {
    let name = name.strip_prefix("core::").unwrap_or(name);
    match apply(&Call { name, arguments: &arguments, span }) {
        Ok(value) => Ok(value),
        Err(Stop::Invalid) => Err(Failure),
        Err(Stop::Unknown) => {
            let symbol = Symbol::new(name, arguments);
            let symbol = if VOLATILE.contains(&name) { symbol.pending(true) } else { symbol };
            Ok(if INJECTIVE.contains(&name) { symbol.injective() } else { symbol }.at(span))
        }
    }
}

fn apply(call: &Call) -> Outcome {
    match call.name {
        "keys" => maps::keys(call),
        "lookup" => maps::lookup(call),
        "map" => maps::from_pairs(call),
        "merge" => maps::merge(call),
        "matchkeys" => tables::matchkeys(call),
        "transpose" => tables::transpose(call),
        "values" => maps::values(call),
        "zipmap" => maps::zipmap(call),

        "alltrue" => lists::quantify(call, false),
        "anytrue" => lists::quantify(call, true),
        "chunklist" => lists::chunklist(call),
        "coalesce" => lists::coalesce(call),
        "coalescelist" => lists::coalescelist(call),
        "compact" => lists::compact(call),
        "concat" => lists::concat(call),
        "element" => lists::element(call),
        "flatten" => lists::flatten(call),
        "length" => lists::length(call),
        "list" => Ok(call.list(call.arguments.iter().cloned())),
        "one" => lists::one(call),
        "reverse" => Ok(call.list(call.items(0)?.into_iter().rev())),
        "slice" => lists::slice(call),
        "sort" => lists::sort(call),

        "contains" => sets::contains(call),
        "distinct" => sets::distinct(call),
        "index" => sets::index(call),
        "setintersection" => sets::filter(call, true),
        "setproduct" => sets::product(call),
        "setsubtract" => sets::filter(call, false),
        "setunion" => sets::union(call),

        "abs" => call.computed_number(call.number(0)?.abs()),
        "ceil" => call.computed_number(call.number(0)?.ceil()),
        "floor" => call.computed_number(call.number(0)?.floor()),
        "log" => call.computed_number(call.number(0)?.ln() / call.number(1)?.ln()),
        "max" => numbers::extreme(call, f64::max),
        "min" => numbers::extreme(call, f64::min),
        "parseint" => numbers::parseint(call),
        "pow" => call.computed_number(call.number(0)?.powf(call.number(1)?)),
        "range" => numbers::range(call),
        "signum" => call.computed_number(call.int(0)?.signum() as f64),
        "sum" => numbers::sum(call),

        // What came from a file is hidden like a secret, so only "no" is certain.
        "issensitive" if call.argument(0)?.is_known() && !call.argument(0)?.is_sensitive => call.computed_bool(false),
        // What was once sensitive is still not printed.
        "nonsensitive" => call.argument(0).cloned(),
        "sensitive" => Ok(call.argument(0)?.clone().sensitive_if(true)),
        "tobool" | "tolist" | "tomap" | "tonumber" | "toset" | "tostring" => conversions::convert(call),

        "basename" => call.computed_text(strings::basename(&call.text(0)?)),
        "chomp" => call.computed_text(call.text(0)?.trim_end_matches(['\r', '\n'])),
        "dirname" => call.computed_text(&strings::dirname(&call.text(0)?)),
        "endswith" => call.computed_bool(call.text(0)?.ends_with(&*call.text(1)?)),
        "format" => format::format(call),
        "formatlist" => format::formatlist(call),
        "indent" => strings::indent(call),
        "join" => strings::join(call),
        "lower" => call.computed_text(&strings::recase(&call.text(0)?, char::to_lowercase)),
        "regex" => patterns::regex(call),
        "regexall" => patterns::regexall(call),
        "replace" => patterns::replace(call),
        "split" => strings::split(call),
        "startswith" => call.computed_bool(call.text(0)?.starts_with(&*call.text(1)?)),
        "strcontains" => call.computed_bool(call.text(0)?.contains(&*call.text(1)?)),
        "strrev" => call.computed_text(&String::from_iter(call.text(0)?.graphemes(true).rev())),
        "substr" => strings::substr(call),
        "title" => call.computed_text(&strings::title(&call.text(0)?)),
        "trim" | "trimprefix" | "trimsuffix" => strings::trim(call),
        "trimspace" => call.computed_text(call.text(0)?.trim()),
        "upper" => call.computed_text(&strings::recase(&call.text(0)?, char::to_uppercase)),

        "base64decode" => encodings::base64decode(call),
        "base64encode" => encodings::base64encode(call),
        "csvdecode" => encodings::csvdecode(call),
        "jsondecode" => encodings::jsondecode(call),
        "jsonencode" => call.computed_text(&encodings::json(call.argument(0)?)?),
        "textdecodebase64" => encodings::textdecodebase64(call),
        "textencodebase64" => encodings::textencodebase64(call),
        "urlencode" => encodings::urlencode(call),
        "yamldecode" => encodings::yamldecode(call),
        "yamlencode" => encodings::yamlencode(call),

        "base64sha256" => hashes::base64::<Sha256>(call),
        "base64sha512" => hashes::base64::<Sha512>(call),
        "md5" => hashes::hex::<Md5>(call),
        "sha1" => hashes::hex::<Sha1>(call),
        "sha256" => hashes::hex::<Sha256>(call),
        "sha512" => hashes::hex::<Sha512>(call),
        "uuidv5" => hashes::uuidv5(call),

        "formatdate" => times::formatdate(call),
        "timeadd" => times::timeadd(call),
        "timecmp" => times::timecmp(call),

        "cidrnetmask" => networks::cidrnetmask(call),
        "cidrsubnets" => networks::cidrsubnets(call),
        "cidrhost" => networks::cidrhost(call),
        "cidrsubnet" => networks::cidrsubnet(call),
        _ => Err(Stop::Unknown),
    }
}
