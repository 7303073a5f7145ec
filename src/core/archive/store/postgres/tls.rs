//! Decides whether a database's certificate is trusted, and says why not.
//!
//! The public authorities get the web's rules. An operator who names a file also gets three things that libpq accepts:
//! that very certificate, one of X.509 version 1, and one with only a common name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, DigitallySignedStruct, OtherError, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::{BasicConstraints, NameConstraints, SubjectAltName};
use x509_cert::{Certificate, Version};

use crate::error::{Error, Reason, Result};
use crate::outbound::{cryptography, trusted_roots};

/// How many authorities may stand between a certificate of version 1 and the named one.
const MOST_INTERMEDIATES: usize = 4;

pub struct Tls {
    /// Reading the system's authorities takes time, which a connection without TLS is spared.
    pub needed: bool,
    /// An authority, or the server's own certificate.
    pub trusted: Option<PathBuf>,
    /// Whatever the named authority has signed will do.
    pub any_name: bool,
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
    pub only_newest: bool,
    pub sends_name: bool,
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> Error {
    let message = format!("it cannot be used for the database's TLS ({cause}); name a PEM file without a passphrase");
    Error::new(Reason::InvalidConfig, message).about(path.display())
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let all: Vec<_> =
        CertificateDer::pem_file_iter(path).and_then(Iterator::collect).map_err(|cause| unusable(path, cause))?;
    if all.is_empty() { Err(unusable(path, "it holds no certificate")) } else { Ok(all) }
}

impl Tls {
    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        let provider = cryptography();
        let named = self.trusted.as_deref().map(certificates).transpose()?.unwrap_or_default();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(if named.is_empty() && self.needed { trusted_roots() } else { named.clone() });
        // Anybody can have a certificate for some name from a public authority.
        let any_name = self.any_name && !named.is_empty();
        let verifier = Verifier { named, roots, any_name, algorithms: provider.signature_verification_algorithms };
        let versions = if self.only_newest { &[&rustls::version::TLS13] } else { rustls::DEFAULT_VERSIONS };
        let builder = rustls::ClientConfig::builder_with_provider(Arc::clone(&provider))
            .with_protocol_versions(versions)
            .map_err(|cause| Error::new(Reason::Internal, cause.to_string()))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match &self.certificate {
            None => builder.with_no_client_auth(),
            Some(certificate) => {
                let path = self.key.as_ref().unwrap_or(certificate);
                let key = PrivateKeyDer::from_pem_file(path).map_err(|cause| unusable(path, cause))?;
                let key = provider.key_provider.load_private_key(key).map_err(|cause| unusable(path, cause))?;
                // The builder's own way of taking a certificate refuses one of version 1.
                let own = SingleCertAndKey::from(CertifiedKey::new(certificates(certificate)?, key));
                builder.with_client_cert_resolver(Arc::new(own))
            }
        };
        (config.enable_sni, config.alpn_protocols) = (self.sends_name, vec![b"postgresql".to_vec()]);
        Ok(MakeRustlsConnect::new(config))
    }
}

