use engine::game::rules::RuleSpec;
use engine::seeds::{Purpose, Stream};
use engine::testing::{any_rules, config, restless_inputs, restless_ticks};
use proptest::prelude::*;
use serde_json::json;

use super::envelope::{Version, Writer};
use super::format::{EndOfOne, Header, LAST_ORIGINAL_TAG, Play, Record};
use super::*;
use crate::env::{EnvError, Script};
use crate::options::Options;

fn recorded(seed: u64, ticks: usize) -> Replay {
    Replay::record(
        Rules::classic().into(),
        seed,
        restless_inputs(seed).take(ticks).collect(),
        false,
    )
    .unwrap()
}

fn error_of(bytes: &[u8]) -> String {
    Replay::read(bytes).and_then(|replay| replay.verify()).unwrap_err().to_string()
}

/// A file with right checksums around whatever it is given.
fn forged(header: &Header, records: &[Record]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), Version::One).unwrap();
    writer.record(header).unwrap();
    records.iter().for_each(|record| writer.record(record).unwrap());
    writer.into_inner()
}

/// Executed and requested inputs when each request lasts `frameskip` ticks and may stick.
fn sticky_replay(ticks: usize, frameskip: usize, percent: usize) -> Replay {
    let (mut random, mut last) = (Stream::new(1, Purpose::Agent), Input::empty());
    let choices: Vec<_> =
        (0..ticks).map(|_| Input::from_bits_truncate(random.below(32) as u8)).collect();
    let requested: Vec<_> = (0..ticks).map(|tick| choices[tick / frameskip]).collect();
    let executed = requested.iter().map(|&input| {
        last = if random.below(100) < percent { last } else { input };
        last
    });
    let mut replay = Replay::record(Rules::classic().into(), 1, executed.collect(), false).unwrap();
    if percent > 0 {
        replay.set_requested_inputs(requested);
    }
    replay
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn replay_reads_back_whole_and_verifies(rules in any_rules(), seed: u64, ticks in 0..2000usize, golden: bool) {
        let mut session = Session::new(rules.into(), seed);
        restless_ticks(seed).take(ticks).for_each(|inputs| drop(session.step(inputs)));
        let mut replay = session.replay(false).unwrap();
        replay.metadata.insert("note".into(), json!({"é": [1, 2.5, null]}));
        if golden {
            replay = replay.rerecord_as_golden().unwrap();
        }
        let read = Replay::read(&replay.to_bytes().unwrap()[..]).unwrap();
        prop_assert_eq!(read.verify().unwrap().hash(), session.game().hash());
        prop_assert_eq!(read, replay);
    }

    #[test]
    fn requested_inputs_read_back(ticks in 1..1500usize, frameskip in prop::sample::select(&[1, 2, 3, 4, 7, 300, 700][..]), percent in 1..=100usize) {
        let replay = sticky_replay(ticks, frameskip, percent);
        prop_assert_eq!(Replay::read(&replay.to_bytes().unwrap()[..]).unwrap(), replay);
    }
}

#[test]
fn every_truncation_gives_the_valid_beginning_marked_incomplete_or_an_error() {
    let whole = recorded(1, 1500);
    let bytes = whole.to_bytes().unwrap();
    let mut lengths = std::collections::BTreeSet::new();
    for length in 0..bytes.len() {
        match Replay::read(&bytes[..length]) {
            Ok(part) => {
                assert!(part.end().is_none() && whole.inputs().starts_with(part.inputs()));
                assert!(
                    matches!(part.verify(), Err(ReplayError::Incomplete { ticks, .. }) if ticks == part.ticks())
                );
                lengths.insert(part.ticks());
            }
            Err(error) => assert!(matches!(error, ReplayError::NoHeader | ReplayError::Foreign)),
        }
    }
    assert_eq!(Vec::from_iter(lengths), [0, 600, 1200, 1500]);
}

