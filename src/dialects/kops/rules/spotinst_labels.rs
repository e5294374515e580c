//! The `spotinst.io/` labels: their keys, places and values.

use std::sync::LazyLock;

use super::prelude::*;
use crate::dialects::kops::spotinst::{self, LABEL_PREFIX, Product};
use crate::table;
use crate::version::Releases;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
enum ValueType {
    Bool,
    Int,
    Float,
    Percent,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
enum Reader {
    Elastigroup,
    Ocean,
    LaunchSpec,
    Autoscaler,
    Cluster,
    Selector,
    DefaultMark,
}

/// A row of the label table, whose header explains the columns.
struct Definition {
    name: &'static str,
    value_type: ValueType,
    /// Empty when any value of the type will do.
    choices: Vec<&'static str>,
    readers: Vec<Reader>,
    releases: Releases,
}

impl Definition {
    fn all() -> impl Iterator<Item = &'static Self> {
        static ALL: LazyLock<Vec<Definition>> = LazyLock::new(|| {
            table::rows(include_str!("../../../../rules/data/kops-spotinst-labels.tsv"))
                .map(Definition::parse)
                .collect()
        });
        ALL.iter()
    }

    fn parse([name, values, readers, releases]: [&'static str; 4]) -> Self {
        let (value_type, choices) = match values.contains('|') {
            true => (ValueType::Text, values.split('|').collect()),
            false => (table::word(values), Vec::new()),
        };
        Self { name, value_type, choices, readers: table::words(readers, ' '), releases: Releases(releases) }
    }

    fn of(label: Field) -> Option<&'static Self> {
        let name = label.key().strip_prefix(LABEL_PREFIX)?;
        Self::all().find(|definition| definition.name == name)
    }

    fn is_read_by(&self, reader: Reader) -> bool {
        self.readers.contains(&reader)
    }
}

/// The object that carries a label, and what runs it.
#[derive(Clone, Copy)]
enum Holder<'a> {
    Cluster,
    Group(&'a Group<'a>, Option<Product>),
}

/// Each Spotinst label in the `metadata` of the cluster's objects.
fn labels<'a>(cluster: &'a Cluster<'a>, cx: &'a Context) -> impl Iterator<Item = (Holder<'a>, Field<'a>)> {
    let of_groups =
        cluster.groups.iter().filter(|group| group.has_spotinst_label && group.object.is_checkable).flat_map(
            move |group| {
                spotinst::labels(group.labels())
                    .map(move |label| (Holder::Group(group, spotinst::product(group, cx)), label))
            },
        );
    spotinst::labels(cluster.labels()).map(|label| (Holder::Cluster, label)).chain(of_groups)
}

fn is_spotinst_off(cx: &Context) -> bool {
    cx.tool.knows_feature_flags() && cx.tool.feature_flag("Spotinst") != Some(true)
}

pub fn not_enabled(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    if is_spotinst_off(cx) {
        out.extend(labels(cluster, cx).next().map(|(_, label)| {
            Finding::warning(label.key_span(), "Spotinst labels have no effect without the feature flag `Spotinst`")
                .note("kOps creates plain Auto Scaling groups for this cluster")
                .help("add `+Spotinst` to the feature flags, or remove the labels")
        }));
        return;
    }
    let left_out =
        cluster.groups.iter().filter(|group| group.has_spotinst_label && spotinst::selector(group).is_none());
    for group in left_out.filter(|group| spotinst::product(group, cx).is_none()) {
        out.extend(spotinst::labels(group.labels()).next().map(|label| {
            Finding::warning(label.key_span(), "Spotinst does not run this group, so its labels have no effect")
                .note("with the feature flag `SpotinstHybrid`, a group is a plain Auto Scaling group unless it opts in")
                .help("add the label `spotinst.io/hybrid: \"true\"`, or remove the Spotinst labels")
        }));
    }
}

pub fn ignored(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    if is_spotinst_off(cx) {
        return;
    }
    for (holder, label) in labels(cluster, cx).filter(|(holder, _)| !matches!(holder, Holder::Group(_, None))) {
        out.extend(match Definition::of(label) {
            Some(definition) => unread(definition, holder, label, cx),
            None => Some(unknown(label)),
        });
    }
    for group in &cluster.groups {
        // Spot's own software may look for `restrict-scale-down` outside the manifest.
        let misplaced = spotinst::labels(group.spec.child("cloudLabels")).filter(|tag| {
            Definition::of(*tag).is_some_and(|definition| definition.name != "restrict-scale-down")
                && group.labels().child(tag.key()).is_absent()
        });
        out.extend(misplaced.map(|tag| {
            Finding::warning(tag.key_span(), format!("kOps does not read {} from `cloudLabels`", code(tag.key())))
                .note("here it only becomes a tag")
                .help("move it to `metadata.labels`")
        }));
    }
}

fn unknown(label: Field) -> Finding {
    let name = label.key().strip_prefix(LABEL_PREFIX).unwrap_or_default();
    let (severity, help) = match text::nearest(name, Definition::all().map(|known| known.name)) {
        Some(near) => (Severity::Warning, format!("did you mean `{LABEL_PREFIX}{near}`?")),
        None => (Severity::Advice, "remove it, unless a newer kOps or another tool reads it".to_owned()),
    };
    Finding::new(severity, label.key_span(), format!("kOps knows no label {}", code(label.key())))
        .label("ignored without a warning")
        .help(help)
}

