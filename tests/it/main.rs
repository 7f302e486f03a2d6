//! Every integration test, in one binary.
//!
//! Ignored tests are selected by module: `.ci/run` runs `gate_*`, and `.ci/full` runs `full_*`.

mod derived;
mod support;

mod conform;
mod corpus;
mod differential;
mod engines;
mod fuzz;
mod gate_browser;
mod gate_porffor;
mod gate_spec;
mod glue;
mod large;
mod loader;
mod lower;
mod make;
mod typedwasm;
