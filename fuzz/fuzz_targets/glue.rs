#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| wasm_reach_fuzz::glue(bytes));
