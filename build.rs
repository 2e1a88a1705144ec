//! Compiles the schema with protox, so that building needs no `protoc`.

#[cfg(not(feature = "client"))]
fn main() {}

#[cfg(feature = "client")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::{env, fs, path::PathBuf};

    use prost::Message;

    println!("cargo::rerun-if-changed=proto");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let schema = protox::compile(["treegame/v1/treegame.proto"], ["proto"])?;

    // For reflection. `compile_fds` ignores `file_descriptor_set_path`.
    let descriptors = schema.encode_to_vec();
    fs::write(out.join("descriptors.bin"), &descriptors)?;

    // `treegame::v1`.
    tonic_prost_build::configure()
        .build_server(false)
        .btree_map(".")
        .type_attribute(".", "#[non_exhaustive]")
        .compile_fds(schema.clone())?;
    pbjson_build::Builder::new()
        .register_descriptors(&descriptors)?
        .btree_map(["."])
        .build(&[".treegame"])?;

    // `treegame::proto`.
    let released = protox::compile(["treegame/v1/treegame.proto"], ["proto/released"])?;
    fs::create_dir_all(out.join("released"))?;
    pbjson_build::Builder::new()
        .register_descriptors(&released.encode_to_vec())?
        .btree_map(["."])
        .out_dir(out.join("released"))
        .build(&[".treegame"])?;
    tonic_prost_build::configure()
        .btree_map(".")
        .out_dir(out.join("released"))
        .compile_fds(released)?;

    // The service that the server runs trades in bytes, which it decodes where the work runs.
    fs::create_dir_all(out.join("raw"))?;
    let mut raw = tonic_prost_build::configure()
        .build_client(false)
        .codec_path("crate::server::grpc::RawCodec")
        .out_dir(out.join("raw"));
    for message in schema.file.iter().flat_map(|file| &file.message_type) {
        raw = raw.extern_path(format!(".treegame.v1.{}", message.name()), "::bytes::Bytes");
    }
    Ok(raw.compile_fds(schema)?)
}
