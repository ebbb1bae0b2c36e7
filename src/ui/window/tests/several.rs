use std::sync::Mutex;

use serde_json::{Map, Value, json};
use sim::agents::{Connection, External, KeepGoing, Profile, Starts};
use sim::env::{EnvError, Fault, Options, Transitions};

use super::*;
use crate::window::Error;

const SPIN: Input = Input::RIGHT.union(Input::FIRE);

fn seated(id: &str, people: &[usize], opponents: &[AgentKind]) -> Games {
    let lineup =
        Lineup { callers: people.into(), opponents: opponents.into(), ..Lineup::default() };
    Games { task: Task::load(id).unwrap(), lineup, ..games(Rules::classic()) }
}

/// At the first tick, and flying.
fn flying(games: Games) -> User {
    let mut user = User::new(Title::new(games), None);
    user.tap(&[Space, Letter('p')]);
    user
}

fn inputs_of(replay: &Replay, player: usize) -> Vec<Input> {
    replay.tick_inputs().map(|inputs| inputs[player]).collect()
}

/// Fires, keeps what it is shown, and fails at its hundredth step.
#[derive(Clone, Default)]
struct Spy {
    bytes: usize,
    is_first: bool,
    shown: Arc<Mutex<Vec<Shown>>>,
}

/// Whether it was an episode's first, and the observation.
type Shown = (bool, Vec<u8>);

impl Spy {
    fn needing(&self, needs: Map<String, Value>) -> AgentKind {
        let (profile, spy) = (Profile { needs, ..Profile::default() }, self.clone());
        let connect = Box::new(move || Box::new(spy.clone()) as _);
        AgentKind::External(External { profile, connect, origin: Box::new(()) }.into())
    }
}

impl Connection for Spy {
    fn start(&mut self, starts: Starts, _: KeepGoing) -> Result<(), EnvError> {
        (self.bytes, self.is_first) = (starts.options.observation_bytes(), true);
        Ok(())
    }

    fn act(
        &mut self,
        _: &[bool],
        observe: &mut dyn FnMut(&mut [u8]),
        actions: &mut Vec<Input>,
        _: KeepGoing,
    ) -> Result<(), EnvError> {
        let (mut shown, mut observation) = (self.shown.lock().unwrap(), vec![0; self.bytes]);
        observe(&mut observation);
        shown.push((std::mem::take(&mut self.is_first), observation));
        *actions = vec![Input::FIRE];
        if shown.len() == 100 { Err(Fault::new("worn out").into()) } else { Ok(()) }
    }
}

#[test]
fn two_people_share_the_keyboard_and_enter_fires_without_pausing() {
    let mut user = flying(seated("Duel-v0", &[1, 0], &[]));
    user.act(&[Press(Key::A), Press(Up), Press(Enter)]).wait(8).act(&[Close]);
    let replay = &user.replays()[0];
    assert_eq!(replay.inputs(), [Input::THRUST | Input::FIRE, Input::LEFT].repeat(8));
    assert_eq!(replay.metadata["agents"], json!(["person", "person"]));
}

#[test]
fn start_button_pauses_a_game_of_two_people() {
    let mut user = flying(seated("Duel-v0", &[0, 1], &[]));
    user.wait(4).act(&[Action::PadPress(Enter)]).wait(8).act(&[Close]);
    assert_eq!(user.replays()[0].inputs(), [Input::empty(); 8]);
}

#[test]
fn agents_play_the_other_seats_as_they_would_in_the_env() {
    let games = seated("Teams-v0", &[0], &[]);
    let mut expected = games.task.start_with(&games.seated().unwrap(), 1);
    while !expected.has_ended() {
        expected.step(Input::empty());
    }
    let mut user = flying(games);
    user.wait(expected.game().tick() + 100).look();
    let replay = &user.replays()[0];
    assert_eq!(replay.end(), expected.replay().unwrap().end());
    assert_eq!(replay.metadata["agents"], json!(["person", "autopilot", "autopilot", "autopilot"]));
}

#[test]
fn outside_agent_is_shown_its_own_seats_observations() {
    for obs_type in ["state", "pixels", "rgb"] {
        let options = Map::from_iter([("obs_type".into(), obs_type.into())]);
        let spy = Spy::default();
        let mut user = flying(seated("Teams-v0", &[0, 1, 2], &[spy.needing(options.clone())]));
        let replay = &user.act(&[Press(Key::W)]).wait(40).act(&[Close]).replays()[0];
        assert_eq!(inputs_of(replay, 3), [Input::FIRE; 40]);
        let options = Options::of(replay).unwrap().changed(&options).unwrap();
        let mut steps = Transitions::of_player(replay, options, 3).unwrap();
        let shown = spy.shown.lock().unwrap();
        assert_eq!(shown.len(), 10);
        for (step, (is_first, observation)) in shown.iter().enumerate() {
            let mut expected = vec![0; observation.len()];
            steps.observe(&mut expected);
            assert!(*observation == expected && *is_first == (step == 0), "{obs_type} at {step}");
            steps.next();
        }
    }
}

