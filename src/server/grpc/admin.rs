//! The handlers of `AdminService`.

use tonic::Request;

use super::call::{Reply, Stream, at_once, stream};
use super::{Handlers, fit};
use crate::api;

#[tonic::async_trait]
impl api::admin_service_server::AdminService for Handlers {
    type IngestStream = Stream<api::IngestResponse>;

    async fn ingest(&self, request: Request<api::IngestRequest>) -> Reply<Self::IngestStream> {
        stream(request, |call, mut request, emit| {
            call.caller.confine_ingest(&mut request, call.service.corpus.config())?;
            call.service.corpus.ingest(request, &call.task, emit)
        })
    }

    async fn list_failed_files(
        &self,
        request: Request<api::ListFailedFilesRequest>,
    ) -> Reply<api::ListFailedFilesResponse> {
        at_once(request, |call, request| {
            let (corpus, task) = (&call.service.corpus, &call.task);
            let list = |page_size| {
                corpus.list_failed_files(api::ListFailedFilesRequest { page_size, ..request.clone() }, task)
            };
            fit::page(call.response_bytes, request.page_size, list, |page| page.files.len())
        })
        .await
    }

    type RetryFailedFilesStream = Stream<api::RetryFailedFilesResponse>;

    async fn retry_failed_files(
        &self,
        request: Request<api::RetryFailedFilesRequest>,
    ) -> Reply<Self::RetryFailedFilesStream> {
        stream(request, |call, request, emit| call.service.corpus.retry_failed_files(request, &call.task, emit))
    }

    type ReextractStream = Stream<api::ReextractResponse>;

    async fn reextract(&self, request: Request<api::ReextractRequest>) -> Reply<Self::ReextractStream> {
        stream(request, |call, request, emit| call.service.corpus.reextract(request, &call.task, emit))
    }

    async fn prune_missing(&self, request: Request<api::PruneMissingRequest>) -> Reply<api::PruneMissingResponse> {
        at_once(request, |call, request| call.service.corpus.prune_missing(request, &call.task)).await
    }

    async fn start_reindex(&self, request: Request<api::StartReindexRequest>) -> Reply<api::StartReindexResponse> {
        at_once(request, |call, request| call.service.corpus.start_reindex(request, &call.task)).await
    }

    async fn cancel_reindex(&self, request: Request<api::CancelReindexRequest>) -> Reply<api::CancelReindexResponse> {
        at_once(request, |call, request| call.service.corpus.cancel_reindex(request, &call.task)).await
    }

    async fn roll_back_index(&self, request: Request<api::RollBackIndexRequest>) -> Reply<api::RollBackIndexResponse> {
        at_once(request, |call, request| call.service.corpus.roll_back_index(request, &call.task)).await
    }

    async fn verify(&self, request: Request<api::VerifyRequest>) -> Reply<api::VerifyResponse> {
        at_once(request, |call, request| call.service.corpus.verify(request, &call.task)).await
    }

    async fn backup(&self, request: Request<api::BackupRequest>) -> Reply<api::BackupResponse> {
        at_once(request, |call, mut request| {
            call.caller.confine_backup(&mut request, call.service.corpus.config())?;
            call.service.corpus.backup(request, &call.task)
        })
        .await
    }

    async fn reload_settings(
        &self,
        request: Request<api::ReloadSettingsRequest>,
    ) -> Reply<api::ReloadSettingsResponse> {
        at_once(request, |call, _| {
            call.service.reload()?;
            Ok(api::ReloadSettingsResponse { callers: call.service.callers.names() })
        })
        .await
    }

    type UpdateWritersStream = Stream<api::UpdateWritersResponse>;

    async fn update_writers(&self, request: Request<api::UpdateWritersRequest>) -> Reply<Self::UpdateWritersStream> {
        stream(request, |call, _, emit| call.service.corpus.update_writers(&call.task, emit))
    }

    async fn list_history(&self, request: Request<api::ListHistoryRequest>) -> Reply<api::ListHistoryResponse> {
        at_once(request, |call, request| {
            let list = |page_size| {
                call.service.corpus.list_history(api::ListHistoryRequest { page_size, ..request.clone() }, &call.task)
            };
            fit::page(call.response_bytes, request.page_size, list, |page| page.entries.len())
        })
        .await
    }

    async fn acknowledge_loss(
        &self,
        request: Request<api::AcknowledgeLossRequest>,
    ) -> Reply<api::AcknowledgeLossResponse> {
        at_once(request, |call, request| call.service.corpus.acknowledge_loss(request, &call.task)).await
    }

    async fn expect_library(&self, request: Request<api::ExpectLibraryRequest>) -> Reply<api::ExpectLibraryResponse> {
        at_once(request, |call, request| call.service.corpus.expect_library(request, &call.task)).await
    }

    type AuditStream = Stream<api::AuditResponse>;

    async fn audit(&self, request: Request<api::AuditRequest>) -> Reply<Self::AuditStream> {
        stream(request, |call, request, emit| call.service.corpus.audit(request, &call.task, emit))
    }
}
