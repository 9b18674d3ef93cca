#![no_main]

#[path = "../properties/ids.rs"]
mod ids;

libfuzzer_sys::fuzz_target!(|input: &[u8]| ids::check(input));
