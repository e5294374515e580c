#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| iglint::fuzz::server(&String::from_utf8_lossy(input)));
