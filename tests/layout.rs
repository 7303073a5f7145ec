//! What the crates' boundaries leave open: the order within the core, and that no two files import each other.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;

/// The modules of the core, in the order of the flow.
const ORDER: [&str; 7] = ["outbound", "config", "archive", "library", "check", "corpus", "background"];

/// Each source file's module path, and its code without comments or unit tests.
fn sources() -> Vec<(Vec<String>, String)> {
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: &Path| {
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        let module = name.iter().map(|part| part.to_string_lossy().into_owned()).filter(|part| part != "mod");
        let code = std::fs::read_to_string(path).unwrap();
        let lines = code.lines().take_while(|line| *line != "mod tests {");
        (module.collect(), lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"))
    };
    files.filter(|path| path.extension().is_some_and(|end| end == "rs")).map(|path| read(&path)).collect()
}

/// The names that follow `prefix::` in the code, also within braces.
fn named_after(prefix: &str, code: &str) -> BTreeSet<String> {
    let paths = Regex::new(&format!(r"\b{prefix}::(\w+|\{{[^;]*)")).unwrap();
    let first_names = Regex::new(r"(?:^|[{,]\s*)(\w+)").unwrap();
    let found = paths.captures_iter(code).map(|path| path.get(1).unwrap().as_str());
    found.flat_map(|rest| first_names.captures_iter(rest)).map(|name| name[1].to_owned()).collect()
}

#[test]
fn each_folder_of_the_core_uses_only_those_before_it() {
    let place = |name: &str| ORDER.iter().position(|folder| *folder == name);
    for (module, code) in
        sources().iter().filter(|(module, _)| module[0] == "core" && !["lib", "build"].contains(&&*module[1]))
    {
        let own = place(&module[1]).unwrap_or_else(|| panic!("src/core/{} has no place in the order", module[1]));
        for used in named_after("crate", code) {
            assert!(place(&used).is_none_or(|used| used <= own), "{} uses {used}", module.join("/"));
        }
    }
}

#[test]
fn no_two_files_import_each_other() {
    let sources = sources();
    let siblings_used = |module: &[String], code: &str| {
        let is_crate =
            PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("src").join(&module[0]).join("Cargo.toml").exists();
        let whole_path = format!(
            "crate{}",
            module[usize::from(is_crate)..module.len() - 1].iter().fold(String::new(), |a, b| a + "::" + b)
        );
        &named_after("super", code) | &named_after(&whole_path, code)
    };
    for (one, code) in &sources {
        let (name, folder) = one.split_last().unwrap();
        for used in siblings_used(one, code).iter().filter(|used| *used != name) {
            let other = sources.iter().find(|(other, _)| other.split_last() == Some((used, folder)));
            let uses_it = other.is_some_and(|(other, code)| siblings_used(other, code).contains(name));
            assert!(!uses_it, "{} and {used} import each other", one.join("/"));
        }
    }
}
