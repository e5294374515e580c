//! Pairs each v1alpha3 field with its v1alpha2 counterpart.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use super::schema::Schema;

#[derive(Clone, Copy)]
struct Counterpart<'a> {
    /// Empty where v1alpha2 has none.
    path: &'a str,
    note: &'a str,
}

/// One row for each field that does not simply follow its parent.
///
/// kOps converts between versions by Go field name, except for the hand-written `moves`.
pub fn rows(v1alpha3: &Schema, v1alpha2: &Schema, moves: &str) -> Result<Vec<Vec<String>>> {
    let moves = parse_moves(moves, v1alpha3, v1alpha2)?;
    let by_go_name: HashMap<_, _> =
        v1alpha2.iter().map(|(path, field)| ((field.parent.as_str(), field.go_name.as_str()), path.as_str())).collect();

    let mut counterparts = HashMap::from([("", Counterpart { path: "", note: "" })]);
    let mut rows = Vec::new();
    let mut unpaired = Vec::new();
    for (path, field) in v1alpha3 {
        // The parent is unpaired, or is converted whole.
        let Some(parent) = counterparts.get(field.parent.as_str()).copied() else { continue };
        let namesake =
            by_go_name.get(&(parent.path, field.go_name.as_str())).map(|path| Counterpart { path, note: "" });
        let step = &path[field.parent.len()..];
        let Some(counterpart) = moves.get(path.as_str()).copied().or(namesake) else {
            // The elements of a collection that changes shape are converted with it.
            if parent.note != "special" || step.starts_with('.') {
                unpaired.push(path.as_str());
            }
            continue;
        };
        if counterpart.note != "special" {
            let types = (field.field_type, v1alpha2.get(counterpart.path).map(|old| old.field_type));
            ensure!(types.1 == Some(types.0), "{path} changes type, so it must be marked special");
        }
        if counterpart.path != format!("{}{step}", parent.path) || !counterpart.note.is_empty() {
            rows.push([path, counterpart.path, counterpart.note].map(str::to_owned).into());
        }
        counterparts.insert(path, counterpart);
    }
    ensure!(unpaired.is_empty(), "v1alpha3-moves.tsv needs rows for:\n{}", unpaired.join("\n"));
    Ok(rows)
}

fn parse_moves<'a>(text: &'a str, v1alpha3: &Schema, v1alpha2: &Schema) -> Result<HashMap<&'a str, Counterpart<'a>>> {
    let mut moves = HashMap::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (new, old, note) = match line.split('\t').collect::<Vec<_>>()[..] {
            [new, old] => (new, old, ""),
            [new, old, note @ ("inverted" | "special")] => (new, old, note),
            _ => bail!("malformed move: {line}"),
        };
        ensure!(v1alpha3.contains_key(new), "a move names {new}, which v1alpha3 lacks");
        ensure!(old.is_empty() || v1alpha2.contains_key(old), "a move names {old}, which v1alpha2 lacks");
        moves.insert(new, Counterpart { path: old, note });
    }
    Ok(moves)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kops_fields::schema::from_source;

    fn pair(moves: &str) -> Result<Vec<Vec<String>>> {
        let new = "type K struct {\nIDs []string `json:\"IDs\"`\nOn bool `json:\"on\"`\n}";
        let old = "type K struct {\nIDs []string `json:\"ids\"`\nOff bool `json:\"off\"`\n}";
        rows(&from_source(new)?, &from_source(old)?, moves)
    }

    #[test]
    fn lists_renames_and_moves_but_not_their_children() {
        let rows = pair("K.on\tK.off\tinverted").unwrap();
        assert_eq!(rows, [["K.IDs", "K.ids", ""], ["K.on", "K.off", "inverted"]]);
    }

    #[test]
    fn refuses_missing_stale_and_ill_typed_moves() {
        for moves in ["", "K.on\tK.gone", "K.on\tK.ids"] {
            assert!(pair(moves).is_err(), "{moves}");
        }
    }
}
