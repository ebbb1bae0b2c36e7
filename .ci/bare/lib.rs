//! It links only if none of these modules, and nothing that they depend on, needs `std` or a heap:
//! the first would bring a second panic handler, and the second would need an allocator.

#![no_std]
#![allow(dead_code, unused_imports)]

#[path = "../../src/episode/mod.rs"]
pub mod episode;
#[path = "../../src/fast/mod.rs"]
mod fast;
#[path = "../../src/game/mod.rs"]
pub mod game;
#[path = "../../src/seeds.rs"]
pub mod seeds;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
