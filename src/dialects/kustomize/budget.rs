//! Bounds on the time and memory that one environment's build can take. Bases that are included twice at each level,
//! and copies of copies, would let a few lines stand for any amount of work.

use std::cell::{Cell, OnceCell};

use crate::syntax::Node;

/// Files and kustomizations, counting repeats.
const MAX_INCLUDES: usize = 5000;
/// Kustomizations inside one another.
pub const MAX_DEPTH: usize = 50;
/// Objects of any kind, counting repeats.
const MAX_OBJECTS: usize = 50_000;
/// Values that are loaded or written.
const MAX_VALUES: usize = 2_000_000;
/// How much text counts as one more value.
const TEXT_BYTES: usize = 16;
/// Lists and maps inside one another. It is above what a file may hold.
const MAX_NESTING: usize = 400;
/// Values and objects that are looked at.
const MAX_STEPS: usize = 20_000_000;
const MAX_OUTPUT_BYTES: usize = 8 << 20;

/// Each method says whether the build may go on. Once one limit is exceeded, none does.
#[derive(Default)]
pub struct Budget {
    includes: Cell<usize>,
    objects: Cell<usize>,
    values: Cell<usize>,
    steps: Cell<usize>,
    excess: OnceCell<String>,
}

impl Budget {
    /// The limit that was exceeded.
    pub fn excess(&self) -> Option<&str> {
        self.excess.get().map(String::as_str)
    }

    pub fn is_spent(&self) -> bool {
        self.excess.get().is_some()
    }

    pub fn include(&self, depth: usize) -> bool {
        self.check(depth, MAX_DEPTH, "levels of kustomizations")
            && self.count(&self.includes, 1, MAX_INCLUDES, "included files")
    }

    pub fn add_object(&self, root: &Node) -> bool {
        self.count(&self.objects, 1, MAX_OBJECTS, "objects") && self.add(root)
    }

    pub fn add(&self, node: &Node) -> bool {
        !self.is_spent() && self.add_values(self.size(node, 0))
    }

    pub fn add_text(&self, text: &str) -> bool {
        self.add_values(1 + text.len() / TEXT_BYTES)
    }

    pub fn add_values(&self, count: usize) -> bool {
        self.count(&self.values, count, MAX_VALUES, "values")
    }

    pub fn step(&self, count: usize) -> bool {
        self.count(&self.steps, count, MAX_STEPS, "steps")
    }

    /// For work that goes through all of `node`.
    pub fn step_through(&self, node: &Node) -> bool {
        !self.is_spent() && self.step(self.size(node, 0))
    }

    pub fn allows_output(&self, bytes: usize) -> bool {
        self.check(bytes.div_ceil(1 << 20), MAX_OUTPUT_BYTES >> 20, "MiB of output")
    }

    /// Everything in a tree has been counted as it was put there, so this walk is bounded too.
    pub fn size(&self, node: &Node, depth: usize) -> usize {
        if !self.check(depth, MAX_NESTING, "levels of nesting") {
            return 0;
        }
        let items = node.items().iter().map(|item| self.size(item, depth + 1));
        let entries = node.entries().iter().map(|it| it.key.len() / TEXT_BYTES + self.size(&it.value, depth + 1));
        1 + node.as_str().map_or(0, str::len) / TEXT_BYTES + items.chain(entries).sum::<usize>()
    }

    fn count(&self, counter: &Cell<usize>, more: usize, limit: usize, unit: &str) -> bool {
        counter.set(counter.get().saturating_add(more));
        self.check(counter.get(), limit, unit)
    }

    fn check(&self, amount: usize, limit: usize, unit: &str) -> bool {
        if amount > limit {
            self.excess.get_or_init(|| format!("exceeds the limit of {limit} {unit}"));
        }
        !self.is_spent()
    }
}
