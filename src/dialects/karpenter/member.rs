//! A pool of any API version, with its class, as a [`Member`] of the fleet.

use std::collections::HashSet;

use compact_str::CompactString;

use super::catalogue::{CAPACITY_TYPE, Label};
use super::manifest::{AWS_GROUP, Manifest, Object};
use super::model::{Class, Pool};
use super::pairing::Fleet;
use super::requirement::Requirement;
use super::{describe, effects};
use crate::fleet::{Cloud, Disk, Entries, Member};
use crate::group::{Known, Text};
use crate::kubernetes::karpenter::AUTO_MODE_GROUP;
use crate::syntax::Field;
use crate::syntax::units::Quantity;

/// A pool that several branches of a template print is one pool.
pub fn pools(manifest: &Manifest) -> Vec<&Object> {
    let mut seen = HashSet::new();
    let objects = manifest.readings().flat_map(|reading| &reading.objects);
    objects.filter(|it| it.is_pool() && seen.insert((it.kind_name(), &it.written_name))).collect()
}

pub fn all(fleet: &Fleet) -> Vec<Member> {
    fleet.manifests.iter().flat_map(|manifest| pools(manifest)).map(|object| member(&fleet.pool(object))).collect()
}

fn member(pool: &Pool) -> Member {
    let spec = pool.spec();
    let is_provisioner = pool.object.kind_name() == "Provisioner";
    let (node, labels, limits) = match is_provisioner {
        true => (spec, spec.child("labels"), spec.get("limits.resources")),
        false => (pool.node_spec(), pool.labels(), spec.child("limits")),
    };
    let (requirements, taints, replicas) = (node.child("requirements"), node.child("taints"), spec.child("replicas"));
    let on = |key| requirements_on(key, labels, requirements);
    let (cloud, nodes) = (cloud(pool), limits.child("nodes"));
    // With no requirement, a Provisioner gets on-demand machines, and a pool with an EC2NodeClass prefers spot.
    let spot_by_default = if is_provisioner { Some(false) } else { pool.is_aws().then_some(true) };
    let spot = on(CAPACITY_TYPE).and_then(|found| match found.is_empty() {
        true => spot_by_default,
        false => Some(found.iter().all(|it| it.may_allow("spot"))),
    });
    let listed_taints = taints.is_known_in_full().then(|| taints.items().map(describe::taint).collect::<Vec<_>>());
    let member = Member {
        machine_types: on(Label::Type.key()).map_or(Known::Unknown, |found| machine_types(&found, requirements)),
        spot: Known::if_read(requirements, spot),
        min: Known::int(replicas).or(replicas.span(), 0),
        max: if replicas.is_absent() {
            Known::of(nodes, amount(nodes).map(|n| n as i64))
        } else {
            Known::int(replicas)
        },
        vcpu_limit: Known::of(limits.child("cpu"), amount(limits.child("cpu"))),
        memory_limit_gib: Known::of(limits.child("memory"), amount(limits.child("memory")).map(|n| n / describe::GIB)),
        labels: Entries::of_maps(&[], labels),
        taints: Known::if_read(taints, listed_taints),
        ..Member::new("karpenter", effects::id_of(pool), pool.object.name().span(), cloud)
    };
    let Some(class) = &pool.class else { return member };
    let tags = || Entries::of_maps(&[], class.spec().child("tags"));
    let public_ip = class.spec().child("associatePublicIPAddress");
    Member {
        image: image(class),
        tags: tags(),
        instance_tags: tags(),
        imdsv2: imdsv2(class),
        // Otherwise the subnet decides.
        public_ip: Known::if_read(public_ip, public_ip.bool()),
        volumes: volumes(class),
        ..member
    }
}

/// Before v1, a reference to a class could leave out its kind, and nearly every pool was on AWS.
fn cloud(pool: &Pool) -> Cloud {
    let part = |key| pool.class_ref().child(key).str();
    match (part("group"), part("kind")) {
        (Some(AWS_GROUP | AUTO_MODE_GROUP), _) | (_, Some("EC2NodeClass")) => Cloud::Aws,
        (_, Some("GCENodeClass")) => Cloud::Google,
        (None, None) => Cloud::Aws,
        _ => Cloud::Other,
    }
}

