//! A throwaway certificate authority.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

/// The files `ca`, and `cert` and `key` for loopback, which serve a server and a client alike.
pub struct Authority(TempDir);

impl Authority {
    pub fn new() -> Self {
        Self::valid_until(4000)
    }

    /// Its `cert` expires as this year begins.
    pub fn valid_until(year: i32) -> Self {
        let mut own = CertificateParams::default();
        own.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        own.distinguished_name.push(DnType::CommonName, "test authority");
        let issuer = CertifiedIssuer::self_signed(own, KeyPair::generate().unwrap()).unwrap();
        let mut names = CertificateParams::new(["localhost".into(), "127.0.0.1".into()]).unwrap();
        names.distinguished_name.push(DnType::CommonName, "loopback");
        names.not_after = rcgen::date_time_ymd(year, 1, 1);
        let key = KeyPair::generate().unwrap();
        let cert = names.signed_by(&key, &issuer).unwrap();
        let authority = Self(TempDir::new().unwrap());
        for (name, pem) in
            [("ca", issuer.pem()), ("cert", cert.pem()), ("key", key.serialize_pem())]
        {
            std::fs::write(authority.file(name), pem).unwrap();
        }
        authority
    }

    pub fn file(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    pub fn server_flags(&self) -> String {
        format!("--tls-cert {} --tls-key {}", self.file("cert"), self.file("key"))
    }
}
