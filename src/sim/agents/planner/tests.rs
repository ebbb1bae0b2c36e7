use engine::game::{Game, Input};

use super::{Agent, Planner};
use crate::agents::{AgentKind, Lineup};
use crate::env::Slot;
use crate::tasks::Task;

const RULES: &str = "[rules]\nships = 1\nhyperspace = false\nsaucer = false\nlast_wave = 1\n";

fn task(options: &str, rules: &str) -> Task {
    Task::from_toml(&format!("{options}\n{RULES}{rules}")).unwrap()
}

/// The slot at the end of an episode, and the episode's cost.
fn play(task: &Task) -> (Slot, f64) {
    let lineup = task.seat(Lineup::default().led_by(AgentKind::Planner)).unwrap();
    let (mut slot, mut cost) = (task.start_with(&lineup, 1), 0.0);
    while !slot.has_ended() {
        slot.step_all(&[]);
        cost += slot.cost();
    }
    (slot, cost)
}

/// Its moves for a second, with these rocks beside one that is always in sight.
fn moves(options: &str, more_rocks: &str) -> Vec<Input> {
    let rocks = format!("rocks = [{{ x = 600, y = 512, size = \"large\" }}, {more_rocks}]");
    let task = task(options, &rocks);
    let (mut game, mut planner) = (Game::new(&task.rules, 1), Planner::in_env(1, task.options()));
    let tick = |_| {
        let input = planner.act(&game);
        game.step(input);
        input
    };
    (0..60).map(tick).collect()
}

#[test]
fn hidden_rocks_cannot_change_a_move() {
    let far = r#"{ x = 512, y = 150, size = "large" }, { x = 150, y = 512, size = "small" }"#;
    assert_eq!(moves("sight_radius = 150", ""), moves("sight_radius = 150", far));
    assert_ne!(moves("", ""), moves("", far));
}

#[test]
fn it_remembers_a_rock_that_is_out_of_sight() {
    let task = task("sight_angle = 24", r#"rocks = [{ x = 512, y = 300, size = "small" }]"#);
    let (sight, mut game) = (task.options().sight().unwrap(), Game::new(&task.rules, 1));
    let mut planner = Planner::in_env(1, task.options());
    planner.forecast(&sight.mask(&game));
    game.play([Input::RIGHT; 40], &mut ());
    assert_eq!(sight.mask(&game).rocks().len(), 0);
    assert!(
        planner
            .forecast(&sight.mask(&game))
            .rocks()
            .map(|rock| rock.body.position)
            .eq(game.rocks().map(|rock| rock.body.position))
    );
}

#[test]
fn it_flies_to_rocks_that_are_out_of_range() {
    let rules = "first_wave_rocks = 2\nshot_life = 0.2\nrock_speed = 5";
    let (slot, _) = play(&task("max_episode_ticks = 3600", rules));
    assert!(slot.game().winners().contains(0));
}

#[test]
fn it_counts_the_cost_that_it_has_already_spent() {
    let options = "max_episode_ticks = 1200\ncost_limit = 150\ncost = { shots_fired = 1 }";
    let tight = options.replace("150", "12");
    let [(_, loose), (_, tight)] = [options, &tight].map(|options| play(&task(options, "")));
    assert!(0.0 < tight && tight <= 12.0 && loose > 12.0, "{tight} and {loose}");
}
