//! How fast a pool's budgets let drifted nodes be replaced.

use crate::dialects::karpenter::budget::{Allowance, Budget, Budgets, DEFAULT_NODES, DRIFTED};
use crate::dialects::karpenter::model::Pool;
use crate::text::{self, code};

pub fn describe(pool: &Pool) -> String {
    let (name, budgets) = (code(&pool.object.written_name), Budgets::of(pool));
    if budgets.field.is_absent() {
        return format!("{name} replaces {} at a time, by the default budget", amount(DEFAULT_NODES));
    }
    if budgets.invalid_schedules().next().is_some() {
        return format!("{name} replaces no drifted node, since a budget's schedule is invalid");
    }
    if budgets.block(DRIFTED) {
        return format!("{name} replaces no drifted node, since a budget of zero is always active");
    }
    if !budgets.is_complete {
        return format!("how fast {name} rolls depends on budgets that iglint cannot read");
    }
    let (scheduled, standing): (Vec<&Budget>, Vec<_>) = budgets.applying_to(DRIFTED).partition(|b| b.window.is_some());
    let least = |is_share: bool| {
        let allowances = standing.iter().map(|budget| budget.nodes);
        allowances.filter(|nodes| matches!(nodes, Allowance::Percent(_)) == is_share).min().map(amount)
    };
    let usual = match (least(true), least(false)) {
        (Some(share), Some(count)) => Some(format!("the lesser of {share} and {count} at a time")),
        (Some(only), None) | (None, Some(only)) => Some(format!("{only} at a time")),
        (None, None) => budgets.leave_unbounded(DRIFTED).then(|| "any number of nodes at once".to_owned()),
    };
    let windows = (!scheduled.is_empty()).then(|| text::list(scheduled.into_iter().map(exception), "and"));
    format!("{name} replaces {}", usual.into_iter().chain(windows).collect::<Vec<_>>().join(", but "))
}

/// "none during the 10h starting at 08:00 UTC every day".
fn exception(budget: &Budget) -> String {
    let [schedule, duration] = ["schedule", "duration"].map(|key| budget.field.child(key).str().unwrap_or_default());
    let limit = if budget.nodes.is_zero() { "none".to_owned() } else { format!("at most {}", amount(budget.nodes)) };
    let start = budget.window.as_ref().and_then(|window| window.schedule.in_words());
    let start = start.unwrap_or_else(|| format!("each time that the schedule {} matches, in UTC", code(schedule)));
    format!("{limit} during the {} starting at {start}", text::one_line(duration))
}

fn amount(nodes: Allowance) -> String {
    match nodes {
        Allowance::Percent(share) => format!("{share}% of its nodes"),
        Allowance::Nodes(count) => text::count(count as usize, "node"),
    }
}
