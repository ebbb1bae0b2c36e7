use sim::env::{Options, Transitions};

use super::*;

#[test]
fn program_opens_in_attract_mode_until_a_key_starts_a_game() {
    let mut user = User::new(Title::new(games(Rules::classic())), None);
    let first = user.look();
    // After 90 ticks the words pulse as they did, so only the game can differ.
    assert!(first != user.wait(90).look());
    assert!(!user.tap(&[Letter('x')]).hears_anything() && user.replays().is_empty());
    assert_eq!(user.tap(&[Space]).wait(5).act(&[Close]).replays()[0].ticks(), 5);
}

#[test]
fn attract_mode_has_rocks_and_a_saucer_and_no_ship() {
    let mut view = crate::scenes::menu::backdrop(1);
    assert!(view.game().is_over() && view.game().rocks().len() > 0);
    let saucer_ticks = (0..900).filter(|_| {
        view.step(Input::empty());
        assert!(view.game().ship().is_none());
        view.game().saucer().is_some()
    });
    assert!(saucer_ticks.count() > 0);
}

#[test]
fn recording_holds_the_keys_of_each_tick() {
    let mut user = User::playing(Rules::classic());
    user.wait(1).act(&[Press(Key::W)]).wait(1).tap(&[Space]).wait(2).act(&[Close]);
    let replay = &user.replays()[0];
    let thrust = Input::THRUST;
    assert_eq!(replay.inputs(), [Input::empty(), thrust, thrust | Input::FIRE, thrust]);
    assert_eq!((replay.seed(), replay.end().unwrap().reason), (1, EndReason::Stopped));
}

#[test]
fn losing_focus_pauses_and_clears_input() {
    let mut user = User::playing(Rules::classic());
    user.act(&[Press(Left)]).wait(1).act(&[LoseFocus]).wait(100);
    user.tap(&[Letter('p')]).wait(1).act(&[Close]);
    assert_eq!(user.replays()[0].inputs(), [Input::LEFT, Input::empty()]);
}

#[test]
fn quit_key_only_pauses_a_game_in_flight() {
    let mut user = User::playing(Rules::classic());
    assert!(user.wait(3).tap(&[Letter('q')]).wait(3).app.is_running());
    assert!(!user.tap(&[Letter('q')]).app.is_running());
    assert_eq!(user.replays()[0].ticks(), 3);
}

#[test]
fn every_game_has_its_own_file_and_seed() {
    let mut user = User::playing(Rules::classic());
    user.wait(1).tap(&[Letter('r')]).wait(2).tap(&[Escape, Escape, Enter]).wait(3).act(&[Close]);
    let replays = user.replays();
    assert_eq!(replays.iter().map(Replay::ticks).collect::<Vec<_>>(), [1, 2, 3]);
    assert_eq!(
        replays.iter().map(Replay::seed).collect::<std::collections::BTreeSet<_>>().len(),
        3
    );
}

#[test]
fn given_seed_serves_every_game_and_a_given_file_is_never_overwritten() {
    let games = Games { repeat_seed: true, ..games(Rules::classic()) };
    let mut user = User::new(Title::new(games), Some("mine.replay"));
    user.tap(&[Enter, Letter('r'), Escape, Escape, Enter]).act(&[Close]);
    let names = ["mine.replay", "mine-2.replay", "mine-3.replay"];
    assert_eq!(*user.recorded.borrow(), names.map(|name| user.folder.path().join(name)));
    assert!(user.replays().iter().all(|replay| replay.seed() == 1));
}

#[test]
fn recording_ends_with_the_game_and_frantic_fire_starts_no_other() {
    let mut user = User::playing(one_ship());
    let expected = spin(one_ship(), 1, 100_000);
    user.act(&[Press(Right), Press(Space)]).wait(expected.ticks() + 10).tap(&[Space]);
    assert_eq!(user.replays().iter().map(Replay::end).collect::<Vec<_>>(), [expected.end()]);
    assert_eq!(user.wait(100).tap(&[Space]).act(&[Close]).replays().len(), 2);
}

#[test]
fn mute_silences_the_game() {
    let mut user = User::playing(Rules::classic());
    assert!(user.hears_anything());
    assert!(!user.tap(&[Letter('m')]).hears_anything());
    assert!(user.tap(&[Letter('m')]).hears_anything());
}

