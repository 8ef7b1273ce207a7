//! Back and Forward. An entry holds only the number of a visit; what was selected then stays in memory.

use gloo::events::EventListener;
use gloo::utils::{history, window};

fn current() -> Option<usize> {
    history().state().ok()?.as_f64().map(|visit| visit as usize)
}

pub fn record(visit: usize, is_first: bool) {
    let state = (visit as f64).into();
    // Browsers refuse a burst of entries, which costs nothing but those steps back.
    let _ = match current() {
        Some(current) if current == visit => Ok(()),
        _ if is_first => history().replace_state(&state, ""),
        _ => history().push_state(&state, ""),
    };
}

/// Once other files are open, the link that the page opened with no longer names what is on the screen.
pub fn forget_link() {
    let location = window().location();
    if let (Ok(path), Ok(state), true) =
        (location.pathname(), history().state(), location.hash().is_ok_and(|it| !it.is_empty()))
    {
        let _ = history().replace_state_with_url(&state, "", Some(&path));
    }
}

pub fn on_return(returned: impl Fn(usize) + 'static) -> EventListener {
    EventListener::new(&window(), "popstate", move |_| current().into_iter().for_each(&returned))
}
