//! Signing in with a token, and out again.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::html;

use crate::error::{Reason, Result};
use crate::server::console::links::redirect;
use crate::server::console::visit::Visit;

pub fn page(visit: &mut Visit) -> Result<Response> {
    let next = visit.field("next");
    if !visit.needs_token() {
        return Ok(redirect(next));
    }
    if visit.posted {
        match visit.sign_in(visit.field("token"), next) {
            Err(error) if error.reason == Reason::Unauthenticated => {}
            outcome => return outcome,
        }
    }
    let content = html! {
        form.card.stack.sign-in method="post" action="/sign-in" {
            h1 { "Sign in" }
            @if visit.posted { p.notice.bad role="alert" { "That token is not known here. Check it, and try again." } }
            input type="hidden" name="next" value=(next);
            label {
                "Access token"
                input type="password" name="token" required autofocus autocomplete="current-password";
                span.hint { "Whoever runs corpusd at your firm can give you one." }
            }
            button.primary { "Sign in" }
        }
    };
    let status = if visit.posted { StatusCode::UNAUTHORIZED } else { StatusCode::OK };
    Ok((status, visit.page("Sign in", content)?).into_response())
}

pub fn leave(visit: &mut Visit) -> Result<Response> {
    visit.sign_out()
}
