// Moves the frames of a page, and shows the value under the pointer. script.rs writes the data and explains them.
"use strict";
(() => {
  const NOT_POSITIVE = 0xfffe;
  const NOT_FINITE = 0xffff;
  const data = JSON.parse(document.getElementById("data").textContent);
  const layers = document.getElementById("layers").content.firstElementChild.children;
  const sliders = new Map([...document.querySelectorAll(".controls [type=range]")].map((input) => [input.name, input]));
  const ownScale = document.querySelector(".controls [type=checkbox]");
  const pictures = document.querySelectorAll("svg[data-panel]");
  const readout = document.body.appendChild(document.createElement("div"));
  readout.id = "readout";
  readout.hidden = true;

  const decoded = [];
  function array(number, Type) {
    decoded[number] ??= Uint8Array.from(atob(data.arrays[number]), (letter) => letter.charCodeAt(0)).buffer;
    return new Type(decoded[number]);
  }

  // The frame of a picture or a table that its sliders select, as in `Slider::index` of frames.rs.
  function frameOf(owner) {
    let index = 0;
    let passed = 0;
    for (const name of owner.sliders) {
      const { valueAsNumber: position, value, defaultValue } = sliders.get(name);
      if (!data.alone.includes(name)) index = index * data.labels[name].length + position;
      else if (passed === 0 || value !== defaultValue) index = passed + position;
      passed += data.labels[name].length;
    }
    return owner.frames[index];
  }

  // The values and the drawing that the controls select for a picture.
  function selected(picture) {
    const frame = frameOf(data.panels[picture.dataset.panel]);
    return { values: frame.values, ...((ownScale?.checked && frame.own) || frame.common) };
  }

  // Where a value lies on a scale, from 0 to 1.
  function fraction({ ends: [low, high], log }, value) {
    return log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
  }

  function decode({ low, step, log }, code) {
    if (code === NOT_POSITIVE) return 0;
    return log ? 10 ** (low + step * code) : low + step * code;
  }

  // A raster in the colours of a scale, as the address of a PNG.
  function paint(raster, colours) {
    const [columns, rows] = raster.size;
    const palette = array(raster.palette, Uint8Array);
    const image = new ImageData(columns, rows);
    array(raster.codes, Uint16Array).forEach((code, cell) => {
      if (code === NOT_FINITE) return;
      const share = Math.min(Math.max(fraction(colours, decode(raster, code)), 0), 1);
      const shade = 3 * Math.round(share * (palette.length / 3 - 1));
      const pixel = 4 * ((rows - 1 - Math.floor(cell / columns)) * columns + (cell % columns));
      for (let channel = 0; channel < 3; channel++) image.data[pixel + channel] = palette[shade + channel];
      image.data[pixel + 3] = 255;
    });
    const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas.toDataURL();
  }

  function redraw(picture) {
    const drawing = selected(picture);
    picture.setAttribute("viewBox", drawing.viewBox);
    picture.replaceChildren(...drawing.layers.map((number) => layers[number].cloneNode(true)));
    picture.querySelector("image:not([href])")?.setAttribute("href", paint(drawing.values, drawing.placement.colours));
  }

  function rewrite(table) {
    const { caption, cells } = frameOf(data.tables[table.dataset.table]);
    table.querySelector("figcaption").textContent = caption;
    table.querySelectorAll("td").forEach((cell, index) => (cell.textContent = cells[index]));
  }

  function relabel(slider) {
    const label = data.labels[slider.name][slider.valueAsNumber];
    slider.previousElementSibling.textContent = label;
    slider.setAttribute("aria-valuetext", label);
  }

  document.querySelector(".controls")?.addEventListener("input", ({ target }) => {
    readout.hidden = true;
    for (const name of data.alone.includes(target.name) ? data.alone : []) {
      if (name !== target.name) sliders.get(name).value = sliders.get(name).defaultValue;
    }
    for (const picture of pictures) {
      const names = data.panels[picture.dataset.panel].sliders;
      if (target === ownScale ? names.length > 0 : names.includes(target.name)) redraw(picture);
    }
    if (target === ownScale) return;
    sliders.forEach(relabel);
    document.querySelectorAll("[data-table]").forEach(rewrite);
    for (const link of document.querySelectorAll("a[data-slider]")) {
      if (link.dataset.slider === target.name) link.href = link.dataset.files.split(" ")[target.valueAsNumber];
    }
  });

  function significant(value, digits) {
    const rounded = Number(value.toPrecision(digits));
    const size = Math.abs(rounded);
    return size !== 0 && (size < 1e-3 || size >= 1e6) ? rounded.toExponential() : String(rounded);
  }

  // A value with no digit that is finer than a step.
  function resolved(value, step) {
    const unit = 10 ** Math.ceil(Math.log10(Math.max(step, 1e-11 * Math.abs(value), 1e-300)));
    return significant(Math.round(value / unit) * unit, 12);
  }

  // The centre of the cell at some fractions of a raster's sides, and the value there.
  function readRaster(raster, fractions) {
    const cell = fractions.map((share, axis) => Math.min(Math.floor(share * raster.size[axis]), raster.size[axis] - 1));
    const code = array(raster.codes, Uint16Array)[cell[1] * raster.size[0] + cell[0]];
    if (code === NOT_FINITE) return null;
    const place = raster.edges.map(([low, high], axis) => {
      const width = (high - low) / raster.size[axis];
      return `${raster.names[axis]} = ${resolved(low + (cell[axis] + 0.5) * width, width / 100)}`;
    });
    const value = decode(raster, code);
    return `${raster.log ? significant(value, 3) : resolved(value, raster.step)} at ${place.join(", ")}`;
  }

  // The point of any curve that is nearest to the pointer. A gap across counts for more than one up or down.
  function readCurves({ names, curves }, axes, [across, up]) {
    let nearest = { distance: Infinity };
    for (const { label, x, y } of curves) {
      const heights = array(y, Float64Array);
      array(x, Float64Array).forEach((position, index) => {
        const height = heights[index];
        const distance = Math.hypot(10 * (fraction(axes[0], position) - across), fraction(axes[1], height) - up);
        if (distance < nearest.distance) nearest = { distance, label, position, height };
      });
    }
    if (nearest.distance === Infinity) return null;
    const [position, height] = [nearest.position, nearest.height].map((value, axis) => {
      const { ends, log } = axes[axis];
      return log ? significant(value, 3) : resolved(value, 1e-6 * (ends[1] - ends[0]));
    });
    return `${nearest.label && nearest.label + ": "}${height} at ${names[0]} = ${position}`;
  }

  function read(picture, event) {
    const { values, placement } = selected(picture);
    if (!values || !placement) return null;
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
    const [left, top, width, height] = placement.rect;
    const fractions = [(point.x - left) / width, 1 - (point.y - top) / height];
    if (fractions.some((share) => share < 0 || share > 1)) return null;
    return values.curves ? readCurves(values, placement.axes, fractions) : readRaster(values, fractions);
  }

  function point(event) {
    const picture = event.target.closest?.("svg[data-panel]");
    const text = picture && read(picture, event);
    readout.hidden = !text;
    if (!text) return;
    readout.textContent = text;
    readout.style.left = "0";
    const room = document.documentElement.clientWidth - readout.offsetWidth;
    readout.style.left = `${Math.max(0, Math.min(event.clientX - readout.offsetWidth / 2, room))}px`;
    readout.style.top = `${Math.max(0, event.clientY - readout.offsetHeight - 14)}px`;
  }
  addEventListener("pointermove", point);
  addEventListener("pointerdown", point);
  addEventListener("scroll", () => (readout.hidden = true));
})();
