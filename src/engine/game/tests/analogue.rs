use super::*;

fn flown(input: Input, ticks: u32) -> Ship {
    let body = Body { velocity: Vector { x: 200, y: 0 }, ..Body::default() };
    let mut ship = Ship::new(body, Angle::UP);
    (0..ticks).for_each(|_| ship.steer(input, Rules::classic().params()));
    ship
}

#[test]
fn levels_read_back_and_are_held_within_their_limits() {
    for level in -200..=200 {
        let input = Input::all().with_turn(level).with_thrust(level);
        assert_eq!([input.turn(), input.thrust()], [level.clamp(-128, 128), level.clamp(0, 128)]);
        assert_eq!(input.is_analogue(), (1..128).contains(&level.abs()));
        assert_eq!(input & (Input::FIRE | Input::HYPERSPACE), Input::FIRE | Input::HYPERSPACE);
    }
}

#[test]
fn released_control_leaves_no_level_behind() {
    let input = Input::FIRE.with_turn(-3).with_thrust(9);
    assert_eq!(input - Input::LEFT - Input::THRUST, Input::FIRE);
    assert_eq!(input - Input::RIGHT, input);
    assert_eq!((input | Input::RIGHT).turn(), 0);
    assert_eq!(input | Input::LEFT | Input::THRUST, Input::FIRE | Input::LEFT | Input::THRUST);
}

#[test]
fn part_of_a_turn_goes_as_far_either_way() {
    let turned = |level| flown(NO_INPUT.with_turn(level), 1).heading.0.wrapping_sub(Angle::UP.0);
    assert_eq!([-64, 1, 64, 128].map(|level| turned(level) as i16), [-303, 4, 303, 607]);
}

#[test]
fn a_little_thrust_leaves_nearly_all_of_the_drag() {
    // After one half-life, across the thrust.
    let kept = |level| flown(NO_INPUT.with_thrust(level), 84).velocity().x;
    assert_eq!([0, 1, 64, 128].map(kept), [100, 101, 142, 200]);
}

#[test]
fn half_thrust_accelerates_half_as_hard() {
    let gained = |level| flown(NO_INPUT.with_thrust(level), 1).axes[1].velocity;
    assert_eq!(gained(64), gained(128) / 2);
}
