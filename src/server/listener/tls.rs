//! TLS through rustls.

use std::{
    path::Path,
    sync::{Arc, Mutex},
    time::SystemTime,
};

use anyhow::{Context, Result, ensure};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        RootCertStore, ServerConfig, ServerConnection,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
        server::WebPkiClientVerifier,
    },
};
use x509_cert::{
    Certificate,
    der::Decode,
    ext::pkix::{SubjectAltName, name::GeneralName},
};

use crate::server::{config::TlsFiles, lock};

/// What the files held when they were last usable.
pub(crate) struct Tls {
    files: TlsFiles,
    acceptor: Mutex<TlsAcceptor>,
}

impl Tls {
    pub(crate) fn load(files: TlsFiles) -> Result<Self> {
        Ok(Self { acceptor: read(&files)?.into(), files })
    }

    /// Reads the files again, for new connections. On an error nothing changes.
    pub(crate) fn reload(&self) -> Result<()> {
        let acceptor = read(&self.files)?;
        *lock(&self.acceptor) = acceptor;
        Ok(())
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        lock(&self.acceptor).clone()
    }
}

fn read(files: &TlsFiles) -> Result<TlsAcceptor> {
    let TlsFiles { tls_cert: cert, tls_key: key, tls_client_ca: client_ca } = files;
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds in seconds")]
    let provider = Arc::new(ring::default_provider());
    let verifier = match client_ca {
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
    let chain = certificates(cert, "--tls-cert")?;
    if let Ok(own) = Certificate::from_der(&chain[0]) {
        let end = own.tbs_certificate().validity().not_after;
        let is_valid = SystemTime::UNIX_EPOCH + end.to_unix_duration() > SystemTime::now();
        ensure!(is_valid, "--tls-cert {} expired at {end}: renew it", cert.display());
    }
    let mut tls = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_single_cert(chain, key)
        .context("--tls-key does not go with --tls-cert")?;
    tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(tls).into())
}

fn certificates(path: &Path, flag: &str) -> Result<Vec<CertificateDer<'static>>> {
    let fault = || format!("cannot read a PEM certificate from {flag} {}", path.display());
    let found = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
    let found: Vec<_> = found.with_context(fault)?;
    ensure!(!found.is_empty(), fault());
    Ok(found)
}

/// The common name in the client's certificate, or else its first alternative name.
pub(super) fn client_name(connection: &ServerConnection) -> Option<String> {
    let certificate = Certificate::from_der(connection.peer_certificates()?.first()?).ok()?;
    let certificate = certificate.tbs_certificate();
    if let Ok(Some(name)) = certificate.subject().common_name() {
        return Some(name.into());
    }
    let (_, SubjectAltName(names)) = certificate.get_extension().ok()??;
    names.into_iter().find_map(|name| match name {
        GeneralName::DnsName(name)
        | GeneralName::UniformResourceIdentifier(name)
        | GeneralName::Rfc822Name(name) => Some(name.to_string()),
        _ => None,
    })
}
