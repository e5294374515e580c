//! Base64, URL escapes and hashes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::{Call, Family, Outcome, Stop, at_least, exactly, strings};

pub const FUNCTIONS: Family = &[
    ("b64enc", exactly(1, |call| call.give(STANDARD.encode(call.string(0)?)))),
    ("b64dec", exactly(1, decode)),
    ("sha1sum", exactly(1, hash::<Sha1>)),
    ("sha256sum", exactly(1, hash::<Sha256>)),
    ("sha512sum", exactly(1, hash::<Sha512>)),
    ("urlquery", at_least(0, escape_query)),
];

/// Bad input, for which Sprig returns the text of Go's error, is left unknown.
fn decode(call: &Call) -> Outcome {
    let bytes = STANDARD.decode(call.string(0)?.replace(['\r', '\n'], "")).ok();
    call.give(bytes.and_then(|bytes| String::from_utf8(bytes).ok()).ok_or(Stop::Unknown)?)
}

fn hash<D: Digest>(call: &Call) -> Outcome {
    call.give(String::from_iter(D::digest(call.string(0)?).iter().map(|byte| format!("{byte:02x}"))))
}

fn escape_query(call: &Call) -> Outcome {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    call.give(utf8_percent_encode(&strings::print(call)?, ESCAPED).to_string().replace(' ', "+"))
}
