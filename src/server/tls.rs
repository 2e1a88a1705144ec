//! TLS through rustls.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        RootCertStore, ServerConfig,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
        server::WebPkiClientVerifier,
    },
};

use super::Config;

pub(super) fn acceptor(config: &Config) -> Result<Option<TlsAcceptor>> {
    let (Some(cert), Some(key)) = (&config.tls_cert, &config.tls_key) else { return Ok(None) };
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds in seconds")]
    let provider = Arc::new(ring::default_provider());
    let verifier = match &config.tls_client_ca {
        Some(path) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(certificates(path, "--tls-client-ca")?);
            let verifier =
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build();
            verifier.with_context(|| format!("--tls-client-ca {} is not usable", path.display()))?
        }
        None => WebPkiClientVerifier::no_client_auth(),
    };
    let key = PrivateKeyDer::from_pem_file(key).with_context(|| {
        format!("cannot read a PEM private key from --tls-key {}", key.display())
    })?;
    let mut tls = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_single_cert(certificates(cert, "--tls-cert")?, key)
        .context("--tls-key does not go with --tls-cert")?;
    tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Some(Arc::new(tls).into()))
}

fn certificates(path: &Path, flag: &str) -> Result<Vec<CertificateDer<'static>>> {
    let fault = || format!("cannot read a PEM certificate from {flag} {}", path.display());
    let found = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
    let found: Vec<_> = found.with_context(fault)?;
    ensure!(!found.is_empty(), fault());
    Ok(found)
}
