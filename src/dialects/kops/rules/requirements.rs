//! `mixedInstancesPolicy.instanceRequirements`: what AWS refuses, and what kOps changes or drops on the way.

use super::prelude::*;
use crate::aws::{self, Market};
use crate::syntax::units::Quantity;

/// Nearly every instance type's memory is a multiple of this many MiB, and none of today's has less.
const MEMORY_STEP: f64 = 512.0;
const MIB: f64 = 1024.0 * 1024.0;
const NO_INSTANCES: &str = "no instance type matches, so the group cannot launch a node";

/// The requirements, if kOps sends them to an Auto Scaling group.
fn sent<'a>(group: &Group<'a>, cx: &Context) -> Option<Field<'a>> {
    let requirements = group.policy.child("instanceRequirements");
    (requirements.is_set() && is_direct(cx) && cx.is_asg(group) && cx.kops().is_in("1.24..")).then_some(requirements)
}

/// A `min` or a `max`.
#[derive(Clone, Copy)]
struct Bound<'a> {
    field: Field<'a>,
    written: Quantity,
    /// The vCPUs or MiB that AWS receives.
    sent: f64,
}

impl<'a> Bound<'a> {
    fn read(field: Field<'a>, convert: fn(f64) -> f64) -> Option<Self> {
        let written = Quantity::of(field.node()?)?;
        Some(Self { field, written, sent: convert(written.amount) })
    }

    fn cpu(field: Field<'a>) -> Option<Self> {
        Self::read(field, |cores| if cores.fract() == 0.0 { cores } else { 0.0 })
    }

    /// kOps counts megabytes, and AWS reads that number as MiB.
    fn memory(field: Field<'a>) -> Option<Self> {
        Self::read(field, |bytes| (bytes.round() / 1e6).ceil())
    }

    fn is_max(self) -> bool {
        self.field.key() == "max"
    }

    fn is_fraction(self) -> bool {
        self.written.amount.fract() != 0.0
    }

    /// Memory that was written without a unit, or with too small a one.
    fn is_tiny(self) -> bool {
        self.written.amount > 0.0 && self.sent < MEMORY_STEP && (self.is_max() || self.written.amount < MIB)
    }

    /// The memory size, in MiB, that the author meant to allow and the conversion shuts out.
    fn excluded_size(self) -> Option<f64> {
        let Quantity { amount, suffix } = self.written;
        if self.is_max() {
            let size = (amount / 1e9 * 1024.0 / MEMORY_STEP).floor() * MEMORY_STEP;
            (suffix == "G" && size > self.sent).then_some(size)
        } else {
            let size = (amount / MIB / MEMORY_STEP).ceil() * MEMORY_STEP;
            (suffix.ends_with('i') && size < self.sent).then_some(size)
        }
    }

    /// A bound that became useless: a maximum then matches nothing, and a minimum everything.
    fn lost(self, message: String) -> Finding {
        if self.is_max() {
            Finding::error(self.field.span(), message).note(NO_INSTANCES)
        } else {
            Finding::warning(self.field.span(), message).note("with no lower bound, AWS may pick its smallest types")
        }
    }
}

fn bounds<'a>(range: Field<'a>, read: fn(Field<'a>) -> Option<Bound<'a>>) -> [Option<Bound<'a>>; 2] {
    ["min", "max"].map(|key| read(range.child(key)))
}

pub fn prioritized(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(requirements) = sent(group, cx) else { return };
    let refused = "AWS refuses the group; `kops update cluster` retries for ten minutes and fails";
    let on_demand = if cx.kops().is_in("1.36..") {
        refused
    } else {
        "before 1.36 kOps never sends this field and shows it as a change on every run; from 1.36 the update fails"
    };
    for (market, key, note) in
        [(Market::OnDemand, "onDemandAllocationStrategy", on_demand), (Market::Spot, "spotAllocationStrategy", refused)]
    {
        aws::check_prioritized(market, group.policy.child(key), requirements, "instances", note, out);
    }
}

pub fn cpu_fraction(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(requirements) = sent(group, cx) else { return };
    let cpus = bounds(requirements.child("cpu"), Bound::cpu).into_iter().flatten();
    out.extend(cpus.filter(|bound| bound.is_fraction()).map(|bound| {
        let (key, cores) = (bound.field.key(), bound.written.amount);
        bound
            .lost(format!("kOps turns a `cpu.{key}` of {cores} into 0"))
            .help(format!("write a whole number, such as `\"{}\"`", cores.ceil().max(1.0)))
    }));
}

pub fn memory_unit(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(requirements) = sent(group, cx) else { return };
    let [min, max] = bounds(requirements.child("memory"), Bound::memory);
    let range = min.zip(max).filter(|(_, max)| !max.is_tiny());
    if range.is_some_and(|(min, max)| min.sent > max.sent) {
        // The range rule explains the conversion too.
        return;
    }
    let holds_no_size = range
        .is_some_and(|(min, max)| min.sent == max.sent || (min.sent / MEMORY_STEP).ceil() * MEMORY_STEP > max.sent);
    for bound in [min, max].into_iter().flatten() {
        let message = format!("this `memory.{}` reaches AWS as {} MiB", bound.field.key(), bound.sent);
        if bound.is_tiny() {
            out.push(
                bound
                    .lost(message)
                    .label("a number without a unit counts bytes")
                    .help("write the size in MiB followed by `M`, such as `4096M` for 4 GiB"),
            );
        } else if let Some(size) = bound.excluded_size() {
            let severity = match (holds_no_size, bound.is_max()) {
                (true, _) => Severity::Error,
                (false, false) => Severity::Warning,
                (false, true) => Severity::Advice,
            };
            let finding = Finding::new(severity, bound.field.span(), message)
                .label(format!("this shuts out types with {} GiB ({size} MiB)", size / 1024.0))
                .note("kOps converts the quantity to megabytes, and AWS reads that number as MiB");
            out.push(match range.filter(|_| holds_no_size) {
                Some((min, max)) => finding
                    .related(if bound.is_max() { min } else { max }.field.span(), "the other bound")
                    .note(NO_INSTANCES)
                    .help(format!("write `{size}M` for both bounds, or widen the range")),
                None => finding.help(format!("write `{size}M`")),
            });
        }
    }
}

