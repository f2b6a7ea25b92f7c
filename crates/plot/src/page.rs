//! A self-contained HTML document.

use html_escape::{encode_double_quoted_attribute, encode_text};

use crate::script::Script;
use crate::{Figure, Frames, Slider};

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

/// An HTML document that fetches nothing. Every string given to it is text, never markup.
///
/// It has a script only to move sliders and to read values. Without that, each figure stays at its first frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    title: String,
    headings: Vec<String>,
    parts: Vec<Part>,
    has_open_controls: bool,
    script: Script,
}

/// A piece of a page's body.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Html(String),
    Contents,
    /// A link to a figure's file. With a slider, there is a file for each of its positions.
    Link(Vec<String>, Option<Slider>),
}

impl Page {
    /// A line in the head of every page, by which a program can tell its own files from other people's.
    pub const SIGNATURE: &str = "<meta name=\"generator\" content=\"Seamline\"/>";

    /// A page with only a title.
    pub fn new(title: impl Into<String>) -> Self {
        let (headings, parts, script) = Default::default();
        Self { title: title.into(), headings, parts, has_open_controls: false, script }
    }

    /// Starts a section and adds it to the contents, which are listed just before the first section.
    pub fn heading(&mut self, text: &str) -> &mut Self {
        if self.headings.is_empty() {
            self.parts.push(Part::Contents);
        }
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
        self.table_with("", caption, table)
    }

    /// Adds a table that follows the [controls](Self::controls). There is a caption and a table for each of the
    /// [settings](Slider::settings) of the sliders, and the tables differ only in the text of their rows.
    pub fn tables(&mut self, sliders: &[Slider], frames: &[(String, Table)]) -> &mut Self {
        let number = self.script.add_tables(sliders, frames);
        let (caption, table) = &frames[Slider::index(sliders, |slider| slider.start)];
        self.table_with(&format!(" data-table=\"{number}\""), caption, table)
    }

    fn table_with(&mut self, attributes: &str, caption: &str, table: &Table) -> &mut Self {
        let row = |cells: &[String], cell: fn(&str) -> String| {
            format!("<tr>{}</tr>\n", cells.iter().map(|text| cell(text)).collect::<String>())
        };
        let (caption, header) = (element("figcaption", caption), row(&table.header, |text| element("th", text)));
        let rows: String = table.rows.iter().map(|cells| row(cells, data_cell)).collect();
        self.push(&format!(
            "<figure{attributes}>{caption}<table>\n<thead>{header}</thead><tbody>\n{rows}</tbody></table></figure>"
        ))
    }

    /// Adds a figure above its caption. Its panels flow into as many columns as the window has room for.
    pub fn figure(&mut self, caption: &str, figure: &Figure) -> &mut Self {
        let panels: String = figure.panels.iter().map(Script::still).collect();
        let caption = figure.note.as_ref().map_or(caption.to_owned(), |note| format!("{caption} {note}"));
        self.open_figure(&caption, figure.columns(), &panels).push("</figcaption></figure>")
    }

    /// Adds a figure whose values the pointer reads, and whose panels follow the [controls](Self::controls).
    ///
    /// `files` are what [`Self::to_linked_html`] links to: one, or one for each position of `slider`.
    pub fn frames(
        &mut self,
        caption: &str,
        columns: usize,
        frames: &[Frames],
        (files, slider): (Vec<String>, Option<&Slider>),
    ) -> &mut Self {
        let panels: String = frames.iter().map(|frames| self.script.add(frames)).collect();
        self.open_figure(caption, columns.min(frames.len()), &panels);
        self.parts.push(Part::Link(files, slider.cloned()));
        self.push("</figcaption></figure>")
    }

    fn open_figure(&mut self, caption: &str, columns: usize, panels: &str) -> &mut Self {
        let class = ["one", "two", "three"][columns.clamp(1, 3) - 1];
        self.push(&format!("<figure><div class=\"panels {class}\">{panels}</div><figcaption>{}", encode_text(caption)))
    }

