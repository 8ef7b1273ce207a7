//! A scene as one self-contained picture: no script, link or font from elsewhere.

use whyplan_model::{Part, counted};
use whyplan_protocol::{
    Action, CAPTION_HEIGHT, Card, Edge, EdgeKind, Frame, HEADER_HEIGHT, Highlight, LINE_HEIGHT, Look, ROW_HEIGHT, Rect,
    Scene, Tone,
};

use super::inert;
use super::palette::{self, INK, MUTED, Stroke};
use crate::Explained;
use crate::names::{number, shortened};
use crate::scene::pill_width;

const MARGIN: f32 = 24.0;
const TITLE_HEIGHT: f32 = 84.0;
const LEGEND_HEIGHT: f32 = 56.0;
const LEGEND_STEP: f32 = 168.0;
const NARROWEST: f32 = 720.0;

const SANS: &str = "Inter,system-ui,-apple-system,'Segoe UI',Helvetica,Arial,sans-serif";
const MONO: &str = "ui-monospace,'JetBrains Mono',Menlo,Consolas,'DejaVu Sans Mono',monospace";
const BORDER: &str = "#d3d8e0";

/// What `lit` leaves out is faint.
pub fn svg(it: Explained, scene: &Scene, lit: Option<&Highlight>) -> String {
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
    let faded = |lit: Option<&Vec<usize>>, position: usize, shape: String| match lit {
        Some(lit) if lit.binary_search(&position).is_err() => format!(r#"<g opacity=".25">{shape}</g>"#),
        _ => shape,
    };
    let edges = |draw: fn(&Edge) -> String| {
        (0..).zip(&scene.edges).map(move |(at, it)| faded(lit.map(|lit| &lit.edges), at, draw(it)))
    };
    lines.extend(scene.frames.iter().map(frame));
    lines.extend(edges(edge).chain(edges(badge)).filter(|shape| !shape.is_empty()));
    lines.extend((0..).zip(&scene.cards).map(|(at, it)| faded(lit.map(|lit| &lit.cards), at, card(it))));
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

fn frame(frame: &Frame) -> String {
    let Rect { x, y, width, height } = frame.rect;
    let dashes = if frame.library.is_empty() { "none" } else { "5 3" };
    format!(
        r##"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="12" fill="none" stroke="#a3abb8" stroke-dasharray="{dashes}"/><text x="{}" y="{}" fill="{MUTED}"><tspan font-weight="700">{}</tspan><tspan dx="8">{}</tspan></text>"##,
        x + 12.0,
        y + 19.0,
        escaped(&frame.label),
        escaped(&frame.library),
    )
}

fn card(card: &Card) -> String {
    let Rect { x, y, width, height } = card.rect;
    let (paper, outline) = match card.action {
        _ if card.is_quiet => ("#f6f7f9", BORDER),
        _ if card.look == Look::Edit => ("#f1f5fe", palette::of_edge(EdgeKind::Event).colour),
        _ if card.has_error => ("#fff", palette::of_action(Action::Delete)),
        Action::Delete | Action::Replace => ("#fdf4f4", "#e3a3a0"),
        _ => ("#fff", BORDER),
    };
    let sheet = |at: u8| {
        format!(
            r#"<rect x="{at}" y="{at}" width="{width}" height="{height}" rx="9" fill="{paper}" stroke="{outline}"/>"#
        )
    };
    let mut parts = vec![format!(r#"<g transform="translate({x} {y})"><title>{}</title>"#, escaped(&card.address))];
    parts.extend(
        [4, 0].into_iter().filter(|&at| at == 0 || (card.count > 1 && card.look == Look::Instances)).map(sheet),
    );
    parts.push(match card.look {
        Look::Instances => instances(card),
        Look::Group => group(card),
        Look::Edit => edit(card),
    });
    if let Some((count, tone)) = card.findings {
        let colour = palette::of_action(if tone == Tone::Danger { Action::Delete } else { Action::Update });
        let text = counted(count, "finding");
        parts.push(pill(width - pill_width(&text) - 10.0, -8.0, &text, colour));
    }
    parts.concat() + "</g>"
}

fn symbol(card: &Card, y: f32) -> String {
    format!(
        r##"<rect x="10" y="{y}" width="30" height="26" rx="6" fill="{}"/><text x="25" y="{}" text-anchor="middle" font-family="{MONO}" font-weight="700" fill="#fff">{}</text>"##,
        if card.is_quiet { MUTED } else { palette::of_action(card.action) },
        y + 17.0,
        escaped(&card.symbol),
    )
}

fn instances(card: &Card) -> String {
    let (width, caption, title) = (card.rect.width, escaped(&card.caption), escaped(&card.title));
    let mut parts = vec![
        symbol(card, 10.0),
        format!(
            r#"<text x="49" y="19" fill="{MUTED}">{caption}</text><text x="49" y="36" font-size="13" font-weight="700">{title}</text>"#
        ),
    ];
    if !card.rows.is_empty() {
        parts.push(format!(r##"<path d="M1 {HEADER_HEIGHT}h{}" stroke="#e6e9ee"/>"##, width - 2.0));
    }
    for (position, row) in card.rows.iter().enumerate() {
        let y = HEADER_HEIGHT + (position as f32 + 0.5) * ROW_HEIGHT + 4.0;
        let (name, source, colour) = (escaped(&row.name), escaped(&row.source), palette::of_edge(row.kind).colour);
        parts.push(match row.kind {
            EdgeKind::Dependency => format!(r#"<text x="10" y="{y}" fill="{MUTED}">{name}</text>"#),
            _ => format!(
                r#"<text x="10" y="{y}" font-family="{MONO}" font-size="11.5">{name}<tspan dx="7" fill="{MUTED}">{source}</tspan></text><text x="{}" y="{y}" text-anchor="end" fill="{colour}">{}</text>"#,
                width - 10.0,
                row.note,
            ),
        });
    }
    parts.concat()
}

fn group(card: &Card) -> String {
    let (middle, title, detail) = (card.rect.height / 2.0, escaped(&card.title), escaped(&card.detail));
    let mut parts = vec![
        symbol(card, middle - 13.0),
        format!(
            r#"<text x="49" y="{}"><tspan font-size="13" font-weight="700">{title}</tspan><tspan dx="8" fill="{MUTED}">{detail}</tspan></text>"#,
            middle - 5.0
        ),
    ];
    let mut x = 49.0;
    for (action, count) in &card.counts {
        parts.push(pill(x, middle + 2.0, count, palette::of_action(*action)));
        x += pill_width(count) + 4.0;
    }
    parts.push(format!(
        r#"<text x="{}" y="{}" fill="{MUTED}">{}</text>"#,
        x + 2.0,
        middle + 14.0,
        escaped(&card.caption)
    ));
    parts.concat()
}

fn edit(card: &Card) -> String {
    let (caption, detail) = (escaped(&card.caption), escaped(&card.detail));
    let head = format!(
        r#"<text x="11" y="19" font-weight="700" fill="{}">{caption}</text><text x="{}" y="19" text-anchor="end" fill="{MUTED}">{detail}</text>"#,
        if card.is_quiet { MUTED } else { palette::of_edge(EdgeKind::Event).colour },
        card.rect.width - 11.0,
    );
    let part = |part: &Part| match part {
        Part::Words(words) => escaped(words),
        Part::Code(code) => format!(r#"<tspan font-family="{MONO}" font-size="11.5">{}</tspan>"#, escaped(code)),
    };
    let lines = card.text.iter().enumerate().map(|(position, line)| {
        let y = CAPTION_HEIGHT + position as f32 * LINE_HEIGHT + 13.0;
        format!(r#"<text x="11" y="{y}" font-size="12.5">{}</text>"#, line.0.iter().map(part).collect::<String>())
    });
    head + &lines.collect::<String>()
}

fn pill(x: f32, y: f32, text: &str, colour: &str) -> String {
    labelled(Rect { x, y, width: pill_width(text), height: 16.0 }, text, colour)
}

fn badge(edge: &Edge) -> String {
    edge.badge
        .map(|(rect, count)| labelled(rect, &number(count), palette::of_edge(edge.kind).colour))
        .unwrap_or_default()
}

fn labelled(Rect { x, y, width, height }: Rect, text: &str, colour: &str) -> String {
    format!(
        r##"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="7" fill="#fff" stroke="{colour}" stroke-opacity=".45"/><text x="{}" y="{}" text-anchor="middle" font-weight="600" fill="{colour}">{}</text>"##,
        x + width / 2.0,
        y + height / 2.0 + 4.0,
        escaped(text),
    )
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
            r#"<marker id="{name}{suffix}" markerUnits="userSpaceOnUse" markerWidth="11" markerHeight="11" refX="8.5" refY="5.5" orient="auto"><path d="M1 1l9 4.5-9 4.5z" fill="{fill}" stroke="{colour}" stroke-width="1.2"/></marker>"#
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
