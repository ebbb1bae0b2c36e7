use engine::seeds::{Purpose, Stream};
use engine::testing::{any_rules, config};
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::env::actions::from_ale;
use crate::env::{Autoreset, Batch, Restart};

/// Not a whole number of groups.
const ROWS: usize = 5;

fn any_options() -> impl Strategy<Value = Options> {
    let changes = vec![
        json!({"max_episode_steps": 90}),
        json!({"frameskip": 40, "max_episode_steps": 50}),
        json!({"obs_type": "full_state", "repeat_action_probability": 0.5, "sight_radius": 300}),
        json!({"obs_type": "objects", "frameskip": 13, "terminal_on_life_loss": true}),
        json!({"obs_type": "pixels", "screen_size": 32, "frame_stack": 2, "frameskip": 9}),
    ];
    prop::sample::select(changes).prop_map(|changes| Options::from_json(&changes).unwrap())
}

/// Every output. A step is given `states`.
fn run(env: &Stateless, operation: Operation, input: &[u8], states: &[u8]) -> Vec<Vec<u8>> {
    let (input_bytes, output_bytes) = env.row_bytes(operation);
    let count = input.len() / input_bytes;
    // What XLA hands over is not cleared.
    let mut outputs: Vec<_> = output_bytes.iter().map(|bytes| vec![0xa5; count * bytes]).collect();
    outputs[0][..states.len()].copy_from_slice(states);
    let mut borrowed: Vec<_> = outputs.iter_mut().map(|output| &mut output[..]).collect();
    env.run(operation, input, &mut borrowed).unwrap();
    outputs
}

fn first_states(env: &Stateless, seeds: &[u64]) -> Vec<u8> {
    let words: Vec<_> = seeds.iter().map(|&seed| [(seed >> 32) as u32, seed as u32]).collect();
    run(env, Operation::ResetTo, bytemuck::cast_slice(&words), &[]).swap_remove(0)
}

fn random_actions(env: &Stateless, states: &[u8], random: &mut Stream) -> Vec<i32> {
    let count = states.len() / env.state_bytes() * env.options.players;
    (0..count).map(|_| random.below(14) as i32).collect()
}

fn play(env: &Stateless, mut states: Vec<u8>, steps: usize, random: &mut Stream) -> Vec<u8> {
    for _ in 0..steps {
        let actions = random_actions(env, &states, random);
        states = run(env, Operation::Step, bytemuck::cast_slice(&actions), &states).swap_remove(0);
    }
    states
}

fn classic() -> Stateless {
    Stateless::new(Rules::classic().into(), Options::default(), false, 1).unwrap()
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn packing_at_every_step_changes_nothing(rules in any_rules(), options in any_options(), seeds: [u64; ROWS]) {
        let env = Stateless::new(rules.clone().into(), options.clone(), false, 1).unwrap();
        let env = Stateless::described(env.description().as_bytes()).unwrap();
        let mut batch = Batch::new(rules, options, ROWS, Autoreset::SameStep).unwrap();
        let mut expected = vec![0u8; ROWS * env.row_bytes(Operation::Observe).1[0]];
        batch.reset(|row| Some(Restart { seed: Some(seeds[row]), rules: None }), &mut expected).unwrap();
        let (mut states, random) = (first_states(&env, &seeds), &mut Stream::new(seeds[0], Purpose::Agent));
        for step in 0..120 {
            let actions = random_actions(&env, &states, random);
            let inputs: Vec<_> = actions.iter().flat_map(|&it| from_ale(it.into())).collect();
            let reports = batch.step(&inputs, &mut expected).unwrap();
            let mut outputs = run(&env, Operation::Step, bytemuck::cast_slice(&actions), &states);
            prop_assert!(outputs[1] == expected, "observations of step {step}");
            for (row, report) in outputs[3].chunks(4 * env.column_count).zip(reports) {
                let reward = (report.reward as f32).to_bits();
                let start = [reward, report.terminated.into(), report.truncated.into(), 1];
                prop_assert_eq!(bytemuck::pod_read_unaligned::<[u32; 4]>(&row[..16]), start);
            }
            states = outputs.swap_remove(0);
        }
        for (state, slot) in states.chunks(env.state_bytes()).zip(batch.slots().unwrap()) {
            prop_assert_eq!(env.episode_of(state).unwrap().game().hash(), slot.game().hash());
        }
    }

    /// Tests are built with overflow checks, so this also shows that no number wraps.
    #[test]
    fn forged_states_are_played_or_refused_with_no_panic(rules in any_rules(), options in any_options(), seed: u64) {
        let env = Stateless::new(rules.into(), options, true, 1).unwrap();
        let random = &mut Stream::new(seed, Purpose::Agent);
        let real = play(&env, first_states(&env, &[seed]), 30, random);
        let mut states = real.repeat(64);
        for state in states.chunks_mut(real.len()) {
            // Counts and flags come first.
            let span = [256 * env.options.players, real.len()][random.below(2)];
            for _ in 0..1 << random.below(7) {
                let edges = [0, 1, 0x7f, 0x80, 0xff, random.take() as u8];
                state[random.below(span)] = edges[random.below(edges.len())];
            }
            env.forge(state);
        }
        prop_assert!(states.chunks(real.len()).any(|it| it != real && env.seed_of(it).is_ok()));
        run(&env, Operation::ObserveGlobally, &states, &[]);
        play(&env, states, 12, random);
    }
}

#[test]
fn flipping_any_bit_that_is_read_makes_a_state_invalid() {
    for rocks in [4, 20, 64] {
        let rules = Rules::classic().with(|values| values.first_wave_rocks = rocks).unwrap();
        let env = Stateless::new(rules.into(), Options::default(), false, 1).unwrap();
        let real = play(&env, first_states(&env, &[1]), 1, &mut Stream::new(0, Purpose::Agent));
        let hash = env.episode_of(&real).unwrap().game().hash();
        let in_use = real.iter().rposition(|&byte| byte != 0).unwrap();
        for bit in 0..8 * real.len() {
            let mut state = real.clone();
            state[bit / 8] ^= 1 << (bit % 8);
            if let Ok(episode) = env.episode_of(&state) {
                assert!(bit / 8 > in_use && episode.game().hash() == hash, "bit {bit}");
            }
        }
    }
}

#[test]
fn state_of_another_version_is_invalid() {
    let (env, mut older) = (classic(), classic());
    older.key = key_of("0.0.9", &env.rules, &env.options);
    let state = first_states(&older, &[1]);
    assert!(older.seed_of(&state).is_ok() && env.seed_of(&state).is_err());
}

#[test]
fn state_does_not_depend_on_its_neighbours() {
    let crowded = Rules::classic().with(|values| values.first_wave_rocks = 15).unwrap();
    let env = Stateless::new(crowded.into(), Options::default(), false, 1).unwrap();
    let step = |states: Vec<u8>| {
        let fire = 9i32.to_ne_bytes().repeat(states.len() / env.state_bytes());
        (0..100).fold(states, |states, _| run(&env, Operation::Step, &fire, &states).swap_remove(0))
    };
    let seeds = Vec::from_iter(0..9);
    let alone = seeds.iter().flat_map(|&seed| step(first_states(&env, &[seed])));
    assert!(alone.eq(step(first_states(&env, &seeds))));
}
