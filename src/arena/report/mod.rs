//! Results in words and tables, as both the terminal and a page show them.

mod markup;
mod ranking;
mod suite;
mod summary;

pub use markup::{latex_table, markdown_table, markdown_text};
pub use ranking::{head_to_head_table, ranking_heading, ranking_notes, ranking_table};
pub use suite::{
    comparison_caveats, comparison_rows, comparison_tables, suite_caveats, suite_table,
};
pub use summary::{
    IDENTITY_LABELS, commonest_first, decimals_for, estimate, identity_lines, measure_name,
    summary_lines,
};
