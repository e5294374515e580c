//! Reads the tab-separated fact tables of `rules/data`.

use crate::text;

/// The first `N` columns of each row. Comments and blank lines are skipped; a missing column is empty.
pub fn rows<const N: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; N]> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let mut columns = text::split(line, b'\t');
        std::array::from_fn(|_| columns.next().unwrap_or_default())
    })
}
