//! The one-file viewer that `whyplan html` fills.

/// Empty unless `WHYPLAN_VIEWER` named the viewer when the program was built.
const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/viewer.html"));

const OPENING: &str = r#"<script type="application/octet-stream" id="whyplan-payload">"#;
const CLOSING: &str = "</script>";

const HOW_TO_GET_IT: &str = "This whyplan was built without the viewer, which `html` and `open` need. Take the program \
    from a release, or run `./dev install` in a clone of the repository, which installs it with the viewer \
    inside. `whyplan explain --format svg` draws the graph without it.";

/// The page on either side of the place for the payload.
pub struct Viewer<'a> {
    head: &'a str,
    tail: &'a str,
}

impl<'a> Viewer<'a> {
    pub fn built_in() -> Result<Viewer<'static>, String> {
        Viewer::of(BUILT_IN).ok_or_else(|| HOW_TO_GET_IT.to_owned())
    }

    fn of(page: &'a str) -> Option<Viewer<'a>> {
        page.split_once(&format!("{OPENING}{CLOSING}")).map(|(head, tail)| Viewer { head, tail })
    }

    /// Base64 cannot end the element that holds it.
    pub fn holding(&self, base64: &str) -> String {
        [self.head, OPENING, base64, CLOSING, self.tail].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_payload_goes_inside_the_marker() {
        let page = format!("<body>{OPENING}</script><script>go()</script>");
        assert_eq!(
            Viewer::of(&page).unwrap().holding("QUJD"),
            format!("<body>{OPENING}QUJD</script><script>go()</script>")
        );
        assert!(Viewer::of("<body>").is_none());
    }
}
