//! A rule's id, summary and severity have one home: its page in `rules/`.

use std::borrow::Cow;

use super::Severity;

#[derive(Clone, Debug)]
pub struct Page {
    pub id: Cow<'static, str>,
    pub text: Cow<'static, str>,
    pub role: Role,
}

/// What the engine must know of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It reports a file that does not parse, which hides what other rules would find there.
    Syntax,
    /// It reports an environment that cannot be rendered, so that the effects in it are unknown.
    Rendering,
    /// It reports only on the difference between two revisions.
    Edit,
    Ordinary,
}

/// `C` is the dialect's `Check`: a function, and what it is called for.
pub struct Rule<C> {
    pub page: Page,
    pub check: C,
}

/// The page `rules/<id>.md`, compiled in, with its [`Role`].
macro_rules! page {
    ($id:expr, $role:ident) => {
        $crate::finding::Page {
            id: std::borrow::Cow::Borrowed($id),
            text: std::borrow::Cow::Borrowed(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/", $id, ".md"))),
            role: $crate::finding::Role::$role,
        }
    };
}
pub(crate) use page;

/// The page `rules/group/<name>.md`, which dialects share, under one dialect's id.
macro_rules! group_page {
    ($dialect:ident, $name:literal) => {
        $crate::finding::Page {
            id: std::borrow::Cow::Borrowed(concat!(stringify!($dialect), "/", $name)),
            text: std::borrow::Cow::Borrowed(include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/rules/group/",
                $name,
                ".md"
            ))),
            role: $crate::finding::Role::Ordinary,
        }
    };
}
pub(crate) use group_page;

/// A list of a dialect's rules, each written as `"name" => Scope(function)`. The scopes for edits give the role `Edit`;
/// any other rule is ordinary, unless `as Role` follows. `as Shared` adds to the shared rule of that name.
macro_rules! rules {
    ($dialect:ident: $($name:literal => $scope:ident($check:expr) $(as $role:ident)?,)*) => {
        &[$($crate::finding::Rule {
            page: $crate::finding::rules!(@page $dialect $name concat!(stringify!($dialect), "/", $name), $scope $($role)?),
            check: $crate::dialects::$dialect::rules::Check::$scope($check),
        },)*]
    };
    (@page $dialect:ident $name:literal $id:expr, $scope:ident Shared) => { $crate::finding::group_page!($dialect, $name) };
    (@page $dialect:ident $name:literal $id:expr, $scope:ident $role:ident) => { $crate::finding::page!($id, $role) };
    (@page $dialect:ident $name:literal $id:expr, Edit) => { $crate::finding::page!($id, Edit) };
    (@page $dialect:ident $name:literal $id:expr, GroupEdit) => { $crate::finding::page!($id, Edit) };
    (@page $dialect:ident $name:literal $id:expr, ClusterEdit) => { $crate::finding::page!($id, Edit) };
    (@page $dialect:ident $name:literal $id:expr, $scope:ident) => { $crate::finding::page!($id, Ordinary) };
}
pub(crate) use rules;

impl Page {
    /// The line under the title.
    pub fn summary(&self) -> &str {
        self.text.lines().nth(2).unwrap_or_default()
    }

    /// The highest severity that the rule reports.
    pub fn severity(&self) -> Severity {
        match self.text.lines().find_map(|line| line.strip_prefix("Severity: ")) {
            Some(line) if line.starts_with("error") => Severity::Error,
            Some(line) if line.starts_with("warning") => Severity::Warning,
            _ => Severity::Advice,
        }
    }
}
