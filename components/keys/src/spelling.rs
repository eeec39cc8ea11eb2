//! How typed words are matched with known ones.

/// The candidate that `name` looks like a misspelling of: one within two edits, or within one if it is short.
pub fn misspelt<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let near = candidates.into_iter().filter(|known| known.len().abs_diff(name.len()) <= 4);
    let distances = near.map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known));
    distances.filter(|&(distance, known)| distance <= if known.len() < 6 { 1 } else { 2 }).min().map(|(_, known)| known)
}

/// The end of a message that names what was `meant`, if anything was.
pub fn did_you_mean(meant: Option<&str>) -> String {
    meant.map(|word| format!("; did you mean {word}?")).unwrap_or_default()
}

/// The end of a message, if one of the `words` may have been meant.
pub fn suggestion<'a>(text: &str, words: impl IntoIterator<Item = &'a str> + Clone) -> String {
    let (typed, is_word) = (letters(text), |word: &&str| word.len() > 1);
    let completed = Vec::from_iter(words.clone().into_iter().filter(|word| letters(word).starts_with(&typed)));
    let meant = if let ([only], 3..) = (&completed[..], typed.len()) { Some(*only) } else { misspelt(text, words) };
    did_you_mean(meant.filter(is_word))
}

/// A word without its letter case and what parts it, so that `No Leap`, `noleap` and `NO_LEAP` are the same.
pub fn letters(word: &str) -> String {
    let is_name = word.contains(char::is_alphabetic);
    word.chars().filter(|letter| !(is_name && matches!(letter, ' ' | '_' | '-'))).flat_map(char::to_lowercase).collect()
}
