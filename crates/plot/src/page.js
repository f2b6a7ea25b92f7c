for (const figure of document.querySelectorAll(".slider")) {
  const slider = figure.querySelector("input");
  const frames = figure.querySelectorAll("[data-label]");
  slider.addEventListener("input", () => {
    frames.forEach((frame, index) => (frame.hidden = index !== slider.valueAsNumber));
    figure.querySelector("output").textContent = frames[slider.valueAsNumber].dataset.label;
  });
}
