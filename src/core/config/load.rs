//! Builds the settings from the file, then the environment, then the flags.

use std::fs;
use std::path::Path;

use serde_value::DeserializerError;
use toml::{Table, Value};

use super::Config;
use crate::error::{Error, Reason, Result};

/// One setting from outside the file.
pub struct Override {
    /// Where it was given, for an error message.
    origin: String,
    /// Such as "server.listen".
    key: String,
    value: String,
}

impl Override {
    /// Reads `section.key=value`.
    pub fn from_flag(flag: &str) -> Result<Self> {
        let (key, value) = flag
            .split_once('=')
            .ok_or_else(|| invalid("write it as SECTION.KEY=VALUE, such as server.max_calls=64").about("--set"))?;
        Ok(Self { origin: format!("--set {key}"), key: key.trim().to_owned(), value: value.to_owned() })
    }

    /// Reads every variable of the form `CORPUSD_SECTION__KEY`.
    pub fn from_environment() -> Result<Vec<Self>> {
        let mut overrides = Vec::new();
        for (name, value) in std::env::vars_os() {
            let origin = name.to_string_lossy().into_owned();
            let Some(key) = origin.strip_prefix("CORPUSD_").filter(|key| key.contains("__")) else { continue };
            let key = key.to_lowercase().replace("__", ".");
            let value = value.into_string().map_err(|_| invalid("the value is not UTF-8").about(&origin))?;
            overrides.push(Self { origin, key, value });
        }
        Ok(overrides)
    }

    /// The text has no type of its own, so it takes the first reading that the key accepts:
    /// a TOML value, a bare string, or a list of one string.
    fn apply(&self, table: &Table) -> Result<Table> {
        let bare = Value::String(self.value.clone());
        let readings = self.value.parse().ok().into_iter().chain([bare.clone(), Value::Array(vec![bare])]);
        let mut first_problem = None;
        for reading in readings {
            let mut changed = table.clone();
            insert(&mut changed, &self.key, reading);
            match changed.clone().try_into::<Config>() {
                Ok(_) => return Ok(changed),
                Err(problem) => first_problem.get_or_insert_with(|| describe(&problem, &changed)),
            };
        }
        Err(invalid(first_problem.unwrap_or_default()).about(&self.origin))
    }
}

impl Config {
    /// Later overrides win.
    pub fn load(file: Option<&Path>, overrides: &[Override]) -> Result<Self> {
        let mut table = file.map(read).transpose()?.unwrap_or_default();
        for setting in overrides {
            table = setting.apply(&table)?;
        }
        let config: Self = table.clone().try_into().map_err(|problem| invalid(describe(&problem, &table)))?;
        config.validate()?;
        Ok(config)
    }
}

fn read(file: &Path) -> Result<Table> {
    let text = fs::read_to_string(file)
        .map_err(|cause| invalid(format!("the settings cannot be read: {cause}")).about(file.display()))?;
    let locate = |problem: toml::de::Error| {
        let before = problem.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        invalid(describe(&problem, &text.parse().unwrap_or_default())).about(format_args!(
            "{}, line {}",
            file.display(),
            before.split('\n').count()
        ))
    };
    toml::from_str::<Config>(&text).map_err(locate)?;
    text.parse().map_err(locate)
}

/// The parser's error has only its words, which quote a mistyped value, and that may be a secret. So the table is read
/// again by a deserializer whose errors have types.
fn describe(problem: &toml::de::Error, table: &Table) -> String {
    match serde_value::to_value(table).map(serde_value::Value::deserialize_into::<Config>) {
        Ok(Err(DeserializerError::InvalidType(_, expected))) => {
            format!("the value has the wrong type; expected {expected}")
        }
        Ok(Err(other)) => other.to_string(),
        _ => problem.message().to_owned(),
    }
}

fn insert(table: &mut Table, key: &str, value: Value) {
    let Some((section, rest)) = key.split_once('.') else {
        table.insert(key.to_owned(), value);
        return;
    };
    let mut inner = if let Some(Value::Table(inner)) = table.remove(section) { inner } else { Table::new() };
    insert(&mut inner, rest, value);
    table.insert(section.to_owned(), Value::Table(inner));
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Reason::InvalidConfig, message)
}
