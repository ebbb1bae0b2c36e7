//! Moves values between lanes.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

/// In each lane, the value from the lane that the low four bits of `lanes` name.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub fn pick<S: Simd>(values: i32x16<S>, lanes: i32x16<S>) -> i32x16<S> {
    // The portable shuffle moves bytes, which takes about four times the instructions.
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = values.token().level() {
        let picked = x86::pick(avx2, values.to_array(), lanes.to_array());
        return i32x16::load_array_ref(values.token(), &picked);
    }
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx512(avx512) = values.token().level() {
        let picked = x86::pick_at_once(avx512, values.to_array(), lanes.to_array());
        return i32x16::load_array_ref(values.token(), &picked);
    }
    values.swizzle_dyn(((lanes & 15) * 0x0404_0404 + 0x0302_0100).to_bytes())
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use core::arch::x86_64::*;

    use bytemuck::cast;
    use fearless_simd::i32x16;
    use fearless_simd::prelude::*;

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn pick_at_once(avx512: Avx512, values: [i32; 16], lanes: [i32; 16]) -> [i32; 16] {
            let values = i32x16::load_array(avx512, values).into();
            let picked = _mm512_permutexvar_epi32(i32x16::load_array(avx512, lanes).into(), values);
            i32x16::simd_from(avx512, picked).to_array()
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn pick(_avx2: Avx2, values: [i32; 16], lanes: [i32; 16]) -> [i32; 16] {
            let [low, high]: [__m256; 2] = cast(values);
            let half = |lanes: __m256i| {
                let is_high = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(lanes));
                let from_low = _mm256_permutevar8x32_ps(low, lanes);
                _mm256_blendv_ps(from_low, _mm256_permutevar8x32_ps(high, lanes), is_high)
            };
            let [first, second]: [__m256i; 2] = cast(lanes);
            cast([half(first), half(second)])
        }
    );
}
