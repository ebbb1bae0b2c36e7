//! Prints the digests. With `--levels`, prints this processor's SIMD levels instead.

#[path = "../../tests/determinism/digests.rs"]
mod digests;

#[cfg(not(target_family = "wasm"))]
fn main() {
    use asteroids_rl::simd;

    if std::env::args().any(|argument| argument == "--levels") {
        return simd::available().iter().for_each(|(name, _)| println!("{name}"));
    }
    // The library would pass over a level that the processor lacks.
    simd::requested().unwrap();
    print!("{}", digests::digests());
}

#[cfg(target_family = "wasm")]
fn main() {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// In wasm.mjs. It only reads the bytes.
        safe fn print(text: *const u8, length: usize);
    }

    let print = |text: String| print(text.as_ptr(), text.len());
    std::panic::set_hook(Box::new(move |panic| print(format!("{panic}\n"))));
    print(digests::digests());
}
