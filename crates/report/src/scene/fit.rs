//! Cuts the texts of cards to their widths, and keeps what tells two names apart.

use rustc_hash::FxHashMap;
use whyplan_model::{Part, Prose};
use whyplan_protocol::{CAPTION_HEIGHT, Card, LINE_HEIGHT, Look, Tally};

use crate::inert;
use crate::names::{number, shortened};

/// Generous averages, in pixels to a character.
pub const SMALL: f32 = 6.2;
const BOLD: f32 = 8.0;
const CODE: f32 = 7.0;
const WORDS: f32 = 6.8;

/// What the symbol and the padding take of a header, and what a button takes.
const HEADER_MARGIN: f32 = 60.0;
const HANDLE: f32 = 22.0;
const PADDING: f32 = 22.0;
pub const MOST_LINES: usize = 4;

/// Cuts texts that are shown together. Each comes with the characters that it has room for.
pub fn cut_apart(texts: &mut [(&mut String, usize)]) {
    let wholes: Vec<String> = texts.iter().map(|(text, _)| inert(text).into()).collect();
    let mut alike: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    let narrowest = texts.iter().map(|&(_, room)| room).min().unwrap_or(0);
    for (position, (text, room)) in texts.iter_mut().enumerate() {
        **text = shortened(&wholes[position], *room).into_owned();
        if **text != wholes[position] {
            alike.entry(shortened(&wholes[position], narrowest).into_owned()).or_default().push(position);
        }
    }
    for positions in alike.values() {
        let first = &wholes[positions[0]];
        let shared = |other: &String| first.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        let others = positions.iter().map(|&at| &wholes[at]).filter(|&other| other != first);
        let Some(shared) = others.map(shared).min() else { continue };
        for &position in positions {
            *texts[position].0 = around(&wholes[position], shared, texts[position].1);
        }
    }
}

/// Keeps the start, and the text from the word that holds the character at `position`.
fn around(text: &str, position: usize, room: usize) -> String {
    let all: Vec<char> = text.chars().collect();
    let before = all[..position.min(all.len())].iter().rev().take(room / 4).take_while(|each| each.is_alphanumeric());
    let start = position.min(all.len()) - before.count();
    let head = (room / 4).max(room.saturating_sub(all.len() - start + 1));
    if start <= head + 1 {
        return at_end(text, room);
    }
    let (head_text, rest) = (String::from_iter(&all[..head]), String::from_iter(&all[start..]));
    format!("{head_text}…{}", at_end(&rest, room.saturating_sub(head + 1)))
}

fn at_end(text: &str, room: usize) -> String {
    match text.chars().nth(room) {
        None => text.into(),
        Some(_) => text.chars().take(room.saturating_sub(1)).chain(['…']).collect(),
    }
}

pub fn characters(width: f32, each: f32) -> usize {
    (width / each).max(0.0) as usize
}

/// `tallies` has one for each card.
pub fn cut_cards(cards: &mut [Card], tallies: &[Tally]) {
    let (mut titles, mut captions) = (Vec::new(), Vec::new());
    for (card, tally) in cards.iter_mut().zip(tallies) {
        let handles = [card.fold, card.unfold].iter().flatten().count() as f32 * HANDLE;
        let (header, inside) = (card.rect.width - HEADER_MARGIN, card.rect.width - PADDING);
        match card.look {
            Look::Instances => captions.push((&mut card.caption, characters(header, SMALL))),
            Look::Group => {
                let counts = |word: fn(whyplan_protocol::Action) -> &'static str| -> Vec<_> {
                    tally
                        .iter()
                        .map(|&(action, count)| (action, format!("{} {}", number(count), word(action))))
                        .collect()
                };
                let width = |counts: &[(_, String)]| counts.iter().map(|(_, text)| pill_width(text) + 4.0).sum::<f32>();
                let long = Some(counts(|it| it.name())).filter(|it| width(it) <= header - handles);
                card.counts = long.unwrap_or_else(|| counts(|it| it.symbol()));
                let room = characters(header - handles - width(&card.counts), SMALL);
                card.caption = if room < 8 { String::new() } else { at_end(&inert(&card.caption), room) };
                let taken = card.title.chars().count() as f32 * BOLD + 8.0;
                card.detail = cut_detail(&card.detail, characters(header - handles - taken, SMALL));
            }
            Look::Edit => {
                let taken = card.caption.chars().count() as f32 * SMALL + 12.0;
                card.detail = cut_detail(&card.detail, characters(inside - handles - taken, SMALL));
            }
        }
        titles.push((&mut card.title, characters(header - handles, BOLD)));
        let mut names = Vec::new();
        for row in &mut card.rows {
            let room = characters(inside - note_width(&row.note), CODE);
            let spare = room.saturating_sub(row.name.chars().count() + 1);
            row.source = if spare < 6.min(row.source.chars().count()) {
                String::new()
            } else {
                at_end(&inert(&row.source), spare)
            };
            names.push((&mut row.name, room));
        }
        cut_apart(&mut names);
    }
    cut_apart(&mut titles);
    cut_apart(&mut captions);
}

