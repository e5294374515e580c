//! Bounds on the work of evaluating one root module, far above what real estates need.

/// Expressions evaluated, and elements that functions and loops read or produce.
pub const STEPS: u64 = 10_000_000;

/// Parts of one value; sixteen bytes of text count as one.
pub const VALUE_SIZE: u32 = 1_000_000;

/// Parts of what an unknown value was computed from, past which it forgets them.
pub const UNKNOWN_SIZE: u32 = 20_000;

pub const VALUE_DEPTH: u16 = 400;

/// Expressions inside each other, through locals, variables and resources too.
pub const EVALUATION_DEPTH: usize = 2_000;

/// Instances of resources and modules, added up.
pub const INSTANCES: usize = 50_000;

/// Modules inside each other.
pub const MODULE_DEPTH: usize = 32;

/// What looking at a path counts for among the steps.
pub const PATH_STEPS: u64 = 50;

/// Bounds on one Terragrunt unit. It shares the steps and the depth above with the units that it depends on.
pub mod terragrunt {
    /// `include` blocks in one file.
    pub const INCLUDES: usize = 32;

    /// Files that are read as configuration: its own, the included ones, and those of `read_terragrunt_config`.
    pub const FILES: usize = 200;

    /// Units that it depends on, directly or not. One with a remote source counts once for each output.
    pub const DEPENDENCIES: usize = 1_000;

    /// Units in one chain of dependencies.
    pub const DEPENDENCY_DEPTH: usize = 32;

    /// All that its `generate` blocks write.
    pub const GENERATED_BYTES: usize = 1 << 20;

    /// The arguments and files of all its `extra_arguments`.
    pub const ARGUMENTS: usize = 1_000;
}
