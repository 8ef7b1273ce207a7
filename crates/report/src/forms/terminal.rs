//! Lines of styled text, wrapped for a terminal. Every text passes through [`inert`].

use whyplan_model::{Part, Prose};
use whyplan_protocol::{Action, Sign, Tone};

use super::inert;

const WIDTH: usize = 110;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Bold,
    Dim,
    Code,
    Red,
    Yellow,
    Green,
    Cyan,
}

impl Style {
    pub fn of_action(action: Action) -> Style {
        match action {
            Action::Delete | Action::Replace | Action::Unrecognised => Style::Red,
            Action::Update | Action::Forget | Action::Invoke => Style::Yellow,
            Action::Create => Style::Green,
            Action::Read => Style::Cyan,
            Action::NoOp => Style::Dim,
        }
    }

    pub fn of_sign(sign: Sign) -> Style {
        match sign {
            Sign::Same => Style::Dim,
            Sign::Added => Style::Green,
            Sign::Removed => Style::Red,
            Sign::Changed => Style::Yellow,
        }
    }

    pub fn of_tone(tone: Tone) -> Style {
        match tone {
            Tone::Danger => Style::Red,
            Tone::Warning => Style::Yellow,
            Tone::Note => Style::Cyan,
        }
    }

    fn escape(self) -> &'static str {
        match self {
            Style::Plain => "",
            Style::Bold => "\x1b[1m",
            Style::Dim => "\x1b[2m",
            Style::Code => "\x1b[36m",
            Style::Red => "\x1b[1;31m",
            Style::Yellow => "\x1b[33m",
            Style::Green => "\x1b[32m",
            Style::Cyan => "\x1b[1;36m",
        }
    }
}

pub struct Terminal {
    pub text: String,
    is_coloured: bool,
    column: usize,
}

impl Terminal {
    pub fn new(is_coloured: bool) -> Terminal {
        Terminal { text: String::new(), is_coloured, column: 0 }
    }

    /// Ends the line before, if there is one.
    pub fn line(&mut self, margin: &str) -> &mut Terminal {
        if self.column > 0 {
            self.text.truncate(self.text.trim_end_matches(' ').len());
            self.text.push('\n');
            self.column = 0;
        }
        self.put(Style::Dim, margin)
    }

    /// Leaves one empty line.
    pub fn gap(&mut self) -> &mut Terminal {
        self.line("");
        if !(self.text.is_empty() || self.text.ends_with("\n\n")) {
            self.text.push('\n');
        }
        self
    }

    pub fn put(&mut self, style: Style, text: &str) -> &mut Terminal {
        let text = inert(text);
        // A CI runner takes a line that starts with `::` for a command.
        if text.trim_start().starts_with("::")
            && self.text.bytes().rfind(|&byte| byte != b' ').is_none_or(|last| last == b'\n')
        {
            self.text.push('\\');
        }
        let is_styled = self.is_coloured && style != Style::Plain && !text.trim().is_empty();
        self.text.extend(if is_styled { [style.escape(), &text, "\x1b[0m"] } else { ["", &text, ""] });
        self.column += text.chars().count();
        self
    }

    /// Goes on from where the line is, and starts further lines with `margin`. Code is never broken.
    pub fn flow(&mut self, margin: &str, style: Style, prose: &Prose) -> &mut Terminal {
        let mut words = vec![Vec::new()];
        for part in &prose.0 {
            match part {
                Part::Code(text) => push(&mut words, if style == Style::Plain { Style::Code } else { style }, text),
                Part::Words(text) => text.split_inclusive(' ').for_each(|word| push(&mut words, style, word)),
            }
        }
        for word in words {
            let length: usize = word.iter().map(|(_, text)| text.trim_end().chars().count()).sum();
            if self.column + length > WIDTH && self.column > margin.chars().count() + 8 {
                self.line(margin);
            }
            for (style, text) in word {
                self.put(style, text);
            }
        }
        self
    }
}

/// Adds to the last word, and ends it after a space.
fn push<'a>(words: &mut Vec<Vec<(Style, &'a str)>>, style: Style, text: &'a str) {
    if let Some(word) = words.last_mut() {
        word.push((style, text));
    }
    if text.ends_with(' ') {
        words.push(Vec::new());
    }
}
