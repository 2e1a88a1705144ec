//! Compiles the schema with protox, so that building needs no `protoc`.

#[cfg(not(feature = "client"))]
fn main() {}

#[cfg(feature = "client")]
fn main() -> generate::Result {
    println!("cargo::rerun-if-changed=proto");
    generate::all()
}

#[cfg(feature = "client")]
mod generate {
    use std::{env, fs, path::PathBuf};

    use heck::ToSnakeCase;
    use prost::Message;
    use protox::prost_reflect::{
        DescriptorPool, Kind, ServiceDescriptor, prost_types::FileDescriptorSet,
    };
    use tonic_prost_build::manual;

    pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

    const SCHEMA: &str = "treegame/v1/treegame.proto";

    /// `treegame::v1`, and with the server what it needs besides.
    pub fn all() -> Result {
        let schema = protox::compile([SCHEMA], ["proto"])?;
        json(&schema)?;
        let stubs = tonic_prost_build::configure().btree_map(".").generate_default_stubs(true);
        // Unboxed, the table would make every answer in a batch much larger to move.
        stubs.boxed(".treegame.v1.OpenResponse.table").compile_fds(schema.clone())?;
        if cfg!(feature = "server") { served(schema) } else { Ok(()) }
    }

    /// What only the server needs: its two services, and descriptors for reflection.
    fn served(mut schema: FileDescriptorSet) -> Result {
        let health = protox::compile(["grpc/health/v1/health.proto"], ["proto"])?;
        schema.file.extend(health.file.clone());
        fs::write(folder("")?.join("descriptors.bin"), schema.encode_to_vec())?;
        let stubs = tonic_prost_build::configure().build_client(false).build_transport(false);
        stubs.btree_map(".").out_dir(folder("served")?).compile_fds(health)?;

        let pool = DescriptorPool::from_file_descriptor_set(schema)?;
        let game = pool.get_service_by_name("treegame.v1.TreeGameService").ok_or("no service")?;
        let stubs = manual::Builder::new().build_client(false).build_transport(false);
        stubs.out_dir(folder("served")?).compile(&[encoded_service(&game)]);

        let rpcs = game.methods().map(|it| (it.name().to_owned(), it.is_client_streaming()));
        Ok(fs::write(folder("served")?.join("rpcs.rs"), format!("{:?}", Vec::from_iter(rpcs)))?)
    }

    /// A service with no default methods, whose messages are left encoded.
    fn encoded_service(service: &ServiceDescriptor) -> manual::Service {
        let encoded = |name: &str| format!("crate::server::codec::Encoded<crate::v1::{name}>");
        let mut builder =
            manual::Service::builder().package(service.package_name()).name(service.name());
        for rpc in service.methods() {
            let mut method = manual::Method::builder()
                .name(rpc.name().to_snake_case())
                .route_name(rpc.name())
                .input_type(encoded(rpc.input().name()))
                .output_type(encoded(rpc.output().name()))
                .codec_path("crate::server::codec::EncodedCodec");
            if rpc.is_client_streaming() {
                method = method.client_streaming();
            }
            if rpc.is_server_streaming() {
                method = method.server_streaming();
            }
            builder = builder.method(method.build());
        }
        builder.build()
    }

    /// The JSON mapping. What a request does not know is misspelled, and refused. What an answer does
    /// not know comes from a later server, and is ignored.
    fn json(schema: &FileDescriptorSet) -> Result {
        let builder = |part: &str| -> Result<_> {
            let mut builder = pbjson_build::Builder::new();
            builder.register_descriptors(&schema.encode_to_vec())?;
            builder.btree_map(["."]).out_dir(folder(part)?);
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
