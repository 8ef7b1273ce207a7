//! Chooses how to draw a view: the most telling way that fits the room whole.
//!
//! The choice is made with nothing unfolded, so that unfolding never rearranges the rest.

use whyplan_findings::Severity;
use whyplan_layout::Spacing;
use whyplan_model::InstanceId;
use whyplan_protocol::{FoldKey, HEADER_HEIGHT, Look, Room, SceneSpec};
use whyplan_sort::Sort;

use super::cards::Rows;
use super::fold::{Folder, Holding, Opened};
use super::groups::{Grouping, Own};
use super::shown::Shown;
use super::{Drawing, Sketch};
use crate::Explained;
use crate::names::{self, Pattern};

/// More cards than this are no small plan, however large the screen.
const MOST_IN_LAYERS: usize = 24;
/// The least that a card takes in a cascade, and about what an edit takes.
const LINE: f32 = HEADER_HEIGHT + 11.0;
const EDIT: f32 = 100.0;
/// In less room a scene would say too little: it is better panned.
const NARROWEST: u16 = 300;
const LOWEST_PLAN: u16 = 440;
const LOWEST_PATH: u16 = 260;
/// Of the way to the worst effect, the last so many changes are shown.
const MOST_STEPS: usize = 6;
/// Modules that are tried for whether they fit when open.
const MOST_OPENED: usize = 6;

#[derive(Clone)]
enum Form {
    /// From left to right, with an edge from attribute to attribute.
    Layers,
    /// A cascade with a card for each story. Of a long path, only so many at its ends.
    Stories {
        is_framed: bool,
        ends: Option<usize>,
    },
    Groups(Grouping, Vec<FoldKey>),
    /// The same from left to right, which has room for more of them if few need each other.
    GroupsInLayers(Grouping),
    /// The way to the worst effect, and the rest folded round it.
    Story(Grouping, Vec<InstanceId>),
    /// With so many cards on each side at most.
    Neighbours {
        most: usize,
        in_layers: bool,
    },
}

#[derive(Clone)]
struct Arrangement {
    form: Form,
    rows: Rows,
    most_edits: usize,
}

pub fn draw(it: Explained, shown: &Shown, spec: SceneSpec) -> Drawing {
    let least_height = if shown.end.is_some() || shown.neighbours.is_some() { LOWEST_PATH } else { LOWEST_PLAN };
    let room = Room { width: spec.room.width.max(NARROWEST), height: spec.room.height.max(least_height) };
    let artist = Artist { it, shown, room };
    let folded = SceneSpec { toggled: Vec::new(), show: None, ..spec.clone() };
    let (arrangement, spacing, drawing) = artist.choose(&folded);
    if spec == folded {
        return drawing;
    }
    // The widths stay, so that little moves, unless what was opened would then leave the room.
    let unfolded = artist.draw(&arrangement, spec.clone(), spacing).1;
    let is_too_wide = spacing.is_some() && unfolded.scene.width > f32::from(room.width);
    if is_too_wide { artist.draw(&arrangement, spec, None).1 } else { unfolded }
}

struct Artist<'a> {
    it: Explained<'a>,
    shown: &'a Shown,
    room: Room,
}

impl<'a> Artist<'a> {
    fn choose(&self, spec: &SceneSpec) -> (Arrangement, Option<Spacing>, Drawing) {
        let attempt = |arrangement: Arrangement| {
            let (spacing, drawing) = self.draw(&arrangement, spec.clone(), None);
            (arrangement, spacing, drawing)
        };
        let lines = (f32::from(self.room.height) / LINE) as usize;
        let stories = Folder::new(self.it, self.shown, spec.clone()).by_story(&self.shown.changes).len();
        let (candidates, tightest) = match self.shown {
            Shown { neighbours: Some(_), .. } => for_neighbours(lines),
            Shown { end: Some(_), .. } => self.for_path(stories, lines),
            _ => self.for_plan(stories, lines),
        };
        let mut best =
            candidates.into_iter().map(attempt).find(|it| self.fits(&it.2)).unwrap_or_else(|| attempt(tightest));

        let story = self.story();
        let has_card = |drawing: &Drawing, id: &InstanceId| {
            drawing.card_of[id.index()].is_some_and(|card| drawing.scene.cards[card as usize].look == Look::Instances)
        };
        if !story.iter().all(|id| has_card(&best.2, id)) {
            let told = |(steps, most, most_edits): (usize, usize, usize)| {
                let form = Form::Story(
                    Grouping { own: Own::ByStory, most },
                    story[story.len().saturating_sub(steps)..].to_vec(),
                );
                Arrangement { form, rows: Rows::ONE, most_edits }
            };
            let shows_worst = story.last().is_some_and(|id| has_card(&best.2, id));
            let ways = [
                (MOST_STEPS, 7, 4),
                (MOST_STEPS, 4, 4),
                (MOST_STEPS, 1, 4),
                (3, 1, 3),
                (2, 1, 2),
                (1, 3, 2),
                (1, 1, 2),
            ];
            let ways = ways.into_iter().filter(|&(steps, ..)| steps == MOST_STEPS || !shows_worst);
            best = ways.map(told).map(attempt).find(|it| self.fits(&it.2)).unwrap_or(best);
        }

        // Room that is left goes to the modules that destroy most.
        let mut groups: Vec<_> =
            best.2.scene.cards.iter().zip(&best.2.held).filter(|(it, _)| it.look == Look::Group).collect();
        groups.order_by_key(|(card, _)| (card.action, std::cmp::Reverse(card.count)));
        let groups = groups.into_iter().filter(|(_, held)| matches!(held.holding, Holding::Module(_)));
        let keys: Vec<_> = groups.map(|(card, _)| card.key).take(MOST_OPENED).collect();
        for key in keys {
            let mut wider = best.0.clone();
            if let Form::Groups(_, opened) = &mut wider.form
                && best.2.scene.height + LINE <= f32::from(self.room.height)
            {
                opened.push(key);
                best = Some(attempt(wider)).filter(|it| self.fits(&it.2)).unwrap_or(best);
            }
        }
        best
    }

