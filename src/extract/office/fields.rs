//! Word's fields that show a part of their own instruction, where others show a result.

pub fn shown_text(instruction: &str) -> Option<&str> {
    let (name, rest) = instruction.trim_start().split_once(' ')?;
    match name.to_ascii_uppercase().as_str() {
        "MACROBUTTON" | "GOTOBUTTON" => Some(rest.trim_start().split_once(' ')?.1.trim_end()),
        // An equation without switches is shown as it is typed.
        "EQ" if !rest.contains('\\') => Some(rest.trim_end()),
        _ => None,
    }
}

/// The address in a field that shows a picture which the file does not hold.
pub fn linked_picture(instruction: &str) -> Option<&str> {
    let rest = instruction.trim().strip_prefix("INCLUDEPICTURE").filter(|rest| rest.contains(" \\d"))?;
    rest.split('"').nth(1)
}
