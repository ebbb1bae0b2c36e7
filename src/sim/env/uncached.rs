//! Writes that go straight to memory.
//!
//! An ordinary write first reads its line into the cache. That is wasted on an array that is larger
//! than the caches.
#![allow(unsafe_code)]

use std::ops::RangeInclusive;

/// Bytes in a cache line.
const LINE: usize = 64;
/// A loop holds two steps' arrays, and two of this size overflow most processors' caches.
const LEAST_BYTES: usize = 16 << 20;
/// Shorter rows are too few lines, and a longer row's buffer would not stay in a core's own cache.
const ROW_BYTES: RangeInclusive<usize> = 4 << 10..=256 << 10;

/// Whether [`write_rows`] is faster than writing an array of `bytes` in place.
#[inline]
pub(super) fn pays(row_bytes: usize, bytes: usize) -> bool {
    #[cfg(target_arch = "x86_64")]
    let is_available = || engine::simd::level().as_avx2().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    let is_available = || false;
    bytes >= LEAST_BYTES && ROW_BYTES.contains(&row_bytes) && is_available()
}

/// Overwrites each row of `out` with what `make` writes, given the row's index and a cached buffer.
pub(super) fn write_rows(out: &mut [u8], row_bytes: usize, mut make: impl FnMut(usize, &mut [u8])) {
    let (mut buffer, _fence) = (vec![0; row_bytes + LINE], Fence);
    // Lined up with the output, so that no read spans two lines.
    let start = out.as_ptr().addr().wrapping_sub(buffer.as_ptr().addr()) % LINE;
    let buffer = &mut buffer[start..][..row_bytes];
    for (index, row) in out.chunks_exact_mut(row_bytes).enumerate() {
        make(index, buffer);
        copy(buffer, row);
    }
}

/// Orders the writes before whatever follows, even after a panic.
struct Fence;

impl Drop for Fence {
    fn drop(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}

/// Nothing may touch `to` again until a [`Fence`] is dropped.
fn copy(from: &[u8], to: &mut [u8]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = engine::simd::level().as_avx2() {
        use std::arch::x86_64::_mm256_stream_si256;
        fearless_simd::kernel!(
            fn stream(_avx2: Avx2, from: &[u8], to: &mut [u8]) {
                // Only whole cache lines, which the processor need not merge with what was there.
                let (head, to) =
                    to.split_at_mut((to.as_ptr().addr().wrapping_neg() % LINE).min(to.len()));
                let (first, from) = from.split_at(head.len());
                let ((lines, tail), (middle, last)) =
                    (to.as_chunks_mut::<LINE>(), from.as_chunks::<LINE>());
                head.copy_from_slice(first);
                tail.copy_from_slice(last);
                for (line, &bytes) in lines.iter_mut().zip(middle) {
                    let [low, high] = bytemuck::cast(bytes);
                    // SAFETY: the line is 64 bytes long and aligned, and `write_rows` has it
                    // borrowed until its fence.
                    unsafe {
                        let line = line.as_mut_ptr();
                        _mm256_stream_si256(line.cast(), low);
                        _mm256_stream_si256(line.add(32).cast(), high);
                    }
                }
            }
        );
        return stream(avx2, from, to);
    }
    to.copy_from_slice(from);
}

#[cfg(test)]
#[test]
fn rows_of_any_length_and_alignment_are_written_whole_and_nothing_else_is() {
    for (start, row_bytes) in (0..64).flat_map(|start| [1, 63, 64, 65, 200].map(|it| (start, it))) {
        let (mut bytes, end) = (vec![0; 700], start + 3 * row_bytes);
        let byte = |index: usize| (1 + index % 251) as u8;
        write_rows(&mut bytes[start..end], row_bytes, |row, buffer| {
            buffer.iter_mut().zip(row * row_bytes..).for_each(|(it, index)| *it = byte(index));
        });
        let expected =
            (0..700).map(|at| if (start..end).contains(&at) { byte(at - start) } else { 0 });
        assert!(bytes.into_iter().eq(expected), "{row_bytes} bytes a row, from {start}");
    }
}