pub fn range(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(requirements) = sent(group, cx) else { return };
    let (cpu, memory) = (requirements.child("cpu"), requirements.child("memory"));
    for range in [cpu, memory] {
        // Any other key may be a misspelt `min`, which is reported as such.
        let has_only_bounds = range.entries().all(|entry| matches!(entry.key(), "min" | "max"));
        if range.is_set() && range.child("min").is_absent() && has_only_bounds {
            out.push(
                Finding::error(range.key_span(), format!("`{}` needs a `min`", range.key()))
                    .note(
                        "AWS requires one, and kOps supplies it only when the whole block is absent; the update fails",
                    )
                    .help("add `min`; `\"0\"` means no lower bound"),
            );
        }
    }
    if let [Some(min), Some(max)] = bounds(cpu, Bound::cpu)
        && !max.is_fraction()
    {
        out.extend(inverted(min, max, "vCPUs").map(|finding| finding.help("lower `min` or raise `max`")));
    }
    if let [Some(min), Some(max)] = bounds(memory, Bound::memory)
        && !max.is_tiny()
    {
        let help = "lower `min` or raise `max`; AWS gets the number before `M` unchanged, so 8 GiB is `8192M`";
        out.extend(inverted(min, max, "MiB").map(|finding| finding.help(help)));
    }
}

fn inverted(min: Bound, max: Bound, unit: &str) -> Option<Finding> {
    (min.sent > max.sent).then(|| {
        Finding::error(min.field.span(), "`min` is above `max`")
            .label(format!("AWS receives {} {unit}", min.sent))
            .related(max.field.span(), format!("AWS receives {} {unit}", max.sent))
            .note(NO_INSTANCES)
    })
}

pub fn ignored(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let requirements = group.policy.child("instanceRequirements");
    if !requirements.is_set() {
        return;
    }
    let dropped =
        |by: &str| Finding::warning(requirements.key_span(), format!("kOps drops `instanceRequirements` {by}"));
    let note = "the group runs only the types in `machineType` and `mixedInstancesPolicy.instances`";
    let help = "list the types in `mixedInstancesPolicy.instances`";
    let hint = terraform_hint(cx);
    if group.is_karpenter() && cx.kops().is_in("1.34..") {
        let finding = dropped("for a Karpenter group").related(group.spec.child("manager").span(), "set here");
        out.push(if cx.kops().is_in("1.36..") {
            finding.note(note).help(help)
        } else {
            finding.note("this release writes no NodePool").help("put the requirements in your own NodePool")
        });
    } else if (!cx.is_direct() || hint.is_some()) && cx.is_asg(group) && cx.kops().is_in("1.24..") {
        let finding = dropped("on the terraform target").note(note).help(help);
        out.push(match hint {
            Some(hint) => finding.related(
                hint.key_span(),
                "this suggests that you use the terraform target; set --kops-target if you do not",
            ),
            None => finding,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::Severity::{self, Advice, Error, Warning};

    fn severities(requirements: &str) -> Vec<Severity> {
        let manifest = format!(
            "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata:\n  name: a\n\
             spec:\n  mixedInstancesPolicy:\n    instanceRequirements:\n      {requirements}\n"
        );
        let findings = crate::check_text(&[("a.yaml", &manifest)]);
        findings.iter().filter(|f| f.rule.starts_with("kops/requirements")).map(|f| f.severity).collect()
    }

    #[test]
    fn each_cause_gives_one_finding_of_its_severity() {
        let cases: &[(&str, &[Severity])] = &[
            ("memory: {min: 4G, max: 8Gi}", &[]),
            ("memory: {min: 15616M, max: 15616M}", &[]),
            ("memory: {min: 3700Mi}", &[]),
            ("memory: {min: 500M}", &[]),
            ("memory: {min: 0}", &[]),
            ("memory: {min: 4Gi}", &[Warning]),
            ("memory: {min: 4096}", &[Warning]),
            ("memory: {min: 4G, max: 8G}", &[Advice]),
            ("memory: {min: 4G, max: 8192}", &[Error]),
            ("memory: {min: 8Gi, max: 8Gi}", &[Error]),
            ("memory: {min: 64G, max: 64G}", &[Error]),
            ("memory: {min: 8Gi, max: 8G}", &[Error]),
            ("cpu: {min: 2000m, max: 2.0}", &[]),
            ("cpu: {min: 500m}", &[Warning]),
            ("cpu: {min: 2, max: 2.5}", &[Error]),
            ("cpu: {min: 4, max: 2}", &[Error]),
            ("cpu: {}", &[Error]),
            ("cpu: {minimum: 2}", &[]),
            ("cpu: null", &[]),
        ];
        for (requirements, expected) in cases {
            assert_eq!(severities(requirements), *expected, "{requirements}");
        }
    }
}
