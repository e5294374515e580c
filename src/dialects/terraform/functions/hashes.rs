//! Hashes, and the identifiers that are made from them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha1::{Digest, Sha1};
use uuid::{Builder, Uuid};

use super::arguments::{Call, Outcome, Stop};

pub fn hex<D: Digest>(call: &Call) -> Outcome {
    call.computed_text(&String::from_iter(D::digest(call.text(0)?).iter().map(|byte| format!("{byte:02x}"))))
}

pub fn base64<D: Digest>(call: &Call) -> Outcome {
    call.computed_text(&BASE64_STANDARD.encode(D::digest(call.text(0)?)))
}

pub fn uuidv5(call: &Call) -> Outcome {
    let namespace = match &*call.text(0)? {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        other => other.parse().map_err(|_| Stop::Invalid)?,
    };
    let hash = Sha1::new().chain_update(namespace).chain_update(call.text(1)?).finalize();
    call.computed_text(&Builder::from_sha1_bytes(std::array::from_fn(|at| hash[at])).into_uuid().to_string())
}