#[test]
fn high_scores_are_the_ten_best_own_games_under_the_same_rules() {
    let mut user = User::playing(one_ship());
    for _ in 0..13 {
        user.act(&[Press(Right), Press(Space)]).wait(600).tap(&[Letter('r')]);
    }
    let mut scores: Vec<_> = user.act(&[Close]).replays().iter().map(Replay::score).collect();
    scores.sort_by(|a, b| b.cmp(a));
    let by_agent = AgentKind::Autopilot.record(Arc::new(one_ship()), 1, 5000, |_| true).unwrap();
    assert!(by_agent.score() > scores[9] && scores[10] > 0);
    by_agent.save(user.folder.path().join("agent.replay")).unwrap();
    std::fs::write(user.folder.path().join("junk.replay"), "junk").unwrap();
    assert_eq!(user.high_scores(&one_ship()), scores[..10]);
    assert!(user.high_scores(&Rules::classic()).is_empty());
}

#[test]
fn high_score_can_be_watched_and_a_takeover_stays_out_of_the_table() {
    let mut user = User::playing(Rules::classic());
    user.act(&[Press(Right), Press(Space)]).wait(400).tap(&[Escape, Escape]);
    let watched = user.tap(&[Letter('h'), Down, Enter, End]).watched();
    assert_eq!(watched.end(), user.replays()[0].end());
    assert_eq!(user.high_scores(&Rules::classic()), [watched.score()]);
}

#[test]
fn every_scene_covers_a_window_of_any_shape() {
    let mut user = User::new(Title::new(games(one_ship())), None);
    let steps: [(&[Key], u64); 7] = [
        (&[Letter('h')], 1),
        (&[Escape], 1),
        (&[Enter, Space], 9),
        (&[Letter('p'), Letter('m')], 1),
        (&[Letter('p')], 9000),
        (&[Letter('v'), Letter('c')], 50),
        (&[Letter('t')], 1),
    ];
    for (keys, ticks) in steps {
        user.tap(keys).wait(ticks);
        for size in [[1, 1], [3, 700], [900, 2], [333, 251], [251, 333]] {
            assert!(!user.look_at(size).contains(&[1, 2, 3]), "after {keys:?} at {size:?}");
        }
    }
    assert_eq!(user.act(&[Close]).replays().len(), 2);
}

#[test]
fn takeover_that_reaches_the_longest_replay_ends_there_with_a_whole_file() {
    use sim::replay::MAX_TICKS;

    use crate::scenes::play::{Flight, Opening, Start};
    use crate::scenes::scene::{Next, Shared};

    /// Takes over at the first key, without the minutes that `Watch` would take to get there.
    struct Opener(Start);

    impl Scene for Opener {
        fn act(&mut self, _: Action, shared: &mut Shared) -> Result<Next, crate::window::Error> {
            Ok(Next::Replace(Box::new(Flight::new(self.0.clone(), shared)?)))
        }

        fn tick(&mut self, _: &mut Shared) -> Result<bool, crate::window::Error> {
            Ok(false)
        }

        fn draw(&self, _: &mut Canvas) {}
    }

    let peace = Rules::from_toml("saucer = false\n[[rocks]]\nx = 0\ny = 0").unwrap();
    let (task, lineup) = (Task::every_tick(peace.into(), MAX_TICKS), Arc::default());
    let mut slot = task.start_with(&lineup, 1);
    for _ in 5..MAX_TICKS {
        slot.step(Input::empty());
    }
    let view = sim::render::View::new(slot.game().clone());
    let opening = Opening { slot, view, lineup, has_env: false };
    let mut user = User::new(Opener(Start::Takeover(opening.into())), None);
    let end = user.tap(&[Letter('t'), Left]).wait(20).replays()[0].end().unwrap();
    assert_eq!((end.ticks, end.reason), (MAX_TICKS, EndReason::Truncated));
}

fn playing_in_env(options: &str) -> User {
    let games = Games { task: Task::from_toml(options).unwrap(), ..games(Rules::classic()) };
    let mut user = User::new(Title::new(games), None);
    user.tap(&[Enter]);
    user
}

