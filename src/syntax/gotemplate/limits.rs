//! Bounds on the time, memory and stack that a template can take.

use std::cell::Cell;

use super::{RenderError, RenderErrorKind};
use crate::source::Span;

const MIB: usize = 1 << 20;

/// Actions, operands and turns of a loop.
const MAX_STEPS: usize = 1_000_000;
/// Blocks and parentheses inside one another, as written.
const MAX_NESTING: usize = 100;
/// Blocks, parentheses and template calls inside one another, as run.
const MAX_CALL_DEPTH: usize = 250;
/// Lists and maps inside one another. It is above what a values file may hold.
const MAX_VALUE_DEPTH: usize = 256;
const MAX_OUTPUT_BYTES: usize = 8 * MIB;
const MAX_VALUE_BYTES: usize = 4 * MIB;
/// All that functions read and make, added up.
const MAX_WORK_BYTES: usize = 64 * MIB;
/// What an item of a list or a map counts for.
pub const ITEM_BYTES: usize = 32;

#[derive(Default)]
pub struct Budget {
    steps: Cell<usize>,
    bytes: Cell<usize>,
}

impl Budget {
    pub fn step(&self, at: Span) -> Result<(), RenderError> {
        self.steps.set(self.steps.get() + 1);
        require(self.steps.get() <= MAX_STEPS, at, || format!("rendering takes over the limit of {MAX_STEPS} steps"))
    }

    pub fn spend(&self, bytes: usize, at: Span) -> Result<(), RenderError> {
        self.bytes.set(self.bytes.get().saturating_add(bytes));
        require(self.bytes.get() <= MAX_WORK_BYTES, at, || {
            format!("rendering handles over the limit of {} MiB of data", MAX_WORK_BYTES / MIB)
        })
    }
}

pub fn check_value_size(bytes: usize, at: Span) -> Result<(), RenderError> {
    require(bytes <= MAX_VALUE_BYTES, at, || format!("a value grows past the limit of {} MiB", MAX_VALUE_BYTES / MIB))
}

pub fn check_output_size(bytes: usize, at: Span) -> Result<(), RenderError> {
    require(bytes <= MAX_OUTPUT_BYTES, at, || format!("the output passes the limit of {} MiB", MAX_OUTPUT_BYTES / MIB))
}

pub fn check_nesting(depth: usize, at: Span) -> Result<(), RenderError> {
    require(depth <= MAX_NESTING, at, || format!("nesting is deeper than the limit of {MAX_NESTING} levels"))
}

pub fn check_call_depth(depth: usize, at: Span) -> Result<(), RenderError> {
    require(depth <= MAX_CALL_DEPTH, at, || format!("calls go deeper than the limit of {MAX_CALL_DEPTH} levels"))
}

/// Stops a little before [`check_call_depth`] would, so as to name the cause.
pub fn check_recursion(name: &str, depth: usize, at: Span) -> Result<(), RenderError> {
    require(depth <= MAX_CALL_DEPTH - MAX_CALL_DEPTH / 5, at, || {
        format!("the template {} includes itself, and does not stop", crate::text::code(name))
    })
}

pub fn check_value_depth(depth: usize, at: Span) -> Result<(), RenderError> {
    require(depth <= MAX_VALUE_DEPTH, at, || {
        format!("a value contains itself, or is deeper than the limit of {MAX_VALUE_DEPTH} levels")
    })
}

fn require(holds: bool, at: Span, message: impl FnOnce() -> String) -> Result<(), RenderError> {
    if holds { Ok(()) } else { Err(RenderError::new(RenderErrorKind::Limit, at, message())) }
}
