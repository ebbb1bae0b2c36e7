use sim::env::{Options, Transitions};

use super::*;

fn long_game() -> Replay {
    spin(Rules::classic().with(|values| values.ships = 99).unwrap(), 3, 9680)
}

#[test]
fn pause_stops_and_arrows_step_one_tick_either_way() {
    let mut user = User::watching(&long_game());
    assert_eq!(user.wait(10).tap(&[Space]).wait(10).watched().ticks(), 10);
    assert_eq!(user.tap(&[Space, Right, Right]).wait(10).watched().ticks(), 12);
    assert_eq!(user.tap(&[Left]).watched().ticks(), 11);
    assert_eq!(user.tap(&[Key::Home, Left]).watched().ticks(), 0);
}

#[test]
fn speeds_run_from_an_eighth_to_64_times() {
    let ticks_after =
        |keys: &[Key]| User::watching(&long_game()).tap(keys).wait(16).watched().ticks();
    assert_eq!([&[Down; 9][..], &[Down], &[Up], &[Up; 9]].map(ticks_after), [2, 8, 32, 1024]);
}

#[test]
fn timeline_can_be_clicked_and_dragged() {
    let mut user = User::watching(&long_game());
    user.look();
    assert_eq!(user.act(&[Point([512, 500]), Grab, LetGo]).watched().ticks(), 0);
    assert_eq!(
        user.act(&[Point([512, TIMELINE_Y]), Grab, LetGo, Point([0, 0])]).watched().ticks(),
        4840
    );
    user.tap(&[Space]).act(&[Point([900, TIMELINE_Y]), Grab, Point([128, 30])]).wait(5);
    assert_eq!(user.act(&[LetGo]).watched().ticks(), 1000);
    assert_eq!(
        user.act(&[Point([30, TIMELINE_Y]), Grab, Point([5000, 0]), LetGo]).watched().ticks(),
        9680
    );
}

#[test]
fn next_mark_is_two_seconds_before_the_death() {
    let replay = spin(one_ship(), 1, 100_000);
    let mut user = User::watching(&replay);
    assert_eq!(user.tap(&[Letter('n'); 20]).watched().ticks(), replay.ticks() - 120);
    assert_eq!(user.tap(&[Letter('b'); 20]).watched().ticks(), 0);
}

#[test]
fn takeover_waits_for_a_key_and_records_both_parts() {
    let replay = long_game();
    let mut user = User::watching(&replay);
    user.wait(100).tap(&[Letter('t')]).wait(50).act(&[Press(Up)]).wait(30).act(&[Close]);
    let taken = &user.replays()[0];
    assert_eq!(taken.inputs(), [&replay.inputs()[..100], &[Input::THRUST; 30]].concat());
    assert_eq!(taken.metadata["takeover_tick"], 100);
}

#[test]
fn finished_game_cannot_be_taken_over() {
    let mut user = User::watching(&spin(one_ship(), 1, 100_000));
    assert!(user.tap(&[End, Letter('t')]).act(&[Close]).replays().is_empty());
}

#[test]
fn live_agent_plays_the_game_that_it_would_record_even_when_wound_back() {
    let mut user =
        User::new(Watch::agent(AgentKind::Random, games(Rules::classic())).unwrap(), None);
    let watched = user.wait(400).tap(&[Key::A]).wait(400).watched();
    let recorded = AgentKind::Random.record(Arc::new(Rules::classic()), 1, 500, |_| true).unwrap();
    assert_eq!(watched.inputs(), recorded.inputs());
}

#[test]
fn takeover_under_a_named_task_goes_on_at_its_step() {
    let games = Games { task: Task::load("Classic-v0").unwrap(), ..games(Rules::classic()) };
    let mut user = User::new(Watch::agent(AgentKind::Spin, games).unwrap(), None);
    user.wait(42).tap(&[Letter('t')]).act(&[Press(Key::Left)]).wait(7).act(&[Close]);
    let replay = &user.replays()[0];
    let mut steps = Transitions::new(replay, Options::of(replay).unwrap()).unwrap();
    steps.skip_to(replay.first_own_tick());
    assert_eq!((replay.first_own_tick(), steps.options()), (44, &Options::default()));
    let steps: Vec<_> = steps.map(|step| (step.action, step.truncated)).collect();
    assert_eq!(steps, [(Input::LEFT, false), (Input::LEFT, true)]);
}

#[test]
fn takeover_of_an_env_s_replay_keeps_its_options_and_ends_at_its_time_limit() {
    let task = Task::from_toml("max_episode_ticks = 80\nrepeat_action_probability = 0.5").unwrap();
    let replay =
        task.record(Lineup::default().led_by(AgentKind::Random), 1, 80, &mut || true).unwrap();
    let mut user = User::watching(&replay);
    let taken = &user.wait(42).tap(&[Letter('t'), Left]).wait(100).replays()[0];
    assert_eq!((taken.first_own_tick(), taken.ticks()), (44, 80));
    assert_eq!(
        Transitions::new(taken, Options::of(taken).unwrap()).unwrap().options(),
        &**task.options()
    );
    user.tap(&[Escape, End, Left]);
    assert!(!user.app.scene::<Watch>().unwrap().can_take_over());
}

