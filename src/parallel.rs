//! Work on every core.
//!
//! rayon's iterators are compiled anew for each closure, so they are used here once, behind a `dyn Fn`.

use std::hint::black_box;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// How many quick items one thread takes at a time.
const BATCH: usize = 32;

/// The result for each item, in order.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    gather(items.len(), &|at| work(&items[at]))
}

/// The same for batches of items that each take microseconds. A single batch starts no thread.
pub fn map_batches<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a [T]) -> R + Sync) -> Vec<R> {
    gather(items.len().div_ceil(BATCH), &|at| work(&items[at * BATCH..items.len().min((at + 1) * BATCH)]))
}

/// What each quick item gives, in order.
pub fn filter_map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> Option<R> + Sync) -> Vec<R> {
    let mut results = Vec::new();
    for mut batch in map_batches(items, |batch| Vec::from_iter(batch.iter().filter_map(&work))) {
        results.append(&mut batch);
    }
    results
}

/// Does `work` while another thread `waits`, such as for a run of git.
pub fn beside<A: Send, B>(waits: impl FnOnce() -> A + Send, work: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (waiting, result) = (scope.spawn(waits), work());
        (waiting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), result)
    })
}

/// Frees a value of this many parts, on another thread if that is worth starting one.
pub fn drop_aside(parts: usize, value: impl Send + 'static) {
    if parts > BATCH {
        rayon::spawn(move || drop(value));
    }
}

fn gather<R: Send>(count: usize, work: &(dyn Fn(usize) -> R + Sync)) -> Vec<R> {
    let slots: Vec<Mutex<Option<R>>> = std::iter::repeat_with(Mutex::default).take(count).collect();
    for_each(count, &|at| *slots[at].lock().unwrap_or_else(PoisonError::into_inner) = Some(work(at)));
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?).collect()
}

fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    match count {
        0 => {}
        1 => work(0),
        // Small jobs keep every core busy to the end.
        _ => (0..count).into_par_iter().with_max_len(4).for_each(|at| {
            HEAP_IS_RESERVED.with(|()| {});
            work(at)
        }),
    }
}

thread_local! {
    /// glibc grows a thread's heap by a page at a time, each with a system call that stalls the other threads. Of two
    /// large blocks that are freed unused, the first has it take the second from the heap, which then stays that large.
    static HEAP_IS_RESERVED: () = (0..2).for_each(|_| drop(black_box(Vec::<u8>::with_capacity(24 << 20))));
}

#[test]
fn results_keep_the_order_of_their_items() {
    for count in [0, 1, BATCH, 5 * BATCH + 1] {
        let items = Vec::from_iter(0..count);
        assert_eq!(map(&items, |&item| item), items);
        assert_eq!(filter_map(&items, |&item| (item % 2 == 0).then_some(item)), Vec::from_iter((0..count).step_by(2)));
    }
}