#[test]
fn outside_agent_keeps_its_own_step_under_plain_rules_and_its_failure_leaves_a_whole_file() {
    let rules = Rules::classic().with(|it| (it.players, it.ships) = (2, 99)).unwrap();
    let opponents = vec![Spy::default().needing(Map::new())];
    let mut user =
        flying(Games { lineup: Lineup { opponents, ..Lineup::default() }, ..games(rules) });
    assert!(matches!(user.wait(99 * 4).app.tick(), Err(Error::Env(EnvError::Agent(_)))));
    assert_eq!(inputs_of(&user.act(&[Close]).replays()[0], 1), [Input::FIRE; 99 * 4]);
}

#[test]
fn lineup_that_cannot_be_played_is_refused_with_the_cause() {
    let refusal = |games: Games| games.seated().unwrap_err().to_string();
    assert_eq!(refusal(seated("Duel-v0", &[2], &[])), "a seat must be from 0 to 1, not 2");
    assert_eq!(refusal(seated("Duel-v0", &[1, 1], &[])), "seat 1 is given twice");
    let spin = [AgentKind::Spin];
    assert_eq!(refusal(seated("Duel-v0", &[0, 1], &spin)), "no seat is left for spin");
    let options = Map::from_iter([("sight_radius".into(), 900.into())]);
    let farsighted = [Spy::default().needing(options)];
    assert!(refusal(seated("Teams-v0", &[0], &farsighted)).contains("needs sight_radius=900"));
}

#[test]
fn duel_has_no_high_scores() {
    let mut user = User::new(Title::new(seated("Duel-v0", &[0], &[])), None);
    assert!(!user.tap(&[Letter('h'), Escape]).app.is_running(), "a table was opened");
}

fn recorded_duel() -> Replay {
    let rules = Rules::classic().with(|it| (it.players, it.ships) = (2, 99)).unwrap();
    let mut replay =
        Replay::record(rules.into(), 1, [SPIN, Input::LEFT].repeat(500), false).unwrap();
    replay.metadata.insert("agents".into(), json!(["spin", "policy.npz"]));
    replay
}

#[test]
fn any_seat_can_be_taken_over_and_a_built_in_agent_plays_on() {
    let mut user = User::watching(&recorded_duel());
    user.tap(&[Key::D, Left, Key::Tab, Letter('t')]).act(&[Press(Up)]).wait(9).act(&[Close]);
    let taken = &user.replays()[0];
    assert_eq!(
        taken.inputs(),
        [[SPIN, Input::LEFT].repeat(299), [SPIN, Input::THRUST].repeat(9)].concat()
    );
    assert_eq!(taken.metadata["agents"], json!(["spin", "person"]));
}

#[test]
fn seat_of_an_unknown_player_goes_to_the_autopilot_or_to_the_agent_asked_for() {
    let asked = Lineup { opponents: vec![AgentKind::Random], ..Lineup::default() };
    for (lineup, name) in [(Lineup::default(), "autopilot"), (asked, "random")] {
        let mut user = User::new(watch_of(&recorded_duel()).with_lineup(lineup), None);
        assert_eq!(user.wait(5).watched().metadata["agents"], json!(["person", name]));
    }
}

#[test]
fn live_agent_plays_on_when_its_opponents_seat_is_taken() {
    let games = seated("Duel-v0", &[0], &[]);
    let lineup = Lineup::default().led_by(AgentKind::Spin);
    let recorded = games.task.record(lineup, 1, 44, &mut || true).unwrap();
    let mut user = User::new(Watch::agent(AgentKind::Spin, games).unwrap(), None);
    user.wait(42).tap(&[Key::Tab, Letter('t')]).act(&[Press(Left)]).wait(8).act(&[Close]);
    assert_eq!(
        user.replays()[0].inputs(),
        [recorded.inputs(), &[SPIN, Input::LEFT].repeat(8)].concat()
    );
}

#[test]
fn buttons_shown_are_those_of_the_chosen_player() {
    let mut user = User::watching(&recorded_duel());
    let first_lit = |user: &mut User, player| {
        let Color { red, green, blue, .. } =
            palette::of_player(recorded_duel().rules().params(), player);
        user.look()[1024 * 1101..][..1024].iter().position(|pixel| *pixel == [red, green, blue])
    };
    let right = first_lit(user.wait(1), 0).unwrap();
    assert!(first_lit(user.tap(&[Key::Tab]), 1).unwrap() < right);
}
