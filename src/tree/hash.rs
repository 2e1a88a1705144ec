//! Hashing with a secret key, since callers choose the ids and could choose ones that collide.

use std::{
    hash::{BuildHasher, RandomState},
    sync::LazyLock,
};

use foldhash::{
    SharedSeed,
    quality::{FoldHasher, SeedableRandomState},
};

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, Keyed>;
pub(crate) type HashSet<T> = std::collections::HashSet<T, Keyed>;

/// foldhash would make its own key of addresses and the time. This one is the system's randomness.
static KEY: LazyLock<(u64, SharedSeed)> = LazyLock::new(|| {
    let random = || RandomState::new().hash_one(());
    (random(), SharedSeed::from_u64(random()))
});

#[derive(Clone, Debug)]
pub(crate) struct Keyed(SeedableRandomState);

impl Default for Keyed {
    fn default() -> Self {
        Self(SeedableRandomState::with_seed(KEY.0, &KEY.1))
    }
}

impl BuildHasher for Keyed {
    type Hasher = FoldHasher<'static>;

    #[inline]
    fn build_hasher(&self) -> Self::Hasher {
        self.0.build_hasher()
    }
}
