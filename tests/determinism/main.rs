//! This machine gives the digests that every machine must. Never pin them again to get a pass.

mod digests;

use asteroids_rl::replay::find_replays;

#[test]
fn observations_rewards_and_agents_give_the_pinned_digests() {
    let (computed, pinned) = (digests::digests(), include_str!("pinned.txt"));
    for (computed, pinned) in computed.lines().zip(pinned.lines()) {
        assert_eq!(computed, pinned);
    }
    assert_eq!(computed.lines().count(), pinned.lines().count());
}

#[test]
fn every_golden_is_digested() {
    let paths = find_replays(concat!(env!("CARGO_MANIFEST_DIR"), "/replays").as_ref()).unwrap();
    let names: Vec<_> = paths.iter().map(|path| path.file_stem().unwrap()).collect();
    assert_eq!(names, digests::GOLDENS.iter().map(|(name, _)| *name).collect::<Vec<_>>());
}
