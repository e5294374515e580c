#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| iglint::fuzz::repository(&String::from_utf8_lossy(input)));
