//! Reads the tab-separated fact tables of `rules/data`.

use std::str::FromStr;

use crate::text;

/// The first `N` columns of each row. Comments and blank lines are skipped; a missing column is empty.
pub fn rows<const N: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; N]> {
    lines(table).map(|(row, _)| columns(row))
}

/// Each row, with the table after it.
pub fn lines(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut rest = table;
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let line;
            (line, rest) = rest.split_at(memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |end| end + 1));
            if !matches!(line.as_bytes()[0], b'#' | b'\r' | b'\n') {
                return Some((line.trim_end_matches(['\r', '\n']), rest));
            }
        }
        None
    })
}

pub fn columns<const N: usize>(row: &'static str) -> [&'static str; N] {
    let mut columns = text::split(row, b'\t');
    std::array::from_fn(|_| columns.next().unwrap_or_default())
}

/// The row of a sorted table whose first column is `name`.
pub fn find<const N: usize>(table: &'static str, name: &str) -> Option<[&'static str; N]> {
    rows(tail_from(table, name)).next().filter(|row: &[&str; N]| row[0] == name)
}

/// A sorted table from the first row whose name is not below `name`.
pub fn tail_from(table: &'static str, name: &str) -> &'static str {
    skip(table, &|row| row.starts_with('#') || row.split(['\t', '\r', '\n']).next() < Some(name))
}

/// A sorted table without the rows at its start that begin with `prefix`.
pub fn tail_after(table: &'static str, prefix: &str) -> &'static str {
    skip(table, &|row| row.starts_with(prefix))
}

/// Drops the first rows, which pass `test`, by binary search over the bytes. `test` gets the table from a row on.
fn skip(table: &'static str, test: &dyn Fn(&str) -> bool) -> &'static str {
    let bytes = table.as_bytes();
    let (mut low, mut high) = (0, bytes.len());
    while low < high {
        let start = memchr::memrchr(b'\n', &bytes[..low.midpoint(high)]).map_or(0, |newline| newline + 1);
        if test(&table[start..]) {
            low = memchr::memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |end| start + end + 1);
        } else {
            high = start;
        }
    }
    &table[low..]
}

/// What a word of a table stands for.
///
/// # Panics
///
/// On an unknown word. Tables are compiled in and tests load each in full, so no input leads here.
pub fn word<T: FromStr>(word: &str) -> T {
    word.parse().unwrap_or_else(|_| panic!("a table has `{word}`, which is no {}", std::any::type_name::<T>()))
}

/// The same for a column that may be empty.
pub fn optional<T: FromStr>(column: &str) -> Option<T> {
    (!column.is_empty()).then(|| word(column))
}

/// The same for a column that lists any number of words.
pub fn words<T: FromStr>(column: &str, separator: char) -> Vec<T> {
    column.split(separator).filter_map(optional).collect()
}

#[test]
#[should_panic(expected = "a table has `rol`")]
fn an_unknown_word_fails() {
    words::<crate::impact::Effect>("in-place|rol", '|');
}
