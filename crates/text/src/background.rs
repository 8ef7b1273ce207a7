//! Finds where somebody says what they did before the plan: an upgrade of a provider, or an import.

use whyplan_model::Background;

use crate::recurrence::{is_any, words};

/// An issue's template asks people to upgrade, and a reply may suggest an import.
const ADVICE: &[&str] = &["please", "if", "try", "should", "could", "can", "recommend*", "needs", "not", "never"];

pub fn note(line: &str, background: &mut Background) {
    for sentence in line.split_inclusive(". ") {
        let words = words(sentence);
        // What is said after the deed, as in "after the upgrade it does not plan", takes nothing from it.
        let says = |deeds| words.iter().take_while(|word| !is_any(word, ADVICE)).any(|word| is_any(word, deeds));
        let (of_provider, versions) = (words.iter().any(|word| word.starts_with("provider")), versions(sentence));
        background.upgraded_provider |= says(&["upgrad*", "bump*"]) && (of_provider || versions > 0)
            || says(&["updat*", "moved", "moving", "switch*", "went", "going", "since", "migrat*"])
                && (versions > 1 || of_provider && versions > 0);
        background.creates_first |= sentence.contains("create_before_destroy")
            && !words.iter().take_while(|word| !word.starts_with("create")).any(|word| is_any(word, ADVICE));
        background.imported |= says(&["imported", "importing"])
            || says(&["import"]) && says(&["after", "ran", "successful", "successfully", "terraform", "tofu"]);
    }
}

/// How many words are like `v4.2` or `5.x`.
fn versions(sentence: &str) -> usize {
    let is_version = |word: &&str| {
        let word = word.trim_matches(|each: char| !each.is_alphanumeric()).trim_start_matches('v');
        let is_part = |part: &str| part == "x" || part.parse::<u32>().is_ok();
        (2..=3).contains(&word.split('.').count()) && word.split('.').all(is_part)
    };
    sentence.split_whitespace().filter(is_version).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deed_is_told_from_advice() {
        let said = |line| {
            let mut background = Background::default();
            note(line, &mut background);
            (background.upgraded_provider, background.imported)
        };
        assert_eq!(said("After upgrading the provider it does not plan cleanly."), (true, false));
        assert_eq!(said("We went from 3.117.0 to v4.1."), (true, false));
        assert_eq!(said("Please upgrade the provider first. I updated the subnet to 10.0.1.0."), (false, false));
        assert_eq!(said("I imported the zone yesterday."), (false, true));
        assert_eq!(said("You could run terraform import."), (false, false));
    }
}
