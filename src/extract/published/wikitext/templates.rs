//! What the common templates of the English Wikipedia print within a sentence.

use super::call::Call;
use super::measures;

/// `inside` is what stands between a template's braces, with the templates and links in it already replaced.
pub fn shown(inside: &str) -> Option<String> {
    let mut parts = inside.split('|');
    let written = parts.next()?.trim();
    if let Some((_, number)) = written.split_once(':').filter(|(name, _)| name.eq_ignore_ascii_case("formatnum")) {
        return Some(measures::grouped(number.trim()));
    }
    let name = written.to_lowercase().replace('_', " ");
    if let Some(sign) = sign(&name) {
        return Some(sign.to_owned());
    }
    // Most calls are citations, whose many arguments are not worth reading.
    if name.starts_with("cite") {
        return None;
    }
    let call = Call::new(parts);
    let own = |text: Option<&str>| text.map(str::to_owned);
    match name.as_str() {
        "nowrap"
        | "nobr"
        | "small"
        | "smaller"
        | "big"
        | "larger"
        | "sic"
        | "em"
        | "strong"
        | "sub"
        | "sup"
        | "sc"
        | "smallcaps"
        | "small caps"
        | "nobold"
        | "noitalic"
        | "math"
        | "mvar"
        | "var"
        | "code"
        | "abbr"
        | "tooltip"
        | "vanchor"
        | "visible anchor"
        | "ipa"
        | "unicode"
        | "polytonic"
        | "flag"
        | "flagcountry"
        | "nts"
        | "keypress"
        | "key press"
        | "not a typo"
        | "proper name"
        | "citation needed span"
        | "cn span" => own(call.at(1)),
        "ill" | "interlanguage link" => own(call.named("lt").or(call.at(1))),
        "lang" | "langx" | "rtl-lang" | "script" | "native name" => own(call.at(2).or(call.named("text"))),
        "transl" | "transliteration" | "tlit" | "w" | "linktext" | "color" => own(call.numbered.last().copied()),
        _ if name.starts_with("lang-") => own(call.at(1)),
        "quote" | "blockquote" | "quotation" | "cquote" | "bquote" | "poem quote" | "poemquote" => {
            Some(format!("\n\n{}\n\n", call.named("text").or(call.named("quote")).or(call.at(1))?))
        }
        "convert" | "cvt" => measures::converted(&call, name == "cvt"),
        "as of" => own(call.named("alt"))
            .or_else(|| Some(format!("{} of {}", if call.named("lc").is_some() { "as" } else { "As" }, call.date()?))),
        "birth date" | "death date" | "start date" | "end date" | "dts" => call.date(),
        "circa" | "c." => Some(format!("c. {}", call.at(1).unwrap_or_default())),
        "angbr" | "angle bracket" => Some(format!("⟨{}⟩", call.at(1)?)),
        "us$" | "usd" => Some(format!("US${}", call.at(1).unwrap_or_default())),
        "chem" | "chem2" => Some(call.numbered.concat()),
        "val" => {
            let power = call.named("e").map(|power| format!("×10{power}")).unwrap_or_default();
            let unit = call.named("u").or(call.named("ul")).map(|unit| format!(" {unit}")).unwrap_or_default();
            Some(format!("{}{power}{unit}", call.at(1)?))
        }
        "frac" | "sfrac" | "fraction" => match call.numbered.as_slice() {
            [whole, over, under] => Some(format!("{whole} {over}⁄{under}")),
            [over, under] => Some(format!("{over}⁄{under}")),
            _ => Some(format!("1⁄{}", call.at(1)?)),
        },
        "nihongo" => {
            let mut names = (1..=4).filter_map(|number| call.at(number));
            let (first, others) = (names.next()?, Vec::from_iter(names).join(", "));
            Some(if others.is_empty() { first.to_owned() } else { format!("{first} ({others})") })
        }
        "uss" | "hms" | "ss" | "rms" => Some(format!("{} {}", name.to_uppercase(), call.at(1)?)),
        "harvtxt" => {
            let (year, authors) = call.numbered.split_last()?;
            Some(format!("{} ({year})", authors.join(" & ")))
        }
        _ => None,
    }
}

/// The templates that stand for a character. One that is also markup is given as its entity.
fn sign(name: &str) -> Option<&'static str> {
    Some(match name {
        "nbsp" | "spaces" | "space" | "thinsp" => " ",
        "ndash" | "en dash" | "endash" => "–",
        "mdash" | "em dash" | "emdash" => "—",
        "snd" | "spnd" | "spaced ndash" | "spaced en dash" | "dash" => " – ",
        "·" | "dot" | "middot" => " · ",
        "'" | "`" => "&#39;",
        "'s" => "&#39;s",
        "' \"" => "&#39;\"",
        "\" '" => "\"&#39;",
        "=" => "&#61;",
        "pipe" => "&#124;",
        "eqm" => "⇌",
        _ => return None,
    })
}
