//! Compiles the schema with protox, so that building needs no `protoc`.

#[cfg(not(feature = "client"))]
fn main() {}

#[cfg(feature = "client")]
fn main() -> generate::Result {
    println!("cargo::rerun-if-changed=proto");
    generate::released()?;
    generate::current()
}

#[cfg(feature = "client")]
mod generate {
    use std::{env, fs, path::PathBuf};

    use prost::Message;
    use protox::prost_reflect::{DescriptorPool, Kind, prost_types::FileDescriptorSet};

    pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

    const SCHEMA: &str = "treegame/v1/treegame.proto";

    /// `treegame::proto`, whose types must stay as they are.
    pub fn released() -> Result {
        let schema = protox::compile([SCHEMA], ["proto/released"])?;
        json(&schema, "released")?;
        let stubs = tonic_prost_build::configure().btree_map(".");
        Ok(stubs.out_dir(folder("released")?).compile_fds(schema)?)
    }

    /// `treegame::v1`, whose types must be able to grow.
    pub fn current() -> Result {
        let schema = protox::compile([SCHEMA], ["proto"])?;
        json(&schema, "current")?;
        tonic_prost_build::configure()
            .btree_map(".")
            .type_attribute(".", "#[non_exhaustive]")
            .generate_default_stubs(true)
            .out_dir(folder("current")?)
            .compile_fds(schema.clone())?;

        // prost derives `Eq` and `Hash` only while a message's fields allow it, so a new field could
        // take them away. It has no option for leaving them out.
        let path = folder("current")?.join("treegame.v1.rs");
        let code = fs::read_to_string(&path)?.replace("Eq, Hash, ::prost::", "::prost::");
        fs::write(path, code)?;

        if cfg!(feature = "server") { served(schema) } else { Ok(()) }
    }

    /// What only the server needs: the messages of health checks, and descriptors for reflection.
    fn served(mut schema: FileDescriptorSet) -> Result {
        let health = protox::compile(["grpc/health/v1/health.proto"], ["proto"])?;
        schema.file.extend(health.file.clone());
        fs::write(folder("")?.join("descriptors.bin"), schema.encode_to_vec())?;
        let messages = tonic_prost_build::configure().build_client(false).build_server(false);
        Ok(messages.btree_map(".").out_dir(folder("health")?).compile_fds(health)?)
    }

    /// The JSON mapping. What a request does not know is misspelled, and refused. What an answer does
    /// not know comes from a later server, and is ignored.
    fn json(schema: &FileDescriptorSet, name: &str) -> Result {
        let builder = |part: &str| -> Result<_> {
            let mut builder = pbjson_build::Builder::new();
            builder.register_descriptors(&schema.encode_to_vec())?;
            builder.btree_map(["."]).out_dir(folder(&format!("{name}/{part}"))?);
            Ok(builder)
        };
        let requests = types_in_requests(schema)?;
        builder("requests")?.build(&requests)?;
        builder("answers")?
            .ignore_unknown_fields()
            .ignore_unknown_enum_variants()
            .exclude(requests)
            .build(&[".treegame"])?;
        Ok(())
    }

    fn types_in_requests(schema: &FileDescriptorSet) -> Result<Vec<String>> {
        let pool = DescriptorPool::from_file_descriptor_set(schema.clone())?;
        let mut waiting = Vec::new();
        for service in pool.services() {
            waiting.extend(service.methods().map(|method| method.input()));
        }
        let mut names = Vec::new();
        while let Some(message) = waiting.pop() {
            names.push(format!(".{}", message.full_name()));
            for field in message.fields() {
                match field.kind() {
                    Kind::Message(inner) => waiting.push(inner),
                    Kind::Enum(inner) => names.push(format!(".{}", inner.full_name())),
                    _ => {}
                }
            }
        }
        Ok(names)
    }

    fn folder(name: &str) -> Result<PathBuf> {
        let path = PathBuf::from(env::var("OUT_DIR")?).join(name);
        fs::create_dir_all(&path)?;
        Ok(path)
    }
}
