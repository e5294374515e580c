//! The kinds that are the same for every dialect: `NodeGroup` and `Change`.

mod change;
mod group;

use std::sync::LazyLock;

pub use change::{Edit, changes};
pub use group::groups;

use super::Check;
use super::path::Step;
use super::reads::Variable;
use crate::dialect::{Subject, SubjectKind};
use crate::finding::{Finding, GroupId};
use crate::schema::Shape;
use crate::source::Span;
use crate::syntax::{Entry, Field, Node, Value};

pub const NODE_GROUP: &str = "NodeGroup";
pub const CHANGE: &str = "Change";

/// The measures of capacity.
const FIGURES: [&str; 4] = ["nodes", "vcpus", "memory_gib", "monthly_usd"];

/// These say which objects a policy means, or what it compares with. They are not what is wrong.
const CONTEXT_FIELDS: [&str; 6] = ["dialect", "cluster", "environment", "name", "role", "total"];

/// Besides the [`FIGURES`], as `path:type`.
const GROUP_FIELDS: &str = "dialect:string cluster:string environment:string name:string role:string file:string \
    line:int64 kubernetes:string image:string machine_types:list machine_types[]:string spot:bool \
    tags:map tags{}:string instance_tags:map instance_tags{}:string labels:map labels{}:string \
    taints:list taints[]:object taints[].key:string taints[].value:string taints[].effect:string \
    imdsv2:bool public_ip:bool volumes:list volumes[]:object volumes[].root:bool volumes[].type:string \
    volumes[].size_gib:int64 volumes[].encrypted:bool";
const CHANGE_FIELDS: &str =
    "cluster:string environment:string groups:list groups[]:object groups[].effect:string groups[].accepted:bool";

static TABLE: LazyLock<String> = LazyLock::new(|| {
    let mut rows = vec![format!("{NODE_GROUP}:object"), format!("{CHANGE}:object")];
    rows.extend(CHANGE_FIELDS.split(' ').map(|row| format!("{CHANGE}.{row}")));
    for group in [NODE_GROUP, "Change.groups[]"] {
        rows.extend(GROUP_FIELDS.split(' ').map(|row| format!("{group}.{row}")));
        for figure in FIGURES {
            rows.extend([":object", ".min:float", ".max:float"].map(|end| format!("{group}.{figure}{end}")));
        }
    }
    for total in ["total", "replaced", "rolled", "added", "removed"] {
        rows.push(format!("{CHANGE}.{total}:object"));
        rows.extend(FIGURES.map(|figure| format!("{CHANGE}.{total}.{figure}:float")));
    }
    let mut rows: Vec<String> = rows.iter().map(|row| row.replace(':', "\t")).collect();
    rows.sort();
    rows.join("\n")
});

static SHAPES: LazyLock<Shape> = LazyLock::new(|| Shape::parse(&TABLE));

pub fn kinds() -> [SubjectKind; 2] {
    [NODE_GROUP, CHANGE].map(|name| SubjectKind { name, shape: SHAPES.child(name), cluster_shape: None })
}

/// These objects are written nowhere, so a finding about a whole one is moved to the field that the policy asserts.
pub fn place(finding: &mut Finding, check: &Check, subject: &Subject) {
    if check.select.0.is_empty() && finding.span == subject.anchor {
        finding.span = asserted_place(check, subject).unwrap_or(subject.anchor);
    }
    finding.field = check.select.last_key().unwrap_or_default().to_owned();
    if subject.kind == NODE_GROUP && finding.span != subject.anchor {
        finding.used_at = Some(subject.anchor);
    }
}

fn asserted_place(check: &Check, subject: &Subject) -> Option<Span> {
    let is_context = |step: &Step| matches!(step, Step::Key(key) if CONTEXT_FIELDS.contains(&&**key));
    let reads = check.assert.iter().flat_map(|assert| &assert.reads);
    let paths = reads.filter(|read| matches!(read.variable, Variable::Value | Variable::Object)).map(|read| &read.path);
    let mut paths = paths.filter(|path| path.0.first().is_some_and(|step| !is_context(step)));
    let path = paths.next()?;
    if subject.kind == NODE_GROUP && paths.any(|other| other.0.first() != path.0.first()) {
        return None;
    }
    let root = Field::anchored(&subject.root, subject.anchor);
    match path.select(root, root)[..] {
        [only] => Some(only.field.span()),
        _ => None,
    }
}

fn subject(kind: &'static str, title: String, id: &GroupId, root: Node) -> Subject {
    let (cluster_name, environment, anchor) = (id.cluster.clone(), id.environment.clone(), root.span);
    Subject { kind, title, cluster_name, home: None, environment, root, anchor, cluster: None, old: None }
}

fn map<'a>(span: Span, fields: impl IntoIterator<Item = (&'a str, Node)>) -> Node {
    let entry = |(key, value): (&str, Node)| Entry::new(key.into(), value.span, value);
    Node::new(Value::Map(fields.into_iter().map(entry).collect()), span)
}

fn text(span: Span, text: &str) -> Node {
    Node::new(Value::Str(text.into()), span)
}

fn number(span: Span, number: Option<f64>) -> Node {
    // To the hundredth, so that a message shows no noise from the sums.
    Node::new(number.map_or(Value::Unknown, |number| Value::Float((number * 100.0).round() / 100.0)), span)
}

/// The cluster is unknown if it has no name, and the environment is not set if there is none.
fn whereabouts(span: Span, id: &GroupId) -> [(&'static str, Node); 2] {
    let cluster = if id.cluster.is_empty() { Node::new(Value::Unknown, span) } else { text(span, &id.cluster) };
    let environment = id.environment.as_ref().map_or(Node::new(Value::Null, span), |name| text(span, name));
    [("cluster", cluster), ("environment", environment)]
}
