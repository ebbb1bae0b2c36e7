//! It links only if neither the engine, nor anything that it depends on, needs `std` or a heap:
//! the first would bring a second panic handler, and the second would need an allocator.

#![no_std]

pub use asteroids_rl_engine::*;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
