//! Which user of this machine holds the other end of a TCP connection. Linux tells, as sock_diag(7) describes.

use std::io;
use std::net::SocketAddr;

use netlink_packet_core::{NLM_F_REQUEST, NetlinkMessage, NetlinkPayload};
use netlink_packet_sock_diag::inet::{ExtensionFlags, InetRequest, SocketId, StateFlags};
use netlink_packet_sock_diag::{AF_INET, AF_INET6, IPPROTO_TCP, SockDiagMessage};
use netlink_sys::Socket;
use netlink_sys::protocols::NETLINK_SOCK_DIAG;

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
        matches!(user, Ok(Some(user)) if user == 0 || user == own_user())
    }

    fn user(self) -> io::Result<Option<u32>> {
        let ports = (self.theirs.port(), self.ours.port());
        let socket_id = SocketId {
            source_port: ports.0,
            destination_port: ports.1,
            source_address: self.theirs.ip().to_canonical(),
            destination_address: self.ours.ip().to_canonical(),
            interface_id: 0,
            // With any cookie.
            cookie: [0xff; 8],
        };
        let family = if socket_id.source_address.is_ipv4() { AF_INET } else { AF_INET6 };
        let (extensions, states) = (ExtensionFlags::empty(), StateFlags::all());
        let request = InetRequest { family, protocol: IPPROTO_TCP, extensions, states, socket_id };
        let mut question = NetlinkMessage::from(SockDiagMessage::InetRequest(request));
        question.header.flags = NLM_F_REQUEST;
        question.finalize();
        let mut bytes = vec![0; question.buffer_len()];
        question.serialize(&mut bytes);
        let kernel = Socket::new(NETLINK_SOCK_DIAG)?;
        // The kernel answers within the send, so the read has nothing to wait for.
        kernel.set_non_blocking(true)?;
        kernel.send(&bytes, 0)?;
        let answer = NetlinkMessage::deserialize(&kernel.recv_from_full()?.0).map_err(io::Error::other)?;
        let NetlinkPayload::InnerMessage(SockDiagMessage::InetResponse(found)) = answer.payload else {
            return Ok(None);
        };
        // Without the connection, the kernel describes a listener on its port. And a socket that its process has
        // closed has no inode, and reads as root's.
        let (socket, id) = (&found.header, &found.header.socket_id);
        Ok(((id.source_port, id.destination_port) == ports && socket.inode != 0).then_some(socket.uid))
    }
}

fn own_user() -> u32 {
    fail::fail_point!("another-users-daemon", |_| u32::MAX);
    rustix::process::geteuid().as_raw()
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