#[test]
fn no_flipped_bit_passes_as_complete() {
    let whole = sticky_replay(700, 4, 25);
    let mut bytes = whole.to_bytes().unwrap();
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        if let Ok(part) = Replay::read(&bytes[..]) {
            assert!(part.end().is_none() && whole.inputs().starts_with(part.inputs()), "bit {bit}");
        }
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn foreign_newer_and_padded_files_are_told_apart() {
    let mut bytes = recorded(1, 10).to_bytes().unwrap();
    assert_eq!(error_of(b"GIF89a and so on"), "not an asteroids-rl replay");
    assert!(error_of(&[&bytes[..], b"\n"].concat()).contains("bytes after the end record"));
    bytes[8] = 3;
    assert!(error_of(&bytes).contains("newer asteroids-rl: its format is version 3"));
}

#[test]
fn unknown_rule_is_refused_and_an_absent_one_is_classics() {
    let mut header = Header::of(&recorded(1, 0)).unwrap();
    header.rules = vec![(1, 9)];
    let rules = Replay::read(&forged(&header, &[])[..]).unwrap().rules;
    assert_eq!(*rules, Rules::classic().with(|values| values.ships = 9).unwrap());
    header.rules.push((999, 1));
    assert!(error_of(&forged(&header, &[])).contains("rule number 999"));
    header.rules = vec![(39, i64::MAX)];
    assert!(error_of(&forged(&header, &[])).contains("max_rocks must be"));
}

#[test]
fn presets_are_stored_with_only_the_tags_that_every_reader_knows() {
    for rules in [Rules::classic(), Rules::arcade()] {
        let replay = Replay::record(rules.into(), 1, Vec::new(), false).unwrap();
        let tags = Header::of(&replay).unwrap().rules.into_iter().map(|(tag, _)| tag);
        assert_eq!(Vec::from_iter(tags), Vec::from_iter(1..=LAST_ORIGINAL_TAG));
    }
}

#[test]
fn no_later_check_refuses_the_fastest_and_smallest_shots() {
    let mut header = Header::of(&recorded(1, 0)).unwrap();
    let original = RuleSpec::ALL.iter().filter(|rule| rule.tag <= LAST_ORIGINAL_TAG);
    let highest = |rule: &RuleSpec| match rule.key {
        "ship_shots" | "shot_radius" => rule.range.min,
        _ => rule.range.max,
    };
    header.rules = original.map(|rule| (rule.tag, highest(rule))).collect();
    Replay::read(&forged(&header, &[])[..]).unwrap();
}

#[test]
fn small_file_cannot_claim_years_or_gigabytes() {
    let replay = recorded(1, 0);
    let header = Header::of(&replay).unwrap();
    let years = EndOfOne { ticks: 1 << 40, score: 0, hash: 0, reason: EndReason::Stopped };
    assert!(
        error_of(&forged(&header, &[Record::End(years)])).contains("claims 1099511627776 ticks")
    );
    let long = Play { ticks: u16::MAX, ..Play::new(&[Input::FIRE; 60_000], 1, &[0; 1092]) };
    assert!(error_of(&forged(&header, &[Record::Play(long)])).contains("do not fit"));

    // A header whose metadata says it is 2⁴⁰ bytes long.
    let mut writer = Writer::new(Vec::new(), Version::One).unwrap();
    writer.record(&(1u8, 0u64, [0u8; 5], 1u64 << 40)).unwrap();
    let mut bytes = writer.into_inner();
    assert!(error_of(&bytes).contains("malformed"));
    bytes[10..14].fill(0xff);
    assert!(error_of(&bytes).contains("claims 4294967295 bytes"));
}

#[test]
fn metadata_past_the_limit_is_refused_on_saving() {
    let mut replay = recorded(1, 0);
    replay.metadata.insert("big".into(), "x".repeat(MAX_METADATA_BYTES).into());
    assert!(matches!(replay.to_bytes(), Err(ReplayError::TooMuchMetadata)));
}

#[test]
fn recorded_score_and_ending_are_not_trusted() {
    let honest = recorded(1, 200);
    let with_end =
        |end| Replay { end: Some(end), ..honest.clone() }.verify().unwrap_err().to_string();
    let end = honest.end().unwrap();
    assert!(with_end(End { score: 1_000_000, ..end }).contains("says score 1000000"));
    assert!(with_end(End { reason: EndReason::Won, ..end }).contains("says ending won"));
    assert!(with_end(End { hash: 0, ..end }).contains("between ticks 180 and 200"));
}

/// What a faulty engine would record and trace, if `fault` changed its game or input in tick 250.
fn broken_run(
    golden: &Replay,
    fault: impl Fn(&mut Game, &mut Input),
) -> (Replay, Vec<serde_json::Value>) {
    let (mut game, mut checkpoints, mut hashes) = (golden.first_game(), Vec::new(), Vec::new());
    let mut lines = vec![json!(trace(golden, 0).next())];
    for (tick, &input) in (1..).zip(golden.inputs()) {
        let mut played = input;
        if tick == 250 {
            fault(&mut game, &mut played);
        }
        let mut line = json!(TraceLine::after(&[played], &mut game));
        line["input"] = input.bits().into();
        checkpoints.extend((tick % 60 == 0).then(|| game.hash() as u32));
        hashes.push(part_hashes(&game));
        lines.push(line);
    }
    (
        Replay {
            checkpoints,
            tick_hashes: Some(hashes),
            end: Some(End::of(&game, false)),
            ..golden.clone()
        },
        lines,
    )
}

#[test]
fn steps_are_refused_if_any_one_hash_is_wrong_whatever_the_frameskip() {
    let whole = Replay::record(Rules::classic().into(), 2, vec![Input::FIRE; 448], false).unwrap();
    let mut wrong = vec![whole.clone(); whole.checkpoints.len() + 1];
    for (second, replay) in wrong.iter_mut().enumerate() {
        match replay.checkpoints.get_mut(second) {
            Some(hash) => *hash ^= 1,
            None => replay.end.as_mut().unwrap().hash ^= 1,
        }
    }
    for frameskip in [1, 4, 7] {
        let options = Options { frameskip, ..Options::of(&whole).unwrap() };
        let error = |replay| Script::of(replay, &options, 0, |_, _| ()).err();
        assert!(error(&whole).is_none());
        for replay in &wrong {
            assert!(matches!(error(replay), Some(EnvError::Replay(ReplayError::Departs(_)))));
        }
    }
}

#[test]
fn verify_and_diff_name_the_tick_and_part_at_which_a_broken_game_departs() {
    let plain =
        Replay::record(Rules::classic().into(), 2, vec![Input::empty(); 400], false).unwrap();
    let golden = plain.rerecord_as_golden().unwrap();
    type Fault = fn(&mut Game, &mut Input);
    let faults: [(Fault, Part, &str); 3] = [
        (|_, input| *input = Input::LEFT, Part::Ship, "ship.heading"),
        (|game, _| game.moving_parts().rocks.remove(1 << 3), Part::Rocks, "rocks[3]"),
        (|game, _| game.reseed(7), Part::RandomStream, "random_draws"),
    ];
    for (fault, part, field) in faults {
        let (broken, lines) = broken_run(&golden, fault);
        assert_eq!(
            broken.first_departure(),
            Some(Departure { last_good_tick: 249, tick: 250, parts: vec![part] })
        );
        for reference in [&golden, &plain] {
            let difference = diff_replays(reference, &broken).unwrap();
            assert!(
                difference.tick == 250 && difference.field.ends_with(part.name()),
                "{difference}"
            );
        }
        let ours = trace(&golden, 0).map(|line| Ok::<_, ()>(json!(line)));
        let difference = diff_traces(ours, lines.into_iter().map(Ok)).unwrap().unwrap();
        assert_eq!((difference.tick, &difference.field[..]), (250, field));

        let ordinary = Replay { tick_hashes: None, ..broken };
        assert!(
            ordinary
                .verify()
                .unwrap_err()
                .to_string()
                .ends_with("in second 5, between ticks 240 and 300")
        );
    }
}

#[test]
fn diff_names_the_first_input_length_seed_or_rule_that_differs() {
    let first = recorded(1, 300);
    let against = |rules: Rules, seed, inputs: &[Input]| {
        let second = Replay::record(rules.into(), seed, inputs.to_vec(), false).unwrap();
        diff_replays(&first, &second).map(|it| (it.tick, it.field))
    };
    let mut other = first.inputs().to_vec();
    other[99] ^= Input::LEFT;
    assert_eq!(against(Rules::classic(), 1, first.inputs()), None);
    assert_eq!(against(Rules::classic(), 1, &other), Some((100, "input".into())));
    assert_eq!(against(Rules::classic(), 1, &other[..50]), Some((51, "length".into())));
    assert_eq!(against(Rules::classic(), 2, &other), Some((0, "seed".into())));
    assert_eq!(against(Rules::arcade(), 1, &other), Some((0, "rules.ships".into())));
}

#[test]
fn minute_of_play_takes_at_most_1_5_kb_at_the_defaults_and_6_kb_otherwise() {
    let header = recorded(1, 0).to_bytes().unwrap().len();
    let size = |frameskip, percent| {
        sticky_replay(3600, frameskip, percent).to_bytes().unwrap().len() - header
    };
    assert!(size(4, 0) <= 1500, "{}", size(4, 0));
    for frameskip in 1..=5 {
        for percent in [0, 10, 25, 50, 75, 99] {
            assert!(
                size(frameskip, percent) <= 6000,
                "{frameskip}, {percent}%: {}",
                size(frameskip, percent)
            );
        }
    }
}

#[test]
fn recorder_is_never_a_second_behind_and_finishes_as_the_same_replay() {
    let whole = recorded(5, 500);
    let path = tempfile::NamedTempFile::new().unwrap();
    let mut session = whole.session_at(77);
    let mut recorder = Recorder::new(path.reopen().unwrap(), &session, Metadata::new()).unwrap();
    for &input in &whole.inputs()[77..] {
        session.step(input);
        recorder.record(input, session.game()).unwrap();
        let so_far = Replay::load(&path).unwrap();
        assert!(so_far.ticks() + 30 > session.game().tick() && so_far.first_departure().is_none());
    }
    recorder.finish(session.game()).unwrap();
    assert_eq!(Replay::load(&path).unwrap(), whole);
}

/// Fills up once, after `room` bytes, and has space again afterwards.
struct BrieflyFullDisk {
    bytes: Vec<u8>,
    room: usize,
}

impl std::io::Write for BrieflyFullDisk {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let count = bytes.len().min(self.room);
        self.bytes.extend(&bytes[..count]);
        self.room = if count == 0 { usize::MAX } else { self.room - count };
        Ok(count)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn recording_that_met_a_full_disk_reads_as_incomplete_not_damaged() {
    let whole = recorded(5, 1200);
    let (mut session, mut disk) =
        (whole.session_at(0), BrieflyFullDisk { bytes: Vec::new(), room: 400 });
    let mut recorder = Recorder::new(&mut disk, &session, Metadata::new()).unwrap();
    for &input in whole.inputs() {
        session.step(input);
        let _ = recorder.record(input, session.game());
    }
    assert!(recorder.finish(session.game()).is_err());
    assert!(error_of(&disk.bytes).starts_with("incomplete"));
}

#[test]
fn clones_of_a_session_keep_their_own_inputs() {
    let mut trunk = recorded(3, 1000).session_at(1000);
    let mut branch = trunk.clone();
    trunk.play(&[Input::LEFT; 900]);
    branch.play(&[Input::FIRE; 900]);
    for (session, input) in [(trunk, Input::LEFT), (branch, Input::FIRE)] {
        assert_eq!(
            session.replay(false).unwrap().inputs(),
            [recorded(3, 1000).inputs(), &[input; 900]].concat()
        );
    }
}

#[test]
fn a_day_of_inputs_is_freed_without_overflowing_the_stack() {
    let mut history = Histories::new(1);
    (0..24 * 3600 * 60).for_each(|_| history.push(0, Input::FIRE, 1));
    assert_eq!(history.last(2), [Input::FIRE; 2]);
}

#[test]
fn reseeded_game_cannot_be_saved() {
    let mut session = recorded(3, 10).session_at(10);
    session.reseed(4);
    assert!(matches!(session.replay(false), Err(ReplayError::Reseeded)));
}

#[test]
#[cfg(unix)]
fn broken_or_circular_link_does_not_hide_a_folders_replays() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    recorded(1, 0).save(path("good.replay")).unwrap();
    for (link, target) in [("latest", "gone"), ("lost.replay", "gone"), ("here", ".")] {
        std::os::unix::fs::symlink(target, path(link)).unwrap();
    }
    assert_eq!(find_replays(folder.path()).unwrap(), ["good.replay", "lost.replay"].map(path));
}

#[test]
fn only_analogue_inputs_raise_the_version() {
    let version = |input| {
        let replay = Replay::record(Rules::classic().into(), 1, vec![input; 9], false).unwrap();
        replay.to_bytes().unwrap()[8]
    };
    assert_eq!([Input::all(), Input::FIRE.with_thrust(127)].map(version), [1, 2]);
}

#[test]
fn version_1_has_no_levels_and_a_recorder_for_buttons_says_so() {
    let (input, session) = (Input::empty().with_turn(5), Session::new(Rules::classic().into(), 1));
    let header = Header::of(&session.replay(false).unwrap()).unwrap();
    let file = forged(&header, &[Record::Play(Play::new(&[input], 1, &[]))]);
    assert!(error_of(&file).contains("unknown buttons"));

    let mut game = session.game().clone();
    game.step(input);
    let mut recorder = Recorder::new(Vec::new(), &session, Metadata::new()).unwrap();
    assert!(matches!(recorder.record(input, &game), Err(ReplayError::Analogue)));
    let mut recorder = Recorder::analogue(Vec::new(), &session, Metadata::new()).unwrap();
    recorder.record(input, &game).unwrap();
    let replay = Replay::read(&recorder.finish(&game).unwrap()[..]).unwrap();
    assert_eq!((replay.inputs(), replay.verify().unwrap().hash()), (&[input][..], game.hash()));
}

#[test]
fn version_2_refuses_wrong_levels_and_ends() {
    let header =
        Header::of(&Replay::record(Rules::classic().into(), 1, Vec::new(), false).unwrap());
    let header = header.unwrap();
    let with = |write: &dyn Fn(&mut Writer<Vec<u8>>) -> std::io::Result<()>| {
        let mut writer = Writer::new(Vec::new(), Version::Two).unwrap();
        writer.record(&header).and_then(|()| write(&mut writer)).unwrap();
        error_of(&writer.into_inner())
    };
    // At the limit; past it; with no button; with no level; and cut short.
    for codes in [&[0x42u8, 128, 0][..], &[0x42, 129, 0], &[0x40, 0, 5], &[0x46, 0, 5], &[0x42, 5]]
    {
        let play = (0u32, 1u16, vec![(1u16, codes)], [0u8; 3]);
        assert!(with(&|writer| writer.record(&play)).contains("levels are wrong"), "{codes:?}");
    }
    for (scores, winners) in [(vec![0u64, 0], 0u8), (vec![0], 1)] {
        let end = (1u32, 0u64, scores, 0u64, 3u32, winners);
        assert!(with(&|writer| writer.record(&end)).contains("does not fit the players"));
    }
}

fn duel() -> Replay {
    let rules = Rules::classic().with(|values| (values.players, values.ships) = (2, 1)).unwrap();
    let mut session = Session::new(rules.into(), 5);
    for inputs in restless_ticks(5).take(100_000) {
        if !session.game().is_over() {
            session.step(inputs);
        }
    }
    session.replay(false).unwrap()
}

#[test]
fn forged_winner_or_second_players_score_does_not_verify() {
    let honest = duel();
    let end = honest.end.unwrap();
    assert_eq!(end.winners.iter().count(), 1);
    let other_winner = End { winners: Players::first(2) - end.winners, ..end };
    let other_score = End { other_scores: [999_999, 0, 0, 0, 0, 0, 0], ..end };
    for (end, field) in [(other_winner, "says winners"), (other_score, "999999")] {
        let file = Replay { end: Some(end), ..honest.clone() }.to_bytes().unwrap();
        assert!(error_of(&file).contains(field), "{}", error_of(&file));
    }
}

#[test]
fn several_players_need_version_2_and_rules_that_agree() {
    let mut header = Header::of(&duel()).unwrap();
    assert!(error_of(&forged(&header, &[])).contains("the header is malformed"));
    header.players = 1;
    assert!(error_of(&forged(&header, &[])).contains("other numbers of players"));
}

#[test]
fn diff_names_the_player_whose_input_differs() {
    let first = duel();
    let mut inputs = first.inputs.clone();
    inputs[2 * 9 + 1] ^= Input::LEFT;
    let second = Replay::record(first.rules.clone(), first.seed, inputs, false).unwrap();
    let difference = diff_replays(&first, &second).unwrap();
    assert_eq!((difference.tick, &*difference.field), (10, "input[1]"));
}
