//! Compares masked texts line by line, and changed lines word by word.

use whyplan_model::counted;
use whyplan_model::diff::{RunKind, runs};
use whyplan_protocol::{Piece, Sign, TextLine};

use super::Extent;

const CONTEXT: usize = 2;
const MOST_LINES: usize = 200;
/// Lines shown of one stretch that is added, removed or wholly unchanged.
const LONGEST_STRETCH: usize = 40;
const LONGEST_PIECE: usize = 240;
/// Characters kept of the unchanged part of a changed line.
const LONGEST_CONTEXT: usize = 80;
/// A line with more differences, or more bytes between its first and last, is marked from first to last.
const MOST_PIECES: usize = 24;
const LONGEST_BY_WORDS: usize = 20_000;

pub fn lines(before: &str, after: &str, extent: &Extent) -> Vec<TextLine> {
    let (old, new) = (split(before), split(after));
    let mut lines = Vec::new();
    if old == new {
        stretch(&mut lines, Sign::Same, &old, Vec::new(), extent);
        return lines;
    }
    let runs = runs(&old, &new);
    for (position, run) in runs.iter().enumerate() {
        let (old, new) = (&old[run.before.clone()], &new[run.after.clone()]);
        if lines.len() >= extent.most(MOST_LINES) || (run.kind == RunKind::Unsearched && !extent.is_whole) {
            extent.note_cut();
            lines.push(remark("more lines, some of which differ"));
            break;
        } else if run.kind == RunKind::Same {
            context(&mut lines, old, position > 0, position + 1 < runs.len(), extent);
        } else {
            let (old_words, new_words) =
                old.iter().zip(new).take(extent.most(LONGEST_STRETCH)).map(|(a, b)| words(a, b, extent)).unzip();
            stretch(&mut lines, Sign::Removed, old, old_words, extent);
            stretch(&mut lines, Sign::Added, new, new_words, extent);
        }
    }
    lines
}

/// Each line keeps its line feed, so that a missing last one is a difference.
fn split(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn context(lines: &mut Vec<TextLine>, same: &[&str], has_before: bool, has_after: bool, extent: &Extent) {
    // Context must not use up the lines of what differs after it.
    let context = (extent.most(CONTEXT) / 16).max(CONTEXT);
    let (head, tail) = (context * usize::from(has_before), context * usize::from(has_after));
    if same.len() <= head + tail + 1 {
        return stretch(lines, Sign::Same, same, Vec::new(), extent);
    }
    stretch(lines, Sign::Same, &same[..head], Vec::new(), extent);
    extent.note_cut();
    lines.push(remark(&counted(same.len() - head - tail, "unchanged line")));
    stretch(lines, Sign::Same, &same[same.len() - tail..], Vec::new(), extent);
}

/// `compared` holds the first lines, already in pieces.
fn stretch(lines: &mut Vec<TextLine>, sign: Sign, all: &[&str], compared: Vec<Vec<Piece>>, extent: &Extent) {
    let most = extent.most(LONGEST_STRETCH);
    let rest = all.iter().take(most).skip(compared.len());
    let rest = rest.map(|line| vec![piece(line.trim_end_matches(['\r', '\n']), false, LONGEST_PIECE, extent)]);
    lines.extend(compared.into_iter().chain(rest).map(|pieces| TextLine { sign, pieces }));
    if all.len() > most {
        extent.note_cut();
        lines.push(TextLine { sign, ..remark(&counted(all.len() - most, "more line")) });
    }
}

fn remark(text: &str) -> TextLine {
    TextLine { sign: Sign::Same, pieces: vec![Piece { text: format!("… {text}"), marked: false }] }
}

fn piece(text: &str, marked: bool, most: usize, extent: &Extent) -> Piece {
    let text = extent.shortened(text, most);
    let shown = match marked {
        true => text.replace('\r', "␍").replace('\n', "␊"),
        false => text.trim_end_matches(['\r', '\n']).to_owned(),
    };
    Piece { text: shown, marked }
}

/// Both lines, with what differs marked.
fn words(old: &str, new: &str, extent: &Extent) -> (Vec<Piece>, Vec<Piece>) {
    let (start, end) = common_ends(old, new);
    let (old_middle, new_middle) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let mut parts = vec![(true, old_middle.to_owned(), new_middle.to_owned())];
    if old_middle.len().max(new_middle.len()) <= LONGEST_BY_WORDS {
        let (old_words, new_words) = (tokens(old_middle), tokens(new_middle));
        let runs = runs(&old_words, &new_words);
        if runs.len() <= MOST_PIECES {
            let differs = |kind| kind != RunKind::Same;
            parts = runs
                .into_iter()
                .map(|run| (differs(run.kind), old_words[run.before].concat(), new_words[run.after].concat()))
                .collect();
        }
    }
    let side = |pick: fn(&(bool, String, String)) -> &String| {
        let middle = parts.iter().map(|part| (part.0, pick(part).as_str()));
        let all = [(false, &old[..start])].into_iter().chain(middle).chain([(false, &old[old.len() - end..])]);
        let pieces =
            all.map(|(marked, text)| piece(text, marked, if marked { LONGEST_PIECE } else { LONGEST_CONTEXT }, extent));
        pieces.filter(|piece| !piece.text.is_empty()).collect()
    };
    (side(|part| &part.1), side(|part| &part.2))
}

/// The bytes that both share at the start and at the end, without half of a short word.
fn common_ends(old: &str, new: &str) -> (usize, usize) {
    const LONGEST_WORD: usize = 24;
    let bytes = |characters: &mut dyn Iterator<Item = char>| characters.map(char::len_utf8).sum::<usize>();
    let half_word = |characters: &mut dyn Iterator<Item = char>| {
        bytes(&mut characters.take(LONGEST_WORD).take_while(|each| each.is_alphanumeric()))
    };
    let start = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count());
    let start = start - half_word(&mut old[..start].chars().rev());
    let shared = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
    let end = old.len() - old.ceil_char_boundary(old.len() - shared);
    (start, end - half_word(&mut old[old.len() - end..].chars()))
}

/// Words, and each other character alone.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|each: char| !each.is_alphanumeric()).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        rest = after;
    }
    tokens
}
