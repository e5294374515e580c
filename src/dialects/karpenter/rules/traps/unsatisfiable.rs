//! Requirements that leave no instance type, by themselves or with the class's images.

use crate::aws::{self, Architecture};
use crate::dialects::karpenter::catalogue::{Label, Machine, OS, Value, closed_values};
use crate::dialects::karpenter::requirement::{Requirement, Test, contradict};
use crate::dialects::karpenter::rules::prelude::*;
use crate::dialects::karpenter::selection::{Filter, MOST_REQUIREMENTS, Selection, is_faulty, lists_unknown_name};

pub const LAUNCHES_NOTHING: &str = "the pool launches no node, and pods that need it stay Pending";

pub fn requirements(pool: &Pool, _: &Context, out: &mut Vec<Finding>) {
    let all = Requirement::all_of(pool);
    let contradictions = contradictions(&all);
    if !contradictions.is_empty() {
        out.extend(contradictions);
    } else if pool.is_aws() && !all.iter().any(lists_unknown_name) {
        out.extend(no_type_left(&Selection::new(&all)));
    }
}

/// Whether the requirements are so wrong that what they would select is of no interest.
pub fn are_contradictory(all: &[Requirement]) -> bool {
    !contradictions(all).is_empty()
}

fn contradictions(all: &[Requirement]) -> Vec<Finding> {
    let sound: Vec<&Requirement> = all.iter().take(MOST_REQUIREMENTS).filter(|one| !is_faulty(one)).collect();
    let of_key = |key| {
        let entries: Vec<_> = sound.iter().filter(|one| one.key == key && one.test.is_some()).collect();
        let tests: Vec<&Test> = entries.iter().filter_map(|one| one.test.as_ref()).collect();
        let last = (1..tests.len()).find(|&last| contradict(&tests[..=last]))?;
        let (span, message) = (entries[last].key_span, format!("no value of {} meets all its requirements", code(key)));
        let is_on_every_node = Label::of(key).is_some_and(Label::is_universal)
            || closed_values(key).is_some()
            || key.starts_with("topology.kubernetes.io/");
        let finding = if is_on_every_node {
            Finding::error(span, message).note(LAUNCHES_NOTHING)
        } else {
            Finding::warning(span, message)
                .note("Karpenter reads this as `DoesNotExist`, so pods that ask for the label never get a node here")
        };
        let finding = finding
            .label("this rules out every value that was still allowed")
            .help("a node must meet every entry: to allow either of two values, list both in one `In`");
        Some(entries[..last].iter().fold(finding, |finding, earlier| {
            let text = if earlier.item.is_some() {
                "this applies too"
            } else {
                "a label on the pool acts as an `In` requirement with that one value"
            };
            finding.related(earlier.key_span, text)
        }))
    };
    text::distinct(sound.iter().map(|one| one.key)).into_iter().filter_map(of_key).collect()
}

fn no_type_left(selection: &Selection) -> Option<Finding> {
    let ((last, _), earlier) = selection.steps.split_last().filter(|_| selection.candidates.is_empty())?;
    let conflict = selection.conflict();
    let (span, key) = (last.requirement.key_span, code(last.requirement.key));
    let finding = if conflict.iter().all(|filter| selection.is_final_for(filter.label)) {
        Finding::error(span, format!("no instance type is left after the requirement on {key}")).note(LAUNCHES_NOTHING)
    } else {
        Finding::warning(span, format!("no known instance type is left after the requirement on {key}"))
            .note(format!("unless a type newer than this release of iglint fits, {LAUNCHES_NOTHING}"))
    };
    let removed = match selection.last_candidates.as_slice() {
        [only] => format!("this rules out {}, the only instance type that was still allowed", code(only.name)),
        several if earlier.is_empty() => format!("this rules out all {} instance types", several.len()),
        several => format!("this rules out all {} instance types that were still allowed", several.len()),
    };
    let others = conflict.iter().filter(|filter| filter.requirement.key_span != span);
    let others = text::distinct(others.map(|filter| code(filter.requirement.key)));
    let help = match others.as_slice() {
        [] => "widen or remove this requirement".to_owned(),
        _ => format!("widen or remove this requirement, or the one on {}", text::list(others, "or")),
    };
    let mut finding = finding.label(removed).help(help);
    finding.notes.extend(what_was_left(last, &selection.last_candidates).filter(|_| !earlier.is_empty()));
    Some(with_steps(finding, earlier))
}

/// Points at each requirement that narrowed the choice.
pub fn with_steps(finding: Finding, steps: &[(Filter, usize)]) -> Finding {
    steps.iter().fold(finding, |finding, (filter, left)| {
        finding.related(filter.requirement.key_span, format!("this leaves {}", text::count(*left, "type")))
    })
}

