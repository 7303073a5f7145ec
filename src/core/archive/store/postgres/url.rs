//! Reads `store.url` as libpq does, and reaches the one of its hosts that takes writes.

use std::collections::BTreeMap;
use std::net::{IpAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::connection::{Postgres, unreachable};
use super::tls::Tls;
use crate::config::StoreSettings;
use crate::error::{Error, Reason, Result};

/// A host that is silent for this long is out of reach, unless `connect_timeout` says otherwise.
const PATIENCE: Duration = Duration::from_secs(5);
const DEFAULT_HOST: &str = "/var/run/postgresql";
/// The options that the driver reads as libpq does.
const DRIVER_OPTIONS: &str = "user dbname options application_name channel_binding sslnegotiation tcp_user_timeout \
    keepalives keepalives_idle keepalives_interval keepalives_retries load_balance_hosts";
/// These change nothing for corpusd, which speaks UTF-8, and has neither Kerberos nor compression.
const IDLE_OPTIONS: &str = "client_encoding fallback_application_name gsslib gssdelegation krbsrvname sslcompression";
/// The rest of libpq's options. Passing over one would promise what is not done.
const LACKING_OPTIONS: &str = "passfile replication require_auth requirepeer service sslcertmode sslcrl sslcrldir \
    sslpassword ssl_max_protocol_version";

/// The values are bytes, since a password need not be UTF-8.
struct Options(BTreeMap<String, Vec<u8>>);

/// Where the database is. It has no `Debug`, since it holds the password.
pub struct Address {
    config: Config,
    hosts: Vec<Host>,
    tls: MakeRustlsConnect,
    patience: Duration,
    lease: Duration,
    /// The host that answered last is asked first, so that a dead one costs its wait only once.
    favourite: AtomicUsize,
}

struct Host {
    name: String,
    address: Option<IpAddr>,
    port: u16,
    encrypted: bool,
}

/// It never quotes a value, which could be a part of the password.
fn wrong(problem: impl std::fmt::Display) -> Error {
    Error::new(Reason::InvalidConfig, format!("store.url {problem}"))
}

fn unreadable() -> Error {
    wrong("cannot be read; write postgres://USER:PASSWORD@HOST/DATABASE, with %XX for odd characters")
}

impl Options {
    fn of_url(url: &str) -> Option<Self> {
        let mut all = Vec::new();
        // An option's value can hold an "@" too.
        let in_query = |before: &str| before.split_once('?').is_some_and(|(_, query)| query.contains('='));
        let (credentials, rest) = url.split_once('@').filter(|(before, _)| !in_query(before)).unwrap_or(("", url));
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, database) = rest.split_once('/').unwrap_or((rest, ""));
        let split = |host| match str::strip_prefix(host, '[') {
            Some(rest) => rest.split_once(']').map(|(host, port)| (host, port.trim_start_matches(':'))),
            None => host.split_once(':').or(Some((host, ""))),
        };
        let (hosts, ports): (Vec<&str>, Vec<&str>) = hosts.split(',').map(split).collect::<Option<_>>()?;
        let (hosts, ports) = (hosts.join(","), ports.join(","));
        all.extend([("user", user), ("password", password), ("dbname", database), ("host", &hosts), ("port", &ports)]);
        for option in query.split('&').filter(|option| !option.is_empty()) {
            all.push(option.split_once('=')?);
        }
        Some(Self(all.into_iter().map(|(key, value)| (key.to_owned(), percent_decode_str(value).collect())).collect()))
    }

    /// As in `host=db password='a \' b'`.
    fn of_keywords(mut text: &str) -> Option<Self> {
        let mut all = BTreeMap::new();
        while !text.trim().is_empty() {
            let (key, rest) = text.split_once('=')?;
            let quoted = rest.trim_start().strip_prefix('\'');
            let (mut letters, mut value) = (quoted.unwrap_or(rest.trim_start()).chars(), String::new());
            loop {
                match (letters.next(), quoted) {
                    (Some('\\'), _) => value.extend(letters.next()),
                    (Some('\''), Some(_)) | (None, None) => break,
                    (Some(letter), None) if letter.is_whitespace() => break,
                    (letter, _) => value.push(letter?),
                }
            }
            all.insert(key.trim().to_owned(), value.into_bytes());
            text = letters.as_str();
        }
        Some(Self(all))
    }

    fn take(&mut self, key: &str) -> String {
        String::from_utf8_lossy(&self.0.remove(key).unwrap_or_default()).into_owned()
    }

    fn take_path(&mut self, key: &str) -> Option<PathBuf> {
        Some(self.take(key)).filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    /// Empty if it is not given.
    fn take_one_of(&mut self, key: &str, allowed: &[&'static str]) -> Result<&'static str> {
        let value = self.take(key);
        let known = allowed.iter().chain(&[""]).find(|known| **known == value);
        known
            .copied()
            .ok_or_else(|| wrong(format!("has a {key} that corpusd cannot use; write {}", allowed.join(", "))))
    }

    fn take_hosts(&mut self, mode: &str) -> Result<Vec<Host>> {
        let [names, addresses, ports] = ["host", "hostaddr", "port"].map(|key| self.take(key));
        let [names, addresses, ports] = [&names, &addresses, &ports].map(|list| Vec::from_iter(list.split(',')));
        let count = names.len().max(addresses.len());
        let fits = |list: &[&str]| list.len() == count || list == [""];
        if !(fits(&names) && fits(&addresses) && (fits(&ports) || ports.len() == 1)) {
            return Err(wrong("has lists of host, hostaddr and port that differ in length"));
        }
        let host = |at: usize| {
            let [name, address, port] = [&names, &addresses, &ports].map(|list| *list.get(at).unwrap_or(&list[0]));
            let name = [name, address].into_iter().find(|name| !name.is_empty()).unwrap_or(DEFAULT_HOST);
            let address = (!address.is_empty()).then(|| address.parse::<IpAddr>()).transpose();
            let address = address.map_err(|_| wrong("has a hostaddr that is no IP address"))?;
            let port = if port.is_empty() { 5432 } else { port.parse().map_err(|_| unreadable())? };
            let is_local = address.or(name.parse().ok()).map_or(name == "localhost", |address| address.is_loopback());
            let encrypted = match mode {
                _ if address.is_none() && name.starts_with('/') => false,
                "" | "allow" | "prefer" => !is_local,
                mode => mode != "disable",
            };
            Ok(Host { name: name.to_owned(), address, port, encrypted })
        };
        (0..count).map(host).collect()
    }

    /// What is left once corpusd has taken its own.
    fn into_config(mut self) -> Result<Config> {
        let password = self.0.remove("password").filter(|password| !password.is_empty());
        let seconds = PATIENCE.as_secs();
        let mut text = format!("application_name=corpusd tcp_user_timeout={seconds}000 keepalives_idle={seconds}");
        for (key, value) in self.0.iter().filter(|(_, value)| !value.is_empty()) {
            let key = if key == "keepalives_count" { "keepalives_retries" } else { key };
            let listed = |list: &str| list.split(' ').any(|known| known == key);
            if listed(DRIVER_OPTIONS) {
                text +=
                    &format!(" {key}='{}'", String::from_utf8_lossy(value).replace('\\', r"\\").replace('\'', r"\'"));
                text.parse::<Config>().map_err(|_| wrong(format!("has a wrong value for {key}")))?;
            } else if listed(LACKING_OPTIONS) {
                return Err(wrong(format!("has the option {key}, which corpusd does not support; leave it out")));
            } else if !key.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_') {
                return Err(unreadable());
            } else if !listed(IDLE_OPTIONS) {
                return Err(wrong(format!("has the option {key}, which PostgreSQL does not know; leave it out")));
            }
        }
        let mut config: Config = text.parse().map_err(|_| unreadable())?;
        if let Some(password) = password {
            config.password(password);
        }
        // A standby lags, and would call the newest texts clean.
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        Ok(config)
    }
}

impl Address {
    pub fn new(settings: &StoreSettings) -> Result<Self> {
        let url = settings.url.reveal().trim();
        let rest = ["postgres://", "postgresql://"].into_iter().find_map(|scheme| url.strip_prefix(scheme));
        let mut options = rest.map_or_else(|| Options::of_keywords(url), Options::of_url).ok_or_else(unreadable)?;
        options.take_one_of("target_session_attrs", &["primary", "read-write", "any"])?;
        options.take_one_of("gssencmode", &["disable", "prefer"])?;
        let mode =
            options.take_one_of("sslmode", &["verify-full", "verify-ca", "require", "prefer", "allow", "disable"])?;
        let mode = if options.take_one_of("ssl", &["true"])? == "true" && mode.is_empty() { "require" } else { mode };
        let hosts = options.take_hosts(mode)?;
        let root = options.take_path("sslrootcert").filter(|path| path != "system");
        let versions = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
        let tls = Tls {
            needed: hosts.iter().any(|host| host.encrypted),
            any_name: mode == "verify-ca" || (mode == "require" && root.is_some()),
            trusted: root.or_else(|| settings.ca_certificate.clone()),
            certificate: options.take_path("sslcert"),
            key: options.take_path("sslkey"),
            only_newest: options.take_one_of("ssl_min_protocol_version", &versions)? == "TLSv1.3",
            sends_name: options.take_one_of("sslsni", &["0", "1"])? != "0",
        };
        let patience = match options.take("connect_timeout").as_str() {
            "" | "0" => PATIENCE,
            seconds => {
                Duration::from_secs(seconds.parse::<u16>().map_err(|_| wrong("has a wrong connect_timeout"))?.into())
            }
        };
        let (config, lease) = (options.into_config()?, Duration::from_secs(settings.lease_seconds.into()));
        Ok(Self { config, hosts, tls: tls.connector()?, patience, lease, favourite: AtomicUsize::default() })
    }

    pub fn connect(&self) -> Result<Postgres> {
        let (first, mut refusals) = (self.favourite.load(Ordering::Relaxed), Vec::new());
        for at in (first..self.hosts.len()).chain(0..first) {
            let host = &self.hosts[at];
            match self.connect_to(host) {
                Ok(connection) => {
                    self.favourite.store(at, Ordering::Relaxed);
                    return Ok(connection);
                }
                Err(error) if self.hosts.len() == 1 => return Err(error),
                Err(error) => refusals.push(format!("{}:{}: {error}", host.name, host.port)),
            }
        }
        Err(Error::new(Reason::StoreUnavailable, refusals.join(". ")))
    }

    /// Each address of a name gets the whole patience, since the first may be the silent one.
    fn connect_to(&self, host: &Host) -> Result<Postgres> {
        let addresses = match host.address {
            None if !host.name.starts_with('/') => {
                let found = (host.name.as_str(), host.port).to_socket_addrs().map_err(unreachable)?;
                found.map(|place| Some(place.ip())).collect()
            }
            address => vec![address],
        };
        let mut outcome = Err(unreachable("its name has no address"));
        for address in addresses {
            let mut config = self.config.clone();
            config.host(&host.name).port(host.port);
            config.ssl_mode(if host.encrypted { SslMode::Require } else { SslMode::Disable });
            if let Some(address) = address {
                config.hostaddr(address);
            }
            outcome = Postgres::connect(&config, self.tls.clone(), self.patience, self.lease);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(url: &str) -> Result<Address> {
        Address::new(&toml::from_str(&format!("url = {url:?}")).unwrap())
    }

    fn encrypted(url: &str) -> Vec<bool> {
        address(url).unwrap().hosts.iter().map(|host| host.encrypted).collect()
    }

    #[test]
    fn only_this_machine_is_reached_without_tls_by_default() {
        assert_eq!(encrypted("postgres://u@localhost,[::1]:6432,db.example.org/d"), [false, false, true]);
        assert_eq!(encrypted("postgres://u@/d?hostaddr=192.0.2.1"), [true]);
        assert_eq!(encrypted("postgres://u@localhost/d?hostaddr=192.0.2.1&sslmode=prefer"), [true]);
        assert_eq!(encrypted("host=/run/postgresql hostaddr=192.0.2.1"), [true]);
        assert_eq!(encrypted("postgres:///d?sslmode=require"), [false]);
        assert_eq!(encrypted("host=localhost sslmode=require"), [true]);
        assert_eq!(encrypted("host=db.example.org sslmode=disable"), [false]);
    }

    #[test]
    fn odd_characters_reach_the_driver_as_they_were_meant() {
        for url in [
            "postgresql://me%40firm:a%20'b/%5C@localhost/d?application_name=x@y",
            "postgres://localhost/d?user=me@firm&password=a%20'b/%5C&application_name=x@y",
            r"user = me@firm password='a \'b/\\' dbname=d application_name=x@y",
        ] {
            let config = address(url).unwrap().config;
            assert_eq!((config.get_user(), config.get_password()), (Some("me@firm"), Some(&b"a 'b/\\"[..])), "{url}");
            assert_eq!((config.get_dbname(), config.get_application_name()), (Some("d"), Some("x@y")));
        }
    }

    #[test]
    fn no_url_panics_or_shows_its_password() {
        let pieces =
            ["postgres://", "u:", "s3cret", "@", "h", ",", ":", "/", "?", "&", "=", "[", "]", "%", "'", " ", "port"];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..3000 {
            let url: String = (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let message = address(&format!("{url} sslmode=disable")).err().map(|error| error.message);
            assert!(!message.unwrap_or_default().contains("s3cret"), "{url}");
        }
    }
}