/// The verifier's refusal, if that is what ended a handshake.
pub fn refusal_in(cause: &(dyn std::error::Error + 'static)) -> Option<Error> {
    match cause.downcast_ref::<std::io::Error>()?.get_ref()?.downcast_ref()? {
        rustls::Error::InvalidCertificate(CertificateError::Other(OtherError(own))) => own.downcast_ref().cloned(),
        _ => None,
    }
}

#[derive(Debug)]
struct Verifier {
    named: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    any_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// The error goes on from "the database's certificate".
    fn verify(
        &self,
        own: &CertificateDer,
        sent: &[CertificateDer],
        host: &ServerName,
        now: UnixTime,
    ) -> Result<(), String> {
        let leaf = Certificate::from_der(own).map_err(|cause| format!("cannot be read ({cause}); replace it"))?;
        let facts = &leaf.tbs_certificate;
        if !is_current(&leaf, now) {
            let (from, to) = (facts.validity.not_before, facts.validity.not_after);
            return Err(format!("holds only from {from} to {to}; renew it, or check this machine's clock"));
        }
        if self.named.contains(own) {
            return Ok(());
        }
        let parse = |all: &[CertificateDer]| Vec::from_iter(all.iter().flat_map(|one| Certificate::from_der(one)));
        let (named, between) = (parse(&self.named), parse(&sent[..sent.len().min(MOST_INTERMEDIATES)]));
        // Only the web's rules keep to the names that an authority is limited to.
        let is_limited = |one: &Certificate| one.tbs_certificate.filter::<NameConstraints>().next().is_some();
        let is_lenient = !named.is_empty() && !named.iter().chain(&between).any(is_limited);
        let unknown = || {
            format!(
                "is signed by \"{}\", which is not trusted; name that authority's certificate, or the database's own, \
                 in sslrootcert or store.ca_certificate",
                facts.issuer
            )
        };
        let has_name = if facts.version == Version::V1 {
            if !(is_lenient && self.descends(&leaf, &named, &between, 0, now)) {
                return Err(unknown());
            }
            false
        } else {
            let chained = ParsedCertificate::try_from(own).and_then(|parsed| {
                verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, sent, now, self.algorithms.all)?;
                Ok(verify_server_name(&parsed, host).is_ok())
            });
            chained.map_err(|cause| match cause {
                _ if facts.issuer == facts.subject => unknown(),
                rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer) => unknown(),
                cause => format!("is refused ({cause}); replace it, or name it in sslrootcert"),
            })?
        };
        let only_common = is_lenient && facts.filter::<SubjectAltName>().next().is_none();
        if self.any_name || has_name || (only_common && has_common_name(&leaf, &host.to_str())) {
            return Ok(());
        }
        Err(format!(
            "is for \"{}\" and does not name {}; connect by a name that it has. If the authority in sslrootcert signs \
             only for this database, write sslmode=verify-ca",
            facts.subject,
            host.to_str()
        ))
    }

    /// Whether a named authority has signed it, itself or through others. `below` authorities lie under this one's signer.
    fn descends(
        &self,
        one: &Certificate,
        named: &[Certificate],
        between: &[Certificate],
        below: usize,
        now: UnixTime,
    ) -> bool {
        let has_signed = |issuer: &Certificate| {
            let (Ok(kind), Ok(message)) = (one.signature_algorithm.to_der(), one.tbs_certificate.to_der()) else {
                return false;
            };
            let algorithms = self.algorithms.all.iter().filter(|known| kind.ends_with(&known.signature_alg_id()));
            one.tbs_certificate.issuer == issuer.tbs_certificate.subject
                && signed(issuer, algorithms, &message, one.signature.raw_bytes())
        };
        let may_sign = |issuer: &&Certificate| match issuer.tbs_certificate.get::<BasicConstraints>() {
            Ok(Some((_, limits))) => limits.ca && limits.path_len_constraint.is_none_or(|most| below <= most.into()),
            _ => false,
        };
        let mut issuers =
            between.iter().filter(may_sign).filter(|issuer| is_current(issuer, now) && has_signed(issuer));
        named.iter().any(has_signed)
            || (below < between.len() && issuers.any(|issuer| self.descends(issuer, named, between, below + 1, now)))
    }
}

fn is_current(certificate: &Certificate, now: UnixTime) -> bool {
    let validity = certificate.tbs_certificate.validity;
    let [from, to] = [validity.not_before, validity.not_after].map(|time| time.to_unix_duration().as_secs());
    (from..=to).contains(&now.as_secs())
}

/// A star stands for the first label.
fn has_common_name(certificate: &Certificate, host: &str) -> bool {
    let mut parts = certificate.tbs_certificate.subject.0.iter().flat_map(|part| part.0.iter());
    let Some(name) = parts.find(|part| part.oid == COMMON_NAME).map(|part| part.value.value()) else { return false };
    let starred = host.split_once('.').map(|(_, domain)| format!("*.{domain}"));
    starred.iter().map(String::as_str).chain([host]).any(|wanted| name.eq_ignore_ascii_case(wanted.as_bytes()))
}

/// Whether the holder of a certificate's key has signed a message.
fn signed<'a>(
    holder: &Certificate,
    algorithms: impl Iterator<Item = &'a &'static dyn SignatureVerificationAlgorithm>,
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = &holder.tbs_certificate.subject_public_key_info;
    let kind = key.algorithm.to_der().unwrap_or_default();
    let mut fitting = algorithms.filter(|algorithm| kind.ends_with(&algorithm.public_key_alg_id()));
    fitting.any(|algorithm| algorithm.verify_signature(key.subject_public_key.raw_bytes(), message, signature).is_ok())
}

/// The signatures are checked against the bare key, since rustls reads no certificate of version 1.
impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        sent: &[CertificateDer],
        host: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        self.verify(own, sent, host, now).map(|()| ServerCertVerified::assertion()).map_err(|problem| {
            let refusal = Error::new(Reason::StoreUnavailable, format!("the database's certificate {problem}"));
            CertificateError::Other(OtherError(Arc::new(refusal))).into()
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        proof: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let holder = Certificate::from_der(own).map_err(|_| CertificateError::BadEncoding)?;
        let algorithms =
            self.algorithms.mapping.iter().filter(|known| known.0 == proof.scheme).flat_map(|known| known.1);
        let is_valid = signed(&holder, algorithms, message, proof.signature());
        is_valid.then(HandshakeSignatureValid::assertion).ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        proof: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let key = Certificate::from_der(own).and_then(|holder| holder.tbs_certificate.subject_public_key_info.to_der());
        let key = key.map_err(|_| CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(message, &key.into(), proof, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
