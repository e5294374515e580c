//! What the name of a group's image reveals.

use std::cell::RefCell;

use crate::dialects::kops::rules::prelude::*;
use crate::table;
use crate::version::Version;

const DISTRIBUTIONS: &str = include_str!("../../../../../rules/data/kops-distributions.tsv");
/// Words in the names of images whose glibc is older than 2.34.
const OLD_GLIBC: &str = "amzn2|amazon-linux-2|buster|debian-10|bullseye|debian-11|focal|ubuntu-2004|ubuntu-20.04|\
                         server/20.04|rhel-8|rocky-8|rocky-linux-8";
/// Words in the names of the Ubuntu images whose systemd gives each new network interface another MAC address.
const CHANGES_MACS: &str = "jammy|ubuntu-2204|ubuntu-22.04|server/22.04";
/// Flatcar learnt to read multipart user data in June 2023, after this build.
const FLATCAR_WITHOUT_MIME: u32 = 3600;

/// What the name of an image says.
#[derive(Clone, Copy, Default)]
struct Traits {
    /// A row of the table, if just one is named.
    distribution: Option<[&'static str; 3]>,
    has_old_glibc: bool,
    changes_macs: bool,
    flatcar_build: Option<u32>,
}

impl Traits {
    /// `None` for a bastion, which runs no node setup.
    fn of<'a>(group: &Group<'a>) -> Option<(Field<'a>, Self)> {
        thread_local! {
            /// Neighbouring groups mostly share their image, and reading its name costs more than most rules.
            static LAST: RefCell<(String, Traits)> = RefCell::default();
        }
        let field = group.spec.child("image");
        let image = field.text().filter(|_| group.role != Some(Role::Bastion))?;
        LAST.with_borrow_mut(|last| {
            if last.0 != image {
                *last = (image.to_owned(), Self::read(&image.to_ascii_lowercase()));
            }
            Some((field, last.1))
        })
    }

    fn read(image: &str) -> Self {
        let mut named = table::rows(DISTRIBUTIONS).filter(|[_, words, _]| names_any(image, words));
        Self {
            distribution: named.next().filter(|_| named.next().is_none()),
            has_old_glibc: names_any(image, OLD_GLIBC),
            changes_macs: names_any(image, CHANGES_MACS),
            flatcar_build: flatcar_build(image),
        }
    }
}

fn names_any(image: &str, words: &str) -> bool {
    words.split('|').any(|word| has_word(image, word))
}

fn has_word(text: &str, word: &str) -> bool {
    let is_inside = |c: char| c.is_ascii_alphanumeric();
    text.contains(word)
        && text
            .match_indices(word)
            .any(|(at, _)| !text[..at].ends_with(is_inside) && !text[at + word.len()..].starts_with(is_inside))
}

pub fn unsupported(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some((field, Traits { distribution: Some([name, _, unknown_to]), .. })) = Traits::of(group) else { return };
    let kops = cx.kops();
    if !cx.may_be_raised_to(|kops| !kops.is_in(unknown_to)) {
        let help = match crate::version::Releases(unknown_to).end() {
            Some(_) => "use an older distribution, or a newer kOps",
            None => "move to a newer distribution before you use this kOps",
        };
        out.push(
            Finding::error(field.span(), format!("kOps {kops} cannot set up a node on {name}"))
                .note("the update succeeds, but node setup refuses the distribution and new machines never join")
                .help(help),
        );
    }
}

pub fn incompatible(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some((field, traits)) = Traits::of(group) else { return };
    if traits.has_old_glibc {
        let mut refusals = Vec::new();
        unsupported(group, cx, &mut refusals);
        out.extend(containerd_with_new_glibc(group, cx).filter(|_| refusals.is_empty()).map(|cause| {
            Finding::warning(field.span(), "this image's glibc is too old for containerd 2")
                .related(cause.span(), "this decides the version of containerd")
                .note("the update succeeds, but containerd cannot start and new machines never join")
                .help("use a newer distribution, such as Ubuntu 24.04, or pin `containerd.version` and `runc.version`")
        }));
    }
    let cni = || cx.cluster.spec.get("networking.amazonvpc");
    // A file or a script of the user's may set the policy.
    let mends_macs = || mentions(group.spec, "MACAddressPolicy") || mentions(cx.cluster.spec, "MACAddressPolicy");
    if traits.changes_macs && cni().is_set() && !mends_macs() && cx.kops().is_in("..1.28.5") {
        out.push(
            Finding::warning(field.span(), format!("with kOps {}, the VPC CNI fails on Ubuntu 22.04", cx.kops()))
                .related(cni().key_span(), "the cluster's network provider")
                .note("systemd changes the MAC addresses of pods' interfaces, so pods lose their network")
                .help("use kOps 1.28.5 or later, or Ubuntu 20.04"),
        );
    }
    let parts = group.spec.child("additionalUserData");
    if parts.items().next().is_some() && traits.flatcar_build.is_some_and(|build| build < FLATCAR_WITHOUT_MIME) {
        out.push(
            Finding::warning(parts.key_span(), "this release of Flatcar cannot read `additionalUserData`")
                .related(field.span(), "the image")
                .note("the user data becomes a multipart archive, so node setup never runs and the machine never joins")
                .help("use a current Flatcar, or move the work to `hooks` and `fileAssets`"),
        );
    }
}

fn mentions(field: Field, word: &str) -> bool {
    field.str().is_some_and(|text| text.contains(word))
        || field.items().chain(field.entries()).any(|it| mentions(it, word))
}

/// The field that makes kOps download a containerd that needs a recent glibc.
fn containerd_with_new_glibc<'a>(group: &Group<'a>, cx: &Context<'a>) -> Option<Field<'a>> {
    let containerd = cx.cluster.spec.child("containerd");
    let is_downloaded =
        |block: Field| block.child("packages").is_absent() && block.child("skipInstall").bool_or(false) == Some(false);
    if !is_downloaded(containerd) || !is_downloaded(group.spec.child("containerd")) {
        return None;
    }
    let pinned = containerd.child("version");
    if pinned.is_blank() {
        return (cx.cluster.kubernetes()?.is_in("1.32..") && cx.kops().is_in("1.34.."))
            .then(|| cx.cluster.kubernetes_field());
    }
    (Version::parse(pinned.text()?)? >= Version::new(2, 0, 5)).then_some(pinned)
}

/// The 3510 of `flatcar-stable-3510.2.1-hvm`.
fn flatcar_build(image: &str) -> Option<u32> {
    let (_, rest) = image.split_once("flatcar-")?;
    let (channel, version) = rest.split_once('-')?;
    let build = version.split(['.', '-']).next().filter(|_| matches!(channel, "stable" | "beta" | "alpha" | "lts"))?;
    build.parse().ok().filter(|_| version.contains('.'))
}

#[test]
fn a_file_that_sets_the_mac_policy_mends_ubuntu() {
    let is_reported = |asset: &str| {
        let manifest = format!(
            "apiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nmetadata: {{name: a.b}}\n\
             spec: {{kubernetesVersion: 1.26.1, networking: {{amazonvpc: {{}}}}, fileAssets: [{{content: {asset}}}]}}\n---\n\
             apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata: {{name: a}}\nspec: {{image: ubuntu-jammy}}\n"
        );
        crate::check_text(&[("a.yaml", &manifest)]).iter().any(|finding| finding.rule == "kops/image-incompatible")
    };
    assert_eq!(["other", "MACAddressPolicy=none"].map(is_reported), [true, false]);
}
