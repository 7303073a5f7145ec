//! Reads a Jupyter notebook: its text and its code, without metadata, output or lines that load libraries.

use serde_json::Value;

use super::builder::Builder;
use super::{encoding, markdown, refusal};
use crate::error::Result;

/// Lines that every notebook of a field shares.
const SET_UP: [&str; 6] = ["import ", "%", "!pip ", "!conda ", "library(", "using "];

pub fn read(bytes: &[u8]) -> Result<Builder> {
    let notebook: Value =
        serde_json::from_str(&encoding::decode(bytes)?).map_err(|_| refusal::corrupt("its JSON is malformed"))?;
    // Before version 4 the cells stood in worksheets, and code was called input.
    let cells = notebook["cells"].as_array().or(notebook["worksheets"][0]["cells"].as_array());
    let mut out = Builder::default();
    for cell in cells.ok_or_else(|| refusal::corrupt("it has no cells"))? {
        let source = joined(cell.get("source").unwrap_or(&cell["input"]));
        if cell["cell_type"] == "code" {
            let code: Vec<&str> = source.lines().filter(|line| !is_set_up(line)).collect();
            out.append(Builder::unchanged(code.join("\n")), None);
        } else {
            out.append(markdown::parse(&source), None);
        }
        for (name, forms) in cell["attachments"].as_object().into_iter().flatten() {
            let rasters = forms.as_object().into_iter().flatten().filter(|(kind, _)| !kind.contains("svg"));
            rasters
                .filter_map(|(_, data)| encoding::from_base64(&joined(data)))
                .for_each(|file| out.enclose(name, file));
        }
    }
    out.properties.title = joined(&notebook["metadata"]["title"]);
    Ok(out)
}

/// A text is one string or a list of lines.
fn joined(text: &Value) -> String {
    match text {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

fn is_set_up(line: &str) -> bool {
    SET_UP.iter().any(|start| line.starts_with(start)) || line.starts_with("from ") && line.contains(" import ")
}
