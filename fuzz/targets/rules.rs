//! Whatever reads as a rule file is printed back, played, and stored in a replay.

#![no_main]

use asteroids_rl::{Input, Replay, Rules};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|text: &str| {
    let Ok(rules) = Rules::from_toml(text) else { return };
    assert_eq!(Rules::from_toml(&rules.to_toml()).expect("what was printed can be read"), rules);
    let players = rules.players() as u8;
    // Each player goes through all the buttons, from a start of its own.
    let input = |tick: u8, player: u8| Input::from_bits_truncate(tick / 4 + 9 * player);
    let inputs = (0..128).flat_map(|tick| (0..players).map(move |it| input(tick, it))).collect();
    let replay = Replay::record(rules.into(), 0, inputs, false).expect("the game is short");
    let file = replay.to_bytes().expect("there is no metadata");
    assert_eq!(Replay::read(&file[..]).expect("what was written can be read"), replay);
    let golden = replay.rerecord_as_golden().expect("the game is short");
    golden.verify().expect("the plain and the fast tick agree");
});
