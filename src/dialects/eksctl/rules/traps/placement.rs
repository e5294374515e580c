//! Groups whose zones or subnets the cluster does not have.

use super::LATE;
use crate::aws::{is_region, region_of_zone};
use crate::dialects::eksctl::rules::prelude::*;

/// The regions that have more zones than eksctl draws.
const LARGE_REGIONS: [&str; 3] = ["us-east-1", "us-west-2", "ap-northeast-2"];
const MOST_LABELS: usize = 8;
/// All that a file needs in order to add groups to a cluster that exists.
const GROUP_FILE_KEYS: [&str; 5] = ["apiVersion", "kind", "metadata", "nodeGroups", "managedNodeGroups"];

/// The map of `vpc.subnets` that the group uses, then the other one.
fn subnet_maps<'a>(group: &Group, cluster: &Cluster<'a>) -> Option<(Field<'a>, Field<'a>)> {
    let (public, private) = (cluster.get("vpc.subnets.public"), cluster.get("vpc.subnets.private"));
    let is_private = group.is_on("privateNetworking")?;
    // eksctl itself refuses a public group in a private cluster.
    let is_refused = !is_private && cluster.is_on("privateCluster.enabled") != Some(false);
    let is_in_region =
        cluster.get("outpost").is_absent() && group.get("outpostARN").is_blank() && group.get("localZones").is_blank();
    (is_in_region && !is_refused).then_some(if is_private { (private, public) } else { (public, private) })
}

pub fn without_subnets(group: &Group, cluster: &Cluster, out: &mut Vec<Finding>) {
    let Some((own, other)) = subnet_maps(group, cluster) else { return };
    let (switch, named) = (group.get("privateNetworking"), group.get("subnets"));
    let is_private = switch.bool() == Some(true);
    if named.is_blank() && own.is_blank() && other.entries().next().is_some() {
        let kind = if is_private { "private" } else { "public" };
        let span = if switch.is_set() { switch.span() } else { group.span() };
        out.push(
            Finding::error(span, format!("this group needs {kind} subnets, and `vpc.subnets` has none"))
                .related(other.key_span(), format!("only {} subnets are given", other.key()))
                .note(if is_private && !group.is_managed { "eksctl refuses to create the cluster" } else { LATE })
                .help(format!("set `privateNetworking: {}`, or add `vpc.subnets.{kind}`", !is_private)),
        );
    }
    if is_private || !own.is_known_in_full() {
        return;
    }
    for item in named.items() {
        let Some(name) = item.text() else { continue };
        let is_named = |subnet: &Field| subnet.key() == name || subnet.child("id").str() == Some(name);
        if let Some(subnet) = other.entries().find(is_named).filter(|_| !own.entries().any(|s| is_named(&s))) {
            return out.push(
                Finding::error(item.span(), format!("the subnet {} is private, and the group is not", code(name)))
                    .related(subnet.key_span(), "listed as private")
                    .note(LATE)
                    .help("set `privateNetworking: true` on the group"),
            );
        }
    }
}

pub fn zone_without_subnet(cluster: &Cluster, out: &mut Vec<Finding>) {
    // With a zone of another region, the lists cannot be compared with each other.
    if let Some(finding) = outside_region(cluster) {
        return out.push(finding);
    }
    let mut pinned = Vec::new();
    for group in &cluster.groups {
        let wanted = group.get("availabilityZones");
        let Some((subnets, _)) = subnet_maps(group, cluster).filter(|_| wanted.items().next().is_some()) else {
            continue;
        };
        let before = out.len();
        if let Some((place, zones)) = cluster_zones(cluster, subnets) {
            out.extend(wanted.items().filter_map(|item| missing_zone(item, place, &zones)));
        }
        pinned.extend((out.len() == before).then_some(wanted));
    }
    out.extend(drawn_at_random(&pinned, cluster));
}

/// One finding for all such zones, since the usual cause is a file copied from another region.
fn outside_region(cluster: &Cluster) -> Option<Finding> {
    let region = cluster.region().filter(|region| is_region(region))?;
    let of_cluster = (cluster.has_own_vpc() == Some(true)).then(|| cluster.get("availabilityZones"));
    let placed = cluster.groups.iter().filter(|group| subnet_maps(group, cluster).is_some());
    let lists = of_cluster.into_iter().chain(placed.map(|group| group.get("availabilityZones")));
    let is_foreign =
        |item: &Field| item.text().is_some_and(|zone| !zone.starts_with(region) && !text::is_stand_in(zone));
    let mut foreign = lists.flat_map(Field::items).filter(is_foreign);
    let first = foreign.next()?;
    let finding = Finding::error(first.span(), format!("{} is not a zone of {}", code(first.text()?), code(region)))
        .related(cluster.get("metadata.region").span(), "the region")
        .note("the cluster can have no subnet there, so anything that needs this zone cannot be created")
        .help(format!("use a zone's name, such as {}", code(&format!("{region}a"))));
    Some(foreign.take(MOST_LABELS).fold(finding, |finding, other| finding.related(other.span(), "nor is this")))
}

fn missing_zone(item: Field, place: Field, zones: &[&str]) -> Option<Finding> {
    let zone = item.text().filter(|zone| !zones.contains(zone) && !text::is_stand_in(zone))?;
    let choices = text::list(text::distinct(zones.iter().map(|zone| code(zone))), "or");
    let finding = Finding::error(item.span(), format!("the cluster has no subnet for this group in {}", code(zone)));
    Some(finding.related(place.key_span(), "the zones that it can use").note(LATE).help(format!("use {choices}")))
}

fn drawn_at_random(pinned: &[Field], cluster: &Cluster) -> Option<Finding> {
    let (first, others) = pinned.split_first()?;
    let are_drawn = cluster.has_own_vpc()? && cluster.get("availabilityZones").is_blank();
    if !are_drawn || !LARGE_REGIONS.contains(&cluster.region()?) {
        return None;
    }
    let creates_cluster =
        cluster.pins_version() || cluster.root.entries().any(|entry| !GROUP_FILE_KEYS.contains(&entry.key()));
    let severity = if creates_cluster { Severity::Warning } else { Severity::Advice };
    let finding = Finding::new(
        severity,
        first.span(),
        "the group names its zones, but eksctl picks the cluster's zones at random",
    )
    .note(
        "`create cluster` fails, after building the control plane, whenever eksctl does not pick one of \
                the group's zones",
    )
    .help("list the cluster's zones in a top-level `availabilityZones`");
    Some(others.iter().fold(finding, |finding, other| finding.related(other.span(), "this group also names its zones")))
}

/// The zones that have a subnet for the group, and the field that says so.
fn cluster_zones<'a>(cluster: &Cluster<'a>, subnets: Field<'a>) -> Option<(Field<'a>, Vec<&'a str>)> {
    let (place, zones) = if cluster.has_own_vpc()? {
        let listed = cluster.get("availabilityZones");
        (listed, listed.items().map(Field::text).collect::<Option<Vec<_>>>()?)
    } else {
        let region = cluster.region()?;
        let is_zone = |key: &&str| region_of_zone(key) == Some(region);
        let zone = |subnet: Field<'a>| match subnet.child("az") {
            zone if zone.is_blank() => Some(subnet.key()).filter(is_zone),
            zone => zone.str(),
        };
        (subnets, subnets.entries().map(zone).collect::<Option<Vec<_>>>()?)
    };
    (place.is_known_in_full() && !zones.is_empty()).then_some((place, zones))
}
