//! The handlers of `JobService`.

use tokio_stream::StreamExt;
use tonic::codegen::BoxStream;
use tonic::{Request, Response};

use super::call::{Reply, Stream, at_once, compute, stream};
use super::{Handlers, fit};
use crate::api;

/// A piece of a rendered report. It fits the smallest message that a caller can ask for.
const CHUNK_BYTES: usize = 60 << 10;

#[tonic::async_trait]
impl api::job_service_server::JobService for Handlers {
    async fn submit_job(&self, request: Request<api::SubmitJobRequest>) -> Reply<api::SubmitJobResponse> {
        at_once(request, |call, request| {
            request.check.iter().try_for_each(|check| call.caller.may_check(check))?;
            call.service.jobs()?.submit_job(request, &call.task)
        })
        .await
    }

    async fn get_job(&self, request: Request<api::GetJobRequest>) -> Reply<api::GetJobResponse> {
        compute(request, |call, request| {
            let mut response = call.service.jobs()?.get_job(request, &call.task)?;
            fit::job(&mut response, call.response_bytes);
            Ok(response)
        })
        .await
    }

    type WatchJobStream = Stream<api::WatchJobResponse>;

    async fn watch_job(&self, request: Request<api::WatchJobRequest>) -> Reply<Self::WatchJobStream> {
        stream(request, |call, request, emit| call.service.jobs()?.watch_job(request, &call.task, emit))
    }

    async fn list_jobs(&self, request: Request<api::ListJobsRequest>) -> Reply<api::ListJobsResponse> {
        at_once(request, |call, request| {
            let list = |page_size| {
                call.service.jobs()?.list_jobs(api::ListJobsRequest { page_size, ..request.clone() }, &call.task)
            };
            fit::page(call.response_bytes, request.page_size, list, |page| page.jobs.len())
        })
        .await
    }

    async fn cancel_job(&self, request: Request<api::CancelJobRequest>) -> Reply<api::CancelJobResponse> {
        at_once(request, |call, request| call.service.cancel_job(&call.caller, request, &call.task)).await
    }

    async fn recheck_job(&self, request: Request<api::RecheckJobRequest>) -> Reply<api::RecheckJobResponse> {
        at_once(request, |call, request| call.service.jobs()?.recheck_job(request, &call.task)).await
    }

    async fn review_job(&self, request: Request<api::ReviewJobRequest>) -> Reply<api::ReviewJobResponse> {
        at_once(request, |call, request| call.service.jobs()?.review_job(request, &call.task)).await
    }

    async fn create_report_link(
        &self,
        request: Request<api::CreateReportLinkRequest>,
    ) -> Reply<api::CreateReportLinkResponse> {
        compute(request, |call, request| {
            call.service.jobs()?.create_report_link(request, call.caller.token, &call.task)
        })
        .await
    }

    async fn store_submission(
        &self,
        request: Request<api::StoreSubmissionRequest>,
    ) -> Reply<api::StoreSubmissionResponse> {
        compute(request, |call, request| call.service.jobs()?.store_submission(request, &call.task)).await
    }

    type RenderReportStream = BoxStream<api::RenderReportResponse>;

    async fn render_report(&self, request: Request<api::RenderReportRequest>) -> Reply<Self::RenderReportStream> {
        let rendered = compute(request, |call, request| {
            let file = call.service.jobs()?.render_report(&request, &call.task)?;
            Ok((file.chunks(CHUNK_BYTES).map(<[u8]>::to_vec).collect::<Vec<_>>(), call.permit.clone()))
        });
        let (chunks, permit) = rendered.await?.into_inner();
        let pieces = tokio_stream::iter(chunks).map(move |chunk| {
            // The file is in memory until it has been read, so its call keeps a place until then.
            let _held = &permit;
            Ok(api::RenderReportResponse { chunk })
        });
        Ok(Response::new(Box::pin(pieces)))
    }
}
