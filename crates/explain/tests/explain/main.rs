//! The analysis, tested on small plans that are written out in a line for each instance.

mod base;
mod causes;
mod deferrals;
mod from_json;
mod from_sources;
mod from_values;
mod properties;
mod replay;
mod sentences;
mod sketch;
mod unknowns;
mod what_if;
