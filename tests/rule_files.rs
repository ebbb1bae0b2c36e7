//! Rule files, seen through the state that they give.

use asteroids_rl::{Game, Rules, describe};

#[test]
fn scenario_places_the_ship_and_the_first_rocks() {
    let text =
        "[ship]\nx = 100\nheading = 90\n[[rocks]]\nsize = 'small'\nx = 300\ny = 400\nvx = -60";
    let state = serde_json::json!(describe::state(&Game::new(&Rules::from_toml(text).unwrap(), 0)));
    assert_eq!(
        [&state["ship"]["x"], &state["ship"]["y"], &state["ship"]["heading"]],
        [100.0, 512.0, 90.0]
    );
    let rock = serde_json::json!({"id": 1, "x": 300.0, "y": 400.0, "vx": -60.0, "vy": 0.0, "radius": 16.0, "size": "small"});
    assert_eq!(state["rocks"], serde_json::json!([rock]));
}
