//! A scene as one self-contained picture: no script, link or font from elsewhere.

use whyplan_protocol::{Band, Card, Edge, EdgeKind, Frame, HEADER_HEIGHT, ROW_HEIGHT, Rect, Scene};

use super::inert;
use super::palette::{self, INK, MUTED, Stroke};
use crate::Explained;
use crate::names::shortened;

const MARGIN: f32 = 24.0;
const TITLE_HEIGHT: f32 = 84.0;
const LEGEND_HEIGHT: f32 = 56.0;
const LEGEND_STEP: f32 = 168.0;
const NARROWEST: f32 = 720.0;

const SANS: &str = "Inter,system-ui,-apple-system,'Segoe UI',Helvetica,Arial,sans-serif";
const MONO: &str = "ui-monospace,'JetBrains Mono',Menlo,Consolas,'DejaVu Sans Mono',monospace";
const BORDER: &str = "#d3d8e0";

pub fn svg(it: Explained, scene: &Scene) -> String {
    let has_inferred = scene.edges.iter().any(|edge| edge.inferred);
    let legend_width = (scene.legend.len() + usize::from(has_inferred)) as f32 * LEGEND_STEP;
    let inner = scene.width.max(NARROWEST).max(legend_width);
    let (width, height) = (inner + 2.0 * MARGIN, TITLE_HEIGHT + scene.height + LEGEND_HEIGHT);
    let headline = it.headline().to_string();
    let fit = |text: &str, character: f32| escaped(&shortened(text, (inner / character) as usize));
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="{SANS}" font-size="11" fill="{INK}">"#
        ),
        format!("<title>{}</title>", escaped(&headline)),
        format!("<defs>{}</defs>", scene.legend.iter().map(|&kind| arrowhead(kind)).collect::<String>()),
        format!(r##"<rect width="{width}" height="{height}" fill="#f6f7f9"/>"##),
        format!(r#"<text x="{MARGIN}" y="38" font-size="17" font-weight="700">{}</text>"#, fit(&headline, 9.0)),
        format!(r#"<text x="{MARGIN}" y="58" font-size="12" fill="{MUTED}">{}</text>"#, fit(&it.byline(), 6.6)),
        format!(r#"<g transform="translate({MARGIN} {TITLE_HEIGHT})">"#),
    ];
    lines.extend(scene.bands.iter().map(|each| band(it, each, inner)));
    lines.extend(scene.frames.iter().map(frame));
    lines.extend(scene.cards.iter().map(card));
    lines.extend(scene.edges.iter().map(edge));
    lines.push(format!(r#"</g><g transform="translate({MARGIN} {})">"#, height - MARGIN));
    let entries = scene.legend.iter().map(|&kind| (kind, false, kind.legend()));
    let entries = entries.chain(has_inferred.then_some((EdgeKind::Dependency, true, "hollow head: inferred")));
    lines.extend(entries.enumerate().map(|(position, (kind, inferred, label))| {
        let x = position as f32 * LEGEND_STEP;
        let head = if inferred { hollow_sample(x + 22.0) } else { String::new() };
        let sample = format!(r#"<path d="M{x} -4h{}" {}/>"#, if inferred { 22 } else { 30 }, stroke(kind));
        format!(r#"{sample}{head}<text x="{}" font-size="12">{label}</text>"#, x + 38.0)
    }));
    lines.push("</g></svg>\n".into());
    lines.join("\n")
}

/// With no page around the picture, a band also says what its cause is.
fn band(it: Explained, band: &Band, width: f32) -> String {
    let cause = band.cause.filter(|_| !band.label.starts_with("Causes")).and_then(|at| it.explanation.causes.get(at));
    let title = cause.map(|cause| cause.title.to_string()).unwrap_or_default();
    format!(
        r#"<text x="{}" y="{}"><tspan font-weight="700" letter-spacing=".5">{}</tspan><tspan dx="10" font-size="12" fill="{MUTED}">{}</tspan></text>"#,
        band.rect.x,
        band.rect.y + 12.0,
        escaped(&band.label.to_uppercase()),
        escaped(&shortened(&title, (width / 8.0) as usize)),
    )
}

fn frame(frame: &Frame) -> String {
    let Rect { x, y, width, height } = frame.rect;
    format!(
        r##"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="12" fill="none" stroke="#a3abb8" stroke-dasharray="4 3"/><text x="{}" y="{}" fill="{MUTED}">{}</text>"##,
        x + 12.0,
        y + 20.0,
        escaped(&frame.label),
    )
}

fn card(card: &Card) -> String {
    let Rect { x, y, width, height } = card.rect;
    let outline = if card.has_error { palette::of_edge(EdgeKind::Cycle).colour } else { BORDER };
    let sheet = |at: u8| {
        format!(
            r##"<rect x="{at}" y="{at}" width="{width}" height="{height}" rx="9" fill="#fff" stroke="{outline}"/>"##
        )
    };
    let mut parts = vec![format!(r#"<g transform="translate({x} {y})"><title>{}</title>"#, escaped(&card.address))];
    parts.extend([6, 3, 0].into_iter().filter(|&at| at == 0 || card.count > 1).map(sheet));
    parts.extend([
        format!(r#"<rect x="10" y="13" width="32" height="26" rx="6" fill="{}"/>"#, palette::of_action(card.action)),
        format!(r##"<text x="26" y="30" text-anchor="middle" font-family="{MONO}" font-weight="700" fill="#fff">{}</text>"##, escaped(&card.symbol)),
        format!(r#"<text x="50" y="21" fill="{MUTED}">{}</text>"#, escaped(&card.caption)),
        format!(r#"<text x="50" y="39" font-size="13" font-weight="700">{}</text>"#, escaped(&card.title)),
    ]);
    if !card.rows.is_empty() {
        parts.push(format!(r##"<path d="M1 {HEADER_HEIGHT}h{}" stroke="#e6e9ee"/>"##, width - 2.0));
    }
    for (position, row) in card.rows.iter().enumerate() {
        let y = HEADER_HEIGHT + (position as f32 + 0.5) * ROW_HEIGHT + 4.0;
        let (name, colour) = (escaped(&row.name), palette::of_edge(row.kind).colour);
        parts.push(match row.kind {
            EdgeKind::Dependency => format!(r#"<text x="10" y="{y}" fill="{MUTED}">{name}</text>"#),
            _ => format!(
                r#"<text x="10" y="{y}" font-family="{MONO}" font-size="12">{name}</text><text x="{}" y="{y}" text-anchor="end" fill="{colour}">{}</text>"#,
                width - 10.0,
                row.note,
            ),
        });
    }
    parts.concat() + "</g>"
}

fn edge(edge: &Edge) -> String {
    let head = format!("{}{}", edge.kind.name(), if edge.inferred { "-inferred" } else { "" });
    format!(r#"<path d="{}" {} marker-end="url(#{head})"/>"#, edge.path, stroke(edge.kind))
}

fn stroke(kind: EdgeKind) -> String {
    let Stroke { colour, width, dashes } = palette::of_edge(kind);
    format!(r#"fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}""#)
}

fn arrowhead(kind: EdgeKind) -> String {
    let (name, colour) = (kind.name(), palette::of_edge(kind).colour);
    let marker = |suffix, fill| {
        format!(
            r#"<marker id="{name}{suffix}" markerUnits="userSpaceOnUse" markerWidth="11" markerHeight="11" refX="8.5" refY="5.5"><path d="M1 1l9 4.5-9 4.5z" fill="{fill}" stroke="{colour}" stroke-width="1.2"/></marker>"#
        )
    };
    marker("", colour) + &marker("-inferred", "#fff")
}

fn hollow_sample(x: f32) -> String {
    format!(r##"<path d="M{x} -8.5l9 4.5-9 4.5z" fill="#fff" stroke="{MUTED}" stroke-width="1.2"/>"##)
}

fn escaped(text: &str) -> String {
    inert(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
