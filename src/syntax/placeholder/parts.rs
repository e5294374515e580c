//! A template as a tree of text, holes and blocks.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::tags::{self, Role, Tag};
use crate::source::HOLE;

const MAX_DEPTH: usize = 64;

pub enum Part {
    Text(Range<usize>),
    Hole(Hole),
    Block(Block),
}

impl Part {
    pub fn block(&self) -> Option<&Block> {
        if let Self::Block(block) = self { Some(block) } else { None }
    }
}

#[derive(Clone)]
pub struct Hole {
    pub range: Range<usize>,
    /// `HOLE` and a digest of the code behind it, so that two revisions can be compared.
    pub name: String,
    pub quote: &'static str,
    pub indentation: String,
}

/// A conditional or a loop.
pub struct Block {
    /// Stands for the whole block.
    pub hole: Hole,
    /// A name like the hole's, made only from the block's own tags.
    pub head: String,
    pub is_loop: bool,
    pub branches: Vec<Branch>,
}

pub struct Branch {
    pub range: Range<usize>,
    pub parts: Vec<Part>,
    /// The text with all nested branches taken, from which its place in the YAML is judged.
    pub flat: String,
}

impl Block {
    /// Whether the block adds whole documents, and nothing to the one before it.
    pub fn holds_documents(&self) -> bool {
        let mut texts = self.branches.iter().map(|branch| &branch.flat);
        let starts_at_margin = |text: &String| {
            text.lines().find(|line| super::layout::is_significant(line)).is_none_or(|line| !line.starts_with(' '))
        };
        let has = |text: &str, start| text.lines().any(|line| line.starts_with(start));
        texts.clone().all(starts_at_margin)
            && texts.any(|text| has(text, "---") || (has(text, "apiVersion:") && has(text, "spec:")))
    }
}

/// `None` when the blocks are not balanced.
pub fn parse(text: &str) -> Option<Vec<Part>> {
    let mut tags = tags::find(text)?;
    absorb_blanks(text, &mut tags);
    let mut parser = Parser { text, tags: tags.into_iter(), done: 0, definitions: HashMap::new() };
    let (branch, closer) = parser.branch(0, 0)?;
    closer.is_none().then_some(branch.parts)
}

/// Widens tags that print nothing over the lines that they have to themselves, and otherwise as they trim.
fn absorb_blanks(text: &str, tags: &mut [Tag]) {
    let is_blank = |part: &str| part.bytes().all(|byte| b" \t\r".contains(&byte));
    let is_run = |a: &Tag, b: &Tag| {
        a.role != Role::Print && b.role != Role::Print && is_blank(&text[a.range.end..b.range.start])
    };
    let mut done = 0;
    for run in tags.chunk_by_mut(is_run) {
        let (Some(first), Some(last)) = (run.first(), run.last()) else { continue };
        let (mut start, mut end) = (first.range.start, last.range.end);
        if first.role != Role::Print {
            let before = text[..start].trim_end_matches([' ', '\t']);
            let after = text[end..].trim_start_matches([' ', '\t', '\r']);
            if (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n')) {
                (start, end) = (before.len(), text.len() - after.len().saturating_sub(1));
            } else {
                let trims = |marker: Option<&u8>| matches!(marker, Some(b'-' | b'~'));
                let is_terraform = text[start..].starts_with('%');
                if trims(text.as_bytes().get(start + 2)) && !before.ends_with('\n') {
                    start = before.len();
                }
                if trims(text.as_bytes().get(end - if is_terraform { 2 } else { 3 })) {
                    end = text.len() - after.len();
                }
            }
        }
        let mut next = start.max(done);
        for tag in run.iter_mut() {
            tag.range.start = next;
            next = tag.range.end;
        }
        if let Some(last) = run.last_mut() {
            last.range.end = end;
        }
        done = end;
    }
}

struct Parser<'a> {
    text: &'a str,
    tags: std::vec::IntoIter<Tag<'a>>,
    done: usize,
    /// A digest of what each variable and named template was given.
    definitions: HashMap<&'a str, u64>,
}

impl<'a> Parser<'a> {
    /// Reads up to an `else` or an `end`, which it returns. `scope` is the digest of the tags around it.
    fn branch(&mut self, depth: usize, scope: u64) -> Option<(Branch, Option<Tag<'a>>)> {
        let mut branch = Branch { range: self.done..self.done, parts: Vec::new(), flat: String::new() };
        loop {
            let tag = self.tags.next();
            branch.range.end = tag.as_ref().map_or(self.text.len(), |tag| tag.range.start);
            branch.flat += self.text.get(self.done..branch.range.end)?;
            branch.parts.push(Part::Text(self.done..branch.range.end));
            let Some(tag) = tag else { return Some((branch, None)) };
            self.done = tag.range.end;
            match tag.role {
                Role::Else | Role::End => return Some((branch, Some(tag))),
                Role::Comment => {}
                Role::Assign => self.define(&tag, self.digest(tag.code, scope)),
                Role::Print => {
                    let name = name(self.digest(tag.code, scope));
                    let hole = Hole { name, quote: tag.quote(), indentation: tag.indentation(), range: tag.range };
                    branch.flat.extend([&hole.indentation, &hole.name].map(String::as_str));
                    branch.parts.push(Part::Hole(hole));
                }
                Role::If | Role::Loop | Role::Define => {
                    let block = self.block(&tag, depth + 1, scope)?;
                    if tag.role == Role::Define {
                        self.define(&tag, self.digest(&block.hole.name, 0));
                    } else {
                        branch.flat.extend(block.branches.iter().map(|inner| inner.flat.as_str()));
                        branch.parts.push(Part::Block(block));
                    }
                }
            }
        }
    }

    fn block(&mut self, opener: &Tag, depth: usize, scope: u64) -> Option<Block> {
        if depth > MAX_DEPTH {
            return None;
        }
        let (mut branches, mut scope) = (Vec::new(), self.digest(opener.code, scope));
        loop {
            let (branch, closer) = self.branch(depth, scope)?;
            branches.push(branch);
            let closer = closer?;
            if closer.role == Role::End {
                break;
            }
            scope = self.digest(closer.code, scope);
        }
        let range = opener.range.start..self.done;
        let head = name(scope);
        let name = name(self.digest(self.text.get(range.clone())?, scope));
        let hole = Hole { range, name, quote: "", indentation: String::new() };
        Some(Block { hole, head, is_loop: opener.role == Role::Loop, branches })
    }

    fn define(&mut self, tag: &Tag<'a>, digest: u64) {
        if let Some(name) = tags::words(tag.code).find(|word| !["set", "macro", "define"].contains(word)) {
            let known = self.definitions.entry(name).or_default();
            *known = known.rotate_left(1) ^ digest;
        }
    }

    fn digest(&self, code: &str, scope: u64) -> u64 {
        let mut hasher = DefaultHasher::new();
        scope.hash(&mut hasher);
        code.split_whitespace().for_each(|word| hasher.write(word.as_bytes()));
        let names = tags::words(code).flat_map(|word| [Some(word), word.split('.').next()]).flatten();
        names.filter_map(|name| self.definitions.get(name)).for_each(|known| known.hash(&mut hasher));
        hasher.finish()
    }
}

fn name(digest: u64) -> String {
    format!("{HOLE}{:08x}", digest >> 32)
}
