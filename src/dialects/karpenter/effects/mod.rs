//! What an edit does to a pool's nodes. Karpenter changes no node in place: one that has drifted is replaced.

mod class;
mod compare;
mod pace;
mod pool;
mod requirements;
mod upgrade;

pub use compare::canonical;
pub use pool::immutable_changes;
pub use requirements::newly_needed_since;

use super::edit::{ClassEdit, PoolEdit};
use super::manifest::Object;
use super::model::Pool;
use super::upgrade::Move;
use crate::finding::GroupId;
use crate::impact::{Cause, Effect, Impact, Nodes};
use crate::source::Sources;
use crate::text::code;

/// A manifest does not name its cluster, but by custom a class finds its subnets by a tag that does.
pub fn id_of(pool: &Pool) -> GroupId {
    let cluster = pool.class.and_then(|class| class.cluster()).unwrap_or_default();
    GroupId { environment: pool.object.environment.clone(), ..GroupId::new(cluster, pool.object.written_name.clone()) }
}

pub fn impact(edit: &PoolEdit, moves: &[Move], sources: &Sources) -> Option<Impact> {
    let pool = edit.after.or(edit.before)?;
    let place = pool.object.name().span();
    let whole = |effect, reason: String| vec![Cause::new(effect, "metadata.name", place).because(reason)];
    let other_name = edit.namesake.map(|other| code(&other.written_name));
    let is_unnamed = |object: &Object| object.is_unnamed(sources);
    let mut causes = match (edit.before, edit.after, other_name) {
        (Some(before), Some(after), _) => kept(&before, &after, &edit.classes, sources),
        (None, ..) if edit.is_hidden && is_unnamed(pool.object) => {
            whole(Effect::Unknown, "the pool's name is not known, so it may be an existing pool".to_owned())
        }
        _ if edit.is_hidden && is_unnamed(pool.object) => {
            whole(Effect::Unknown, "the pool's name is not known, so it may still be defined".to_owned())
        }
        _ if edit.is_hidden && edit.namesake.is_some_and(is_unnamed) => {
            whole(Effect::Unknown, "a pool whose name is not known may be the same pool".to_owned())
        }
        (None, ..) if edit.is_hidden => {
            whole(Effect::Unknown, "this file cannot be read as it was before the edit".to_owned())
        }
        _ if edit.is_hidden => whole(Effect::Unknown, "a file that defines the pool can no longer be read".to_owned()),
        (None, _, None) => whole(Effect::Create, "the pool is new".to_owned()),
        (None, _, Some(old)) => whole(Effect::Create, format!("the pool was called {old}")),
        (_, None, None) => whole(Effect::Destroy, "the pool is no longer defined".to_owned()),
        (_, None, Some(new)) => whole(Effect::Destroy, format!("the pool is now called {new}")),
    };
    causes.extend(moves.iter().flat_map(|&step| upgrade::causes(edit, step)));
    let mut impact = Impact::new("karpenter", id_of(&pool), place, causes);
    let replicas = edit.before.unwrap_or(pool).spec().child("replicas").int();
    impact.nodes = Nodes::new(replicas, replicas);
    match impact.effect {
        Effect::Roll => impact.notes.push(pace::describe(&pool)),
        Effect::Destroy => {
            impact.notes.push(DELETION.to_owned());
            impact.help = Some(RETIREMENT.to_owned());
        }
        Effect::Unknown => impact.help = Some("after applying, look for the `Drifted` condition on NodeClaims".into()),
        _ => {}
    }
    if pool.object.assumes_branch || pool.class.is_some_and(|class| class.object.assumes_branch) {
        impact.notes.push("this assumes that the edited part of the template is rendered with your values".to_owned());
    }
    Some(impact)
}

pub const DELETION: &str =
    "deleting a pool drains all its nodes at once, whatever its budgets; `kubectl apply` alone does not delete it";
pub const RETIREMENT: &str = "keep the old pool with `limits: {cpu: 0}`, drain its nodes a few at a time with \
    `kubectl delete node NODE`, and remove the pool afterwards";

const ELSEWHERE: &str = "the pool names this class, which another chart or overlay deploys; if both go to the same \
                         cluster, Karpenter replaces the pool's nodes";

const NEEDS_V1: &str = "iglint can tell what an edit does only if the object uses the v1 API both before and after it";

fn kept(before: &Pool, after: &Pool, classes: &[ClassEdit], sources: &Sources) -> Vec<Cause> {
    let (old, new) = (before.object, after.object);
    let mut causes = if old.kind.and(new.kind).is_none() {
        let changes = ["apiVersion", "spec"].into_iter().flat_map(|key| {
            let changes = crate::impact::changes(old.field().child(key), new.field().child(key));
            changes.into_iter().map(move |change| change.hidden_cause(key, Effect::Unknown).because(NEEDS_V1))
        });
        changes.take(1).collect()
    } else if std::ptr::eq(old, new) {
        // A file that is not edited has one manifest for both revisions.
        Vec::new()
    } else {
        pool::causes(before, after, sources)
    };
    for class in classes {
        let whole = |effect, class: &Object, reason| {
            let cause = Cause::new(effect, "spec.template.spec.nodeClassRef", after.class_ref().child("name").span());
            cause.because(format!("{} {} {reason}", class.kind_name(), code(&class.written_name)))
        };
        match *class {
            ClassEdit::Kept { before, after } if std::ptr::eq(before, after) => {}
            ClassEdit::Kept { before, after } => causes.extend(class::causes(before, after, sources)),
            ClassEdit::Elsewhere { before, after } => {
                let drifting =
                    class::causes(before, after, sources).into_iter().filter(|it| it.effect > Effect::InPlace);
                causes.extend(drifting.map(|cause| Cause { effect: Effect::Unknown, ..cause }.because(ELSEWHERE)));
            }
            ClassEdit::OpaqueEdited(class) => causes.push(opaque(class, "is edited")),
            ClassEdit::OpaqueGone(class) => causes.push(opaque(class, "is gone or has another API version")),
            ClassEdit::Removed(old) => causes.push(whole(Effect::InPlace, old, "is gone, so no more nodes launch")),
            ClassEdit::Hidden(seen) => {
                causes.push(whole(Effect::Unknown, seen, "can be read on only one side of the edit"))
            }
        }
    }
    causes
}

fn opaque(class: &Object, fate: &str) -> Cause {
    let (kind, name) = (class.kind_name(), code(&class.written_name));
    Cause::new(Effect::Unknown, "spec", class.spec().key_span()).because(format!(
        "{kind} {name} {fate}; iglint can tell the effect only for a v1 NodePool with a v1 EC2NodeClass"
    ))
}
