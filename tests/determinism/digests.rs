//! Verifies the goldens, and digests all else that must be the same on every machine.
//!
//! `.ci/determinism` also builds this for other targets, so it opens no file and reads no clock.

use std::collections::HashSet;
use std::hash::Hasher;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use asteroids_rl::agents::{AgentKind, Policy, Scratch};
use asteroids_rl::env::{
    ActionSet, Autoreset, Batch, ObsType, Options, Report, Restart, Reward, STATE_LEN, Transitions,
    actions,
};
use asteroids_rl::game::rules::RuleSpec;
use asteroids_rl::render::View;
use asteroids_rl::seeds::{FIRST_EVALUATION_SEED, Purpose, Stream};
use asteroids_rl::tasks::Task;
use asteroids_rl::{Input, Replay, Rules, suite};
use twox_hash::XxHash64;

macro_rules! goldens {
    ($($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../../replays/", $name, ".replay")))),*]
    };
}

pub const GOLDENS: &[(&str, &[u8])] = goldens!(
    "arcade-autopilot",
    "classic-autopilot",
    "classic-sticky",
    "clear-autopilot",
    "custom-scenario",
    "random-analogue",
    "teams-autopilot",
    "three-teams-random"
);

/// Random weights, with an encoder and a layer 64 + 16 + 4 + 1 wide, which takes every path.
const POLICY: &[u8] = include_bytes!("policy.npz");
/// Random weights for `"full_state"` under limited sight, with a memory and continuous actions.
const RECURRENT: &[u8] = include_bytes!("recurrent.npz");

const THREADS: &[usize] = if cfg!(target_family = "wasm") { &[1] } else { &[1, 2, 7] };

/// Each observation type, the steps between two looks at a golden, and the slots in a batch that
/// give seven threads enough to do.
const OBSERVATIONS: [(&str, ObsType, usize, usize); 4] = [
    ("state", ObsType::State, 1, 10_000),
    ("objects", ObsType::Objects, 1, 4000),
    ("pixels", ObsType::Pixels, 4, 400),
    ("rgb", ObsType::Rgb, 500, 28),
];

/// A line for each digest. Panics if a golden fails, or if threads change a result.
pub fn digests() -> String {
    let mut lines = String::new();
    let mut add = |name: String, digest: u64| lines += &format!("{digest:016x} {name}\n");
    let policy = Policy::from_bytes(POLICY.into()).unwrap();
    for (name, file) in GOLDENS {
        let replay = Replay::read(*file).unwrap();
        let end = replay.verify().unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(replay.to_bytes().unwrap() == *file, "{name} is written back differently");
        add(format!("{name}: last state"), end.hash());
        for (kind, obs_type, every, _) in OBSERVATIONS {
            let digest = episode(&replay, obs_type, every, |seen, digest| digest.write(seen));
            add(format!("{name}: {kind}"), digest);
        }
        let mut scratch = Scratch::default();
        let digest = episode(&replay, ObsType::State, 16, |seen, digest| {
            digest.write(bytemuck::cast_slice(policy.logits(
                &seen[..4 * STATE_LEN],
                &mut [],
                &mut scratch,
            )));
        });
        add(format!("{name}: logits"), digest);
    }
    for (kind, obs_type, _, slots) in OBSERVATIONS {
        let all: Vec<_> = THREADS.iter().map(|&threads| batch(obs_type, slots, threads)).collect();
        assert!(all.iter().all(|&it| it == all[0]), "{kind}, {THREADS:?} threads: {all:x?}");
        add(format!("batch: {kind}"), all[0]);
    }
    let policy = AgentKind::Policy(policy.into());
    for agent in [AgentKind::Random, policy] {
        let replay = agent.record(Rules::classic().into(), 1, 3600, |_| true).unwrap();
        let inputs: Vec<_> = replay.inputs().iter().map(Input::bits).collect();
        add(format!("agent: {}", agent.name()), XxHash64::oneshot(0, &inputs));
    }
    let newer = suite::TASKS.iter().filter(|task| task.id.ends_with("-v1"));
    for task in suite::VERSIONS[0].iter().chain(newer) {
        add(format!("suite: {}", task.id), suite_task(task.task()));
    }
    let agent = AgentKind::Policy(Policy::from_bytes(RECURRENT.into()).unwrap().into());
    let replay = agent.record(Rules::classic().into(), 1, 1200, |_| true).unwrap();
    add("agent: continuous, with a memory".into(), replay.end().unwrap().hash);
    for id in ["Duel-v0", "Coop-v0", "Teams-v0"] {
        let task = Task::load(id).unwrap();
        let all: Vec<_> = THREADS.iter().map(|&threads| every_seat(&task, threads)).collect();
        assert!(all.iter().all(|&it| it == all[0]), "{id}, {THREADS:?} threads: {all:x?}");
        add(format!("every seat: {id}"), all[0]);
    }
    add("goldens: small colour pictures".into(), small_pictures());
    lines
}

/// These are made of sprites, and larger ones by the rasteriser.
fn small_pictures() -> u64 {
    let (mut picture, mut digest) = ([0; 64 * 64 * 3], XxHash64::default());
    for (_, file) in GOLDENS {
        let replay = Replay::read(*file).unwrap();
        let mut view = View::opening(&replay);
        for inputs in replay.inputs().chunks(97 * replay.players()).take(20) {
            view.play(inputs);
            view.rgb(64, &mut picture);
            digest.write(&picture);
        }
    }
    digest.finish()
}

/// A task's rules and options, and what random actions meet in all its seats.
fn every_seat(task: &Task, threads: usize) -> u64 {
    const SLOTS: usize = 32;
    let (mut random, mut digest) = (Stream::new(1, Purpose::Agent), XxHash64::default());
    let changes = task.rules.changes_from(&Rules::classic());
    digest.write(format!("{changes}{}", task.start(0).metadata()["env"]).as_bytes());
    // Long steps reach the games' ends, and are enough work to be shared among threads.
    let options = Options { frameskip: 90, ..Options::clone(task.options()) };
    let rows = SLOTS * task.rules.players();
    let mut observations = vec![0u8; rows * options.observation_bytes()];
    let mut batch = Batch::new(task.rules.clone(), options, SLOTS, Autoreset::NextStep).unwrap();
    batch.set_threads(threads).unwrap();
    batch.reset_all(1, &mut observations).unwrap();
    for _ in 0..64 {
        let actions = Vec::from_iter((0..rows).map(|_| actions::ALE[random.below(14)].1));
        let reports = batch.step(&actions, &mut observations).unwrap();
        reports.iter().for_each(|report| add_report(report, &mut digest));
        digest.write(&observations);
    }
    digest.finish()
}

/// A task's options, and all that random actions meet in it on training and evaluation seeds.
fn suite_task(task: &Task) -> u64 {
    let (mut random, mut digest) = (Stream::new(1, Purpose::Agent), XxHash64::default());
    let options = task.options();
    // As in a replay, the rules for several players count only where they are changed.
    let (mut rules, changed) = (task.rules.to_table(), task.rules.changes_from(&Rules::classic()));
    let is_later = |key: &str| RuleSpec::ALL.iter().any(|rule| rule.key == key && rule.tag > 56);
    rules.retain(|key, _| !is_later(key) || changed.contains_key(key));
    digest.write(format!("{rules}{}", task.start(0).metadata()["env"]).as_bytes());
    let mut observation = vec![0; options.observation_bytes()];
    for seed in [1, 2, FIRST_EVALUATION_SEED, FIRST_EVALUATION_SEED + 1] {
        let mut slot = task.start(seed);
        while !slot.has_ended() {
            let action = [(); 4].map(|()| random.below(301) as f32 / 150.0 - 1.0);
            let reward = slot.step(options.action_set.nearest(actions::from_continuous(action)));
            slot.observe(&mut observation);
            digest.write(&observation);
            digest.write([reward, slot.cost()].map(f64::to_le_bytes).as_flattened());
        }
        digest.write(&slot.game().hash().to_le_bytes());
    }
    digest.finish()
}

/// Every reward and ending, and what `look` makes of one observation in `every`.
fn episode(
    replay: &Replay,
    obs_type: ObsType,
    every: usize,
    mut look: impl FnMut(&[u8], &mut XxHash64),
) -> u64 {
    let mut steps =
        Transitions::new(replay, Options::of(replay).unwrap().observing(obs_type)).unwrap();
    let mut observation = vec![0; steps.options().observation_bytes()];
    let mut digest = XxHash64::default();
    loop {
        if steps.len().is_multiple_of(every) {
            steps.observe(&mut observation);
            look(&observation, &mut digest);
        }
        let Some(step) = steps.next() else { return digest.finish() };
        digest.write(&step.reward.to_le_bytes());
        digest.write(&[step.action.bits(), step.terminated.into(), step.truncated.into()]);
    }
}

/// All that a batch returns, through sticky actions, weighted rewards and automatic resets.
fn batch(obs_type: ObsType, slots: usize, threads: usize) -> u64 {
    let options = Options {
        obs_type,
        action_set: ActionSet::Buttons,
        frameskip: 12,
        repeat_action_probability: 0.25,
        terminal_on_life_loss: true,
        max_episode_ticks: 70,
        reward: Reward { points: 0.01, ships_lost: -0.3, ticks_alive: 0.007, ..Reward::default() },
        ..Options::default()
    };
    let mut observations = vec![0u8; slots * options.observation_bytes()];
    let mut batch = Batch::new(Rules::classic(), options, slots, Autoreset::SameStep).unwrap();
    batch.set_threads(threads).unwrap();
    batch.reset_all(1, &mut observations).unwrap();
    reset_on_every_thread(&mut batch, threads, &mut observations);

    let (mut random, mut digest) = (Stream::new(1, Purpose::Agent), XxHash64::default());
    digest.write(&observations);
    for _ in 0..8 {
        let actions: Vec<_> =
            (0..slots).map(|_| Input::from_bits_truncate(random.below(32) as u8)).collect();
        let reports = batch.step(&actions, &mut observations).unwrap();
        reports.iter().for_each(|report| add_report(report, &mut digest));
        digest.write(&observations);
        for finished in batch.finished() {
            digest.write(&(finished.index as u64).to_le_bytes());
            add_report(&finished.report, &mut digest);
            digest.write(&finished.observation);
        }
    }
    digest.finish()
}

/// Shows that the batch is large enough to use its threads: each waits here until all have come.
/// A step is more work than a reset, so it is shared among as many.
fn reset_on_every_thread(batch: &mut Batch, threads: usize, observations: &mut [u8]) {
    let (arrived, changed) = (Mutex::new(HashSet::new()), Condvar::new());
    let (calls, slots) = (AtomicUsize::new(0), batch.num_envs());
    let restart = |_| {
        // The caller's thread first looks at every slot's rules.
        if calls.fetch_add(1, Ordering::Relaxed) < slots {
            return None;
        }
        let mut arrived = arrived.lock().unwrap();
        if arrived.insert(std::thread::current().id()) && threads > 1 {
            changed.notify_all();
            let patience = Duration::from_secs(60);
            drop(changed.wait_timeout_while(arrived, patience, |it| it.len() < threads));
        }
        Some(Restart::default())
    };
    batch.reset(restart, observations).unwrap();
    assert_eq!(arrived.into_inner().unwrap().len(), threads, "the threads that took part");
}

fn add_report(report: &Report, digest: &mut XxHash64) {
    let Report { reward, seed, score, lives, terminated, truncated, executed, .. } = *report;
    for word in [reward.to_bits(), seed, score, lives.into()] {
        digest.write(&word.to_le_bytes());
    }
    digest.write(&[terminated.into(), truncated.into(), executed.map_or(255, |it| it.bits())]);
}
