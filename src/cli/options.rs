//! The groups of flags that several commands share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use crate::api;
use crate::config::{Config, Override};
use crate::error::Result;
use crate::model::time::{self, Timestamp};

const DEFAULT_DATA: &str = "corpusd-data";
/// Settings kept in the data folder apply to every command on it, so that none undoes another's index.
const SETTINGS_IN_DATA: &str = "corpusd.toml";

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// The settings file [default: corpusd.toml in the data folder, if there is one]
    #[arg(long, value_name = "FILE", env = "CORPUSD_CONFIG")]
    config: Option<PathBuf>,
    /// Changes one setting, as in limits.ocr_seconds=0
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl Settings {
    pub fn load(&self, data: Option<&Path>) -> Result<Config> {
        let mut overrides = Override::from_environment()?;
        for flag in &self.set {
            overrides.push(Override::from_flag(flag)?);
        }
        let file = self.config.clone().or_else(|| Some(self.file(data?)).filter(|file| file.exists()));
        Config::load(file.as_deref(), &overrides)
    }

    /// The settings file of a data folder, whether or not it exists.
    pub fn file(&self, data: &Path) -> PathBuf {
        self.config.clone().unwrap_or_else(|| data.join(SETTINGS_IN_DATA))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Corpus")]
pub struct Folder {
    /// The data folder [default: $CORPUSD_DATA, else ./corpusd-data]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
}

impl Folder {
    pub fn resolve(&self) -> Result<(PathBuf, Config)> {
        let from_environment = || std::env::var_os("CORPUSD_DATA").filter(|data| !data.is_empty()).map(PathBuf::from);
        let named = self.data.clone().or_else(from_environment);
        let config = self.settings.load(Some(named.as_deref().unwrap_or(Path::new(DEFAULT_DATA))))?;
        Ok((named.or_else(|| config.data.clone()).unwrap_or_else(|| DEFAULT_DATA.into()), config))
    }
}

/// A corpus on this machine, or a remote daemon's.
#[derive(Args)]
#[command(next_help_heading = "Corpus")]
pub struct Place {
    /// Uses a remote daemon, with the token in $CORPUSD_TOKEN [default: $CORPUSD_REMOTE]
    #[arg(long, value_name = "URL", conflicts_with = "data")]
    remote: Option<String>,
    /// Trusts this PEM certificate for an https:// daemon
    #[arg(long, value_name = "FILE", env = "CORPUSD_CA_CERTIFICATE")]
    pub ca_certificate: Option<PathBuf>,
    #[command(flatten)]
    pub folder: Folder,
}

impl Place {
    pub fn remote(&self) -> Option<String> {
        let from_environment = || std::env::var("CORPUSD_REMOTE").ok().filter(|url| !url.is_empty());
        self.remote.clone().or_else(|| from_environment().filter(|_| self.folder.data.is_none()))
    }

    /// Whether a flag names the corpus.
    pub fn is_named(&self) -> bool {
        self.remote.is_some() || self.folder.data.is_some()
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Role {
    Deliverable,
    Material,
    Template,
    CustomerDraft,
    Unknown,
}

impl From<Role> for i32 {
    fn from(role: Role) -> Self {
        Self::from(match role {
            Role::Deliverable => api::Role::Deliverable,
            Role::Material => api::Role::Material,
            Role::Template => api::Role::Template,
            Role::CustomerDraft => api::Role::CustomerDraft,
            Role::Unknown => api::Role::Unspecified,
        })
    }
}

/// The reasons for setting aside that are on by default.
#[derive(Clone, Copy, ValueEnum)]
enum SetAside {
    References,
    CoverPage,
    Contents,
    PageFurniture,
    TableCells,
    Template,
    StockPhrase,
    SharedSubject,
    SharedQuotation,
    WrittenFirst,
    WeakEvidence,
    SameOrder,
    CustomerDraft,
}

impl From<SetAside> for i32 {
    fn from(reason: SetAside) -> Self {
        Self::from(match reason {
            SetAside::References => api::SetAsideReason::References,
            SetAside::CoverPage => api::SetAsideReason::CoverPage,
            SetAside::Contents => api::SetAsideReason::Contents,
            SetAside::PageFurniture => api::SetAsideReason::PageFurniture,
            SetAside::TableCells => api::SetAsideReason::TableCells,
            SetAside::Template => api::SetAsideReason::Template,
            SetAside::StockPhrase => api::SetAsideReason::StockPhrase,
            SetAside::WrittenFirst => api::SetAsideReason::WrittenFirst,
            SetAside::SharedSubject => api::SetAsideReason::SharedSubject,
            SetAside::SharedQuotation => api::SetAsideReason::SharedQuotation,
            SetAside::WeakEvidence => api::SetAsideReason::WeakEvidence,
            SetAside::CustomerDraft => api::SetAsideReason::CustomerDraft,
            SetAside::SameOrder => api::SetAsideReason::SameOrder,
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "What counts")]
pub struct Counting {
    /// Sets aside text from this template or assignment brief
    #[arg(long = "template", value_name = "FILE")]
    pub templates: Vec<PathBuf>,
    /// Counts the matches that this reason would set aside
    #[arg(long, value_name = "REASON", value_delimiter = ',')]
    count_anyway: Vec<SetAside>,
    /// Sets quoted passages aside
    #[arg(long)]
    set_aside_quoted: bool,
    /// Sets aside passages with fewer words than this
    #[arg(long, value_name = "WORDS")]
    shortest_match: Option<u32>,
}

impl Counting {
    pub fn options(&self, include_text: bool) -> api::CheckOptions {
        api::CheckOptions {
            include_text,
            count_anyway: self.count_anyway.iter().map(|&reason| reason.into()).collect(),
            set_aside_quoted: self.set_aside_quoted,
            shortest_match: self.shortest_match.unwrap_or_default(),
            ..Default::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct Filter {
    /// Only documents of this order
    #[arg(long = "order", value_name = "ID")]
    orders: Vec<String>,
    /// Only documents by this author
    #[arg(long = "author", value_name = "ID")]
    authors: Vec<String>,
    /// Only documents of this customer
    #[arg(long = "customer", value_name = "ID")]
    customers: Vec<String>,
    /// Only documents with this role
    #[arg(long = "role", value_name = "ROLE")]
    roles: Vec<Role>,
    /// Only documents with this label
    #[arg(long = "label", value_name = "LABEL")]
    labels: Vec<String>,
    /// Only documents whose path starts with this
    #[arg(long, value_name = "PREFIX")]
    path: Option<String>,
    /// Only documents dated on or after this
    #[arg(long, value_name = "DATE", value_parser = date)]
    since: Option<Timestamp>,
    /// Only documents dated before this
    #[arg(long, value_name = "DATE", value_parser = date)]
    before: Option<Timestamp>,
}

impl From<Filter> for api::DocumentFilter {
    fn from(filter: Filter) -> Self {
        Self {
            order_ids: filter.orders,
            author_ids: filter.authors,
            customer_ids: filter.customers,
            roles: filter.roles.into_iter().map(i32::from).collect(),
            labels: filter.labels,
            since: filter.since,
            before: filter.before,
            path_prefix: filter.path.unwrap_or_default(),
        }
    }
}

/// The filters of `check`. Their names start with "source", since there `--order` and the like describe the submission.
#[derive(Args)]
#[command(next_help_heading = "Sources")]
pub struct SourceFilter {
    /// Only sources of this order
    #[arg(long, value_name = "ID")]
    source_order: Vec<String>,
    /// Only sources by this author
    #[arg(long, value_name = "ID")]
    source_author: Vec<String>,
    /// Only sources of this customer
    #[arg(long, value_name = "ID")]
    source_customer: Vec<String>,
    /// Only sources with this role
    #[arg(long, value_name = "ROLE")]
    source_role: Vec<Role>,
    /// Only sources with this label
    #[arg(long, value_name = "LABEL")]
    source_label: Vec<String>,
    /// Only sources whose path starts with this
    #[arg(long, value_name = "PREFIX")]
    source_path: Option<String>,
    /// Only sources dated on or after this
    #[arg(long, value_name = "DATE", value_parser = date)]
    since: Option<Timestamp>,
    /// Only sources dated before this
    #[arg(long, value_name = "DATE", value_parser = date)]
    before: Option<Timestamp>,
    /// Leaves out the document with this id
    #[arg(long, value_name = "ID")]
    pub exclude: Vec<String>,
    /// Leaves out the library with this name
    #[arg(long, value_name = "NAME")]
    pub without_library: Vec<String>,
    /// Passes over this many of the oldest sources, to list further holders of a much copied text
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub skip_holders: u32,
}

impl SourceFilter {
    pub fn filter(&self) -> Option<api::DocumentFilter> {
        let filter = api::DocumentFilter::from(Filter {
            orders: self.source_order.clone(),
            authors: self.source_author.clone(),
            customers: self.source_customer.clone(),
            roles: self.source_role.clone(),
            labels: self.source_label.clone(),
            path: self.source_path.clone(),
            since: self.since,
            before: self.before,
        });
        (filter != api::DocumentFilter::default()).then_some(filter)
    }
}

/// A day or a time, in UTC unless it gives an offset.
pub fn date(text: &str) -> Result<Timestamp, &'static str> {
    let in_utc = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
    let moment = text.parse::<jiff::Timestamp>().ok().or_else(in_utc);
    let moment = moment.ok_or("write a day such as 2024-03-01, or a time such as 2024-03-01T14:30:00Z")?;
    Ok(time::from_millis(moment.as_millisecond()))
}
