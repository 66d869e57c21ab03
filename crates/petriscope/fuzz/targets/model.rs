#![no_main]

#[allow(dead_code, reason = "each target makes one of the checks")]
#[path = "../../tests/tool/mutations/checks.rs"]
mod checks;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::model(bytes));
