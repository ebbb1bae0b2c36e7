//! The golden replays must play out for ever as they were recorded. Never record them again.

use std::collections::BTreeSet;

use asteroids_rl::replay::find_replays;
use asteroids_rl::{Replay, describe};

fn goldens() -> Vec<Replay> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/replays");
    find_replays(folder.as_ref()).unwrap().iter().map(|path| Replay::load(path).unwrap()).collect()
}

#[test]
fn every_golden_verifies_and_is_written_back_byte_for_byte() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/replays");
    for path in find_replays(folder.as_ref()).unwrap() {
        let replay = Replay::load(&path).unwrap();
        assert!(replay.is_golden());
        replay.verify().unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        assert!(replay.to_bytes().unwrap() == std::fs::read(&path).unwrap(), "{}", path.display());
    }
}

#[test]
fn between_them_the_goldens_show_every_kind_of_event() {
    let mut seen = BTreeSet::new();
    for replay in goldens() {
        let mut events = Vec::new();
        replay.first_game().play(replay.inputs().iter().copied(), &mut events);
        seen.extend(events.into_iter().map(describe::event).map(|event| {
            let detail = ["by", "target", "won"].iter().find_map(|&key| event.get(key));
            format!("{} {}", event["type"], detail.map(ToString::to_string).unwrap_or_default())
                .replace('"', "")
                .trim()
                .to_owned()
        }));
    }
    let expected = "extra_ships, game_ended false, game_ended true, rock_destroyed saucer, \
        rock_destroyed saucer_shot, rock_destroyed ship, rock_destroyed ship_shot, saucer_destroyed rock, \
        saucer_destroyed saucer_shot, saucer_destroyed ship, saucer_destroyed ship_shot, saucer_entered, \
        saucer_left, ship_emerged, ship_jumped, ship_lost hyperspace, ship_lost rock, ship_lost saucer, \
        ship_lost saucer_shot, ship_lost ship, ship_lost ship_shot, shot_expired, shot_fired, shot_hit rock, shot_hit saucer, \
        shot_hit saucer_shot, shot_hit ship, shot_hit ship_shot, wave_cleared, wave_started";
    assert_eq!(Vec::from_iter(seen), expected.split(", ").collect::<Vec<_>>());
}
