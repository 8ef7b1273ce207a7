//! "Table": every change. Only the rows near the screen are asked for and drawn.

mod keys;

use web_sys::{Element, HtmlInputElement, HtmlSelectElement};
use whyplan_protocol::{
    Action, Column, Facet, Part, Prose, Question, ResourceId, Response, TablePage, TableQuery, TableRow, number,
};
use yew::prelude::*;

use self::keys::{scroll_to, use_row_cursor};
use super::icon::{self, icon};
use super::parts::{button, pill, prose, toggle, unanswered};
use crate::state::{Event as Choice, Subject};
use crate::viewer::{Answer, Viewer, use_answer, use_viewer};

/// As in table.css.
const ROW_HEIGHT: usize = 52;
/// The window moves by this many rows at a time.
const STRIDE: usize = 10;
const WINDOW: usize = 5 * STRIDE;

const COLUMNS: [(Column, &str); 5] = [
    (Column::Action, "Action"),
    (Column::Address, "Address"),
    (Column::Module, "Module"),
    (Column::Type, "Type"),
    (Column::Cause, "Cause"),
];

#[derive(PartialEq, Properties)]
pub struct TableProps {
    pub filters: TableQuery,
    pub selected: Option<ResourceId>,
}

#[derive(Clone)]
struct Editor {
    query: TableQuery,
    viewer: Viewer,
}

impl Editor {
    fn on<E: 'static>(&self, edit: impl Fn(&mut TableQuery, E) + 'static) -> Callback<E> {
        let editor = self.clone();
        Callback::from(move |event| {
            let mut query = editor.query.clone();
            edit(&mut query, event);
            editor.viewer.send(Choice::Filter(query));
        })
    }
}

#[component]
pub fn Table(TableProps { filters: query, selected }: &TableProps) -> Html {
    let (viewer, scroller, offset) = (use_viewer(), use_node_ref(), use_state_eq(|| 0));
    let cursor = use_row_cursor(&scroller);
    let (node, first) = (scroller.clone(), offset.setter());
    use_effect_with(query.clone(), move |_| {
        first.set(0);
        node.cast::<Element>().iter().for_each(|scroller| scroller.set_scroll_top(0));
    });
    let window = TableQuery { offset: *offset, limit: WINDOW, seek: *selected, ..query.clone() };
    let answer = use_answer(Some(Question::Table(window)));
    let page = if let Some(Response::Table(page)) = answer.as_ref().map(Answer::response) { Some(page) } else { None };
    let node = scroller.clone();
    use_effect_with(page.and_then(|page| page.found), move |found| found.iter().for_each(|&row| scroll_to(&node, row)));
    let Some(page) = page else { return unanswered(answer.as_ref()) };

    let onscroll = move |event: Event| {
        let top = event.target_unchecked_into::<Element>().scroll_top().max(0) as usize;
        offset.set((top / ROW_HEIGHT / STRIDE).saturating_sub(1) * STRIDE);
    };
    let extent = format!("height:{}px;padding-top:{}px", page.matching * ROW_HEIGHT, page.offset * ROW_HEIGHT);
    let stop = cursor.tab_stop(page.offset..page.offset + page.rows.len(), page.found);
    let rows = (page.offset..).zip(&page.rows).map(|(at, it)| row(&viewer, at, it, *selected, stop == Some(at)));
    let has_modules = query.module.is_some() || page.facets.modules.iter().any(|facet| !facet.value.is_empty());
    let editor = Editor { query: query.clone(), viewer: viewer.clone() };
    html! {
        <div class={classes!("table-view", (!has_modules).then_some("no-modules"))}>
            { filters(&editor, page) }
            <div
                ref={scroller}
                class="table"
                role="table"
                tabindex={if stop.is_some() { "-1" } else { "0" }}
                aria-label="Changes. Arrow keys move between rows, and up to the headings."
                aria-rowcount={(page.matching + 1).to_string()}
                onkeydown={cursor.on_key(page.matching)}
                {onscroll}
            >
                <div class="table-row head" role="row" aria-rowindex="1">
                    { for COLUMNS.map(|it| heading(&editor, it)) }
                </div>
                <div role="rowgroup" style={extent}>{ for rows }</div>
            </div>
        </div>
    }
}

