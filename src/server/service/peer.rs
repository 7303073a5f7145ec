//! Which user of this machine holds the other end of a TCP connection. Linux tells, as sock_diag(7) describes.

use std::io::{self, Read};
use std::net::{IpAddr, SocketAddr};

use socket2::{Domain, Socket, Type};

const AF_NETLINK: i32 = 16;
const NETLINK_SOCK_DIAG: i32 = 4;
const SOCK_DIAG_BY_FAMILY: u16 = 20;
const NLM_F_REQUEST: u16 = 1;
const IPPROTO_TCP: u8 = 6;
/// A netlink header and an `inet_diag_req_v2`.
const QUESTION_BYTES: u32 = 72;
/// Places in the answer, which is a netlink header and an `inet_diag_msg`.
const KIND_AT: usize = 4;
const PORTS_AT: usize = 20;
const USER_AT: usize = 80;
const INODE_AT: usize = 84;

/// The two ends of a connection.
#[derive(Clone, Copy)]
pub struct Peer {
    pub theirs: SocketAddr,
    pub ours: SocketAddr,
}

impl Peer {
    /// False wherever the system cannot tell.
    pub fn is_own_user_or_root(self) -> bool {
        let user = self.user().inspect_err(|cause| tracing::warn!(%cause, "the system does not say who is calling"));
        matches!(user, Ok(Some(user)) if user == 0 || user == rustix::process::geteuid().as_raw())
    }

    fn user(self) -> io::Result<Option<u32>> {
        let [theirs, ours] = [self.theirs, self.ours].map(|end| end.ip().to_canonical());
        let family = i32::from(if theirs.is_ipv4() { Domain::IPV4 } else { Domain::IPV6 }) as u8;
        let ports = [self.theirs.port().to_be_bytes(), self.ours.port().to_be_bytes()].concat();
        let question: [&[u8]; 11] = [
            &QUESTION_BYTES.to_ne_bytes(),
            &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
            &NLM_F_REQUEST.to_ne_bytes(),
            &[0; 8], // No sequence number or port id.
            &[family, IPPROTO_TCP, 0, 0],
            &[0xff; 4], // In any state.
            &ports,
            &padded(theirs),
            &padded(ours),
            &[0; 4],    // On any interface.
            &[0xff; 8], // With any cookie.
        ];
        let mut kernel = Socket::new(AF_NETLINK.into(), Type::DGRAM, Some(NETLINK_SOCK_DIAG.into()))?;
        // The kernel answers within the send, so the read has nothing to wait for.
        kernel.set_nonblocking(true)?;
        kernel.send(&question.concat())?;
        let mut answer = [0; 512];
        let length = kernel.read(&mut answer)?;
        let number = |at: usize| u32::from_ne_bytes(std::array::from_fn(|byte| answer[at + byte]));
        let found = length > INODE_AT && answer[KIND_AT..].starts_with(&SOCK_DIAG_BY_FAMILY.to_ne_bytes());
        // Without the connection, the kernel describes a listener on its port. And a socket that its process has
        // closed has no inode, and reads as root's.
        Ok((found && answer[PORTS_AT..].starts_with(&ports) && number(INODE_AT) != 0).then(|| number(USER_AT)))
    }
}

fn padded(address: IpAddr) -> [u8; 16] {
    match address {
        IpAddr::V4(address) => (u128::from(address.to_bits()) << 96).to_be_bytes(),
        IpAddr::V6(address) => address.octets(),
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn an_open_connection_has_a_user_and_a_closed_one_has_none() {
        for listener in ["127.0.0.1:0", "[::1]:0"].into_iter().flat_map(TcpListener::bind) {
            let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
            let (accepted, theirs) = listener.accept().unwrap();
            let peer = Peer { theirs, ours: accepted.local_addr().unwrap() };
            assert_eq!(peer.user().unwrap(), Some(rustix::process::geteuid().as_raw()));
            drop(client);
            assert_eq!(peer.user().unwrap(), None);
        }
    }
}
