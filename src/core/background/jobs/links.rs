//! Short-lived signed links, each of which opens one copy of one report.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::Jobs;
use crate::api;
use crate::archive::store::Deed;
use crate::check::report;
use crate::config::TokenDigest;
use crate::error::{Error, Reason, Result};
use crate::model::{Actor, Task, time};

const USUAL_SECONDS: u32 = 900;
const MOST_SECONDS: u32 = 7 * 86_400;

/// The signed words follow this path.
const PATH: &str = "/shared/";

impl Jobs {
    fn signer(&self) -> Result<Hmac<Sha256>> {
        Hmac::new_from_slice(&self.store.secret()?).map_err(|cause| Error::new(Reason::Internal, cause.to_string()))
    }

    /// The signature covers the maker's token, so the link works only while that does.
    pub fn create_report_link(
        &self,
        request: api::CreateReportLinkRequest,
        maker: TokenDigest,
        task: &Task,
    ) -> Result<api::CreateReportLinkResponse> {
        let api::CreateReportLinkRequest { id, member, for_writer, for_reviewer, lifetime_seconds } = request;
        if for_writer && for_reviewer {
            return Err(Error::invalid("a link opens one copy; set for_writer or for_reviewer"));
        }
        if lifetime_seconds > MOST_SECONDS {
            return Err(Error::invalid(format!("lifetime_seconds can be {MOST_SECONDS} at most")));
        }
        let found = self.stored(&id)?;
        report::member(&found, member)?;
        let (job, copy) = (found.job.unwrap_or_default(), if for_reviewer { "reviewer" } else { "writer" });
        let until =
            time::now_millis() + 1000 * i64::from(if lifetime_seconds == 0 { USUAL_SECONDS } else { lifetime_seconds });
        let claim = format!("{}.{member}.{copy}.{until}", job.id);
        let signature =
            URL_SAFE_NO_PAD.encode(self.signer()?.chain_update(&claim).chain_update(maker).finalize().into_bytes());
        self.store.note(task, Deed::on_report(api::Action::Link, &job, member, format!("the {copy}'s copy")))?;
        Ok(api::CreateReportLinkResponse {
            path: format!("{}{claim}.{signature}", PATH),
            expire_time: Some(time::from_millis(until)),
        })
    }

    /// The page that a link stands for, if one of `makers` made it.
    pub fn open_link(&self, signed: &str, makers: &[TokenDigest], task: &Task) -> Result<Vec<u8>> {
        let refusal = || {
            Error::new(
                Reason::PermissionDenied,
                "this link has expired or been withdrawn, or is not whole; ask for a new one",
            )
        };
        let (claim, signature) = signed.rsplit_once('.').ok_or_else(refusal)?;
        let (signer, signature) =
            (self.signer()?.chain_update(claim), URL_SAFE_NO_PAD.decode(signature).map_err(|_| refusal())?);
        if !makers.iter().any(|maker| signer.clone().chain_update(maker).verify_slice(&signature).is_ok()) {
            return Err(refusal());
        }
        let [id, member, copy, until] = Vec::from_iter(claim.split('.'))[..] else { return Err(refusal()) };
        if !until.parse().is_ok_and(|until: i64| until > time::now_millis()) {
            return Err(refusal());
        }
        let request = api::RenderReportRequest {
            id: id.to_owned(),
            member: member.parse().map_err(|_| refusal())?,
            for_writer: copy == "writer",
            format: 0,
        };
        self.render_report(&request, &task.clone().by(Actor::named("signed link")))
    }
}
