//! Tells language from the output of a broken font, and English from other languages.

use super::Term;
use super::chars::{Role, role};
use super::lexicon::Entry;
use super::term::is_function_word;

/// Fewer words than this say too little either way.
const FEWEST_WORDS: usize = 25;
/// English prose is about half function words, and even slides and lists have some.
const ENGLISH_FUNCTION_SHARE: f64 = 0.15;
/// The vowels' share of the letters is a quarter or more in every language written in Latin letters.
const FEWEST_VOWELS: f64 = 0.27;

/// The commonest words of languages that look unsayable by English rules: Welsh, Polish, Czech and Slovak, Serbian
/// and Croatian, Albanian, and Maltese.
const CONSONANT_RICH: [&str; 6] = [
    "y yr yn ac ar am mae gan wedi roedd oedd ei eu bod fod ond gyda mewn hwn hyn sydd sy i o a wrth drwy pan fel er",
    "w z i na do nie się że jest to od po przez dla oraz który która które ale jak czy przy tym za",
    "v a se na je že s z do pro ale jak byl byla jsou který která které při sa sú pre ako",
    "i u je se na da su za od koji koja što ili kao bio nije iz sa",
    "të e në dhe i që për me një nga është së më ka nuk",
    "il ta li u l fil tal ma biex kien minn għal dan fuq",
];
/// A text is in such a language if this share of its words are on the list, and they are not all alike.
const COMMON_SHARE: f64 = 0.15;
const FEWEST_COMMON: usize = 4;

pub fn is_english(terms: &[Term]) -> bool {
    let function_words = terms.iter().filter(|term| !term.content).count();
    let known = terms.iter().filter(|term| term.is_known()).count();
    let share = |count: usize| count as f64 / terms.len() as f64;
    terms.len() < FEWEST_WORDS || share(function_words) >= ENGLISH_FUNCTION_SHARE || share(known) >= 0.7
}

/// False for symbol soup and for text whose letters were swapped for others or put backwards. Any real language passes.
pub fn is_language(text: &str) -> bool {
    let (mut shown, mut junk, mut symbols, mut letters) = (0.0, 0.0, 0.0, 0.0);
    for c in text.chars().filter(|c| !c.is_whitespace()) {
        shown += 1.0;
        if c.is_control() || matches!(c, '\u{fffd}' | '\u{e000}'..='\u{f8ff}') {
            junk += 1.0;
        } else if c.is_alphabetic() {
            letters += 1.0;
        } else if "!\"#$%&'*+<=>@\\^`{}~".contains(c) {
            symbols += 1.0;
        }
    }
    if shown < 4.0 * FEWEST_WORDS as f64 {
        return true;
    }
    if junk > 0.25 * shown || (symbols > 0.35 * shown && letters < 0.4 * shown) {
        return false;
    }
    // Not through `Words`, whose set-up and stemming would cost a reader's process a tenth of its time on a PDF.
    let words = text.split(|c| matches!(role(c), Role::Separator | Role::Apostrophe | Role::Ideograph));
    let latin: Vec<&str> =
        words.clone().filter(|word| word.len() >= 3 && word.bytes().all(|byte| byte.is_ascii_alphabetic())).collect();
    let latin_letters: usize = latin.iter().map(|word| word.len()).sum();
    if latin.len() < FEWEST_WORDS / 2 || (latin_letters as f64) < 0.6 * letters {
        return true;
    }
    let vowels = latin.iter().flat_map(|word| word.bytes()).filter(|b| b"aeiouAEIOU".contains(b)).count();
    let share =
        |is_kind: fn(&str) -> bool| latin.iter().filter(|word| is_kind(word)).count() as f64 / latin.len() as f64;
    let is_known = |word: &str| word.len() > 3 && Entry::find(&word.to_ascii_lowercase()).is_some();
    if share(|word| is_function_word(&word.chars().rev().collect::<String>().to_ascii_lowercase()))
        >= ENGLISH_FUNCTION_SHARE
    {
        return false;
    }
    (vowels as f64 >= FEWEST_VOWELS * latin_letters as f64 && share(is_unsayable) < 0.2)
        || share(is_known) >= 0.2
        || is_consonant_rich(&words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect::<Vec<_>>())
}

fn is_consonant_rich(words: &[String]) -> bool {
    CONSONANT_RICH.iter().any(|list| {
        let counts = list.split(' ').map(|common| (common, words.iter().filter(|word| *word == common).count()));
        let (all, kinds) = counts.fold((0, 0), |(all, kinds), (common, count)| {
            (all + count, kinds + usize::from(count > 0 && common.len() > 1))
        });
        kinds >= FEWEST_COMMON && all as f64 >= COMMON_SHARE * words.len() as f64
    })
}

/// No vowel, five consonants in a row, or a "q" without its "u".
fn is_unsayable(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let longest = word.split(['a', 'e', 'i', 'o', 'u', 'y']).map(str::len).max().unwrap_or(0);
    longest == word.len() || longest >= 5 || word.split('q').skip(1).any(|rest| !rest.starts_with('u'))
}

#[cfg(test)]
mod tests {
    use super::is_language;

    #[test]
    fn shifted_letters_are_not_language_and_other_languages_are() {
        let english = "The harbour authority dredged the northern channel twice during the winter, because silt from \
            the river had made the approach too shallow for loaded grain ships waiting outside the breakwater.";
        assert!(is_language(english));
        for shift in 1..26 {
            let shifted = |c: char| if c.is_ascii_lowercase() { ((c as u8 - 97 + shift) % 26 + 97) as char } else { c };
            assert!(!is_language(&english.chars().map(shifted).collect::<String>()), "shift {shift}");
        }
        for other in [
            "Die Hafenbehörde ließ die nördliche Fahrrinne im Winter zweimal ausbaggern, weil der Schlick aus dem \
             Fluss die Zufahrt für beladene Getreideschiffe vor der Mole zu flach gemacht hatte.",
            "Zarząd portu dwukrotnie pogłębiał zimą północny kanał, ponieważ muł z rzeki sprawił, że podejście stało \
             się zbyt płytkie dla statków ze zbożem czekających przed falochronem przez wiele tygodni.",
            "Управление порта дважды за зиму углубляло северный канал, потому что речной ил сделал подход слишком \
             мелким для гружёных судов, ожидавших за волноломом несколько недель подряд.",
        ] {
            assert!(is_language(other), "{other}");
        }
    }
}
