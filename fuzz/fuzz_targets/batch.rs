#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| treegame::fuzz::batch(data));