#[test]
fn game_in_an_env_holds_each_input_for_a_step_and_spells_it_as_an_action() {
    let mut user = playing_in_env("frameskip = 4");
    user.wait(1).tap(&[Space]).wait(7).act(&[Press(Down), Press(Left)]).wait(2).act(&[Close]);
    let replay = &user.replays()[0];
    let steps = Transitions::new(replay, Options::of(replay).unwrap()).unwrap();
    assert_eq!(*steps.options(), Options::default());
    let actions: Vec<_> = steps.map(|step| step.action).collect();
    assert_eq!(
        (replay.source(), actions),
        ("play", vec![Input::empty(), Input::FIRE, Input::HYPERSPACE])
    );
}

#[test]
fn jump_does_not_cancel_steering_where_there_is_no_hyperspace() {
    let mut user = playing_in_env("[rules]\nhyperspace = false");
    user.act(&[Press(Down), Press(Left)]).wait(4).act(&[Close]);
    assert_eq!(user.replays()[0].inputs(), [Input::LEFT; 4]);
}

#[test]
fn colemak_s_r_jumps_in_flight_and_restarts_in_a_pause() {
    let (mut user, r) = (User::playing(Rules::classic()), Key::of("KeyS", Some("r")).unwrap());
    user.tap(&[r]).wait(2).tap(&[Letter('p'), r]).act(&[Close]);
    assert_eq!(user.replays()[0].inputs(), [Input::HYPERSPACE, Input::empty()]);
    assert_eq!(user.replays().len(), 2);
}

#[test]
fn game_in_an_env_keeps_its_sticky_actions_and_ends_at_its_time_limit() {
    let mut user = playing_in_env("repeat_action_probability = 0.5\nmax_episode_ticks = 78");
    for _ in 0..15 {
        user.tap(&[Left]).wait(4).tap(&[Right]).wait(4);
    }
    let replay = &user.replays()[0];
    assert_eq!((replay.ticks(), replay.end().unwrap().reason), (78, EndReason::Truncated));
    assert_ne!(replay.inputs(), replay.requested_inputs());
    let steps = Transitions::new(replay, Options::of(replay).unwrap()).unwrap();
    assert!(
        steps.map(|step| step.action).eq([Input::LEFT, Input::RIGHT].into_iter().cycle().take(20))
    );
}

#[test]
fn task_can_be_chosen_on_the_title_screen() {
    let mut user = User::new(Title::new(games(Rules::classic())), None);
    user.tap(&[Letter('t'), Down, Down, Down, Enter, Space]).wait(4).act(&[Close]);
    assert_eq!(*user.replays()[0].rules(), Task::load("Dodge-v0").unwrap().rules);
}

/// The pixels of a square window that are in `place`.
fn part(user: &mut User, [left, top, right, bottom]: [usize; 4]) -> Vec<[u8; 3]> {
    user.look_at([1024; 2])
        .chunks(1024)
        .take(bottom)
        .skip(top)
        .flat_map(|it| it[left..right].to_vec())
        .collect()
}

fn is_empty_space(pixels: &[[u8; 3]]) -> bool {
    pixels.iter().all(|it| *it == [palette::SPACE.red, palette::SPACE.green, palette::SPACE.blue])
}

#[test]
fn pause_card_keeps_clear_of_the_ship_wherever_it_is() {
    for y in (40..1024).step_by(90) {
        let scenario = format!("saucer = false\n[ship]\nx = 512\ny = {y}\n[[rocks]]\nx = 0\ny = 0");
        let mut user = User::playing(Rules::from_toml(&scenario).unwrap());
        let beside_ship = [540, y - 20, 560, y + 20];
        assert!(is_empty_space(&part(user.wait(2).tap(&[Letter('p')]), beside_ship)), "at {y}");
    }
}

#[test]
fn waits_for_hyperspace_and_for_the_next_ship_are_shown_while_they_last() {
    let rules = |luck| {
        let toml = format!("saucer = false\nhyperspace_luck = {luck}\n[[rocks]]\nx = 900\ny = 100");
        Rules::from_toml(&toml).unwrap()
    };
    let (gauge, ring) = ([28, 988, 180, 998], [590, 480, 620, 540]);
    let mut user = User::playing(rules(63));
    assert!(is_empty_space(&part(user.wait(1), gauge)));
    assert!(!is_empty_space(&part(user.tap(&[Down]).wait(2), gauge)));
    assert!(is_empty_space(&part(user.wait(600), gauge)));

    let mut user = User::playing(rules(0));
    assert!(!is_empty_space(&part(user.tap(&[Down]).wait(150), ring)));
    assert!(is_empty_space(&part(user.wait(150), ring)));
}
