// What browser.py does and measures inside a page.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const texts = (selector, within) => all(selector, within).map((node) => node.textContent.trim());
const title = (picture) => texts("text[font-weight=bold]", picture).reverse().join(" ");

// The first figure under the heading "Fields".
function fields() {
  const parts = all("h2, .panels");
  return parts[parts.findIndex((part) => part.textContent === "Fields") + 1];
}

function set(input, property, value) {
  input[property] = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

// The sliders, each with its number of positions.
function sliders() {
  return Object.fromEntries(all("[type=range]").map((input) => [input.name, Number(input.max) + 1]));
}

// Moves a slider, and gives its label, the titles of all pictures and the links to files.
function move(name, position) {
  const input = all("[type=range]").find((own) => own.name === name);
  set(input, "value", position);
  const label = input.closest("label").querySelector("output").textContent;
  return { label, titles: all(".panels > svg").map(title), links: all("a.file").map((link) => link.href) };
}

// Sets the switch of the scales, and gives the labels at the ends of the first colour bar, or those of curves' axes.
function barEnds(isOwn) {
  set(document.querySelector("[type=checkbox]"), "checked", isOwn);
  const ends = texts(".bar text", fields()).slice(0, 2);
  return ends.length > 0 ? ends : texts("text:not([font-weight=bold])", fields());
}

// Scrolls to the first picture of the fields, and gives its title and a place on the screen at some fractions of its sides.
function aim(across, down) {
  const picture = fields().firstElementChild;
  picture.scrollIntoView({ block: "center" });
  const box = (picture.querySelector("image") ?? picture).getBoundingClientRect();
  const place = { x: box.left + across * box.width, y: box.top + down * box.height };
  return new Promise((done) => requestAnimationFrame(() => done({ title: title(picture), place })));
}

// The caption and the rows of the table that follows the sliders, if there is one.
function movingTable() {
  const table = document.querySelector("[data-table]");
  return table && { caption: texts("figcaption", table)[0], rows: all("tbody tr", table).map((row) => texts("td", row)) };
}

function labels() {
  return texts(".controls output");
}

function readout() {
  const element = document.getElementById("readout");
  return element.hidden ? null : element.textContent;
}

async function pixels(image) {
  const picture = Object.assign(new Image(), { src: image.getAttribute("href") });
  await picture.decode();
  const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  context.drawImage(picture, 0, 0);
  return context.getImageData(0, 0, picture.width, picture.height).data;
}

// The largest change in any colour, from 0 to 255, when the script paints again the rasters that the page came with.
async function repaintingError() {
  const rasters = () => Promise.all(all("svg[data-panel] > image").map(pixels));
  const before = await rasters();
  barEnds(false);
  const after = await rasters();
  const change = (old, index) => old.reduce((most, byte, at) => Math.max(most, Math.abs(byte - after[index][at])), 0);
  return Math.max(0, ...before.map(change));
}

// How the page fits its window, in pixels.
function layout() {
  const width = document.documentElement.clientWidth;
  const size = (text) => text.getAttribute("font-size") * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b);
  const lines = (cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
  };
  return {
    brokenNumbers: all("td").filter((cell) => isFinite(cell.textContent) && lines(cell) > 1).length,
    overflow: document.documentElement.scrollWidth - width,
    cutOff: Math.max(0, ...all("table, .panels > svg").map((part) => part.getBoundingClientRect().right - width)),
    smallestText: Math.min(...all(".panels text").filter((text) => text.textContent.trim()).map(size)),
  };
}

// From 0 for black to 1 for white: the paper, the text, and the title of a picture.
function brightness() {
  const of = (colour) => colour.match(/\d+/g).slice(0, 3).reduce((sum, channel) => sum + channel / 765, 0);
  const body = getComputedStyle(document.body);
  const heading = getComputedStyle(document.querySelector(".panels text[font-weight=bold]"));
  return [body.backgroundColor, body.color, heading.fill].map(of);
}
