//! Finds the pools and classes that no deployment renders, only for want of a value that a script may add.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::chart::Rendering;
use crate::source::{Draft, FileId, Sources, Span};

const KINDS: [&str; 4] = ["NodePool", "NodeClass", "Provisioner", "AWSNodeTemplate"];

/// A pool or a class in the output of `template`.
struct Object {
    template: FileId,
    /// What printed its `kind`, which is the same for every deployment.
    origin: Span,
    /// The lines from its `kind` on that can bear on nodes.
    text: String,
}

fn objects(rendering: &Rendering) -> Vec<Object> {
    rendering.outputs.iter().flat_map(|(template, draft)| objects_in(*template, draft)).collect()
}

fn objects_in(template: FileId, draft: &Draft) -> Vec<Object> {
    let (mut found, mut is_inside, mut is_metadata, mut offset) = (Vec::new(), false, false, 0);
    for line in draft.text.split_inclusive('\n') {
        if line.starts_with("kind:") || line.starts_with("---") {
            let piece = draft.pieces.get(draft.pieces.partition_point(|piece| piece.output.end <= offset));
            let piece = piece.filter(|_| KINDS.iter().any(|kind| line.contains(kind)));
            found.extend(piece.map(|piece| Object { template, origin: piece.source, text: String::new() }));
            is_inside = piece.is_some();
        }
        if line.starts_with(char::is_alphabetic) {
            is_metadata = line.trim_end() == "metadata:";
        }
        if let Some(object) = found.last_mut().filter(|_| is_inside) {
            // In user data, a comment is part of the value.
            let is_idle = line.trim_start().chars().next().is_none_or(|first| first == '#');
            if (!is_idle || object.text.contains("userData:"))
                && (!is_metadata || line.trim_start().starts_with("name:"))
            {
                object.text += line;
            }
        }
        offset += line.len();
    }
    found
}

/// An object that a probe printed.
struct Probed {
    object: Object,
    /// The files of its deployment, if the edit changes it.
    edited_by: Vec<FileId>,
}

/// What the deployments have shown so far.
#[derive(Default)]
pub struct Guarded {
    rendered: Vec<Object>,
    probed: Vec<Probed>,
}

impl Guarded {
    /// One deployment, before and after the edit. `files` are those that it reads, if it has two revisions to compare.
    pub fn add(&mut self, renderings: [Option<&Rendering>; 2], probes: &[Option<Rendering>; 2], files: &[FileId]) {
        let rendered = renderings.map(|side| side.map(objects).unwrap_or_default());
        let probed = probes.each_ref().map(|side| side.as_ref().map(objects).unwrap_or_default());
        let texts = |side: usize| -> HashSet<String> {
            probed[side].iter().chain(&rendered[side]).map(|it| it.text.trim().to_owned()).collect()
        };
        let of_other_side = [texts(1), texts(0)];
        for (objects, kept) in probed.into_iter().zip(of_other_side) {
            self.probed.extend(objects.into_iter().map(|object| Probed {
                edited_by: if kept.contains(object.text.trim()) { Vec::new() } else { files.to_vec() },
                object,
            }));
        }
        self.rendered.extend(rendered.into_iter().flatten());
    }

    /// Of the `settled` templates, which are not read without values: those that yield only such objects, and the files
    /// of the deployments in which any such object is edited.
    pub fn finish<'a>(self, settled: &HashSet<PathBuf>, sources: &'a Sources) -> (BTreeSet<&'a Path>, Vec<FileId>) {
        let path = |object: &Object| &*sources[object.template].path;
        let origins: HashSet<Span> = self.rendered.iter().map(|it| it.origin).collect();
        let yielding: HashSet<&Path> = self.rendered.iter().map(path).collect();
        let is_hidden = |it: &&Probed| !origins.contains(&it.object.origin) && settled.contains(path(&it.object));
        let hidden = || self.probed.iter().filter(is_hidden);
        let templates = hidden().map(|it| path(&it.object)).filter(|template| !yielding.contains(template));
        (templates.collect(), crate::text::distinct(hidden().flat_map(|it| it.edited_by.iter().copied())))
    }
}
