//! Instance types that do not exist, or that one image cannot boot.

use super::report_late;
use crate::aws::{Architecture, architecture_of_type, is_instance_type, nearest_instance_type, siblings};
use crate::finding::Finding;
use crate::group::{Image, NodeGroup, Text};
use crate::text::{code, list};

pub fn unknown(group: &NodeGroup, out: &mut Vec<Finding>) {
    if group.aws.as_ref().is_some_and(|aws| !aws.is_assumed) {
        group.machine_types.iter().for_each(|name| check_name(name, out));
    }
}

/// An unknown family may just be new, so it is a warning.
fn check_name(written: &Text, out: &mut Vec<Finding>) {
    let name = &*written.value;
    if is_instance_type(name) {
        return;
    }
    let (is_list, has_family) = (name.contains(','), siblings(name).next().is_some());
    let may_be_new = !has_family && is_well_formed(name);
    let help = match (!is_list).then(|| nearest_instance_type(name)).flatten() {
        Some(near) => format!("did you mean {}?", code(near)),
        None if is_list => "write one type here; several need a list".to_owned(),
        None if has_family => format!("use {}", list(siblings(name).map(code), "or")),
        None if may_be_new => "compare it with `aws ec2 describe-instance-types`".to_owned(),
        None => "write one type as `family.size` in lower case, such as `m7i.large`".to_owned(),
    };
    let finding = if may_be_new {
        let message = format!("{} is not in any family of instance types that iglint knows", code(name));
        Finding::warning(written.span, message)
            .note("unless the family is newer than this release of iglint, AWS cannot launch it")
    } else {
        Finding::error(written.span, format!("EC2 has no instance type {}", code(name)))
            .note("AWS cannot launch a node of this type")
    };
    out.push(finding.help(help));
}

fn is_well_formed(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
    name.split_once('.').is_some_and(|(family, size)| is_word(family) && is_word(size))
}

pub fn architecture(group: &NodeGroup, out: &mut Vec<Finding>) {
    let aws = group.aws.as_ref().filter(|aws| !aws.is_assumed && !aws.image.varies);
    report_late(group, aws.and_then(|aws| mismatch(&group.machine_types, &aws.image)), out);
}

/// One finding if the types disagree with the image's architecture, or else with each other.
fn mismatch(types: &[Text], image: &Image) -> Option<Finding> {
    let mut types = types.iter().filter_map(|name| Some((name, architecture_of_type(&name.value)?)));
    let (first, other_span, expected) = match &image.architecture {
        Some(image) => (None, image.span, image.value),
        None => types.next().map(|(name, architecture)| (Some(name), name.span, architecture))?,
    };
    let mut strays = types.filter(|(_, architecture)| *architecture != expected);
    let (name, found) = strays.next()?;
    let other = first.map_or("the image".to_owned(), |first| code(&first.value));
    let finding = Finding::error(name.span, format!("{} is {found}, but {other} is {expected}", code(&name.value)))
        .related(other_span, format!("{other} is {expected}"))
        .note("all the nodes of a group boot the same image, and an image runs on only one CPU architecture");
    let finding = match &image.architecture {
        Some(image) if image.is_default => {
            finding.note("with no `ami_type`, EKS picks an x86_64 image whatever the instance types are").help(
                "list only arm64 (Graviton) types, and set `ami_type` to `AL2023_ARM_64_STANDARD` or \
                `BOTTLEROCKET_ARM_64`",
            )
        }
        // Only an `ami_type` gives both the system and the architecture.
        Some(_) if image.os.is_some() => {
            let example =
                if found == Architecture::Arm64 { "AL2023_ARM_64_STANDARD" } else { "AL2023_x86_64_STANDARD" };
            finding.help(format!(
                "use only {expected} types, or only {found} types with an {found} `ami_type` such as `{example}`"
            ))
        }
        Some(_) => finding.help(format!("use only {expected} types, or an {found} image with only {found} types")),
        None => finding.help(format!("move the {found} types to a group of their own")),
    };
    Some(strays.fold(finding, |finding, (name, _)| finding.related(name.span, format!("also {found}"))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::aws::testing::findings;

    #[test]
    fn only_a_new_looking_family_is_a_warning() {
        let text = "[m5.large, p3.2xlarge, '', 4, m5.huge, m5large, m55.large]";
        assert_eq!(
            findings(text, |types, out| types.items().filter_map(Text::text).for_each(|name| check_name(&name, out))),
            [
                "error at m5.huge: EC2 has no instance type `m5.huge`",
                "error at m5large: EC2 has no instance type `m5large`",
                "warning at m55.large: `m55.large` is not in any family of instance types that iglint knows",
            ]
        );
    }
}
