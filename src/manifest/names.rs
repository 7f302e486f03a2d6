//! Names that users choose: which are allowed, and which one a misspelling meant.

use crate::error::{Error, Result};

const LONGEST_NAME: usize = 100;

/// The candidate that `name` most resembles, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    let name = fold(name);
    let scored = candidates.into_iter().map(|candidate| {
        let folded = fold(candidate);
        let edits = strsim::normalized_damerau_levenshtein(&name, &folded);
        let contained =
            name.len() >= 3 && (folded.contains(&name) || folded.len() >= 3 && name.contains(&folded));
        (if contained { 0.5 + edits / 2.0 } else { edits }, candidate)
    });
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    (best.0 >= 0.5).then_some(best.1)
}

/// The remedy for a `name` that is none of `known`.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 12;
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(name, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "remove it".to_owned(),
        None if known.len() <= MOST_LISTED => format!("use one of {}", known.join(", ")),
        None => format!(
            "use one of {}, or the {} others",
            known[..MOST_LISTED].join(", "),
            known.len() - MOST_LISTED
        ),
    }
}

/// Names become parts of file names and URLs. `punctuation` lists what may follow the first character.
pub fn check(what: &str, name: &str, punctuation: &str) -> Result<()> {
    let plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let fault = if name.is_empty() {
        "is empty"
    } else if name.contains(['/', '\\']) || name.starts_with('.') {
        "is a path, not a name"
    } else if name.len() > LONGEST_NAME {
        "is longer than 100 characters"
    } else if !name.starts_with(plain) || !name.chars().all(|c| plain(c) || punctuation.contains(c)) {
        "has a character that cannot go into a file name or URL as it is"
    } else {
        return Ok(());
    };
    let marks: Vec<String> = punctuation.chars().map(|mark| format!(", `{mark}`")).collect();
    Err(Error::input(format!("the {what} `{name}` {fault}"))
        .remedy(format!("use only ASCII letters, digits{} and `_`", marks.concat())))
}

/// "my-package" gives "MyPackageLoad".
pub fn loader_global(package: &str) -> String {
    let mut global = String::from(if package.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" });
    for word in package.split(['-', '_', '.']).filter(|word| !word.is_empty()) {
        global.push_str(&word[..1].to_ascii_uppercase());
        global.push_str(&word[1..]);
    }
    global + "Load"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_forgives_case_and_slips_but_not_strangers() {
        let names = ["compress", "decompress", "verify_receipt"];
        assert_eq!(nearest("decompres", names), Some("decompress"));
        assert_eq!(nearest("verifyReceipt", names), Some("verify_receipt"));
        assert_eq!(nearest("verify", names), Some("verify_receipt"));
        assert_eq!(nearest("zebra", names), None);
    }

    #[test]
    fn the_loader_global_is_an_identifier() {
        assert_eq!(loader_global("demo"), "DemoLoad");
        assert_eq!(loader_global("css-inline_wasm"), "CssInlineWasmLoad");
        assert_eq!(loader_global("7z"), "_7zLoad");
    }
}