fn filters(editor: &Editor, page: &TablePage) -> Html {
    let (query, facets) = (&editor.query, &page.facets);
    let action = |facet: &Facet<Action>| {
        let (action, is_on) = (facet.value, query.actions.contains(&facet.value));
        let flip = editor.on(
            move |query, _| if is_on { query.actions.retain(|&it| it != action) } else { query.actions.push(action) },
        );
        toggle("filter", pill(action, &format!("{} {}", number(facet.count), facet.label)), is_on, flip)
    };
    let oninput =
        editor.on(|query, event: InputEvent| query.text = event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <div class="filters">
            <input
                type="text"
                aria-label="Filter by address"
                placeholder="Filter by address"
                autocomplete="off"
                spellcheck="false"
                value={query.text.clone()}
                {oninput}
            />
            { choice(editor, "modules", &facets.modules, |query| &mut query.module) }
            { choice(editor, "types", &facets.types, |query| &mut query.type_name) }
            { choice(editor, "causes", &facets.causes, |query| &mut query.cause) }
            <span class="tally">{ for facets.actions.iter().map(action) }</span>
            <span class="muted" role="status">{ format!("{} of {}", number(page.matching), number(page.total)) }</span>
            if *query != query.unfiltered() {
                { button("button small", "Clear the filters", editor.on(|query, _| *query = query.unfiltered())) }
            }
        </div>
    }
}

fn choice<T: Clone + PartialEq + 'static>(
    editor: &Editor,
    plural: &str,
    facets: &[Facet<T>],
    field: fn(&mut TableQuery) -> &mut Option<T>,
) -> Html {
    let chosen = field(&mut editor.query.clone()).take();
    let values: Vec<T> = facets.iter().map(|facet| facet.value.clone()).collect();
    let onchange = editor.on(move |query, event: Event| {
        let position = event.target_unchecked_into::<HtmlSelectElement>().selected_index() - 1;
        *field(query) = usize::try_from(position).ok().and_then(|position| values.get(position)).cloned();
    });
    let option = |facet: &Facet<T>| {
        let selected = chosen.as_ref() == Some(&facet.value);
        // A new element each time it is chosen, since the attribute does not move an option that was ever picked.
        let key = format!("{selected} {}", facet.label);
        html! { <option {key} {selected}>{ format!("{} ({})", facet.label, number(facet.count)) }</option> }
    };
    let all = html! { <option key={chosen.is_none().to_string()} selected={chosen.is_none()}>{ format!("All {plural}") }</option> };
    html! {
        <select aria-label={format!("Filter {plural}")} {onchange}>
            { for [all].into_iter().chain(facets.iter().map(option)) }
        </select>
    }
}

fn heading(editor: &Editor, (column, title): (Column, &'static str)) -> Html {
    let sorted = (editor.query.sort == column).then_some(editor.query.descending);
    let sort = editor.on(move |query, _| (query.sort, query.descending) = (column, sorted == Some(false)));
    let arrow = sorted.map(|descending| icon(if descending { icon::DOWN } else { icon::UP }));
    html! {
        <div
            role="columnheader"
            aria-sort={sorted.map(|descending| if descending { "descending" } else { "ascending" })}
        >
            <button type="button" class="sort" tabindex="-1" onclick={sort}>{ title }{ arrow }</button>
        </div>
    }
}

fn row(viewer: &Viewer, position: usize, row: &TableRow, selected: Option<ResourceId>, is_stop: bool) -> Html {
    let (resource, subject) = (&row.resource, Subject::Resource(row.resource.id));
    let causes: Vec<String> = row.causes.iter().map(|cause| (cause + 1).to_string()).collect();
    html! {
        <div
            key={position}
            class={classes!("table-row", (selected == Some(resource.id)).then_some("selected"))}
            role="row"
            aria-rowindex={(position + 2).to_string()}
            onclick={viewer.on(Choice::Select(subject))}
        >
            <div role="cell">{ pill(resource.action, resource.action.name()) }</div>
            <div role="cell">
                <button type="button" class="address" tabindex={if is_stop { "0" } else { "-1" }} title={resource.address.clone()}>
                    <bdi>{ &resource.address }</bdi>
                </button>
                <p class="muted" title={row.why.to_string()}>{ why(row) }</p>
            </div>
            <div role="cell" title={row.module.clone()}>{ &row.module }</div>
            <div role="cell" title={row.type_name.clone()}>{ &row.type_name }</div>
            <div role="cell">{ causes.join(", ") }</div>
        </div>
    }
}

/// Under its address, a sentence need not begin with that address again.
fn why(row: &TableRow) -> Html {
    match row.why.0.split_first() {
        Some((Part::Code(first), rest)) if *first == row.resource.address => {
            html! { <>{ "It" }{ prose(&Prose(rest.to_vec())) }</> }
        }
        _ => prose(&row.why),
    }
}
