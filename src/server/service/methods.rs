//! Every method of the API and the scope that it needs, whichever transport calls it.

use crate::config::Scope;

macro_rules! methods {
    ($($scope:ident: $($name:ident)*,)*) => {
        /// A method that is not listed here cannot be called.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Method { $($($name,)*)* }

        impl Method {
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            pub fn name(self) -> &'static str {
                match self { $($(Self::$name => stringify!($name),)*)* }
            }

            pub fn scope(self) -> Scope {
                match self { $($(Self::$name)|* => Scope::$scope,)* }
            }
        }
    };
}

methods! {
    Check: CheckSubmission CheckBatch UploadFile GetDocument ListDocuments SearchDocuments ListDuplicates ExplainMatch
        GetStatus SubmitJob GetJob WatchJob ListJobs CancelJob RecheckJob ReviewJob RenderReport
        ListWriters ListReuse GetActivity GetOrder ListIgnoredTexts CreateReportLink,
    Write: AddDocument UpdateDocument StoreSubmission LinkOrder IgnoreText UnignoreText,
    Admin: DeleteDocuments Ingest ListFailedFiles RetryFailedFiles Reextract PruneMissing
        StartReindex CancelReindex RollBackIndex Verify Backup Audit ReloadSettings UpdateWriters ListHistory
        AcknowledgeLoss ExpectLibrary,
}

impl Method {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|method| method.name() == name)
    }
}
