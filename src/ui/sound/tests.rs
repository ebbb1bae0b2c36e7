use engine::game::{Body, Kind, Players, RockSize, Rules, SaucerSize};

use super::*;

fn rules(change: impl FnOnce(&mut engine::game::rules::RuleValues)) -> Rules {
    Rules::classic().with(change).unwrap()
}

/// A game with no ship makes no sound of its own.
fn silent_game() -> Game {
    Game::new(&rules(|values| values.ships = 0), 1)
}

fn at(x_px: u16) -> Body {
    Body { position: Position { x: x_px * 64, y: 0 }, ..Body::default() }
}

fn bang(x_px: u16, size: RockSize) -> Event {
    Event::RockDestroyed { body: at(x_px), size, by: Kind::Ship, credit: Players(1), points: 0 }
}

/// Two seconds from these events on.
fn hear(events: &[Event]) -> Vec<Frame> {
    let (game, mut mixer) = (silent_game(), Mixer::new());
    let mut tick = |events| mixer.mix(&game, Input::empty(), events);
    [events].into_iter().chain([&[][..]; 119]).flat_map(&mut tick).collect()
}

/// The root mean square of each side.
fn loudness(frames: &[Frame]) -> [i64; 2] {
    let squares = |side: usize| frames.iter().map(move |frame| i64::from(frame[side]).pow(2));
    [0, 1].map(|side| (squares(side).sum::<i64>() / frames.len() as i64).isqrt())
}

/// Positive for a sound on the right. The thump is the same on both sides.
fn lean(frames: &[Frame]) -> i64 {
    let [left, right] = loudness(frames);
    right - left
}

#[test]
fn sounds_are_panned_by_where_they_happen() {
    let sources: [fn(u16) -> Event; 6] = [
        |x| Event::ShotFired { body: at(x), owner: Owner::Ship, player: 0 },
        |x| Event::ShotFired { body: at(x), owner: Owner::Saucer, player: 0 },
        |x| Event::ShipLost { body: at(x), player: 0, by: None, credit: Players(0), points: 0 },
        |x| bang(x, RockSize::Large),
        |x| bang(x, RockSize::Medium),
        |x| bang(x, RockSize::Small),
    ];
    for source in sources {
        let [left, middle, right] = [20, 512, 1004].map(|x| loudness(&hear(&[source(x)])));
        assert!(left[0] > 4 * left[1] && left[1] > 0, "{left:?}");
        assert!(right[1] > 4 * right[0] && right[0] > 0, "{right:?}");
        assert_eq!(middle[0], middle[1]);
    }
}

#[test]
fn thrust_sounds_where_the_ship_is_and_only_while_held() {
    for (turn, side) in [(Input::LEFT, -1), (Input::RIGHT, 1)] {
        let mut game = Game::new(&rules(|values| values.saucer = false), 3);
        game.play([turn; 27].into_iter().chain([Input::THRUST; 100]), &mut ());
        assert!(game.ship().is_some());
        let last_of_four =
            |mixer: &mut Mixer, input| [0; 4].map(|_| mixer.mix(&game, input, &[]))[3];
        let mut mixer = Mixer::new();
        let difference = |frames: [Frame; FRAMES_PER_TICK]| frames.iter().any(|[l, r]| l != r);
        let thrusting: Vec<_> =
            (0..120).flat_map(|_| mixer.mix(&game, Input::THRUST, &[])).collect();
        assert_eq!(lean(&thrusting).signum(), side);
        assert!(!difference(last_of_four(&mut mixer, Input::empty())));
    }
}

