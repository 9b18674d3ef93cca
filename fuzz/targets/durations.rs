#![no_main]

#[path = "../properties/durations.rs"]
mod durations;

libfuzzer_sys::fuzz_target!(|input: &[u8]| durations::check(input));