/// `None` if one cannot be read, or if there is none and a hole may add one.
fn requirements_on<'a>(key: &str, labels: Field<'a>, listed: Field<'a>) -> Option<Vec<Requirement<'a>>> {
    let all = labels.entries().map(Requirement::of_label).chain(Requirement::listed_in(listed));
    let found: Vec<_> = all.filter(|it| it.key == key).collect();
    let is_complete = listed.is_known_in_full() && listed.items().all(|item| item.child("key").text().is_some());
    (found.iter().all(|it| it.test.is_some()) && (is_complete || !found.is_empty())).then_some(found)
}

fn machine_types(found: &[Requirement], place: Field) -> Known<Vec<Text>> {
    let Some(list) = found.iter().find(|it| it.is_in()) else { return Known::Unset };
    let allowed = list.values.iter().filter(|(name, _)| found.iter().all(|it| it.may_allow(name)));
    Known::if_read(place, Some(allowed.map(|&(name, span)| Text::at(span, name)).collect::<Vec<_>>()))
}

/// In cores, bytes or nodes.
pub fn amount(limit: Field) -> Option<f64> {
    Some(Quantity::of(limit.node()?)?.amount)
}

/// What the only term names, or else the family.
fn image(class: &Class) -> Known<CompactString> {
    let terms = class.spec().child("amiSelectorTerms");
    let names = terms.items().flat_map(|term| ["alias", "id", "name", "ssmParameter"].map(|key| term.child(key)));
    match names.filter(|name| !name.is_absent()).collect::<Vec<_>>()[..] {
        _ if !terms.is_known_in_full() => Known::Unknown,
        [name] if terms.items().count() == 1 => Known::text(name),
        _ => Known::if_read(class.spec().child("amiFamily"), class.family()),
    }
}

fn imdsv2(class: &Class) -> Known<bool> {
    let options = class.spec().child("metadataOptions");
    let tokens = options.child("httpTokens");
    let is_off = options.child("httpEndpoint").str() == Some("disabled");
    let is_required = if is_off || tokens.is_absent() { Some(true) } else { tokens.str().map(|it| it == "required") };
    Known::if_read(tokens, is_required)
}

fn volumes(class: &Class) -> Known<Vec<Disk>> {
    let mappings = class.spec().child("blockDeviceMappings");
    if mappings.is_blank() {
        return Known::if_read(mappings, default_volumes(class, mappings));
    }
    let disk = |mapping: Field| {
        let encrypted = mapping.get("ebs.encrypted");
        // A volume that is made from an encrypted snapshot is encrypted too.
        let is_encrypted = encrypted.bool_or(false).filter(|&is| is || mapping.get("ebs.snapshotID").is_absent());
        let volume = describe::volume(mapping, class)?;
        let disk = Disk::of_volume(mapping.span(), volume, Known::if_read(encrypted, is_encrypted));
        Some(Disk { is_root: disk.is_root || describe::is_device(mapping, "/dev/xvda") == Some(true), ..disk })
    };
    let disks: Option<Vec<_>> = mappings.items().map(disk).collect();
    Known::if_read(mappings, disks.filter(|_| mappings.is_known_in_full()))
}

/// From Karpenter's `concepts/nodeclasses.md`. A custom image brings its own.
fn default_volumes(class: &Class, place: Field) -> Option<Vec<Disk>> {
    let sizes: &[i64] = match class.family()? {
        "AL2" | "AL2023" => &[20],
        "Bottlerocket" => &[4, 20],
        family if family.starts_with("Windows") => &[50],
        _ => return None,
    };
    let span = place.span();
    let disk = |(position, &size): (usize, &i64)| Disk {
        span,
        is_root: position == 0,
        kind: Known::Unset.or(span, "gp3"),
        size_gib: Known::Unset.or(span, size),
        encrypted: Known::Unset.or(span, true),
    };
    Some(sizes.iter().enumerate().map(disk).collect())
}
