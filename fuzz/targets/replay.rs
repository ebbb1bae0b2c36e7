//! Whatever decodes as a replay is verified, written back, and stepped through as each player.
//!
//! Inputs are real files, so the `asteroids` command can be run on one that fails.

#![no_main]

use asteroids_rl::Replay;
use asteroids_rl::env::{Options, Transitions};
use asteroids_rl::replay::{Verdict, diff_replays};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use twox_hash::XxHash64;

const MAGIC: &[u8] = b"\x89ASTRL\r\n";
/// Longer games and larger pictures would spend the time outside the decoder.
const MOST_TICKS_PLAYED: u64 = 700;
const MOST_OBSERVED_BYTES: usize = 32 * 1024;

fuzz_target!(|file: &[u8]| {
    let Ok(replay) = Replay::read(file) else { return };
    let written = replay.to_bytes().expect("a small replay can be written");
    assert_eq!(Replay::read(&written[..]).expect("what was written can be read"), replay);
    if replay.ticks() > MOST_TICKS_PLAYED {
        return;
    }
    Verdict::of(Ok(replay.clone()));
    step_through(&replay);

    // No mutation finds the right state hashes, so they are recorded afresh.
    let honest = replay.rerecord_as_golden().expect("a short game can be recorded");
    honest.verify().expect("a fresh recording verifies");
    diff_replays(&replay, &honest);
    step_through(&honest);
});

fn step_through(replay: &Replay) {
    let Ok(options) = Options::of(replay) else { return };
    if options.observation_bytes() > MOST_OBSERVED_BYTES {
        return;
    }
    for player in 0..replay.players() {
        let Ok(mut steps) = Transitions::of_player(replay, options.clone(), player) else { return };
        assert!(steps.by_ref().all(|step| step.reward.is_finite()));
        steps.observe(&mut vec![0; options.observation_bytes()]);
    }
}

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let (file, choice) = (&data[..size], seed as usize / 8);
    let mutant = match seed % 8 {
        0 => None,
        1 | 2 => with_other_metadata(file),
        _ => Some(with_other_record(file, choice)),
    };
    let Some(mutant) = mutant.filter(|it| it.len() <= max_size) else {
        return fuzzer_mutate(data, size, max_size);
    };
    data[..mutant.len()].copy_from_slice(&mutant);
    mutant.len()
});

fn mutate(bytes: &mut Vec<u8>) {
    let (size, max_size) = (bytes.len(), bytes.len() + 32);
    bytes.resize(max_size, 0);
    let size = fuzzer_mutate(bytes, size, max_size);
    bytes.truncate(size);
}

/// Keeps the length before the metadata right, which mutating the header seldom does.
fn with_other_metadata(file: &[u8]) -> Option<Vec<u8>> {
    let mut replay = Replay::read(file).ok()?;
    let original = serde_json::to_vec(&replay.metadata).ok()?;
    replay.metadata = (0..16).find_map(|_| {
        let mut text = original.clone();
        mutate(&mut text);
        serde_json::from_slice(&text).ok()
    })?;
    replay.to_bytes().ok()
}

/// Drops, repeats or mutates one record, and gives every record its right length and checksum.
fn with_other_record(file: &[u8], choice: usize) -> Vec<u8> {
    let (mut bodies, mut rest) = (Vec::new(), file.get(MAGIC.len() + 2..).unwrap_or_default());
    while let Some((length, after)) = rest.split_first_chunk() {
        let (body, after) = after.split_at(after.len().min(u32::from_le_bytes(*length) as usize));
        bodies.push(body.to_vec());
        rest = after.get(4..).unwrap_or_default();
    }
    let index = choice / 16 % bodies.len().max(1);
    match choice % 16 {
        _ if bodies.is_empty() => bodies.push(Vec::new()),
        0 => drop(bodies.remove(index)),
        1 => bodies.insert(index, bodies[index].clone()),
        _ => mutate(&mut bodies[index]),
    }

    let version = if file.get(MAGIC.len()) == Some(&2) { 2 } else { 1 };
    let (mut file, mut checksum) = ([MAGIC, &[version, 0]].concat(), u32::from(version));
    for body in bodies {
        let record = [&(body.len() as u32).to_le_bytes(), &body[..]].concat();
        checksum = XxHash64::oneshot(checksum.into(), &record) as u32;
        file.extend(record.into_iter().chain(checksum.to_le_bytes()));
    }
    file
}
