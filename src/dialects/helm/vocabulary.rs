//! The top-level keys that mean something to a chart.

use std::collections::HashSet;

use super::chart::{Chart, Layer};
use super::files::Files;
use crate::source::FileId;

/// The keys of any manifest, and of `Chart.yaml`. They count only if a template reads them.
const METADATA: [&str; 7] = ["apiVersion", "kind", "metadata", "spec", "name", "version", "description"];

/// The keys that are read by a template, have a default, or name a subchart.
pub struct Vocabulary<'a>(HashSet<&'a str>);

impl<'a> Vocabulary<'a> {
    pub fn new(chart: &Chart, files: &Files<'a>) -> Self {
        let (sources, data): (_, HashSet<FileId>) = (files.sources, chart.other_files().into_iter().collect());
        // The keys of a file that `.Files` offers are its own, and no values of the chart.
        let telling = |file: &FileId| !data.contains(file) || sources[*file].text.contains(".Values");
        let mut keys = HashSet::new();
        for text in crate::text::distinct(chart.file_ids()).into_iter().filter(telling).map(|file| &*sources[file].text)
        {
            keys.extend(text.split(".Values").skip(1).filter_map(|rest| match rest.strip_prefix(" \"") {
                Some(quoted) => quoted.split('"').next(),
                None => rest.strip_prefix('.')?.split(|c: char| !c.is_alphanumeric() && c != '_').next(),
            }));
            for (key, value) in text.lines().filter_map(|line| line.split_once(':')) {
                let default = Some(key).filter(|key| !key.starts_with([' ', '\t', '-', '#']));
                let subchart = Some(value.trim()).filter(|_| key.ends_with("name") || key.ends_with("alias"));
                keys.extend(default.into_iter().chain(subchart).filter(|key| !METADATA.contains(key)));
            }
        }
        Self(keys)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains(key)
    }

    pub fn is_used_by(&self, layer: &Layer, files: &Files) -> bool {
        match layer {
            Layer::File(file) => {
                let keys = files.keys(*file);
                keys.is_empty() || keys.iter().any(|key| self.has(key))
            }
            Layer::Set { text, .. } => {
                text.split(',').filter_map(|it| it.split(['.', '=', '[']).next()).any(|it| self.has(it))
            }
            Layer::Tree(_) => true,
        }
    }
}
