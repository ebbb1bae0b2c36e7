//! The `asteroids` command, without Python.

fn main() -> std::process::ExitCode {
    asteroids_rl::cli::run(std::env::args_os(), None).into()
}
