//! Results in words and tables, as both the terminal and a page show them.

mod ranking;
mod suite;
mod summary;

pub use ranking::{head_to_head_table, ranking_heading, ranking_notes, ranking_table};
pub use suite::{suite_caveats, suite_table};
pub use summary::{
    IDENTITY_LABELS, commonest_first, decimals_for, estimate, identity_lines, measure_name,
    summary_lines,
};
