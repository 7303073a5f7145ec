//! Runs `corpusd::fuzz::markup` under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| corpusd::fuzz::markup(bytes));
