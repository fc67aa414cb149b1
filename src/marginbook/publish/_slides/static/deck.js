// Typesets the formulas, and then starts reveal.js, which would hide most of them.
const short = new URLSearchParams(location.search).get("minutes") === "50";
if (short) {
  for (const slide of document.querySelectorAll("[data-optional]")) slide.remove();
  const link = document.querySelector("[data-length]");
  [link.href, link.textContent] = ["?minutes=90", "The full version"];
}

// The speaker's window has no MathJax, but browsers can set MathML themselves.
function typesetNotes() {
  for (const formula of document.querySelectorAll(".notes .math")) {
    formula.innerHTML = MathJax.tex2mml(formula.textContent.trim().slice(2, -2), {
      display: false,
    });
  }
}

async function start() {
  const timings = [...document.querySelectorAll("[data-timing]")];
  await MathJax.typesetPromise([...document.querySelectorAll(".sheet")]);
  typesetNotes();
  await document.fonts.ready;
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 4,
    center: false,
    hash: true,
    fragmentInURL: false,
    slideNumber: "c/t",
    transition: "none",
    controlsTutorial: false,
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    pdfMaxPagesPerSlide: 1,
    totalTime: timings.reduce((sum, slide) => sum + Number(slide.dataset.timing), 0),
    // A clicker must turn the slide even when a widget has the focus.
    keyboardCondition: (event) =>
      !event.target.closest?.(".mb-widget") || event.key.startsWith("Page"),
    plugins: [RevealNotes],
  });
  Reveal.on("slidechanged", () => document.querySelector("dialog[open]")?.close());
}

// reveal.js ignores every key while a slider or a field has the focus.
addEventListener(
  "keydown",
  (event) => event.key.startsWith("Page") && document.activeElement.blur(),
  true,
);
for (const widget of document.querySelectorAll(".mb-static")) widget.dataset.preventSwipe = "";

window.MathJax = {
  tex: { packages: { "[-]": ["noundefined"] } },
  chtml: { matchFontHeight: false, scale: 1.08 },
  options: { enableMenu: false },
  startup: { pageReady: start },
};