    /// The changes that lead to what the worst finding is about, which comes last.
    fn story(&self) -> Vec<InstanceId> {
        let (it, shown) = (self.it, self.shown);
        let worst = it
            .findings()
            .find(|(_, finding)| finding.severity < Severity::Note)
            .and_then(|(_, it)| it.subjects.first());
        let mut next = worst.copied().filter(|id| !shown.is_map && shown.end.is_none() && shown.changes.contains(id));
        let mut story = Vec::new();
        while let Some(id) = next.filter(|id| story.len() < MOST_STEPS && !story.contains(id)) {
            story.insert(0, id);
            let incoming = it.explanation.story(id).incoming.iter().filter(|&&edge| shown.edges[edge]);
            let causal = incoming.map(|&edge| &it.explanation.edges[edge]).filter(|edge| edge.causal);
            let is_own = it.explanation.story(id).edits.iter().any(|edit| edit.forces);
            next = causal.min_by_key(|edge| names::edge_kind(edge.kind)).map(|edge| edge.from).filter(|_| !is_own);
        }
        story
    }

    fn fits(&self, drawing: &Drawing) -> bool {
        drawing.scene.width <= f32::from(self.room.width) && drawing.scene.height <= f32::from(self.room.height)
    }

    /// The most telling first, and what to draw if none fits.
    fn for_plan(&self, stories: usize, lines: usize) -> (Vec<Arrangement>, Arrangement) {
        let most_edits = ((f32::from(self.room.height) / EDIT) as usize).max(2);
        let groups = |own, most, rows, most_edits| Arrangement {
            form: Form::Groups(Grouping { own, most }, Vec::new()),
            rows,
            most_edits,
        };
        let mut all = self.story_by_story(stories, lines, most_edits);
        let mut calls =
            self.shown.changes.iter().filter_map(|&id| Some(&self.it.plan[id].address.module().first()?.name));
        let has_modules = calls.next().is_some_and(|first| calls.any(|other| other != first));
        let cards = |own| {
            self.fold(&groups(own, usize::MAX, Rows::ONE, 1), SceneSpec::default())
                .cards
                .len()
                .saturating_sub(usize::from(!self.shown.is_map))
        };
        let mut ways = vec![Own::ByStory, Own::ByType, Own::ByArea, Own::Together];
        ways.retain(|&own| (has_modules || own != Own::Together) && (self.shown.is_map || own != Own::ByArea));
        let counts: Vec<_> = ways.iter().map(|&own| (own, cards(own))).collect();
        if self.shown.is_map {
            let forms = counts.into_iter().flat_map(|(own, count)| {
                let grouping = Grouping { own, most: usize::MAX };
                let cascade = (count <= lines).then_some(Form::Groups(grouping, Vec::new()));
                cascade.into_iter().chain((count <= MOST_IN_LAYERS).then_some(Form::GroupsInLayers(grouping)))
            });
            all.extend(forms.map(|form| Arrangement { form, rows: Rows::ONE, most_edits }));
            all.extend((3..=lines.min(MOST_IN_LAYERS)).rev().map(|most| groups(Own::ByArea, most, Rows::ONE, 1)));
            return (all, groups(Own::ByArea, 3, Rows::ONE, 1));
        }
        ways = counts.into_iter().filter(|&(_, count)| count <= lines).map(|(own, _)| own).collect();
        // Where there is no column for the edits, each of them takes the place of a change.
        for (rows, most_edits) in [(Rows::OWN_END, most_edits), (Rows::ONE, most_edits), (Rows::ONE, 2)] {
            all.extend(ways.iter().map(|&own| groups(own, usize::MAX, rows, most_edits)));
        }
        for most in (3..=lines.min(MOST_IN_LAYERS)).rev() {
            all.extend([most_edits.min(most), 2].map(|most_edits| groups(Own::ByType, most, Rows::ONE, most_edits)));
        }
        (all, groups(Own::ByType, 3, Rows::ONE, 1))
    }

