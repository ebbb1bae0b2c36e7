//! A real state array is damaged, its checksums are put right, and it is played on.

#![no_main]

use std::sync::LazyLock;

use asteroids_rl::stateless::{Operation, Stateless};
use asteroids_rl::tasks::Task;
use libfuzzer_sys::fuzz_target;
use serde_json::json;

const STEPS: usize = 24;

static ENVS: LazyLock<Vec<Stateless>> = LazyLock::new(|| {
    let changes = [
        json!({}),
        json!({"obs_type": "full_state", "repeat_action_probability": 0.5}),
        json!({"obs_type": "objects", "frameskip": 60}),
        json!({"obs_type": "pixels", "screen_size": 32, "frame_stack": 2}),
    ];
    let mut envs = Vec::new();
    for id in ["Classic-v0", "Fog-v0", "Shift-v0", "Sniper-v0", "Duel-v0", "Coop-v0", "Teams-v0"] {
        let task = Task::load(id).expect("it is an id");
        for changes in changes.iter().flat_map(|it| it.as_object()) {
            let options = task.options().changed(changes).expect("these are options");
            envs.push(Stateless::new(task.rules.clone(), options, true, 1).expect("they fit"));
        }
    }
    envs
});

/// The state after `operation`.
fn run(env: &Stateless, operation: Operation, input: &[u8], state: &[u8]) -> Vec<u8> {
    let mut outputs: Vec<_> = env.row_bytes(operation).1.iter().map(|&it| vec![0; it]).collect();
    outputs[0][..state.len()].copy_from_slice(state);
    let mut borrowed: Vec<_> = outputs.iter_mut().map(|output| &mut output[..]).collect();
    env.run(operation, input, &mut borrowed).expect("the sizes fit");
    outputs.swap_remove(0)
}

fuzz_target!(|data: &[u8]| {
    let Some((&[env, seed, action], edits)) = data.split_first_chunk() else { return };
    let env = &ENVS[usize::from(env) % ENVS.len()];
    let play = |mut state: Vec<u8>| {
        for step in 0..STEPS {
            let action = ((usize::from(action) + step * usize::from(seed)) % 14) as i32;
            let actions = action.to_ne_bytes().repeat(env.options().players);
            state = run(env, Operation::Step, &actions, &state);
        }
        state
    };
    let mut state = play(run(env, Operation::ResetTo, &u64::from(seed).to_ne_bytes(), &[]));
    assert!(env.seed_of(&state).is_ok(), "a real state is valid");
    for &[low, high, byte] in edits.as_chunks().0 {
        let place = usize::from(u16::from_le_bytes([low, high])) % state.len();
        state[place] = byte;
    }
    env.forge(&mut state);
    let _ = env.replay(&state, &[]);
    run(env, Operation::ObserveGlobally, &state, &[]);
    play(state);
});
