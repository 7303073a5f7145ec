"""An order system's use of corpusd: add an order, check a DOCX, follow a job and handle an error.

Usage: client.py HOST:PORT, with a token in CORPUSD_TOKEN if the daemon needs one.
`run.sh` generates the stubs and runs this against a daemon of its own.
"""

import io
import os
import sys
import zipfile
from collections.abc import Iterable
from typing import cast
from xml.sax.saxutils import escape

import grpc
from corpusd.v1 import corpus_service_pb2 as corpus_api
from corpusd.v1 import job_service_pb2 as job_api
from corpusd.v1.corpus_service_pb2_grpc import CorpusServiceStub
from corpusd.v1.document_pb2 import ROLE_DELIVERABLE, File, Metadata
from corpusd.v1.job_service_pb2_grpc import JobServiceStub
from corpusd.v1.report_pb2 import OUTCOME_MATCHES, CheckOptions, Report

TIMEOUT_SECONDS = 60
COPIED = (
    "Oyster beds slow the water that crosses them, so fine silt settles "
    "behind the reef and the marsh creeps seaward a few metres every year."
)
DELIVERED = f"Harbour towns once quarried their reefs for lime. {COPIED} Few councils budget for that service."
SUBMITTED = f"My café 🦪 survey covered three estuaries in spring. {COPIED} Concrete walls do nothing of the kind."


class Client:
    """The calls that an order system needs."""

    def __init__(self, channel: grpc.Channel, token: str = "") -> None:
        self.corpus = CorpusServiceStub(channel)
        self.jobs = JobServiceStub(channel)
        self.headers = (("authorization", f"Bearer {token}"),) if token else ()

    def add_order(self, order: str, author: str, text: str) -> str:
        """Stores an order's final text. The key makes a retry safe."""
        request = corpus_api.AddDocumentRequest(
            key=f"{order}/final",
            text=text,
            metadata=Metadata(order_id=order, author_id=author, role=ROLE_DELIVERABLE),
        )
        return self.corpus.AddDocument(request, timeout=TIMEOUT_SECONDS, metadata=self.headers).document.id

    def check(self, request: corpus_api.CheckSubmissionRequest) -> Report:
        return self.corpus.CheckSubmission(request, timeout=TIMEOUT_SECONDS, metadata=self.headers).report

    def check_queued(self, check: corpus_api.CheckSubmissionRequest, request_id: str) -> Report:
        """Queues a check and follows it to its end. The request id makes a retry safe."""
        submit = job_api.SubmitJobRequest(check=check, request_id=request_id)
        job = self.jobs.SubmitJob(submit, timeout=TIMEOUT_SECONDS, metadata=self.headers).job
        for update in self.jobs.WatchJob(job_api.WatchJobRequest(id=job.id), metadata=self.headers):
            job = update.job
            print(f"job {job.id}: {job_api.JobState.Name(job.state)}")
        if job.state != job_api.JOB_STATE_DONE:
            raise RuntimeError(f"{job.error.reason}: {job.error.message}")
        done = self.jobs.GetJob(job_api.GetJobRequest(id=job.id), timeout=TIMEOUT_SECONDS, metadata=self.headers)
        return done.result.report


def reason(error: grpc.RpcError) -> str:
    """The stable code of a failed call, such as "PASSWORD_PROTECTED"."""
    trailers = cast(Iterable[tuple[str, str]], error.trailing_metadata() or ())
    return dict(trailers).get("corpusd-reason", "")


def submission(order: str, name: str, content: bytes) -> corpus_api.CheckSubmissionRequest:
    file = File(name=name, content=content)
    return corpus_api.CheckSubmissionRequest(file=file, order_id=order, options=CheckOptions(include_text=True))


def docx(text: str) -> bytes:
    """A one-paragraph DOCX, standing in for a writer's upload."""
    schemas = "http://schemas.openxmlformats.org"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{schemas}/package/2006/content-types"/>',
        "_rels/.rels": f'<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="r1" '
        f'Type="{schemas}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
        "</Relationships>",
        "word/document.xml": f'<w:document xmlns:w="{schemas}/wordprocessingml/2006/main">'
        f"<w:body><w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p></w:body></w:document>",
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as package:
        for name, xml in parts.items():
            package.writestr(name, xml)
    return content.getvalue()


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: expected {wanted!r}, found {found!r}")
    print(f"{what}: {found!r}")


def main(address: str) -> None:
    with grpc.insecure_channel(address) as channel:
        client = Client(channel, os.environ.get("CORPUSD_TOKEN", ""))
        stored = client.add_order("1042", "w17", DELIVERED)

        essay = submission("2001", "essay.docx", docx(SUBMITTED))
        report = client.check(essay)
        expect("has matches", report.outcome == OUTCOME_MATCHES, True)
        expect("source", report.sources[0].document.id, stored)
        # Spans count code points, as Python's strings do.
        span = report.sources[0].passages[0].sentences[0].submission
        expect("copied sentence", report.text[span.start : span.end], COPIED)

        expect("queued similarity", client.check_queued(essay, "2001/1").similarity, report.similarity)

        try:
            client.check(submission("2002", "cut.docx", essay.file.content[:300]))
        except grpc.RpcError as error:
            print(error.details())
            expect("refusal", (error.code(), reason(error)), (grpc.StatusCode.INVALID_ARGUMENT, "CORRUPT_FILE"))
        else:
            sys.exit("a file that was cut off was accepted")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
