//! How long the engine takes from Rust. Run with `cargo bench --bench engine [-- part of a name]`.
//!
//! Each figure is the median of many rounds. Unless a name says otherwise: the classic rules,
//! default options, 256 envs, one thread, uniformly random actions, and resets included.

mod timing;

use std::error::Error;
use std::hint::black_box;

use asteroids_rl::env::{Autoreset, Batch, ObsType, Options, actions};
use asteroids_rl::seeds::{Purpose, Stream};
use asteroids_rl::{Game, Input, Replay, Rules};
use timing::{median, time};

const ROUNDS: usize = 25;
/// About two games of random play, after which the envs are no longer in step with each other.
const WARM_STEPS: usize = 1500;

type Outcome = Result<(), Box<dyn Error>>;

#[derive(Clone)]
struct Case {
    name: String,
    rules: Rules,
    options: Options,
    envs: usize,
    threads: usize,
    autoreset: Autoreset,
}

fn random_actions(count: usize) -> Vec<Input> {
    let mut random = Stream::new(0, Purpose::Agent);
    (0..count).map(|_| actions::ALE[random.below(actions::ALE.len())].1).collect()
}

fn is_wanted(name: &str) -> bool {
    std::env::args().skip(1).all(|word| word.starts_with("--") || name.contains(&word))
}

/// Times `work`, which does `units` of something.
fn report(name: &str, units: usize, mut work: impl FnMut()) {
    if is_wanted(name) {
        let nanoseconds = median(ROUNDS, || time(&mut work)).as_nanos() as f64 / units as f64;
        println!("{name:<40} {nanoseconds:>10.1} ns");
    }
}

impl Case {
    fn batch(&self, envs: usize) -> Result<(Batch, Vec<u8>), Box<dyn Error>> {
        let batch = Batch::new(self.rules.clone(), self.options.clone(), envs, self.autoreset)?;
        Ok((batch, vec![0; envs * self.options.observation_bytes()]))
    }

    fn run(&self) -> Outcome {
        // Pictures and huge batches take too long to warm up, so they start from a small batch.
        let few = self.envs.min(if self.options.obs_type == ObsType::Rgb { 4 } else { 256 });
        let actions = random_actions(1 << 21);
        let (mut small, mut observations) = self.batch(few)?;
        small.reset_all(0, &mut observations)?;
        for actions in actions.chunks(few).take(WARM_STEPS) {
            small.step(actions, &mut observations)?;
        }
        let sources: Vec<_> = (0..self.envs).map(|index| index % few).collect();
        let (mut batch, mut observations) = self.batch(self.envs)?;
        batch.set_threads(self.threads)?;
        batch.restore(&small.snapshot(Some(&sources))?, None, &mut observations)?;

        let steps = ((32 << 20) / observations.len()).max(1);
        let mut actions = actions.chunks_exact(self.envs).cycle();
        report(&self.name, steps * self.envs, || {
            for actions in actions.by_ref().take(steps) {
                batch.step(actions, &mut observations).expect("the sizes fit");
            }
        });
        Ok(())
    }
}

fn cases() -> Result<Vec<Case>, Box<dyn Error>> {
    let case = |name: &str, change: &dyn Fn(&mut Case)| {
        let mut case = Case {
            name: format!("step, {name}"),
            rules: Rules::classic(),
            options: Options::default(),
            envs: 256,
            threads: 1,
            autoreset: Autoreset::NextStep,
        };
        change(&mut case);
        case
    };
    let crowded = Rules::classic().with(|values| {
        (values.first_wave_rocks, values.large_rock_radius) = (64, values.medium_rock_radius);
    })?;
    let mut cases = Vec::new();
    for envs in [1, 16, 256, 4096, 65_536] {
        cases.push(case(&format!("{envs} envs"), &|it| it.envs = envs));
        cases.push(case(&format!("{envs} envs, 2 threads"), &|it| {
            (it.envs, it.threads) = (envs, 2)
        }));
    }
    cases.extend([
        case("objects", &|it| it.options.obs_type = ObsType::Objects),
        case("pixels", &|it| it.options.obs_type = ObsType::Pixels),
        case("rgb, 16 envs", &|it| (it.options.obs_type, it.envs) = (ObsType::Rgb, 16)),
        case("frameskip 1", &|it| it.options.frameskip = 1),
        case("sticky", &|it| it.options.repeat_action_probability = 0.25),
        case("same-step autoreset", &|it| it.autoreset = Autoreset::SameStep),
        case("arcade", &|it| it.rules = Rules::arcade()),
        case("64 rocks", &|it| it.rules = crowded.clone()),
    ]);
    Ok(cases)
}

fn main() -> Outcome {
    for case in cases()?.iter().filter(|case| is_wanted(&case.name)) {
        case.run()?;
    }
    let rules = Rules::classic().with(|values| values.ships = 1000)?;
    let inputs: Vec<_> = random_actions(10_000).into_iter().flat_map(|it| [it; 4]).collect();
    let game = Game::new(&rules, 0);
    report("Game::new", 1000, || (0..1000).for_each(|seed| _ = black_box(Game::new(&rules, seed))));
    report("Game::clone", 1000, || (0..1000).for_each(|_| _ = black_box(black_box(&game).clone())));
    report("Game::step, a tick", inputs.len(), || {
        let mut game = game.clone();
        inputs.iter().for_each(|&input| _ = black_box(&game.step(input)));
    });
    report("Game::plain_tick", inputs.len(), || {
        let mut game = game.clone();
        inputs.iter().for_each(|&input| game.plain_tick(input, &mut ()));
    });
    let replay = Replay::record(rules.into(), 0, inputs, true)?;
    report("Replay::verify, a tick", replay.ticks() as usize, || {
        replay.verify().expect("it was recorded just now");
    });
    Ok(())
}
