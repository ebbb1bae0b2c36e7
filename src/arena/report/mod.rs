//! Results in words and tables, as both the terminal and a page show them.

mod ranking;
mod row;
mod suite;
mod summary;

pub use ranking::Ranking;
pub use row::{Counts, Row, source_of};
pub use suite::{suite_caveats, suite_table};
pub use summary::{commonest_first, interval, summary_lines};