fn what_was_left(last: &Filter, left: &[&'static Machine]) -> Option<String> {
    if left.iter().all(|machine| *machine.value(last.label) == Value::Absent) {
        return Some("none of the instance types that were still allowed has this label".to_owned());
    }
    let mut values = text::distinct(left.iter().filter_map(|machine| machine.text(last.label)));
    values.sort_by_key(|value| value.parse::<u32>().ok());
    let shown = text::some_of(values.iter().map(|value| code(value)).collect());
    (!values.is_empty()).then(|| format!("the instance types that were still allowed have {shown}"))
}

pub fn image(pool: &Pool, _: &Context, out: &mut Vec<Finding>) {
    let all = Requirement::all_of(pool);
    if let Some(class) = pool.class.filter(|_| !are_contradictory(&all)) {
        out.extend(other_os(&all, &class).or_else(|| no_image_for_types(&all, &class)));
    }
}

fn family_field<'a>(class: &Class<'a>) -> Field<'a> {
    let written = class.spec().child("amiFamily");
    class.alias().filter(|_| written.is_absent()).unwrap_or(written)
}

fn other_os(all: &[Requirement], class: &Class) -> Option<Finding> {
    let family = class.family()?;
    let os = if class.is_windows() { "windows" } else { "linux" };
    let excluding = all.iter().find(|one| one.key == OS && !is_faulty(one) && !one.may_allow(os))?;
    let finding = Finding::error(excluding.key_span, format!("the pool excludes `{os}`, which its class's nodes run"))
        .related(family_field(class).span(), format!("Karpenter counts {} as `{os}`", code(family)))
        .note(LAUNCHES_NOTHING);
    Some(finding.help(format!("allow `{os}`, or use a class of another AMI family")))
}

fn no_image_for_types(all: &[Requirement], class: &Class) -> Option<Finding> {
    let (is_al2, named) = (class.alias_family() == Some("AL2"), architecture_of_terms(class));
    if !class.is_windows() && !is_al2 && named.is_none() {
        return None;
    }
    let selection = Selection::new(all);
    let is_all = |test: &dyn Fn(&Machine) -> bool| selection.candidates.iter().all(|machine| test(machine));
    let is_only = |architecture: &Architecture| is_all(&|m| m.text(Label::Arch) == Some(architecture.label()));
    let only = [Architecture::X86_64, Architecture::Arm64].into_iter().find(is_only);
    let only = only.filter(|_| !selection.candidates.is_empty())?;
    let arch_step = selection.steps.iter().find(|(filter, _)| filter.label == Label::Arch);
    let span = arch_step.or(selection.steps.last())?.0.requirement.key_span;
    let is_certain = arch_step.is_some() || selection.is_final_for(Label::Arch);
    let severity = |is_certain| if is_certain { Severity::Error } else { Severity::Warning };
    let is_arm = only == Architecture::Arm64;

    let finding = if is_arm && class.is_windows() {
        Finding::new(severity(is_certain), span, "the pool allows only arm64 types, and Windows runs on none")
            .related(family_field(class).span(), "the class is for Windows")
            .help("allow `amd64` types")
    } else if is_arm && is_al2 && is_all(&|m| m.text(Label::GpuMaker).is_some()) {
        let message = "the pool allows only arm64 types with a GPU, for which `al2` has no image";
        Finding::new(severity(selection.is_final_for(Label::Arch)), span, message)
            .related(class.alias()?.span(), "the class's alias")
            .help("use an `al2023` or `bottlerocket` alias")
    } else {
        let (image, place) = named.filter(|(image, _)| *image != only)?;
        Finding::warning(span, format!("the pool allows only {only} types, and its class names only {image} images"))
            .related(place.span(), format!("this is {image}"))
            .help(format!("add a term for an {only} image, or allow `{}` types", image.label()))
    };
    Some(finding.note(LAUNCHES_NOTHING))
}

/// The one architecture that every AMI term spells out.
fn architecture_of_terms<'a>(class: &Class<'a>) -> Option<(Architecture, Field<'a>)> {
    let terms = class.spec().child("amiSelectorTerms");
    let of_term = |term: Field<'a>| {
        let name = [term.child("ssmParameter"), term.child("name")].into_iter().find(|name| !name.is_absent())?;
        Some((aws::architecture_of_image(name.str()?)?, name))
    };
    let found: Vec<_> = terms.items().map(of_term).collect::<Option<_>>()?;
    let first = *found.first()?;
    (terms.is_known_in_full() && found.iter().all(|(other, _)| *other == first.0)).then_some(first)
}
