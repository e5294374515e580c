//! A linter for the files that define a Kubernetes cluster's machines.
//!
//! ```
//! let manifest = "\
//! apiVersion: kops.k8s.io/v1alpha2
//! kind: InstanceGroup
//! metadata: {name: nodes, labels: {kops.k8s.io/cluster: demo.example.com}}
//! spec: {role: Node, maxPrice: 0.10}
//! ";
//! let findings = iglint::check_text(&[("nodes.yaml", manifest)]);
//! assert_eq!(findings[0].rule, "kops/max-price-invalid");
//! assert_eq!(findings[0].location.start.line, 4);
//! ```
//!
//! [`check`] runs on a directory as the command does, with its config, its policies and a base.

mod aws;
mod cli;
mod config;
mod dialect;
mod dialects;
mod finding;
mod fleet;
mod group;
mod impact;
mod kubernetes;
mod lint;
mod manifest;
mod parallel;
mod policy;
mod releases;
mod report;
mod schema;
mod server;
mod source;
mod syntax;
mod table;
#[cfg(any(test, fuzzing))]
mod testing;
mod text;
mod version;
mod workspace;

pub use cli::run;
pub use finding::Severity;
pub use report::diagnostic::{Diagnostic, Edit, Fix, Location, Related};
pub use source::{Overlay, Position};
#[cfg(fuzzing)]
pub use testing::targets as fuzz;
pub use workspace::{Base, Checked, Failure, Options, check};

impl Checked {
    /// In the order of file, position and rule.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.outcome.findings.iter().map(|finding| Diagnostic::new(finding, &self.sources)).collect()
    }
}

/// Checks `(path, text)` pairs as one tree, with the default settings and without touching the disk.
pub fn check_text(files: &[(&str, &str)]) -> Vec<Diagnostic> {
    let checked = check(&Options::in_memory(None), &Overlay::of_texts(files));
    checked.expect("a tree in memory has no config, path or revision to be refused").diagnostics()
}
