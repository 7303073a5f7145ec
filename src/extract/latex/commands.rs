//! What LaTeX's common commands put on the page. Any other command shows its arguments.

/// How many arguments of a command or an environment are settings, and not text.
pub fn settings(name: &str) -> usize {
    match name {
        "documentclass" | "usepackage" | "RequirePackage" | "label" | "ref" | "eqref" | "pageref" | "cref" | "Cref"
        | "autoref" | "bibliography" | "bibliographystyle" | "nocite" | "addbibresource" | "vspace" | "hspace"
        | "pagestyle" | "thispagestyle" | "pagenumbering" | "geometry" | "hypersetup" | "graphicspath" | "lstset"
        | "usetikzlibrary" | "color" | "textcolor" | "colorbox" | "href" | "index" | "cline" | "parbox" | "phantom"
        | "captionsetup" | "selectlanguage" | "foreignlanguage" | "tabular" | "longtable" | "array" | "minipage"
        | "subfigure" | "multicols" | "thebibliography" => 1,
        "setlength" | "addtolength" | "setcounter" | "fontsize" | "rule" | "multicolumn" | "multirow" | "resizebox"
        | "newtheorem" | "tabularx" | "tabular*" | "wrapfigure" => 2,
        "definecolor" | "addcontentsline" | "newenvironment" | "renewenvironment" => 3,
        _ => 0,
    }
}

pub fn is_heading(name: &str) -> bool {
    matches!(name.trim_start_matches("sub"), "part" | "chapter" | "section" | "paragraph" | "frametitle")
}

pub fn symbol(name: &str) -> Option<&str> {
    Some(match name {
        "%" | "&" | "$" | "#" | "_" | "{" | "}" | "LaTeX" | "TeX" | "ae" | "oe" => name,
        " " | "\n" | "," | ";" | ":" | "quad" | "qquad" | "hfill" | "and" | "(" | ")" | "[" | "]" => " ",
        "ldots" | "dots" | "textellipsis" => "…",
        "textendash" => "–",
        "textemdash" => "—",
        "textquotesingle" | "textquoteright" => "’",
        "textquotedblleft" => "“",
        "textquotedblright" => "”",
        "ss" => "ß",
        "o" => "ø",
        "O" => "Ø",
        "l" => "ł",
        "L" => "Ł",
        "aa" => "å",
        "AA" => "Å",
        "i" => "i",
        "S" => "§",
        "pounds" => "£",
        _ => return None,
    })
}

/// The combining character for an accent command.
pub fn accent(name: &str) -> Option<char> {
    Some(match name {
        "`" => '\u{300}',
        "'" => '\u{301}',
        "^" => '\u{302}',
        "~" => '\u{303}',
        "=" => '\u{304}',
        "u" => '\u{306}',
        "." => '\u{307}',
        "\"" => '\u{308}',
        "r" => '\u{30a}',
        "H" => '\u{30b}',
        "v" => '\u{30c}',
        "c" => '\u{327}',
        "k" => '\u{328}',
        _ => return None,
    })
}
