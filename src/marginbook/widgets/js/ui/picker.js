// Gives a press to the nearest handle. The browser would give it to the one drawn last.

const REACH = { mouse: 14, finger: 28 }; // in pixels

export function createPicker(canvas, pixelUnder) {
  const groups = [];
  let [dragging, missed] = [null, false];

  function nearest(event, byFinger) {
    const [x, y] = pixelUnder(event);
    let [found, least] = [null, byFinger ? REACH.finger : REACH.mouse];
    for (const group of groups) {
      for (const [index, place] of group.places().entries()) {
        const distance = Math.hypot(place[0] - x, place[1] - y);
        if (distance <= least) [found, least] = [() => group.grab(index, event), distance];
      }
    }
    return found;
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || dragging) return;
    const grab = nearest(event, event.pointerType !== "mouse");
    missed = !grab;
    if (missed) return;
    dragging = { pointer: event.pointerId, ...grab() };
    canvas.setPointerCapture(event.pointerId);
    event.preventDefault();
  });
  canvas.addEventListener("pointermove", (event) => {
    if (dragging?.pointer === event.pointerId) dragging.move(event);
    else canvas.style.cursor = nearest(event, false) ? "grab" : "";
  });
  canvas.addEventListener("lostpointercapture", (event) => {
    if (event.target !== canvas || dragging?.pointer !== event.pointerId) return;
    dragging.drop();
    dragging = null;
  });
  // Dragging a point must not scroll the page, though dragging beside it should.
  const holdStill = (event) => nearest(event.changedTouches[0], true) && event.preventDefault();
  canvas.addEventListener("touchstart", holdStill, { passive: false });

  return {
    // A group has `places()`, in pixels, and `grab(index, event)`, which returns a drag.
    add: (group) => groups.push(group),
    onEmptyClick: (action) => canvas.addEventListener("click", (event) => missed && action(event)),
  };
}
