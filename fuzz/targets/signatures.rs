#![no_main]

#[path = "../properties/signatures.rs"]
mod signatures;

libfuzzer_sys::fuzz_target!(|input: &[u8]| signatures::check(input));
