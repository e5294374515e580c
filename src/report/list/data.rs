//! `list --format json` and `csv`, for programs and spreadsheets.

use std::io::{self, Write};

use serde::Serialize;

use super::{Group, Inventory};
use crate::report::capacity::{Figure, Figures, machine_types, number};
use crate::report::json::{FORMAT_VERSION, UncheckedFile, print, unchecked_files};
use crate::text::inert;

const CSV_HEADER: &str = "dialect,cluster,environment,name,role,file,line,kubernetes,image,machine_types,spot,\
    nodes_min,nodes_max,vcpus_min,vcpus_max,memory_gib_min,memory_gib_max,\
    estimated_monthly_usd_min,estimated_monthly_usd_max";

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    groups: Vec<Record<'a>>,
    unchecked: Vec<UncheckedFile<'a>>,
}

#[derive(Serialize)]
struct Record<'a> {
    dialect: &'a str,
    cluster: Option<&'a str>,
    environment: Option<&'a str>,
    name: &'a str,
    role: Option<&'a str>,
    file: &'a str,
    line: usize,
    kubernetes: Option<&'a str>,
    image: Option<&'a str>,
    machine_types: Option<Vec<&'a str>>,
    spot: Option<bool>,
    #[serde(flatten)]
    figures: Figures,
}

fn record<'a>(group: &'a Group) -> Record<'a> {
    let (member, (dialect, cluster, environment)) = (group.member, group.cluster());
    let [role, kubernetes, image] =
        [&member.role, &member.kubernetes, &member.image].map(|known| known.get().map(|text| text.value.as_str()));
    Record {
        dialect,
        cluster: Some(cluster).filter(|name| !name.is_empty()),
        environment,
        name: &member.id.name,
        role,
        file: &group.file,
        line: group.line,
        kubernetes,
        image,
        machine_types: machine_types(member),
        spot: member.spot.get().map(|spot| spot.value),
        figures: group.capacity.into(),
    }
}

pub fn json(inventory: &Inventory, out: &mut dyn Write) -> io::Result<()> {
    let groups = inventory.groups.iter().map(record).collect();
    let unchecked = unchecked_files(&inventory.unchecked, inventory.sources);
    print(&Document { version: FORMAT_VERSION, groups, unchecked }, out)
}

pub fn csv(inventory: &Inventory, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(CSV_HEADER.split(','))?;
    for group in &inventory.groups {
        let Record {
            dialect,
            cluster,
            environment,
            name,
            role,
            file,
            line,
            kubernetes,
            image,
            machine_types,
            spot,
            ..
        } = record(group);
        let (line, types) = (line.to_string(), machine_types.map(|names| names.join(" ")));
        let spot = spot.map(|spot| spot.to_string());
        let identity = [Some(dialect), cluster, environment, Some(name), role, Some(file), Some(&line)];
        let texts = identity.into_iter().chain([kubernetes, image, types.as_deref(), spot.as_deref()]);
        let ends = Figure::ALL.map(|figure| figure.of(&group.capacity)).into_iter().flat_map(|it| [it.min, it.max]);
        let numbers = ends.map(|end| end.map(|_| number(end).to_string()).unwrap_or_default());
        let cells = texts.map(|text| text.unwrap_or_default().to_owned()).chain(numbers);
        writer.write_record(cells.map(|cell| never_a_formula(&cell)))?;
    }
    writer.flush()
}

/// A spreadsheet takes what follows an apostrophe for text. Some split cells at `;`, so a formula may start there too.
fn never_a_formula(cell: &str) -> String {
    let guard = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let mark = if start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) { "'" } else { "" };
        format!("{mark}{part}")
    };
    inert(cell).split_inclusive(';').map(guard).collect()
}