/// Why kOps does not read a label that it knows, if it does not.
fn unread(definition: &Definition, holder: Holder, label: Field, cx: &Context) -> Option<Finding> {
    let only = |readers: &[Reader]| definition.readers.iter().all(|reader| readers.contains(reader));
    let (place, help) = match holder {
        Holder::Cluster if !only(&[Reader::Cluster]) => ("on a Cluster", "move it to an InstanceGroup"),
        Holder::Group(..) if only(&[Reader::Cluster]) => ("on an InstanceGroup", "move it to the Cluster"),
        Holder::Group(_, Some(Product::Ocean)) if only(&[Reader::Elastigroup]) => {
            ("on an Ocean group", "remove it; only Elastigroups have this setting")
        }
        Holder::Group(group, Some(Product::Elastigroup))
            if group.role == Some(Role::Node) && only(&[Reader::Ocean, Reader::LaunchSpec, Reader::DefaultMark]) =>
        {
            ("on an Elastigroup", "remove it, or turn on the feature flag `SpotinstOcean`")
        }
        _ if definition.releases.contains(cx.kops()) => return None,
        _ => {
            let first = definition.releases.first_after(cx.kops())?;
            let message = format!("kOps {} does not know {}", cx.kops(), code(label.key()));
            let help = format!("use kOps {first} or later, or remove it");
            return Some(Finding::warning(label.key_span(), message).label("ignored without a warning").help(help));
        }
    };
    let message = format!("kOps does not read {} {place}", code(label.key()));
    Some(Finding::warning(label.key_span(), message).label("ignored without a warning").help(help))
}

pub fn value(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    if is_spotinst_off(cx) {
        return;
    }
    for (holder, label) in labels(cluster, cx) {
        let Some(definition) = Definition::of(label) else { continue };
        let is_left_out = matches!(holder, Holder::Group(_, None)) && !definition.is_read_by(Reader::Selector);
        if !is_left_out && unread(definition, holder, label, cx).is_none() {
            out.extend(bad_value(definition, holder, label, cx));
        }
    }
    let orientation = cluster.spec.get("cloudConfig.spotinstOrientation");
    if orientation.is_set()
        && let Some(definition) = Definition::all().find(|definition| definition.name == "orientation")
    {
        out.extend(bad_choice(definition, orientation));
    }
}

fn bad_value(definition: &Definition, holder: Holder, label: Field, cx: &Context) -> Option<Finding> {
    let text = label.str()?;
    let is_ocean = matches!(holder, Holder::Group(_, Some(Product::Ocean)));
    let is_integer = text.parse::<i64>().is_ok();
    let (expected, help) = match (definition.value_type, text.parse::<f64>()) {
        (ValueType::Bool, _) if spotinst::parse_bool(text).is_none() => {
            ("a boolean", "write `\"true\"` or `\"false\"`")
        }
        (ValueType::Int, _) if !is_integer => ("a whole number", "write only digits, with no unit"),
        (ValueType::Float | ValueType::Percent, Err(_)) => {
            ("a number", "write only the number, with no unit or percent sign")
        }
        (ValueType::Percent, _) if is_ocean && !is_integer && cx.kops().is_in("1.20..") => {
            ("a whole number on an Ocean group", "round it")
        }
        (ValueType::Percent, Ok(percent)) if !(0.0..=100.0).contains(&percent) => {
            let finding = Finding::warning(label.span(), format!("{} is not a percentage", code(text)));
            return Some(finding.note("kOps passes it to Spotinst unchecked").help("use a number from 0 to 100"));
        }
        _ => return bad_choice(definition, label),
    };
    let (severity, note) = if definition.is_read_by(Reader::Selector) || definition.is_read_by(Reader::DefaultMark) {
        (Severity::Warning, "kOps treats it as false without a warning")
    } else if is_surely_parsed(definition, holder, cx) {
        (Severity::Error, "kOps stores it, and `kops update cluster` then stops at it")
    } else {
        (Severity::Warning, "where kOps reads this label, such a value stops `kops update cluster`")
    };
    let message = format!("{} must be {expected}, not {}", code(label.key()), code(text));
    Some(Finding::new(severity, label.span(), message).note(note).help(help))
}

fn bad_choice(definition: &Definition, field: Field) -> Option<Finding> {
    let choices = &definition.choices;
    let text = field.text().filter(|text| !choices.is_empty() && !choices.contains(text))?;
    Some(
        Finding::warning(field.span(), format!("kOps knows no orientation {}", code(text)))
            .note("it falls back to `balanced` without a warning")
            .help(text::suggest(text, choices)),
    )
}

fn is_surely_parsed(definition: &Definition, holder: Holder, cx: &Context) -> bool {
    let oceans = || cx.cluster.groups.iter().filter(|group| spotinst::product(group, cx) == Some(Product::Ocean));
    match holder {
        Holder::Cluster => oceans().next().is_some(),
        Holder::Group(_, None | Some(Product::Presumed)) => false,
        Holder::Group(group, _) if definition.is_read_by(Reader::Autoscaler) => group.role == Some(Role::Node),
        Holder::Group(_, Some(Product::Elastigroup)) => definition.is_read_by(Reader::Elastigroup),
        Holder::Group(group, Some(Product::Ocean)) => {
            let is_default = spotinst::default_mark(group).is_some() || oceans().nth(1).is_none();
            definition.is_read_by(Reader::LaunchSpec) || (is_default && definition.is_read_by(Reader::Ocean))
        }
    }
}

#[test]
fn the_table_loads() {
    assert!(Definition::all().all(|definition| !definition.readers.is_empty()));
}
