//! The report, the views, and their text, Markdown, SVG and Mermaid forms.
