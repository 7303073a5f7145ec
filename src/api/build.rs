//! Compiles the API definition into Rust, with no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

const FILES: [&str; 3] =
    ["corpusd/v1/corpus_service.proto", "corpusd/v1/job_service.proto", "corpusd/v1/admin_service.proto"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto/corpusd");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let descriptors = protox::compile(FILES, ["proto"])?;
    fs::write(out.join("descriptors.bin"), prost::Message::encode_to_vec(&descriptors))?;
    let own = descriptors.file.iter().filter(|file| file.package() == "corpusd.v1");
    let messages: Vec<_> = own.flat_map(|file| &file.message_type).map(|message| message.name()).collect();
    fs::write(out.join("json.rs"), format!("with_json!({});", messages.join(" ")))?;
    tonic_prost_build::configure().emit_rerun_if_changed(false).btree_map(".").compile_fds(descriptors)?;
    Ok(())
}
