//! Whatever loads as a policy plays a few steps. Inputs are real `.npz` files.

#![no_main]

use std::io::{Cursor, Read, Write};

use asteroids_rl::agents::{AgentKind, Lineup, Policy};
use asteroids_rl::tasks::Task;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

fuzz_target!(|file: &[u8]| {
    let Ok(policy) = Policy::from_bytes(file.into()) else { return };
    let agent = AgentKind::Policy(policy.into());
    agent.record(agent.usual_rules(), 0, 8, |_| true).expect("a short game can be recorded");

    // In another seat of a duel, whatever number of players it was made for.
    let duel = Task::load("Duel-v0").expect("it is built in");
    let lineup = Lineup::against(vec![agent], Vec::new()).led_by(AgentKind::Spin);
    duel.record(lineup, 0, 8, &mut || true).expect("a short duel can be recorded");
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mutant = (seed % 8 > 0).then(|| with_other_array(&data[..size], seed as usize / 8));
    let Some(mutant) = mutant.flatten().filter(|it| it.len() <= max_size) else {
        return fuzzer_mutate(data, size, max_size);
    };
    data[..mutant.len()].copy_from_slice(&mutant);
    mutant.len()
});

/// Mutates one array, and packs the archive again with right sizes and CRCs.
fn with_other_array(file: &[u8], choice: usize) -> Option<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(file)).ok()?;
    let mut out = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let count = archive.len();
    for index in 0..count {
        let (mut entry, mut bytes) = (archive.by_index(index).ok()?, Vec::new());
        entry.read_to_end(&mut bytes).ok()?;
        if index == choice % count {
            let (size, max_size) = (bytes.len(), bytes.len() + 32);
            bytes.resize(max_size, 0);
            let size = fuzzer_mutate(&mut bytes, size, max_size);
            bytes.truncate(size);
        }
        out.start_file(String::from_utf8_lossy(entry.name_raw()), stored).ok()?;
        out.write_all(&bytes).ok()?;
    }
    Some(out.finish().ok()?.into_inner())
}
