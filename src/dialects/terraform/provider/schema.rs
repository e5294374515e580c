//! The table of attributes.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::dialects::terraform::cloud::{AKS_CLUSTER, Cloud, GKE_CLUSTER, GKE_POOL};
use crate::dialects::terraform::resource::Resource;
use crate::table;
use crate::version::Version;

/// In the order of [`Cloud`].
const TABLES: [&str; 3] = [
    include_str!("../../../../rules/data/terraform-attributes.tsv"),
    include_str!("../../../../rules/data/terraform-attributes-google.tsv"),
    include_str!("../../../../rules/data/terraform-attributes-azurerm.tsv"),
];

/// Not generated. These rows beat the generated ones.
const CORRECTIONS: &str = include_str!("../../../../rules/data/terraform-attributes-pools.tsv");

/// What a change of an attribute leads to, from the mildest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Consequence {
    None,
    #[default]
    Update,
    /// The plan expects a new template version, but none is made.
    Relabel,
    /// A launch template gets a new version.
    Version,
    /// An Auto Scaling group rolls if it has an `instance_refresh`.
    Refresh,
    Roll,
    /// The azurerm provider deletes the pool and creates it again, by way of a temporary one.
    Rotate,
    Replace,
}

/// A word of the table's `shape` column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Trait {
    Computed,
    Set,
    Block,
    Open,
    Tristate,
    Permanent,
    Once,
}

/// A row of the table, whose header explains the columns.
#[derive(Clone, Copy, Default)]
pub struct Attribute {
    pub consequence: Consequence,
    /// One bit for each [`Trait`].
    traits: u8,
    pub default: &'static str,
    pub since: Option<Version>,
}

impl Attribute {
    pub fn is(&self, wanted: Trait) -> bool {
        self.traits & (1 << wanted as u8) != 0
    }

    /// A recent provider is assumed unless `ceiling` rules it out.
    pub fn replaces(&self, ceiling: Option<Version>) -> bool {
        let is_older = ceiling.zip(self.since).is_some_and(|(ceiling, since)| ceiling <= since);
        (self.consequence == Consequence::Replace) != is_older
    }
}

type Rows = HashMap<&'static str, Attribute>;

/// The attributes of one kind of resource, by path.
#[derive(Clone, Copy)]
pub struct Schema {
    rows: Option<&'static Rows>,
    is_gke_cluster: bool,
    /// The block of its cluster that an inline pool is written in.
    block: Option<&'static str>,
}

/// By kind. A root module seldom has more than one cloud, so each is read on first use.
fn schemas(cloud: Cloud) -> &'static HashMap<&'static str, Rows> {
    static SCHEMAS: [OnceLock<HashMap<&str, Rows>>; TABLES.len()] = [const { OnceLock::new() }; TABLES.len()];
    SCHEMAS[cloud as usize].get_or_init(|| read(cloud))
}

fn read(cloud: Cloud) -> HashMap<&'static str, Rows> {
    let mut schemas: HashMap<_, Rows> = HashMap::new();
    let bits = |shape| table::words::<Trait>(shape, ',').into_iter().fold(0, |bits, one| bits | (1 << one as u8));
    for [kind, path, effect, shape, default, since] in table::rows(TABLES[cloud as usize]) {
        let (consequence, since) = (table::word(effect), Version::parse(since));
        schemas.entry(kind).or_default().insert(path, Attribute { consequence, traits: bits(shape), default, since });
    }
    for [kind, path, effect, shape, default, since] in table::rows(CORRECTIONS) {
        if Cloud::of(kind) != cloud {
            continue;
        }
        let rows = schemas.entry(kind).or_default();
        let old = look_up(rows, path);
        let new = Attribute {
            consequence: if effect.is_empty() { old.consequence } else { table::word(effect) },
            traits: if shape.is_empty() { old.traits } else { bits(shape) },
            default: if default.is_empty() { old.default } else { default },
            since: Version::parse(since).or(old.since.filter(|_| effect != "replace")),
        };
        // What is updated inside a block that rolls, rolls.
        let is_inside = |inner: &str| inner.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'));
        for (_, inner) in rows.iter_mut().filter(|(inner, _)| new.consequence == Consequence::Roll && is_inside(inner))
        {
            inner.consequence = inner.consequence.max(Consequence::Roll);
        }
        rows.insert(path, new);
    }
    schemas
}

fn look_up(rows: &Rows, path: &str) -> Attribute {
    rows.get(path).copied().unwrap_or_else(|| {
        let blocks = path.rmatch_indices('.').map(|(dot, _)| &path[..dot]);
        let outer = blocks.chain(["*"]).find_map(|block| rows.get(block)).copied().unwrap_or_default();
        Attribute { traits: 0, default: "", ..outer }
    })
}

impl Schema {
    pub fn of(kind: &str) -> Self {
        Self { rows: schemas(Cloud::of(kind)).get(kind), is_gke_cluster: kind == GKE_CLUSTER, block: None }
    }

    pub fn for_resource(resource: &Resource) -> Self {
        Self { block: resource.host.as_ref().map(|host| host.block), ..Self::of(&resource.kind) }
    }

    pub fn is_modelled(self) -> bool {
        self.rows.is_some()
    }

    pub fn attribute(self, path: &str) -> Attribute {
        let Some(rows) = self.rows else { return Attribute::default() };
        let is_node_config = path.starts_with("node_config.");
        match self.block {
            Some("default_node_pool") => Self::of(AKS_CLUSTER).attribute(&format!("default_node_pool.{path}")),
            Some("") if is_node_config => Self::of(GKE_CLUSTER).attribute(path),
            // The pools inside a GKE cluster have the schema of one that stands alone.
            _ => match path.strip_prefix("node_pool.").or(is_node_config.then_some(path)) {
                Some(own) if self.is_gke_cluster && !rows.contains_key(path) => Self::of(GKE_POOL).attribute(own),
                _ => look_up(rows, path),
            },
        }
    }

    /// Whether some attribute inside the block at `path` replaces the resource.
    pub fn replaces_within(self, path: &str, ceiling: Option<Version>) -> bool {
        let is_inside = |inner: &str| inner.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'));
        path.ends_with("node_config")
            || self.rows.into_iter().flatten().any(|(inner, row)| is_inside(inner) && row.replaces(ceiling))
    }
}

pub fn consequence(kind: &str, path: &str) -> Consequence {
    Schema::of(kind).attribute(path).consequence
}

#[test]
fn the_tables_load() {
    assert!([GKE_CLUSTER, AKS_CLUSTER].iter().all(|kind| Schema::of(kind).is_modelled()));
    for [kind, path, _, _, _, since] in table::rows(TABLES[0]) {
        assert_eq!(Schema::of(kind).attribute(path).since.is_none(), since.is_empty(), "{kind} {path}");
    }
}
