//! Bounds the turns of an expression's loops, which the evaluator does not.

use std::cell::Cell;

use cel::common::ast::{CallExpr, EntryExpr, Expr};
use cel::{ExecutionError, IdedExpr, Value};

const MAX_TURNS: usize = 1_000_000;

/// No policy can spell this name.
pub const FUNCTION: &str = "@meter";

thread_local! {
    static TURNS: Cell<usize> = const { Cell::new(0) };
}

/// Makes each loop pass its collection through [`count`].
pub fn install(tree: &mut IdedExpr) {
    match &mut tree.expr {
        Expr::Comprehension(each) => {
            [&mut each.iter_range, &mut each.loop_step].into_iter().for_each(install);
            let args = vec![each.iter_range.clone()];
            each.iter_range.expr = Expr::Call(CallExpr { func_name: FUNCTION.into(), target: None, args });
        }
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).for_each(install),
        Expr::Select(select) => install(&mut select.operand),
        Expr::List(list) => list.elements.iter_mut().for_each(install),
        Expr::Map(map) => {
            for entry in &mut map.entries {
                if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                    [&mut entry.key, &mut entry.value].into_iter().for_each(install);
                }
            }
        }
        Expr::Ident(_) | Expr::Literal(_) | Expr::Struct(_) | Expr::Unspecified => {}
    }
}

pub fn count(collection: Value) -> Result<Value, ExecutionError> {
    let turns = match &collection {
        Value::List(items) => items.len(),
        Value::Map(map) => map.map.len(),
        _ => 0,
    };
    TURNS.set(TURNS.get().saturating_add(turns));
    check().map(|()| collection)
}

/// Runs one evaluation. Passing the limit fails it, even where `||` or `exists` would pass over the error.
pub fn run(evaluate: impl FnOnce() -> Result<Value, ExecutionError>) -> Result<Value, ExecutionError> {
    TURNS.set(0);
    let result = evaluate();
    check().and(result)
}

fn check() -> Result<(), ExecutionError> {
    if TURNS.get() <= MAX_TURNS {
        return Ok(());
    }
    Err(ExecutionError::function_error(FUNCTION, format!("its loops pass the limit of {MAX_TURNS} turns")))
}
