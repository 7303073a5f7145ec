//! Lists the store's migrations, so that a new script needs no line in any other file.

use std::{env, error::Error, fs, path::PathBuf};

const FOLDER: &str = "archive/store/migrations";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut scripts = Vec::new();
    for folder in fs::read_dir(FOLDER)?.flatten() {
        let Ok(version) = folder.file_name().to_string_lossy().parse::<u32>() else { continue };
        for script in fs::read_dir(folder.path())?.flatten() {
            let name = script.file_name().to_string_lossy().into_owned();
            if name.ends_with(".sql") {
                scripts.push((version, name, fs::read_to_string(script.path())?));
            }
        }
    }
    scripts.sort();
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("migrations.rs"), format!("{scripts:?}"))?)
}
