"use strict";

/** The data that page_add_widget stored under a name.
 * @param {string} name */
function pageData(name) {
  return JSON.parse(document.getElementById(`${name}-data`).textContent);
}

/** Downloads a drawing as a file named after its title.
 * @param {SVGSVGElement} svg */
function saveSvg(svg) {
  const link = document.createElement("a");
  const text = new XMLSerializer().serializeToString(svg);
  link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  link.download = `${svg.getAttribute("aria-label").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.svg`;
  link.click();
  URL.revokeObjectURL(link.href);
}

for (const figure of document.querySelectorAll("figure")) {
  const button = document.createElement("button");
  button.className = "save";
  button.textContent = "Save as SVG";
  // The first drawing in a figure is the wide one, whichever is on show.
  button.addEventListener("click", () => saveSvg(figure.querySelector("svg")));
  figure.append(button);
}
