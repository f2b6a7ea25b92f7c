//! A self-contained HTML document.

use html_escape::{encode_double_quoted_attribute, encode_text};

use crate::Figure;

/// Rows of text under a header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// The names of the columns.
    pub header: Vec<String>,
    /// The cells, row by row.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// Adds a row.
    pub fn row(mut self, cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.rows.push(cells.into_iter().map(Into::into).collect());
        self
    }
}

/// The colour of a banner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Green.
    Good,
    /// Red.
    Bad,
}

/// An HTML document that fetches nothing, and has a script only to move sliders. Every string given to it is text,
/// never markup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    title: String,
    headings: Vec<String>,
    introduction: String,
    sections: String,
    has_slider: bool,
}

impl Page {
    /// A line in the head of every page, by which a program can tell its own files from other people's.
    pub const SIGNATURE: &str = "<meta name=\"generator\" content=\"Seamline\"/>";

    /// A page with only a title.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            headings: Vec::new(),
            introduction: String::new(),
            sections: String::new(),
            has_slider: false,
        }
    }

    /// Starts a section and adds it to the contents, which are listed just before the first section.
    pub fn heading(&mut self, text: &str) -> &mut Self {
        self.headings.push(text.into());
        self.push(&format!("<h2 id=\"section-{}\">{}</h2>", self.headings.len(), encode_text(text)))
    }

    /// Adds a heading within a section.
    pub fn subheading(&mut self, text: &str) -> &mut Self {
        self.push(&element("h3", text))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        self.push(&element("p", text))
    }

    /// Adds a coloured box with a title and some lines.
    pub fn banner(&mut self, tone: Tone, title: &str, lines: &[String]) -> &mut Self {
        let class = if tone == Tone::Good { "good" } else { "bad" };
        let lines: String = lines.iter().map(|line| element("p", line)).collect();
        self.push(&format!("<div class=\"banner {class}\">{}{lines}</div>", element("strong", title)))
    }

    /// Adds a row of values, each under its name.
    pub fn facts(&mut self, facts: &[(&str, String)]) -> &mut Self {
        let fact =
            |(name, value): &(&str, String)| format!("<div>{}{}</div>", element("dt", name), element("dd", value));
        self.push(&format!("<dl>{}</dl>", facts.iter().map(fact).collect::<String>()))
    }

    /// Adds preformatted text, folded away under its title.
    pub fn listing(&mut self, title: &str, text: &str) -> &mut Self {
        self.push(&format!("<details>{}{}</details>", element("summary", title), element("pre", text)))
    }

    /// Adds a table under its caption.
    pub fn table(&mut self, caption: &str, table: &Table) -> &mut Self {
        let row = |tag, cells: &[String]| {
            format!("<tr>{}</tr>\n", cells.iter().map(|cell| element(tag, cell)).collect::<String>())
        };
        let (caption, header) = (element("figcaption", caption), row("th", &table.header));
        let rows: String = table.rows.iter().map(|cells| row("td", cells)).collect();
        self.push(&format!("<figure>{caption}<table>\n<thead>{header}</thead><tbody>\n{rows}</tbody></table></figure>"))
    }

    /// Adds a figure above its caption.
    pub fn figure(&mut self, caption: &str, figure: &Figure) -> &mut Self {
        self.push(&format!(
            "<figure class=\"{}\">{}{}</figure>",
            figure.class(),
            figure.to_svg(),
            element("figcaption", caption)
        ))
    }

    /// Adds labelled figures of which a slider shows one at a time, at first the one with the index `start`.
    pub fn slider(&mut self, caption: &str, frames: &[(String, Figure)], start: usize) -> &mut Self {
        let Some((label, first)) = frames.get(start) else { return self };
        let frame = |(index, (label, figure)): (usize, &(String, Figure))| {
            let (label, hidden) =
                (encode_double_quoted_attribute(label), if index == start { "" } else { " hidden=\"\"" });
            format!("<div data-label=\"{label}\"{hidden}>{}</div>", figure.to_svg())
        };
        self.has_slider = true;
        self.push(&format!(
            "<figure class=\"slider {}\"><label><input type=\"range\" max=\"{}\" value=\"{start}\" autocomplete=\"off\"/>\
             {}</label>{}{}</figure>",
            first.class(),
            frames.len() - 1,
            element("output", label),
            frames.iter().enumerate().map(frame).collect::<String>(),
            element("figcaption", caption),
        ))
    }

    /// The whole document.
    pub fn to_html(&self) -> String {
        let link = |(text, number)| format!("<li><a href=\"#section-{number}\">{}</a></li>\n", encode_text(text));
        let links: String = self.headings.iter().zip(1..).map(link).collect();
        let contents = if links.is_empty() { links } else { format!("<nav><h2>Contents</h2><ul>\n{links}</ul></nav>") };
        format!(
            include_str!("page.html"),
            title = encode_text(&self.title),
            style = include_str!("page.css"),
            introduction = self.introduction,
            contents = contents,
            sections = self.sections,
            signature = Self::SIGNATURE,
            script = if self.has_slider { concat!("<script>\n", include_str!("page.js"), "</script>\n") } else { "" },
        )
    }

    fn push(&mut self, html: &str) -> &mut Self {
        let part = if self.headings.is_empty() { &mut self.introduction } else { &mut self.sections };
        part.extend([html, "\n"]);
        self
    }
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", encode_text(text))
}
