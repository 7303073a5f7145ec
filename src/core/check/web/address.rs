//! Which hosts and addresses the fetcher may reach.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;

use crate::error::{Error, Reason};

const fn v4(a: u8, b: u8, c: u8, prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, 0), prefix)
}

const fn v6(a: u16, b: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, 0, 0, 0, 0, 0, 0), prefix)
}

const NOT_PUBLIC_V4: [Ipv4Net; 14] = [
    v4(0, 0, 0, 8),       // This network, which reaches the local machine.
    v4(10, 0, 0, 8),      // Private.
    v4(100, 64, 0, 10),   // Shared by carriers and overlay networks.
    v4(127, 0, 0, 8),     // Loopback.
    v4(169, 254, 0, 16),  // Link-local.
    v4(172, 16, 0, 12),   // Private.
    v4(192, 0, 0, 24),    // Protocol assignments.
    v4(192, 0, 2, 24),    // Documentation.
    v4(192, 88, 99, 24),  // 6to4 relays.
    v4(192, 168, 0, 16),  // Private.
    v4(198, 18, 0, 15),   // Benchmarks.
    v4(198, 51, 100, 24), // Documentation.
    v4(203, 0, 113, 24),  // Documentation.
    v4(224, 0, 0, 3),     // Multicast, reserved and broadcast.
];

const GLOBAL_V6: Ipv6Net = v6(0x2000, 0, 3);
const NOT_PUBLIC_V6: [Ipv6Net; 4] = [
    v6(0x2001, 0, 23),     // Protocol assignments, with Teredo tunnels.
    v6(0x2001, 0xdb8, 32), // Documentation.
    v6(0x2002, 0, 16),     // 6to4 tunnels.
    v6(0x3fff, 0, 20),     // Documentation.
];
/// A gateway passes these on to the IPv4 address in their last four bytes.
const NAT64: Ipv6Net = v6(0x64, 0xff9b, 96);

/// Whether an address is public, or in a range that the operator allows.
fn is_permitted(address: IpAddr, allowed: &[IpNet]) -> bool {
    let address = match address.to_canonical() {
        IpAddr::V6(v6) if NAT64.contains(&v6) => IpAddr::V4(Ipv4Addr::from_bits(v6.to_bits() as u32)),
        other => other,
    };
    let public = match address {
        IpAddr::V4(v4) => !NOT_PUBLIC_V4.iter().any(|range| range.contains(&v4)),
        IpAddr::V6(v6) => GLOBAL_V6.contains(&v6) && !NOT_PUBLIC_V6.iter().any(|range| range.contains(&v6)),
    };
    public || allowed.iter().any(|range| range.contains(&address))
}

/// Whether a host is one of `only_hosts` or a subdomain of one. An empty list admits every host.
pub fn is_listed(host: &str, only_hosts: &[String]) -> bool {
    let plain = |name: &str| name.trim_matches(['.', '[', ']']).to_ascii_lowercase();
    let host = plain(host);
    let covers = |entry: &String| {
        host.strip_suffix(&plain(entry))
            .is_some_and(|rest| rest.is_empty() || (rest.ends_with('.') && host.parse::<IpAddr>().is_err()))
    };
    only_hosts.is_empty() || only_hosts.iter().any(covers)
}

/// Judges the very addresses that will be connected to, so a name cannot change its answer in between.
#[derive(Debug)]
pub struct PublicOnly {
    /// The ranges that the operator opened.
    pub allowed: Vec<IpNet>,
}

impl Resolver for PublicOnly {
    fn resolve(
        &self,
        uri: &Uri,
        config: &ureq::config::Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let mut permitted = self.empty();
        for socket in DefaultResolver::default().resolve(uri, config, timeout)?.iter() {
            if is_permitted(socket.ip(), &self.allowed) {
                permitted.push(*socket);
            }
        }
        if permitted.is_empty() {
            let message = "its address is not a public one; web.allowed_addresses can allow a range";
            return Err(ureq::Error::Other(Box::new(Error::new(Reason::FetchRefused, message))));
        }
        Ok(permitted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permitted(address: &str, allowed: &[&str]) -> bool {
        let allowed: Vec<IpNet> = allowed.iter().map(|range| range.parse().unwrap()).collect();
        is_permitted(address.parse().unwrap(), &allowed)
    }

    #[test]
    fn loopback_private_and_link_local_addresses_are_refused_in_every_spelling() {
        let v4 = "127.0.0.1 127.255.0.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 \
                  100.64.0.1 224.0.0.1 255.255.255.255 198.19.0.1";
        for address in v4.split_whitespace() {
            for spelling in ["", "::ffff:", "64:ff9b::", "::"].map(|prefix| format!("{prefix}{address}")) {
                assert!(!permitted(&spelling, &[]), "{spelling}");
            }
        }
        for address in ["::1", "::", "fe80::1", "fc00::1", "fd12::1", "fec0::1", "ff02::1", "2002:7f00:1::", "2001::1"]
        {
            assert!(!permitted(address, &[]), "{address}");
        }
    }

    #[test]
    fn public_addresses_next_to_those_ranges_are_permitted() {
        for address in ["11.0.0.1", "172.15.255.255", "172.32.0.1", "100.128.0.1", "223.255.255.1", "2600::1"] {
            assert!(permitted(address, &[]), "{address}");
        }
        assert!(permitted("64:ff9b::11.0.0.1", &[]));
    }

    #[test]
    fn an_allowed_range_opens_only_itself() {
        assert!(permitted("10.1.2.3", &["10.1.0.0/16"]));
        assert!(permitted("::ffff:10.1.2.3", &["10.1.0.0/16"]));
        assert!(!permitted("10.2.2.3", &["10.1.0.0/16"]));
        assert!(!permitted("::1", &["127.0.0.0/8"]));
    }

    #[test]
    fn a_listed_host_covers_its_subdomains_and_no_look_alike() {
        let only = ["Example.org".to_owned(), "0.1".to_owned()];
        assert!(["example.org", "www.example.org."].iter().all(|host| is_listed(host, &only)));
        assert!(!["badexample.org", "example.org.test", "10.0.0.1"].iter().any(|host| is_listed(host, &only)));
        assert!(is_listed("anything.test", &[]));
    }
}