fn note_width(note: &str) -> f32 {
    note.len() as f32 * CODE + 14.0
}

/// The width at which neither the title of a card nor a row is cut.
pub fn wanted_width(card: &Card) -> f32 {
    let rows = card.rows.iter().map(|row| PADDING + row.name.chars().count() as f32 * CODE + note_width(&row.note));
    let caption =
        (card.look == Look::Instances).then(|| HEADER_MARGIN + (card.caption.chars().count() + 1) as f32 * SMALL);
    rows.chain(caption).fold(HEADER_MARGIN + HANDLE + card.title.chars().count() as f32 * BOLD, f32::max).ceil()
}

pub fn pill_width(text: &str) -> f32 {
    (text.chars().count() as f32 * SMALL + 12.0).round()
}

/// A file's name and a module's version come last, so it is the folders and owners that go.
pub fn cut_detail(text: &str, room: usize) -> String {
    let text = inert(text);
    // A registry's address ends with the provider, which says nothing alone.
    let is_telling = |at: &usize| !text.contains(' ') || text[*at..].contains('/') || text.matches('/').count() < 2;
    let mut ends =
        [0].into_iter().chain(text.match_indices('/').map(|(at, _)| at + 1).filter(is_telling)).map(|at| &text[at..]);
    let fitting = ends.clone().find(|end| end.chars().count() <= room).map(str::to_owned);
    let mut last = || ends.next_back().filter(|_| room >= 12).map(|last| shortened(last, room).into_owned());
    fitting.or_else(&mut last).unwrap_or_default()
}

/// Breaks the text of an edit into lines, and gives its card their height. `name: old → new` breaks after the colon.
pub fn wrap_edit(card: &mut Card, most_lines: usize) {
    let width = card.rect.width - PADDING;
    let (mut lines, mut used) = (vec![Prose::default()], 0.0);
    for (position, part) in card.text.iter().flat_map(|text| &text.0).enumerate() {
        let (text, is_code) = match part {
            Part::Words(words) => (inert(words), false),
            Part::Code(code) => (inert(code), true),
        };
        let each = if is_code { CODE + 0.2 } else { WORDS };
        let is_whole = is_code && text.chars().count() <= characters(width, each);
        for word in text.split_inclusive(|it| !is_whole && (it == ' ' || (is_code && it == '.'))) {
            let word = shortened(word, characters(width, each)).into_owned();
            let is_stop = !is_code && word.starts_with([':', ',']);
            if used > 0.0 && !is_stop && used + word.trim_end().chars().count() as f32 * each > width {
                lines.push(Prose::default());
                used = 0.0;
            }
            used += word.chars().count() as f32 * each;
            if position == 1 && word == ": " {
                used = width;
            } else if let Some(line) = lines.last_mut() {
                line.push(Prose(vec![if is_code { Part::Code(word) } else { Part::Words(word) }]));
            }
        }
    }
    if lines.len() > most_lines {
        lines.truncate(most_lines);
        lines[most_lines - 1].push("…");
    }
    card.rect.height = CAPTION_HEIGHT + lines.len() as f32 * LINE_HEIGHT + 9.0;
    card.text = lines;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut<const N: usize>(texts: [&str; N], room: usize) -> [String; N] {
        let mut texts = texts.map(String::from);
        cut_apart(&mut texts.iter_mut().map(|text| (text, room)).collect::<Vec<_>>());
        texts
    }

    #[test]
    fn names_that_differ_in_the_middle_keep_their_middle() {
        let names = [r#"rule["payments-prod-blue-ingress-https"]"#, r#"rule["payments-prod-green-ingress-https"]"#];
        assert_eq!(cut(names, 22), ["rule[…blue-ingress-ht…", "rule[…green-ingress-h…"]);
    }

    #[test]
    fn other_names_keep_both_ends() {
        assert_eq!(cut(["private_database_subnets[12]", "short"], 15), ["private…ets[12]", "short"]);
    }

    #[test]
    fn a_place_loses_its_folders_first() {
        assert_eq!(
            [24, 16, 5].map(|room| cut_detail("envs/prod/network.tf:12", room)),
            ["envs/prod/network.tf:12", "network.tf:12", ""]
        );
    }
}
