//! Runs `corpusd_extract::fuzz::file` under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| corpusd_extract::fuzz::file(bytes));
