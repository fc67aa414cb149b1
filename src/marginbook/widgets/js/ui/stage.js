// Fits a widget to a slide, or to the whole screen, with labels that a room can read.
import { box, button, html } from "./dom.js";

const [WIDE, TALL] = [780, 410]; // the least room that the large layout needs, before zooming

export function createStage(el, root, title, redraw) {
  const screen = box("screen");
  const dialog = html("dialog", { class: "mb-dialog", "aria-label": title }, screen);
  dialog.dataset.lmSuppressShortcuts = true; // or JupyterLab takes the Escape key
  const onSlide = Boolean(el.closest(".slides"));

  function fit() {
    const room = root.parentElement;
    const [width, height] = [room.clientWidth, room.clientHeight];
    const large = width > 1.2 * height && (onSlide || dialog.open);
    const zoom = large ? Math.min(width / WIDE, height / TALL) : Math.max(1, width / 560);
    root.classList.toggle("mb-large", large);
    root.style.zoom = large || dialog.open ? zoom : "";
  }

  function enlarge() {
    el.style.minHeight = `${el.clientHeight}px`; // so that the page stays where it is
    el.append(dialog);
    screen.append(root);
    dialog.showModal();
    if (!document.fullscreenElement) screen.requestFullscreen?.().catch(() => {});
    settle("Close");
  }

  function settle(name) {
    toggle.textContent = name;
    fit();
    redraw();
    toggle.focus({ preventScroll: true });
  }

  dialog.addEventListener("close", () => {
    el.append(root);
    dialog.remove(); // which also leaves the full screen
    el.style.minHeight = "";
    settle("Enlarge");
  });
  screen.addEventListener("fullscreenchange", () => document.fullscreenElement || dialog.close());
  const toggle = button("Enlarge", () => (dialog.open ? dialog.close() : enlarge()));

  const sizeOfRoom = () => {
    const room = root.parentElement;
    return `${room.clientWidth} ${onSlide || dialog.open ? room.clientHeight : root.clientWidth}`;
  };
  fit();
  let size = sizeOfRoom();
  const observer = new ResizeObserver(() => {
    if (size === sizeOfRoom()) return;
    size = sizeOfRoom();
    requestAnimationFrame(() => {
      fit();
      redraw();
    });
  });
  for (const node of [root, screen]) observer.observe(node);
  return { toggle, stop: () => observer.disconnect() };
}
