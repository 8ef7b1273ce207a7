//! The keyboard in the table. One row is a tab stop; the arrow keys move it, and reach the headings above.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::ROW_HEIGHT;

/// As in table.css.
const HEAD_HEIGHT: usize = 36;
const PAGE: usize = 10;

#[derive(Clone)]
pub struct RowCursor {
    row: UseStateHandle<Option<usize>>,
    /// The row may not be drawn yet, so it takes the focus after a later render.
    wants_focus: Rc<Cell<bool>>,
    table: NodeRef,
}

#[hook]
pub fn use_row_cursor(table: &NodeRef) -> RowCursor {
    let cursor =
        RowCursor { row: use_state(|| None), wants_focus: use_memo((), |()| Cell::new(false)), table: table.clone() };
    let rendered = cursor.clone();
    use_effect(move || {
        let selector = rendered.row.map(|row| format!("[aria-rowindex='{}'] .address", row + 2));
        if rendered.wants_focus.get() && selector.and_then(|it| focus(&rendered.table.cast()?, &it)).is_some() {
            rendered.wants_focus.set(false);
        }
    });
    cursor
}

impl RowCursor {
    /// One of the rows that are drawn, if any is.
    pub fn tab_stop(&self, drawn: Range<usize>, selected: Option<usize>) -> Option<usize> {
        [*self.row, selected, Some(drawn.start)].into_iter().flatten().find(|row| drawn.contains(row))
    }

    pub fn on_key(&self, rows: usize) -> Callback<KeyboardEvent> {
        let cursor = self.clone();
        Callback::from(move |event: KeyboardEvent| {
            if !event.alt_key() && cursor.press(&event, rows).is_some() {
                event.prevent_default();
            }
        })
    }

    /// `None` for a key that means nothing here.
    fn press(&self, event: &KeyboardEvent, rows: usize) -> Option<()> {
        let target: Element = event.target_dyn_into()?;
        let index = target.closest("[aria-rowindex]").ok()?.and_then(|row| row.get_attribute("aria-rowindex"));
        let own = index.and_then(|index| index.parse::<usize>().ok()?.checked_sub(2));
        // Keys may come faster than rows are drawn.
        let row = if self.wants_focus.get() { *self.row } else { own };
        let next = match (event.key().as_str(), row) {
            ("ArrowUp", Some(0) | None) => return focus(&self.table.cast()?, ".sort"),
            ("ArrowLeft", None) => return focus_beside(&target, Element::previous_element_sibling),
            ("ArrowRight", None) => return focus_beside(&target, Element::next_element_sibling),
            ("ArrowUp", Some(row)) => row - 1,
            ("ArrowDown", _) => row.map_or(0, |row| row + 1),
            ("PageUp", _) => row?.saturating_sub(PAGE),
            ("PageDown", _) => row? + PAGE,
            ("Home", _) => 0,
            ("End", _) => rows,
            _ => return None,
        };
        let next = next.min(rows.checked_sub(1)?);
        // The row that has the focus may be taken away before the next one is drawn.
        let _ = self.table.cast::<HtmlElement>()?.focus();
        scroll_to(&self.table, next);
        self.wants_focus.set(true);
        self.row.set(Some(next));
        Some(())
    }
}

/// No further than it takes to show the row whole.
pub fn scroll_to(table: &NodeRef, row: usize) {
    if let Some(table) = table.cast::<Element>() {
        let (top, bottom) = ((row * ROW_HEIGHT) as i32, ((row + 1) * ROW_HEIGHT + HEAD_HEIGHT) as i32);
        table.set_scroll_top(table.scroll_top().max(bottom - table.client_height()).min(top));
    }
}

fn focus(within: &Element, selector: &str) -> Option<()> {
    within.query_selector(selector).ok()??.unchecked_ref::<HtmlElement>().focus().ok()
}

/// A narrow table hides some of its columns.
fn focus_beside(heading: &Element, step: fn(&Element) -> Option<Element>) -> Option<()> {
    let mut cells = std::iter::successors(heading.parent_element(), step).skip(1);
    focus(&cells.find(|cell| cell.client_width() > 0)?, ".sort")
}
