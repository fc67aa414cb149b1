// Axes whose horizontal scale is logarithmic. The caller draws on them.
import { box, drawingHeight, setAttributes, svg, ticks } from "./dom.js";

const RAISED = { "-": "⁻", ...[..."⁰¹²³⁴⁵⁶⁷⁸⁹"] };

export const powerOfTen = (power) =>
  power >= 0 && power <= 3
    ? String(10 ** power)
    : `10${[...String(power)].map((c) => RAISED[c]).join("")}`;

// Whole numbers between low and high, about `count` of them.
export const wholeTicks = (low, high, count) =>
  ticks(low, high, Math.min(count, high - low)).filter(Number.isInteger);

export function logChart(title, xLabel, usualHeight) {
  const canvas = svg("svg", { role: "img", "aria-label": `${title} against ${xLabel}` });
  const node = box("chart", box("title", title), canvas);

  // `marks(place)` returns the elements to draw, given a map from (x, y) to pixels.
  function draw({ from, to, low, high, levels, levelText }, marks) {
    const width = node.clientWidth || 300;
    const height = drawingHeight(node, usualHeight);
    const longest = Math.max(...levels.map((level) => levelText(level).length));
    const [left, right, top, bottom] = [Math.max(48, 8 * longest), width - 18, 8, height - 34];
    const [first, last] = [Math.log10(from), Math.log10(Math.max(to, 10 * from))];
    const place = (x, y) => [
      left + ((right - left) * (Math.log10(x) - first)) / (last - first),
      bottom - ((bottom - top) * (y - low)) / (high - low),
    ];
    const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
    const parts = [label((left + right) / 2, height - 3, "middle", xLabel)];
    for (const level of levels) {
      const [, y] = place(from, level);
      parts.push(svg("line", { class: "mb-grid", x1: left, x2: right, y1: y, y2: y }));
      parts.push(label(left - 5, y + 4, "end", levelText(level)));
    }
    for (const power of wholeTicks(first, last, Math.min(5, (right - left) / 45))) {
      parts.push(label(place(10 ** power, low)[0], bottom + 15, "middle", powerOfTen(power)));
    }
    setAttributes(canvas, { viewBox: `0 0 ${width} ${height}`, height }).replaceChildren(
      ...parts,
      ...marks(place),
    );
  }
  return { node, draw };
}
