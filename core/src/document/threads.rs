//! Functions do not depend on one another, so they can be worked on side by side.

use std::ops::Range;

/// The results in the order of `indices`. Without the feature `threads`, as in the page, one core does it all.
pub fn on_all_cores<T: Send>(
    indices: Range<usize>,
    work: impl Fn(usize) -> T + Send + Sync,
) -> Vec<T> {
    #[cfg(feature = "threads")]
    if indices.len() > 1
        && let Ok(pool) = &*POOL
    {
        use rayon::prelude::*;
        return pool.install(|| indices.into_par_iter().map(work).collect());
    }
    indices.map(work).collect()
}

/// The deepest nesting needs as much stack as a main thread has.
#[cfg(feature = "threads")]
static POOL: std::sync::LazyLock<Result<rayon::ThreadPool, rayon::ThreadPoolBuildError>> =
    std::sync::LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(8 << 20).build());