    /// Adds sliders and a switch between the common scale and each frame's own, unless there are no sliders.
    ///
    /// They stay at the top of the window until [`Self::end_controls`].
    pub fn controls(&mut self, sliders: &[Slider]) -> &mut Self {
        self.end_controls();
        if sliders.is_empty() {
            return self;
        }
        let control = |slider: &Slider| {
            let name = encode_double_quoted_attribute(&slider.name);
            format!(
                "<label>{}<input type=\"range\" name=\"{name}\" aria-label=\"{name}\" max=\"{}\" value=\"{}\" \
                 autocomplete=\"off\"/></label>",
                element("output", &slider.labels[slider.start]),
                slider.labels.len() - 1,
                slider.start,
            )
        };
        let controls: String = sliders.iter().map(control).collect();
        self.script.sliders.extend_from_slice(sliders);
        self.has_open_controls = true;
        self.push(&format!(
            "<div><div class=\"controls\">{controls}<label class=\"switch\"><input type=\"checkbox\" \
             autocomplete=\"off\"/>A scale for each frame</label></div>"
        ))
    }

    /// Ends the part of the page above which the [controls](Self::controls) stay in sight.
    pub fn end_controls(&mut self) -> &mut Self {
        if std::mem::take(&mut self.has_open_controls) { self.push("</div>") } else { self }
    }

    /// The whole document, with no links to files.
    pub fn to_html(&self) -> String {
        self.render(None)
    }

    /// The whole document, with links to its figures' files in a folder beside it. The folder's name is given in bytes.
    pub fn to_linked_html(&self, folder: &[u8]) -> String {
        self.render(Some(folder))
    }

    fn render(&self, folder: Option<&[u8]>) -> String {
        let mut body = String::new();
        for part in &self.parts {
            match part {
                Part::Html(html) => body += html,
                Part::Contents => body += &self.contents(),
                Part::Link(files, slider) => {
                    body.extend(folder.and_then(|folder| link(folder, files, slider.as_ref())))
                }
            }
        }
        if self.has_open_controls {
            body += "</div>\n";
        }
        format!(
            include_str!("page.html"),
            title = encode_text(&self.title),
            style = include_str!("page.css"),
            signature = Self::SIGNATURE,
            body = body,
            script = self.script.to_html(),
        )
    }

    fn contents(&self) -> String {
        let link = |(text, number)| format!("<li><a href=\"#section-{number}\">{}</a></li>\n", encode_text(text));
        let links: String = self.headings.iter().zip(1..).map(link).collect();
        format!("<nav><h2>Contents</h2><ul>\n{links}</ul></nav>\n")
    }

    fn push(&mut self, html: &str) -> &mut Self {
        self.parts.push(Part::Html(format!("{html}\n")));
        self
    }
}

/// A link to the file that a slider starts at. The script finds the other files in its attributes.
fn link(folder: &[u8], files: &[String], slider: Option<&Slider>) -> Option<String> {
    let address = |file: &String| format!("{}/{}", percent_encoded(folder), percent_encoded(file.as_bytes()));
    let addresses = Vec::from_iter(files.iter().map(address));
    let first = addresses.get(slider.map_or(0, |slider| slider.start))?;
    let others = slider.map_or(String::new(), |slider| {
        let name = encode_double_quoted_attribute(&slider.name);
        format!(" data-slider=\"{name}\" data-files=\"{}\"", addresses.join(" "))
    });
    Some(format!("<a class=\"file\" href=\"{first}\"{others}>SVG file</a>"))
}

/// One segment of a relative address (RFC 3986, section 2.3).
fn percent_encoded(name: &[u8]) -> String {
    let encode = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    name.iter().map(encode).collect()
}

/// A number is marked, since a browser would otherwise break `1e-5` into two lines at its minus.
fn data_cell(text: &str) -> String {
    if text.parse::<f64>().is_ok() { format!("<td class=\"number\">{text}</td>") } else { element("td", text) }
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", encode_text(text))
}
