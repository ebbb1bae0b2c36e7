//! The three functions that `assets/engine.js` calls.
// Only for their fixed names.
#![allow(unsafe_code)]

use std::cell::RefCell;

use serde_json::json;

use super::Player;

thread_local! {
    static PLAYER: RefCell<Player> = RefCell::new(Player::new());
    /// The request, and then its reply.
    static MESSAGE: RefCell<Vec<u8>> = RefCell::default();
}

/// Makes room for a request: its JSON, and then any file.
#[unsafe(no_mangle)]
extern "C" fn asteroids_reserve(bytes: usize) -> *mut u8 {
    MESSAGE.set(vec![0; bytes]);
    asteroids_message()
}

#[unsafe(no_mangle)]
extern "C" fn asteroids_message() -> *mut u8 {
    MESSAGE.with_borrow_mut(|message| message.as_mut_ptr())
}

/// Replaces the request by its reply, and gives the reply's length.
#[unsafe(no_mangle)]
extern "C" fn asteroids_answer(json_bytes: usize) -> usize {
    let message = MESSAGE.take();
    let (request, file) = message.split_at(json_bytes);
    let answer = |request| PLAYER.with_borrow_mut(|player| player.answer(request, file));
    let reply = match serde_json::from_slice(request).map_err(Into::into).and_then(answer) {
        Ok(value) => json!({"value": value}),
        Err(error) => json!({"error": error.to_string()}),
    };
    MESSAGE.set(reply.to_string().into());
    MESSAGE.with_borrow(Vec::len)
}