#[test]
fn ghost_and_hit_circles_can_be_shown_and_hidden() {
    let ghost = spin(Rules::classic(), 9, 500);
    let mut user = User::new(watch_of(&long_game()).with_ghost(&ghost), None);
    let opening = user.look();
    assert!(user.wait(200).sees(palette::GHOST));
    assert!(user.tap(&[Key::Home]).look() == opening, "the ghost seeks too");
    assert!(!user.tap(&[Letter('g')]).sees(palette::GHOST));
    let plain = user.look();
    assert!(user.tap(&[Letter('c')]).look() != plain && user.tap(&[Letter('c')]).look() == plain);
}

#[test]
fn pressed_buttons_light_up() {
    let lit = |input| {
        let replay = Replay::record(Arc::new(Rules::classic()), 1, vec![input; 9], false).unwrap();
        let ship = [palette::SHIP.red, palette::SHIP.green, palette::SHIP.blue];
        let row = User::watching(&replay).wait(1).look()[1024 * 1101..][..1024].to_vec();
        row.iter().position(|pixel| *pixel == ship)
    };
    let places =
        [Input::empty(), Input::LEFT, Input::THRUST, Input::RIGHT, Input::FIRE, Input::HYPERSPACE];
    assert!(lit(Input::empty()).is_none() && places.map(lit).is_sorted_by(|a, b| a < b));
}

#[test]
fn desync_is_marked_and_the_replay_plays_on() {
    let mut session = long_game().session_at(0);
    let mut recorder =
        sim::replay::Recorder::new(Vec::new(), &session, Default::default()).unwrap();
    for tick in 0..300 {
        session.step(if tick == 130 { Input::LEFT } else { Input::empty() });
        recorder.record(Input::empty(), session.game()).unwrap();
    }
    let replay = Replay::read(&recorder.finish(session.game()).unwrap()[..]).unwrap();
    assert_eq!(watch_of(&replay).departure().map(|it| it.tick), Some(180));
    let mut user = User::watching(&replay);
    assert!(user.sees(palette::FLAME) && !User::watching(&long_game()).sees(palette::FLAME));
    assert_eq!(user.wait(400).watched().ticks(), 300);
}

#[test]
fn empty_replay_can_be_watched() {
    let mut user =
        User::watching(&Replay::record(Arc::new(Rules::classic()), 1, Vec::new(), false).unwrap());
    user.tap(&[Space, Right, End, Letter('n')]).wait(2).look();
    assert_eq!(user.act(&[Point([600, TIMELINE_Y]), Grab]).watched().ticks(), 0);
}

#[test]
fn folder_lists_its_replays_and_a_damaged_one_closes_nothing() {
    let folder = TempDir::new().unwrap();
    for seed in 0..20 {
        spin(one_ship(), seed, 50).save(folder.path().join(format!("{seed:02}.replay"))).unwrap();
    }
    std::fs::write(folder.path().join("01.replay"), "junk").unwrap();
    let paths = sim::replay::find_replays(folder.path()).unwrap();
    let mut user = User::new(Title::new(games(one_ship())), None);
    let list = crate::scenes::watch::list(folder.path(), paths, |_, watch| watch);
    user.app.go(crate::scenes::scene::Next::Restart(list)).unwrap();
    assert!(!user.sees(palette::FLAME) && user.tap(&[Down, Enter]).sees(palette::FLAME));
    assert_eq!(user.tap(&[Key::PageDown, Enter]).watched().seed(), 17);
    user.tap(&[Escape]).look_at([1024; 2]);
    assert_eq!(user.act(&[Point([500, 270]), Grab]).watched().seed(), 16);
}

#[test]
fn overlay_shows_for_every_type_of_observation() {
    for obs_type in sim::env::ObsType::ALL {
        let changes = [("obs_type".into(), serde_json::json!(obs_type))].into_iter().collect();
        let task = Task::load("Teams-v0").unwrap().changed(&changes).unwrap();
        let lineup = Lineup::default().led_by(AgentKind::Spin);
        let mut user = User::watching(&task.record(lineup, 1, 90, &mut || true).unwrap());
        let plain = user.wait(60).look();
        let first = user.tap(&[Letter('o')]).look();
        assert!(first != plain && user.tap(&[Key::Tab]).look()[..1 << 19] != first[..1 << 19]);
        assert!(user.tap(&[Key::Tab, Key::Tab, Key::Tab, Letter('o')]).look() == plain);
    }
}