    fn for_path(&self, stories: usize, lines: usize) -> (Vec<Arrangement>, Arrangement) {
        let terse = |ends, most_edits| Arrangement {
            form: Form::Stories { is_framed: false, ends },
            rows: Rows::ONE,
            most_edits,
        };
        let mut all = self.story_by_story(stories, lines, 4);
        all.extend((stories <= lines).then(|| [terse(None, 4), terse(None, 1)]).into_iter().flatten());
        all.extend((2..stories.saturating_sub(1).min(lines)).rev().map(|ends| terse(Some(ends), 2)));
        (all, terse(Some(2).filter(|_| stories > 3), 1))
    }

    fn story_by_story(&self, stories: usize, lines: usize, most_edits: usize) -> Vec<Arrangement> {
        let layers = Arrangement { form: Form::Layers, rows: Rows::BOTH_ENDS, most_edits };
        let cascade =
            |is_framed| Arrangement { form: Form::Stories { is_framed, ends: None }, rows: Rows::OWN_END, most_edits };
        let cascades = (stories <= lines).then(|| [cascade(true), cascade(false)]);
        (stories <= MOST_IN_LAYERS).then_some(layers).into_iter().chain(cascades.into_iter().flatten()).collect()
    }

    /// A cascade keeps the spacing that it is given, or else finds one.
    fn draw(&self, arrangement: &Arrangement, spec: SceneSpec, spacing: Option<Spacing>) -> (Option<Spacing>, Drawing) {
        let sketch = Sketch::new(self.fold(arrangement, spec), arrangement.rows);
        if matches!(arrangement.form, Form::Layers | Form::GroupsInLayers(_) | Form::Neighbours { in_layers: true, .. })
        {
            return (None, sketch.in_layers());
        }
        let (spacing, drawing) = sketch.in_cascade(spacing, self.room.width.into());
        (Some(spacing), drawing)
    }

    fn fold(&self, arrangement: &Arrangement, spec: SceneSpec) -> Folder<'a> {
        let mut folder = Folder::new(self.it, self.shown, spec);
        // A path is one band, whatever its causes.
        let band = |id| {
            self.it
                .stories()
                .group_of(id)
                .filter(|_| self.shown.end.is_none() && !self.shown.is_map)
                .map_or(0, |it| it.band + 1)
        };
        if !self.shown.is_map {
            folder.add_edits(arrangement.most_edits);
        }
        match &arrangement.form {
            Form::Groups(grouping, opened) => folder.add_groups(*grouping, opened),
            Form::GroupsInLayers(grouping) => folder.add_groups(*grouping, &[]),
            Form::Story(grouping, story) => {
                folder.story.clone_from(story);
                folder.add_groups(*grouping, &[]);
            }
            &Form::Neighbours { most, .. } => {
                if let Some(around) = &self.shown.neighbours {
                    [&around.needs[..], &[around.centre], &around.needed_by]
                        .into_iter()
                        .for_each(|side| folder.add_all(side, most));
                }
            }
            &Form::Stories { ends: Some(ends), .. } => {
                let mut parts = folder.by_story(&self.shown.changes);
                let middle = ends / 2..parts.len() - ends.div_ceil(2);
                let joined = parts[middle.clone()].concat();
                parts.splice(middle, [joined]);
                parts.into_iter().for_each(|part| folder.add_part(part, 0));
            }
            Form::Layers | Form::Stories { .. } => {
                for part in folder.in_order(folder.by_story(&self.shown.changes)) {
                    let band = band(part[0]);
                    folder.add_part(part, band);
                }
            }
        }
        if let Form::Stories { is_framed: true, .. } = arrangement.form {
            folder.frame_runs();
        }
        folder.add_quiet(folder.cards.iter().map(|card| card.band + 1).max().unwrap_or(0));
        folder
    }
}

fn for_neighbours(lines: usize) -> (Vec<Arrangement>, Arrangement) {
    let form =
        |most, in_layers| Arrangement { form: Form::Neighbours { most, in_layers }, rows: Rows::ONE, most_edits: 1 };
    let lines = lines.min(MOST_IN_LAYERS);
    let in_layers = [lines, lines / 2].map(|most| form(most, true));
    (in_layers.into_iter().chain((2..lines).rev().map(|most| form(most, false))).collect(), form(1, false))
}

impl Folder<'_> {
    /// Puts a frame around each run of cards from one module.
    fn frame_runs(&mut self) {
        for (position, card) in self.cards.iter_mut().enumerate() {
            let modules = Pattern::of(self.it.plan, &card.members).modules;
            match self.frames.last_mut() {
                _ if modules.is_empty() => continue,
                Some(last) if last.cards.end == position && last.modules == modules => last.cards.end += 1,
                _ => self.frames.push(Opened { parent: None, fold: None, modules, cards: position..position + 1 }),
            }
            card.frame = Some(self.frames.len() - 1);
        }
    }
}
