//! Finds the pools and classes that no deployment renders, only for want of a value that a script may add.

use std::collections::HashSet;
use std::path::Path;

use super::chart::Rendering;
use crate::source::{Draft, FileId, Sources, Span};

const KINDS: [&str; 4] = ["NodePool", "NodeClass", "Provisioner", "AWSNodeTemplate"];

/// A pool or a class in the output of `template`.
struct Object {
    template: FileId,
    /// What printed its `kind`, which is the same for every deployment.
    origin: Span,
    /// From its `kind` on.
    text: String,
}

fn objects(rendering: &Rendering) -> Vec<Object> {
    rendering.outputs.iter().flat_map(|(template, draft)| objects_in(*template, draft)).collect()
}

fn objects_in(template: FileId, draft: &Draft) -> Vec<Object> {
    let (mut found, mut is_inside, mut offset) = (Vec::new(), false, 0);
    for line in draft.text.split_inclusive('\n') {
        if line.starts_with("kind:") || line.starts_with("---") {
            let piece = draft.pieces.get(draft.pieces.partition_point(|piece| piece.output.end <= offset));
            let piece = piece.filter(|_| KINDS.iter().any(|kind| line.contains(kind)));
            found.extend(piece.map(|piece| Object { template, origin: piece.source, text: String::new() }));
            is_inside = piece.is_some();
        }
        if let Some(object) = found.last_mut().filter(|_| is_inside) {
            // In user data, a comment is part of the value.
            let is_idle = line.trim_start().chars().next().is_none_or(|first| first == '#');
            if !is_idle || object.text.contains("userData:") {
                object.text += line;
            }
        }
        offset += line.len();
    }
    found
}

/// What the deployments have shown so far.
#[derive(Default)]
pub struct Guarded {
    rendered: Vec<Object>,
    /// The template and the origin of each object of a probe, with its deployment's files if an edit changes it.
    probed: Vec<(FileId, Span, Vec<FileId>)>,
}

impl Guarded {
    /// One deployment, before and after the edit. `files` are those that it reads, if it has two revisions to compare.
    pub fn add(&mut self, renderings: [Option<&Rendering>; 2], probes: &[Option<Rendering>; 2], files: &[FileId]) {
        let rendered = renderings.map(|side| side.map(objects).unwrap_or_default());
        let probed = probes.each_ref().map(|side| side.as_ref().map(objects).unwrap_or_default());
        for (own, other) in [(0, 1), (1, 0)] {
            let kept: HashSet<&str> = probed[other].iter().chain(&rendered[other]).map(|it| it.text.trim()).collect();
            for Object { template, origin, text } in &probed[own] {
                self.probed.push((
                    *template,
                    *origin,
                    if kept.contains(text.trim()) { Vec::new() } else { files.to_vec() },
                ));
            }
            // A template that fails only in the probe may hold anything.
            let Some((rendering, probe)) = renderings[own].zip(probes[own].as_ref()) else { continue };
            let failed = rendering.outputs.iter().filter(|(it, _)| probe.outputs.iter().all(|(other, _)| it != other));
            self.probed.extend(failed.map(|&(template, _)| (template, Span::new(template, 0..0), Vec::new())));
        }
        self.rendered.extend(rendered.into_iter().flatten());
    }

    /// The templates that can be read without values instead, and the files of the deployments in which one of the
    /// other objects is edited.
    pub fn finish(self, sources: &Sources) -> (HashSet<&Path>, Vec<FileId>) {
        let origins: HashSet<Span> = self.rendered.iter().map(|it| it.origin).collect();
        let yielding: HashSet<&Path> = self.rendered.iter().map(|it| &*sources[it.template].path).collect();
        let (mut templates, mut edited) = (HashSet::new(), Vec::new());
        for (template, origin, files) in self.probed.into_iter().filter(|(_, origin, _)| !origins.contains(origin)) {
            let path = &*sources[template].path;
            if origin.file == template && !yielding.contains(path) {
                templates.insert(path);
            } else {
                edited.extend(files);
            }
        }
        (templates, crate::text::distinct(edited))
    }
}
