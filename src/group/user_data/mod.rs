//! Reads the user data that decides whether a node joins. It may hold secrets, so a finding gives the number of a
//! line and the name of a setting, and never a value.

mod bottlerocket;
mod fields;
mod holes;
mod kubelet;
mod mime;
mod node_config;
mod script;

use std::sync::OnceLock;

use super::{AwsGroup, GroupKind, NodeGroup};
use crate::aws::OsFamily;
use crate::finding::{Finding, Severity};
use crate::source::Span;
use crate::syntax::{Field, Node};

/// Four times what EC2 takes, which leaves room for compression.
const LONGEST_PART: usize = 65_536;
/// For one group and rule. Aliases can repeat a fault very many times.
const MOST_FINDINGS: usize = 100;

/// What the user wrote of a group's user data.
#[derive(Default)]
pub struct Boot {
    pub parts: Vec<Part>,
    /// The tool or EKS adds what joins the node to its cluster.
    pub is_joined_by_tool: bool,
}

pub enum Part {
    /// `span` is the key that holds the text, in which `HOLE` stands for each unknown run.
    Text {
        span: Span,
        text: String,
        form: Form,
    },
    KubeletConfig(Node),
    /// What is under Bottlerocket's `settings`.
    Settings(Node),
}

pub enum Form {
    /// A whole document, whose start tells its format.
    Document,
    /// A MIME part, with its content type.
    Typed(String),
    Script,
    /// Those of `bootstrap.sh`, after the cluster's name.
    BootstrapArguments,
    KubeletFlags,
    /// Bottlerocket's TOML, which may follow a template that ends inside `[settings.kubernetes]`.
    Toml {
        follows_template: bool,
    },
}

impl Part {
    pub fn text(field: Field, form: Form) -> Option<Self> {
        let span = if field.key().is_empty() { field.span() } else { field.key_span() };
        Some(Self::Text { span, text: field.text()?.to_owned(), form })
    }
}

/// The rule that a fault belongs to.
#[derive(Clone, Copy)]
enum Topic {
    Format,
    Setting,
    Kubelet,
    Bootstrap,
}

/// What is wrong in a group's user data, by [`Topic`]. The first rule that asks reads it for all.
#[derive(Default)]
pub struct BootFaults(OnceLock<[Vec<Finding>; 4]>);

pub fn malformed(group: &NodeGroup, out: &mut Vec<Finding>) {
    report(group, Topic::Format, out);
}

pub fn setting(group: &NodeGroup, out: &mut Vec<Finding>) {
    report(group, Topic::Setting, out);
}

pub fn kubelet_argument(group: &NodeGroup, out: &mut Vec<Finding>) {
    report(group, Topic::Kubelet, out);
}

pub fn bootstrap_misused(group: &NodeGroup, out: &mut Vec<Finding>) {
    report(group, Topic::Bootstrap, out);
}

fn report(group: &NodeGroup, topic: Topic, out: &mut Vec<Finding>) {
    if let Some(aws) = group.aws.as_ref().filter(|aws| !aws.boot.parts.is_empty()) {
        out.extend_from_slice(&aws.boot_faults.0.get_or_init(|| read(group, aws))[topic as usize]);
    }
}

fn read(group: &NodeGroup, aws: &AwsGroup) -> [Vec<Finding>; 4] {
    let os = aws.image.os.as_ref().map(|os| os.value);
    let mut reader = Reader { group, os, is_joined_by_tool: aws.boot.is_joined_by_tool, found: Default::default() };
    for part in &aws.boot.parts {
        match part {
            Part::KubeletConfig(node) => reader.kubelet_config(Field::new(node), None),
            Part::Settings(node) => reader.settings(Field::new(node), None),
            Part::Text { span, text, .. } if text.len() > LONGEST_PART => {
                let reason = format!("it is larger than the limit of {} KiB", LONGEST_PART >> 10);
                reader.refuse(Place { span: *span, line: None }, &reason);
            }
            Part::Text { span, text, form } => {
                reader.text(Passage { span: *span, text: &holes::marked(text), first_line: 1 }, form);
            }
        }
    }
    reader.found
}

/// Lines of a part.
#[derive(Clone, Copy)]
struct Passage<'a> {
    span: Span,
    text: &'a str,
    first_line: usize,
}

impl Passage<'_> {
    /// The line with this index.
    fn line(self, index: usize) -> Place {
        Place { span: self.span, line: Some(self.first_line + index) }
    }

    fn at(self, offset: usize) -> Place {
        self.line(memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset.min(self.text.len())]).count())
    }
}

#[derive(Clone, Copy)]
struct Place {
    span: Span,
    /// In the text that `span` holds.
    line: Option<usize>,
}

impl Place {
    /// `within` is the text that the field was parsed from, unless that is the file itself.
    fn of(field: Field, within: Option<Passage>) -> Self {
        let span = if field.key().is_empty() { field.span() } else { field.key_span() };
        within.map_or(Self { span, line: None }, |passage| passage.at(span.range().start))
    }

    fn finding(self, severity: Severity, message: impl Into<String>) -> Finding {
        let finding = Finding { inner_line: self.line, ..Finding::new(severity, self.span, message) };
        self.line.into_iter().fold(finding, |finding, line| finding.label(format!("on line {line} of this text")))
    }
}

struct Reader<'a> {
    group: &'a NodeGroup,
    os: Option<OsFamily>,
    is_joined_by_tool: bool,
    found: [Vec<Finding>; 4],
}

impl Reader<'_> {
    fn report(&mut self, topic: Topic, finding: Finding) {
        let found = &mut self.found[topic as usize];
        if found.len() < MOST_FINDINGS {
            found.push(finding);
        }
    }

    /// Says that text is past one of iglint's limits, since silence would pass for a clean check.
    fn refuse(&mut self, place: Place, reason: &str) {
        let finding = place
            .finding(Severity::Advice, format!("this user data is not checked: {reason}"))
            .note("it may well be valid")
            .help("to have it checked, move what does not join the node into a file that the node fetches at boot");
        self.report(Topic::Format, finding);
    }

    /// Whether Karpenter parses the user data, to merge it with its own.
    fn is_merged_by_karpenter(&self) -> bool {
        self.group.kind == GroupKind::Karpenter && self.is_joined_by_tool
    }

    fn text(&mut self, passage: Passage, form: &Form) {
        match form {
            Form::Document => self.document(passage),
            Form::Typed(content_type) => self.typed(passage, content_type),
            Form::Script => self.script(passage),
            Form::BootstrapArguments => self.bootstrap_arguments(passage),
            Form::KubeletFlags => self.flags(passage.text, passage.line(0), Severity::Error),
            Form::Toml { follows_template } => self.toml(passage, *follows_template),
        }
    }

    fn document(&mut self, passage: Passage) {
        if self.os == Some(OsFamily::Bottlerocket) || bottlerocket::is_settings(passage.text) {
            self.toml(passage, false);
        } else if mime::is_multipart(passage.text) {
            self.multipart(passage);
        } else if node_config::is_node_config(passage) {
            self.node_config(passage);
        } else {
            self.script(passage);
        }
    }
}
