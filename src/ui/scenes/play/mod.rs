//! Playing: the title, the choice of task, a game in flight and the high scores.

mod choices;
mod controls;
mod flight;
mod scores;
mod start;
mod title;
mod waiting;

pub use choices::Choices;
pub use flight::{Flight, Phase};
pub use start::{Games, Opening, Start};
pub use title::Title;
