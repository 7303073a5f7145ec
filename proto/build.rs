//! Compiles the API definition into Rust, with no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

const FILES: [&str; 3] =
    ["corpusd/v1/corpus_service.proto", "corpusd/v1/job_service.proto", "corpusd/v1/admin_service.proto"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto/corpusd");
    let descriptors = protox::compile(FILES, ["proto"])?;
    let encoded = prost::Message::encode_to_vec(&descriptors);
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"), &encoded)?;
    tonic_prost_build::configure()
        .emit_rerun_if_changed(false)
        .compile_well_known_types(true)
        .extern_path(".google.protobuf", "::pbjson_types")
        .btree_map(".")
        .compile_fds(descriptors)?;
    pbjson_build::Builder::new()
        .register_descriptors(&encoded)?
        .btree_map(["."])
        .emit_fields()
        .build(&[".corpusd.v1"])?;
    Ok(())
}
