//! The handlers of `CorpusService`.

use std::sync::Arc;

use tonic::{Request, Response, Streaming};

use super::call::{Call, Reply, at_once, compute};
use super::{Handlers, fit};
use crate::api::add_document_request::Content;
use crate::{api, check};

#[tonic::async_trait]
impl api::corpus_service_server::CorpusService for Handlers {
    async fn check_submission(
        &self,
        request: Request<api::CheckSubmissionRequest>,
    ) -> Reply<api::CheckSubmissionResponse> {
        let web = request.get_ref().options.as_ref().is_some_and(|options| options.web);
        let work = |call: &Call, request| {
            call.caller.may_check(&request)?;
            let mut response = call.service.corpus.check_submission(request, &call.task)?;
            check::fit(&mut response, call.response_bytes);
            Ok(response)
        };
        // A web check mostly waits for other servers, and must not keep a core from the archive's checks.
        if web { at_once(request, work).await } else { compute(request, work).await }
    }

    async fn check_batch(&self, request: Request<api::CheckBatchRequest>) -> Reply<api::CheckBatchResponse> {
        compute(request, |call, request| {
            request.submissions.iter().try_for_each(|submission| call.caller.may_check(submission))?;
            let mut response = call.service.corpus.check_batch(request, &call.task)?;
            fit::batch(&mut response, call.response_bytes);
            Ok(response)
        })
        .await
    }

    async fn upload_file(&self, request: Request<Streaming<api::UploadFileRequest>>) -> Reply<api::UploadFileResponse> {
        let (Call { service, permit, task, .. }, mut pieces) = Call::open(request)?;
        let corpus = Arc::clone(&service.corpus);
        let mut upload = permit.run_now(task.clone(), move |_| corpus.begin_upload()).await?;
        while let Some(piece) = pieces.message().await? {
            upload = permit.run_now(task.clone(), move |_| upload.write(&piece.chunk).map(|()| upload)).await?;
            permit.refund();
        }
        let upload_id = permit.run_now(task, move |_| upload.finish()).await?;
        Ok(Response::new(api::UploadFileResponse { upload_id }))
    }

    async fn add_document(&self, request: Request<api::AddDocumentRequest>) -> Reply<api::AddDocumentResponse> {
        if matches!(request.get_ref().content, Some(Content::Url(_))) {
            return at_once(request, |call, request| call.service.corpus.add_url(request, &call.task)).await;
        }
        compute(request, |call, request| {
            Ok(fit::members(call.service.corpus.add_document(request, &call.task)?, call.response_bytes))
        })
        .await
    }

    async fn get_document(&self, request: Request<api::GetDocumentRequest>) -> Reply<api::GetDocumentResponse> {
        at_once(request, |call, request| {
            fit::document(call.service.corpus.get_document(request, &call.task)?, call.response_bytes)
        })
        .await
    }

    async fn list_documents(&self, request: Request<api::ListDocumentsRequest>) -> Reply<api::ListDocumentsResponse> {
        at_once(request, |call, request| {
            let (corpus, task) = (&call.service.corpus, &call.task);
            let list =
                |page_size| corpus.list_documents(api::ListDocumentsRequest { page_size, ..request.clone() }, task);
            fit::page(call.response_bytes, request.page_size, list, |page| page.documents.len())
        })
        .await
    }

    async fn update_document(
        &self,
        request: Request<api::UpdateDocumentRequest>,
    ) -> Reply<api::UpdateDocumentResponse> {
        at_once(request, |call, request| call.service.corpus.update_document(request, &call.task)).await
    }

    async fn delete_documents(
        &self,
        request: Request<api::DeleteDocumentsRequest>,
    ) -> Reply<api::DeleteDocumentsResponse> {
        at_once(request, |call, request| call.service.corpus.delete_documents(request, &call.task)).await
    }

    async fn search_documents(
        &self,
        request: Request<api::SearchDocumentsRequest>,
    ) -> Reply<api::SearchDocumentsResponse> {
        compute(request, |call, request| {
            let (corpus, task) = (&call.service.corpus, &call.task);
            let list =
                |page_size| corpus.search_documents(api::SearchDocumentsRequest { page_size, ..request.clone() }, task);
            fit::page(call.response_bytes, request.page_size, list, |page| page.hits.len())
        })
        .await
    }

    async fn list_duplicates(
        &self,
        request: Request<api::ListDuplicatesRequest>,
    ) -> Reply<api::ListDuplicatesResponse> {
        compute(request, |call, request| {
            let (corpus, task) = (&call.service.corpus, &call.task);
            let list =
                |page_size| corpus.list_duplicates(api::ListDuplicatesRequest { page_size, ..request.clone() }, task);
            let mut page = fit::page(call.response_bytes, request.page_size, list, |page| page.clusters.len())?;
            fit::cluster(&mut page, call.response_bytes);
            Ok(page)
        })
        .await
    }

    async fn explain_match(&self, request: Request<api::ExplainMatchRequest>) -> Reply<api::ExplainMatchResponse> {
        compute(request, |call, request| call.service.explain_match(request, &call.task)).await
    }

    async fn list_writers(&self, request: Request<api::ListWritersRequest>) -> Reply<api::ListWritersResponse> {
        compute(request, |call, request| {
            let list = |page_size| {
                call.service.corpus.list_writers(api::ListWritersRequest { page_size, ..request.clone() }, &call.task)
            };
            fit::page(call.response_bytes, request.page_size, list, |page| page.writers.len())
        })
        .await
    }

    async fn list_reuse(&self, request: Request<api::ListReuseRequest>) -> Reply<api::ListReuseResponse> {
        compute(request, |call, request| {
            let list = |page_size| {
                call.service.corpus.list_reuse(api::ListReuseRequest { page_size, ..request.clone() }, &call.task)
            };
            fit::page(call.response_bytes, request.page_size, list, |page| page.texts.len())
        })
        .await
    }

    async fn get_activity(&self, request: Request<api::GetActivityRequest>) -> Reply<api::GetActivityResponse> {
        compute(request, |call, request| call.service.corpus.get_activity(request, &call.task)).await
    }

    async fn get_order(&self, request: Request<api::GetOrderRequest>) -> Reply<api::GetOrderResponse> {
        at_once(request, |call, request| call.service.corpus.get_order(request, &call.task)).await
    }

    async fn link_order(&self, request: Request<api::LinkOrderRequest>) -> Reply<api::LinkOrderResponse> {
        at_once(request, |call, request| call.service.corpus.link_order(request, &call.task)).await
    }

    async fn ignore_text(&self, request: Request<api::IgnoreTextRequest>) -> Reply<api::IgnoreTextResponse> {
        compute(request, |call, request| call.service.corpus.ignore_text(request, &call.task)).await
    }

    async fn unignore_text(&self, request: Request<api::UnignoreTextRequest>) -> Reply<api::UnignoreTextResponse> {
        at_once(request, |call, request| call.service.corpus.unignore_text(request, &call.task)).await
    }

    async fn list_ignored_texts(
        &self,
        request: Request<api::ListIgnoredTextsRequest>,
    ) -> Reply<api::ListIgnoredTextsResponse> {
        compute(request, |call, request| {
            let list = |page_size| {
                call.service
                    .corpus
                    .list_ignored_texts(api::ListIgnoredTextsRequest { page_size, ..request.clone() }, &call.task)
            };
            fit::page(call.response_bytes, request.page_size, list, |page| page.texts.len())
        })
        .await
    }

    async fn get_status(&self, request: Request<api::GetStatusRequest>) -> Reply<api::GetStatusResponse> {
        at_once(request, |call, _| call.service.status()).await
    }
}
