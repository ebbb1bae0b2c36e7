//! Chooses the vector instructions at run time. The choice changes speed, never a result.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The environment variable that holds the engine to one of the names in [`available`].
pub const OVERRIDE_VARIABLE: &str = "ASTEROIDS_SIMD";

/// The instruction sets this processor has, by name, fastest first.
pub fn available() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        best.as_avx512().map(|it| ("avx512", Level::Avx512(it))),
        best.as_avx2().map(|it| ("avx2", Level::Avx2(it))),
        best.as_sse4_2().map(|it| ("sse4.2", Level::Sse4_2(it))),
        Some(("baseline", Level::baseline())),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let levels = [Some(("baseline", best))];
    levels.into_iter().flatten().collect()
}

/// The instruction set that [`OVERRIDE_VARIABLE`] asks for, or the fastest if it is not set.
pub fn requested() -> Result<(&'static str, Level), String> {
    let levels = available();
    let Some(wanted) = std::env::var_os(OVERRIDE_VARIABLE).filter(|name| !name.is_empty()) else {
        return Ok(levels[0]);
    };
    let found = levels.iter().find(|(name, _)| wanted == *name);
    found.copied().ok_or_else(|| {
        let names: Vec<_> = levels.iter().map(|(name, _)| *name).collect();
        format!("{OVERRIDE_VARIABLE} is {wanted:?}, but this processor has: {}", names.join(", "))
    })
}

static CHOSEN: LazyLock<(&str, Level)> =
    LazyLock::new(|| requested().unwrap_or_else(|_| available()[0]));

/// The instruction set in use.
#[inline]
pub fn level() -> Level {
    CHOSEN.1
}

/// The name of the instruction set in use.
pub fn name() -> &'static str {
    CHOSEN.0
}

/// Asks for the first `BYTES` of `value` to be brought into the cache, where the processor can.
#[inline(always)]
pub fn prefetch<const BYTES: usize, T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = Level::baseline().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn line(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        for offset in (0..BYTES).step_by(64) {
            line(sse2, std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset));
        }
    }
    let _ = value;
}
