//! "Table": every change. Only the rows near the screen are asked for and drawn.

use web_sys::{Element, HtmlInputElement, HtmlSelectElement};
use whyplan_protocol::{
    Action, Column, Facet, Part, Prose, Question, Response, TablePage, TableQuery, TableRow, number,
};
use yew::prelude::*;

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
    pub subject: Option<Subject>,
}

/// Changes the query, and goes back to its first row.
#[derive(Clone)]
struct Editor {
    query: UseStateHandle<TableQuery>,
    scroller: NodeRef,
}

impl Editor {
    fn on<E: 'static>(&self, edit: impl Fn(&mut TableQuery, E) + 'static) -> Callback<E> {
        let editor = self.clone();
        Callback::from(move |event| {
            let mut query = TableQuery { offset: 0, ..(*editor.query).clone() };
            edit(&mut query, event);
            editor.query.set(query);
            editor.scroller.cast::<Element>().iter().for_each(|scroller| scroller.set_scroll_top(0));
        })
    }
}

#[component]
pub fn Table(props: &TableProps) -> Html {
    let viewer = use_viewer();
    let cause = if let Some(Subject::Cause(id)) = props.subject { Some(id) } else { None };
    let query = use_state_eq(|| TableQuery { limit: WINDOW, cause, ..TableQuery::default() });
    let editor = Editor { query: query.clone(), scroller: use_node_ref() };
    let filter = editor.on(|query, cause| query.cause = Some(cause));
    use_effect_with(cause, move |cause| cause.iter().for_each(|&cause| filter.emit(cause)));
    let answer = use_answer(Some(Question::Table((*query).clone())));
    let Some(Response::Table(page)) = answer.as_ref().map(Answer::response) else {
        return unanswered(answer.as_ref());
    };
    let onscroll = move |event: Event| {
        let top = event.target_unchecked_into::<Element>().scroll_top().max(0) as usize;
        query.set(TableQuery { offset: (top / ROW_HEIGHT / STRIDE).saturating_sub(1) * STRIDE, ..(*query).clone() });
    };
    let extent = format!("height:{}px;padding-top:{}px", page.matching * ROW_HEIGHT, page.offset * ROW_HEIGHT);
    let rows = (page.offset..).zip(&page.rows).map(|(position, it)| row(&viewer, position, it, props.subject));
    let has_modules = page.facets.modules.iter().any(|facet| !facet.value.is_empty());
    html! {
        <div class={classes!("table-view", (!has_modules).then_some("no-modules"))}>
            { filters(&editor, page) }
            <div
                ref={&editor.scroller}
                class="table"
                role="table"
                aria-label="Changes"
                aria-rowcount={(page.matching + 1).to_string()}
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
        </div>
    }
}

fn choice<T: Clone + PartialEq + 'static>(
    editor: &Editor,
    plural: &str,
    facets: &[Facet<T>],
    field: fn(&mut TableQuery) -> &mut Option<T>,
) -> Html {
    let chosen = field(&mut (*editor.query).clone()).take();
    let values: Vec<T> = facets.iter().map(|facet| facet.value.clone()).collect();
    let onchange = editor.on(move |query, event: Event| {
        let position = event.target_unchecked_into::<HtmlSelectElement>().selected_index() - 1;
        *field(query) = usize::try_from(position).ok().and_then(|position| values.get(position)).cloned();
    });
    let option = |(position, facet): (usize, &Facet<T>)| {
        let selected = chosen.as_ref() == Some(&facet.value);
        // A new element each time it is chosen, since the attribute does not move an option that was ever picked.
        let key = 2 * position + usize::from(selected);
        html! { <option {key} {selected}>{ format!("{} ({})", facet.label, number(facet.count)) }</option> }
    };
    html! {
        <select aria-label={format!("Filter {plural}")} {onchange}>
            <option selected={chosen.is_none()}>{ format!("All {plural}") }</option>
            { for facets.iter().enumerate().map(option) }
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
            { button("sort", html! { <>{ title }{ arrow }</> }, sort) }
        </div>
    }
}

fn row(viewer: &Viewer, position: usize, row: &TableRow, selected: Option<Subject>) -> Html {
    let (resource, subject) = (&row.resource, Subject::Resource(row.resource.id));
    let causes: Vec<String> = row.causes.iter().map(|cause| (cause + 1).to_string()).collect();
    html! {
        <div
            key={position}
            class={classes!("table-row", (selected == Some(subject)).then_some("selected"))}
            role="row"
            aria-rowindex={(position + 2).to_string()}
            onclick={viewer.on(Choice::Select(subject))}
        >
            <div role="cell">{ pill(resource.action, resource.action.name()) }</div>
            <div role="cell">
                <button type="button" class="address" title={resource.address.clone()}>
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
