//! Tells who is calling: by a token or, in a daemon without tokens, by the user at the other end of the connection.

use axum::extract::Request;
use axum::http::header::AUTHORIZATION;
use parking_lot::RwLock;
use subtle::ConstantTimeEq;

use super::access::{Caller, Door, NO_TOKEN};
use super::peer::Peer;
use crate::config::{ServerSettings, Token, TokenDigest};
use crate::error::{Error, Reason, Result};

/// What a request shows of its sender.
#[derive(Clone, Copy)]
pub struct Credentials {
    pub token: Option<TokenDigest>,
    pub peer: Option<Peer>,
}

impl Credentials {
    pub fn of(request: &Request) -> Self {
        let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.trim().split_once(' '));
        let bearer = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let token = bearer.map(|(_, token)| Token::new(token.trim()).digest());
        Self { token, peer: request.extensions().get().copied() }
    }
}

/// The callers now in force.
#[derive(Default)]
pub struct Callers(RwLock<Vec<Caller>>);

impl Callers {
    pub(super) fn replace(&self, settings: &ServerSettings) {
        let callers = settings.all_callers().into_iter().map(|caller| Caller {
            token: caller.token.digest(),
            name: caller.name,
            scope: caller.scope,
            door: Door::Network,
        });
        *self.0.write() = callers.collect();
    }

    pub fn have_tokens(&self) -> bool {
        !self.0.read().is_empty()
    }

    pub fn names(&self) -> Vec<String> {
        self.0.read().iter().map(|caller| caller.name.clone()).collect()
    }

    /// The tokens whose links work.
    pub fn link_makers(&self) -> Vec<TokenDigest> {
        self.0.read().iter().map(|caller| caller.token).chain([NO_TOKEN]).collect()
    }

    pub fn identify(&self, credentials: Credentials) -> Result<Caller> {
        let callers = self.0.read();
        let known =
            callers.iter().find(|caller| credentials.token.is_some_and(|offered| caller.token.ct_eq(&offered).into()));
        let problem = match (known, credentials.token) {
            (Some(caller), _) => return Ok(caller.clone()),
            _ if callers.is_empty() && credentials.peer.is_some_and(Peer::is_own_user_or_root) => {
                return Ok(Caller::operator(Door::Network));
            }
            _ if callers.is_empty() => {
                "this daemon has no tokens, and so serves only its own user and root, and nobody through a proxy"
            }
            (None, Some(_)) => "this daemon does not know that token",
            (None, None) => "this daemon needs a token",
        };
        let advice = "its operator can make a token with `corpusd token NAME --scope SCOPE`, to be sent as \
                      \"authorization: Bearer TOKEN\"";
        Err(Error::new(Reason::Unauthenticated, format!("{problem}; {advice}")))
    }
}
