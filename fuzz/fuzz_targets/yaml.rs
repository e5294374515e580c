#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| iglint::fuzz::yaml(&String::from_utf8_lossy(input)));
