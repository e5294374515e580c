//! Finds a resource in the base: at its own address, or where a `moved` block says that it was.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use crate::dialects::terraform::address;
use crate::dialects::terraform::plan::{ANY_KEY, Plan};
use crate::dialects::terraform::resource::Past;
use crate::syntax::hcl::Block;

/// How many earlier addresses of one resource are tried.
const MOST_CANDIDATES: usize = 64;

#[derive(Default)]
pub struct History<'a> {
    base: Option<&'a Plan>,
    /// From and to.
    moves: RefCell<Vec<(String, String)>>,
    /// The same by their targets.
    origins: RefCell<HashMap<String, Vec<String>>>,
    /// In a chain such as `[1]` to `[0]` and `[2]` to `[1]`, the object that was at an address has left it.
    vacated: RefCell<HashSet<String>>,
    /// Without keys.
    imports: RefCell<HashSet<String>>,
}

impl<'a> History<'a> {
    pub fn new(base: Option<&'a Plan>) -> Self {
        Self { base, ..Self::default() }
    }

    pub fn base(&self) -> Option<&Plan> {
        self.base
    }

    pub fn has_base(&self) -> bool {
        self.base.is_some()
    }

    pub fn moves(&self) -> Vec<(String, String)> {
        self.moves.borrow().clone()
    }

    /// Takes note of a block of the module instance whose addresses start with `prefix`.
    pub fn record(&self, block: &Block, prefix: &str) {
        let address = |name| Some(format!("{prefix}{}", block.body.attribute(name)?.value.as_address()?));
        match block.kind.as_str() {
            "moved" => {
                let Some((from, to)) = address("from").zip(address("to")) else { return };
                self.vacated.borrow_mut().extend((!address::is_within(&to, &from)).then(|| from.clone()));
                self.origins.borrow_mut().entry(to.clone()).or_default().push(from.clone());
                self.moves.borrow_mut().push((from, to));
            }
            "import" => self.imports.borrow_mut().extend(address("to").map(|to| address::without_keys(&to))),
            _ => {}
        }
    }

    pub fn past(&self, address: &str) -> Past {
        let Some(base) = self.base else { return Past::Assumed };
        let mut candidates = vec![address.to_owned()];
        for position in 0..MOST_CANDIDATES {
            let Some(candidate) = candidates.get(position).cloned() else { break };
            if let Some(resource) =
                base.resources.get(&candidate).filter(|_| position > 0 || !self.vacated.borrow().contains(address))
            {
                return Past::Present(resource.clone());
            }
            let origins = self.origins.borrow();
            let earlier = address::prefixes(&candidate).rev().flat_map(|to| {
                let rest = &candidate[to.len()..];
                origins.get(to).into_iter().flatten().take(MOST_CANDIDATES).map(move |from| format!("{from}{rest}"))
            });
            let fresh: Vec<String> =
                earlier.chain(without_or_with_count(&candidate)).filter(|c| !candidates.contains(c)).collect();
            candidates.extend(fresh);
        }
        let is_hidden = !base.syntax_errors.is_empty()
            || address.contains(ANY_KEY)
            || base.blind_spots.iter().any(|spot| candidates.iter().any(|candidate| spot.covers(candidate)));
        let is_imported = self.imports.borrow().contains(&address::without_keys(address));
        if is_hidden || is_imported { Past::Assumed } else { Past::Absent }
    }
}

/// Terraform itself moves a lone resource to `[0]` when it gains `count`, and back.
fn without_or_with_count(address: &str) -> Option<String> {
    match address.strip_suffix("[0]") {
        Some(lone) => Some(lone.to_owned()),
        None => (!address.ends_with(']')).then(|| format!("{address}[0]")),
    }
}
