//! A self-contained HTML document.

use html_escape::encode_text;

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

/// An HTML document that runs no script and fetches nothing. Every string given to it is text, never markup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    title: String,
    headings: Vec<String>,
    introduction: String,
    sections: String,
}

impl Page {
    /// A page with only a title.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), headings: Vec::new(), introduction: String::new(), sections: String::new() }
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
        self.push(&format!("<figure>{}{}</figure>", figure.to_svg(), element("figcaption", caption)))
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
