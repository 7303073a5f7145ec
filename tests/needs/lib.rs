//! `#[needs(gs, tesseract)]` marks a test as ignored, with the reason, where one of those programs is missing.
//!
//! A test cannot skip itself once it runs, so this looks when the tests are compiled. `option_env!` makes cargo compile
//! them again when a variable changes.

use std::path::Path;

use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn needs(names: TokenStream, test: TokenStream) -> TokenStream {
    let names = names.to_string();
    let missing: Vec<&str> = names.split(',').map(str::trim).filter(|name| !is_here(name)).collect();
    if missing.is_empty() || option_env!("CORPUSD_TEST_ALL").is_some() {
        return test;
    }
    let ignore: TokenStream = format!("#[ignore = \"needs {}\"]", missing.join(", ")).parse().unwrap_or_default();
    ignore.into_iter().chain(test).collect()
}

fn is_here(name: &str) -> bool {
    match name {
        "CORPUSD_TEST_POSTGRES" => option_env!("CORPUSD_TEST_POSTGRES").is_some(),
        "tzdata" => Path::new("/usr/share/zoneinfo").is_dir(),
        "birth_times" => std::env::temp_dir().metadata().and_then(|folder| folder.created()).is_ok(),
        _ => std::env::split_paths(option_env!("PATH").unwrap_or_default()).any(|folder| folder.join(name).is_file()),
    }
}
