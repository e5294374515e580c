//! What a launch template or a launch configuration gives its groups.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::number;
use crate::aws::ROOT_DEVICES;
use crate::dialects::terraform::eks_module;
use crate::dialects::terraform::provider::ALL_TAGS;
use crate::dialects::terraform::resource::Resource;
use crate::dialects::terraform::rules::read::{self, block_fields, nested};
use crate::dialects::terraform::value::Value;
use crate::group::{AwsGroup, Known, Tags, Text, UserData, Volume};
use crate::syntax::Field;

/// `image_size` is that of an Amazon Linux image, whose root is `/dev/xvda`.
pub fn settings(resource: &Resource, image_size: Option<i64>) -> AwsGroup {
    let config = resource.field();
    let blocks = |key| block_fields(config.child(key));
    let mapped = blocks("block_device_mappings").map(|mapping| {
        let device = mapping.child("device_name").str().unwrap_or_default();
        volume(mapping.child("ebs"), ROOT_DEVICES.contains(&device), image_size.filter(|_| device == "/dev/xvda"))
    });
    let root = blocks("root_block_device").map(|ebs| volume(ebs, true, image_size));
    let extra = blocks("ebs_block_device").map(|ebs| volume(ebs, false, None));
    let tags = blocks("tag_specifications").chain([config]).map(|holder| holder.child("tags"));
    AwsGroup {
        volumes: mapped.chain(root).chain(extra).collect(),
        tags: tags.chain([config.child(ALL_TAGS)]).map(Tags::of).collect(),
        user_data: user_data(resource),
        boot: super::boot::of(resource),
        hop_limit: number(nested(config, "metadata_options.http_put_response_hop_limit")).nonzero(),
        ..AwsGroup::default()
    }
}

fn volume(ebs: Field, is_root: bool, image_size: Option<i64>) -> Volume {
    let [size, iops, throughput] = ["volume_size", "iops", "throughput"].map(|key| number(nested(ebs, key)).nonzero());
    let image_size = image_size.filter(|_| nested(ebs, "snapshot_id").is_blank());
    Volume { kind: Known::text(nested(ebs, "volume_type")), size, iops, throughput, is_root, image_size }
}

fn user_data(resource: &Resource) -> Option<UserData> {
    let (data, is_encoded) = super::boot::user_data(resource)?;
    let span = read::key_span(&data);
    if let Some(text) = data.as_str() {
        // The provider sends a launch configuration's text as it stands if it is in Base64 already.
        let bytes = STANDARD.decode(text.trim()).ok().or_else(|| (!is_encoded).then(|| text.into()))?;
        let script = Text::at(span, String::from_utf8_lossy(&bytes));
        return Some(UserData { bytes: bytes.len(), ..UserData::of(span, vec![script]) });
    }
    let mut parts = eks_module::written_user_data(&data);
    let mut is_compressed = false;
    if let Some(source) = data.source().filter(|source| source.kind.ends_with("cloudinit_config")) {
        parts.extend(read::blocks(source, "part").iter().filter_map(|part| part.get("content")));
        is_compressed = source.get("gzip").and_then(|gzip| gzip.as_bool()) != Some(false);
    }
    let script = |part: &Value| Some(Text::at(read::key_span(part), part.as_str()?));
    let scripts: Vec<Text> = parts.iter().filter_map(script).collect();
    let data = UserData::of(scripts.iter().max_by_key(|script| script.value.len())?.span, scripts);
    Some(if is_compressed { UserData { bytes: 0, ..data } } else { data })
}
