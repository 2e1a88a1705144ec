# From the repository's root: docker build -f examples/deploy/Dockerfile -t treegame:0.1.0 .

FROM rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
COPY --from=build /source/target/release/treegame /usr/local/bin/treegame
USER 65532:65532
# The admin port stays plaintext, so the health check also works once TLS is on.
ENV TREEGAME_LISTEN=0.0.0.0:50051 \
    TREEGAME_ADMIN_LISTEN=0.0.0.0:9090 \
    TREEGAME_LOG_FORMAT=json
EXPOSE 50051 9090
HEALTHCHECK --interval=10s --timeout=5s CMD ["treegame", "health"]
ENTRYPOINT ["treegame"]
CMD ["serve"]
