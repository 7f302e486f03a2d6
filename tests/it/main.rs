//! Every integration test, in one binary.
//!
//! Ignored tests are selected by module: `.ci/run` runs `gate_*`, and `.ci/full` runs `full_*`.

mod support;

mod engines;
mod typedwasm;