#[test]
fn siren_follows_the_saucer_and_differs_by_its_size() {
    let sirens = [(3000, SaucerSize::Large), (0, SaucerSize::Small)].map(|(from, size)| {
        let rules = rules(|values| (values.ships, values.small_saucer_from) = (50, Some(from)));
        let (mut game, mut mixer) = (Game::new(&rules, 5), Mixer::new());
        while game.saucer().is_none_or(|saucer| saucer.body.position.x < 640) {
            game.step(Input::empty());
        }
        assert_eq!(game.saucer().unwrap().size, size);
        let frames: Vec<_> = (0..60).flat_map(|_| mixer.mix(&game, Input::empty(), &[])).collect();
        assert!(lean(&frames) < -100);
        let alone: Vec<_> = frames.iter().map(|[left, right]| left > right).collect();
        alone.windows(2).filter(|pair| pair[0] != pair[1]).count()
    });
    assert!(sirens[1] > sirens[0] * 3 / 2, "the small saucer is higher: {sirens:?}");
}

#[test]
fn larger_rocks_bang_for_longer() {
    let lengths = RockSize::ALL
        .map(|size| hear(&[bang(512, size)]).iter().rposition(|frame| *frame != [0; 2]).unwrap());
    assert!(lengths[0] > lengths[1] && lengths[1] > lengths[2], "{lengths:?}");
}

#[test]
fn extra_ship_is_heard() {
    assert!(loudness(&hear(&[Event::ExtraShips { player: 0, count: 1 }]))[0] > 500);
}

#[test]
fn thump_alternates_two_notes_and_quickens_from_30_to_8_ticks() {
    let mut game = Game::new(&rules(|values| (values.ships, values.saucer) = (99, false)), 2);
    let mut gaps = Vec::new();
    while game.rocks().len() > 0 {
        if game.ship().is_some()
            && gaps.last().is_none_or(|&(rocks, _)| rocks != game.rocks().len())
        {
            gaps.push((game.rocks().len(), thump_gap_ticks(&game)));
        }
        game.step(Input::FIRE | Input::LEFT);
    }
    let gaps: Vec<_> = gaps.into_iter().map(|(_, gap)| gap).collect();
    assert_eq!((gaps[0], gaps[gaps.len() - 1]), (30, 8));
    assert!(gaps.is_sorted_by(|earlier, later| earlier >= later), "{gaps:?}");
}

/// Measured on the samples: the second note comes halfway to the first one's return.
fn thump_gap_ticks(game: &Game) -> usize {
    let mut mixer = Mixer::new();
    let ticks: Vec<_> = (0..61).map(|_| mixer.mix(game, Input::empty(), &[])).collect();
    let gap = (1..61).find(|&tick| ticks[tick] == ticks[0]).unwrap() / 2;
    assert!(ticks[gap] != ticks[0] && loudness(&ticks[gap])[0] > 2000);
    gap
}

#[test]
fn game_plays_on_when_voices_run_out() {
    let frames = hear(&[bang(512, RockSize::Large); 100]);
    assert!(loudness(&frames)[0] > loudness(&hear(&[bang(512, RockSize::Large)]))[0]);
    assert!(frames.iter().all(|frame| frame[0].unsigned_abs() < i16::MAX as u16));
    assert_eq!(frames.last(), Some(&[0; 2]));
}

#[test]
fn limiter_keeps_quiet_samples_and_the_order_of_loud_ones() {
    assert_eq!([-20_000, 0, 123].map(limit), [-20_000, 0, 123]);
    assert!((-600_000..600_000).step_by(97).map(limit).is_sorted());
}

#[test]
fn game_with_no_ships_is_silent() {
    assert!(hear(&[]).iter().all(|frame| *frame == [0; 2]));
}

#[test]
fn each_ships_engine_sounds_where_that_ship_is() {
    let duel = Rules::from_toml("players = 2\n[[ship]]\nx = 100\ny = 0\n[[ship]]\nx = 900\ny = 0");
    let game = Game::new(&duel.unwrap(), 1);
    let side = |inputs: [Input; 2]| {
        let mut mixer = Mixer::new();
        lean(&Vec::from_iter((0..30).flat_map(|_| mixer.mix(&game, inputs, &[])))).signum()
    };
    let (on, off) = (Input::THRUST, Input::empty());
    assert_eq!([[on, off], [off, on]].map(side), [-1, 1]);
}
