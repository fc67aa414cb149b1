// The perceptron widget: step through its updates, and count them against the bound.

import { missingClass } from "../math/hulls.js";
import { isWrong, mistakeBound, perceptronPath } from "../math/perceptron.js";
import { chart } from "../ui/chart.js";
import {
  box,
  button,
  clamp,
  counted,
  format,
  legend,
  messageLine,
  player,
  readout,
} from "../ui/dom.js";
import { mount } from "../ui/frame.js";
import { createHandles, KEYBOARD_HINT } from "../ui/handles.js";
import { OBSTACLES } from "../ui/messages.js";
import { createPlane } from "../ui/plane.js";
import { labelledPoints, wholeBetween } from "../ui/rules.js";
import { connect } from "../ui/session.js";

const XOR = [
  [-1, -1, -1],
  [-1, 1, 1],
  [1, -1, 1],
  [1, 1, -1],
];
const WINDOW = 40; // the most mistakes charted at once, since more blur together

function narrate({ points, path, bound }, step, most) {
  const obstacle = missingClass(points);
  if (obstacle) return [OBSTACLES[obstacle], true];
  const { wrong, theta, fixed } = path[step];
  if (wrong === 0)
    return [
      `Every point is right after ${counted(step, "mistake")}, so the weights never change again.`,
    ];
  if (bound === null) {
    const same = (item) => item.fixed === fixed && item.theta.every((x, k) => x === theta[k]);
    const period = step - path.slice(0, step).findLastIndex(same);
    const cycle = period <= step ? ` The weights repeat every ${period} mistakes.` : "";
    const halt = step === most ? ` The widget stops at ${most}.` : "";
    // Until the run shows it, what happens is the reader's to predict.
    if (cycle || halt)
      return [`No line separates these points, so the updates never end.${cycle}${halt}`, true];
  }
  if (step === most)
    return [
      `Still going after ${most} mistakes, where the widget stops. A line does separate the points, so the perceptron would finish.`,
      true,
    ];
  if (step === 0)
    return ["With w = 0 there is no boundary yet, and every point counts as wrong. Press Step."];
  const [w1, w2, b] = theta.map((x) => format(x, 1));
  return [
    `The ringed point was wrong. ${points[fixed][2] > 0 ? "Adding" : "Subtracting"} it gives w = (${w1}, ${w2}) and b = ${b}.`,
  ];
}

function render({ model, el }) {
  const most = model.get("_most_steps");
  const session = connect(model, draw, () => {
    play.pause();
    plane.refit();
  });
  const { state, update } = session;
  const plane = createPlane("Labelled points and the perceptron's boundary");
  const points = createHandles(plane, "data-point", (moved, done) =>
    update({ points: moved }, done),
  );
  const errors = chart("Points now wrong", "mistake", 262);
  const message = messageLine();
  const readouts = {
    mistakes: readout("mistakes", "Mistakes so far"),
    bound: readout("bound", "Mistake bound"),
    wrong: readout("wrong", "Points now wrong"),
    w1: readout("w1", "w₁"),
    w2: readout("w2", "w₂"),
    b: readout("b", "b"),
  };
  let [run, frames] = [{}, 0];
  const last = () => run.path.length - 1;
  const forward = (save) => update({ step: Math.min(last(), state.step + 1) }, save);
  const play = player(
    () => {
      if (++frames % (state.step < 20 ? 24 : 4) === 0) forward(false);
      return state.step < last();
    },
    () => state.step >= last() && update({ step: 0 }),
    () => update({}),
  );

  function draw() {
    if (run.points !== state.points) {
      run = {
        points: state.points,
        path: perceptronPath(state.points, most),
        bound: mistakeBound(state.points),
      };
    }
    const step = Math.min(state.step, last());
    const { theta, fixed, wrong } = run.path[step];
    const [w, b] = [theta.slice(0, 2), theta[2]];
    const before = run.path[step - 1]?.theta ?? [0, 0, 0];
    plane.frame(state.points);
    const parts = [
      plane.line(before.slice(0, 2), before[2], "mb-edge"),
      plane.line(w, b, "mb-boundary"),
    ];
    if (theta.some(Boolean)) {
      parts.unshift(
        plane.band(w, b, 0, Infinity, "mb-side mb-positive"),
        plane.band(w, b, -Infinity, 0, "mb-side mb-negative"),
      );
    }
    for (const point of state.points) {
      if (step > 0 && isWrong(theta, point)) parts.push(plane.circle(point, 12, "mb-wrong"));
    }
    if (fixed !== null) parts.push(plane.circle(state.points[fixed], 15, "mb-ring"));
    plane.draw(...parts);
    points.draw(state.points);
    const first = Math.max(0, step - WINDOW);
    const counts = run.path.slice(first, step + 1).map((item) => item.wrong);
    errors.draw(counts, {
      first,
      steps: clamp(10 * Math.ceil(step / 10), 10, WINDOW),
      high: Math.max(4, state.points.length),
    });
    readouts.mistakes.show(step);
    readouts.bound.show(run.bound === null ? "none" : format(Math.floor(run.bound + 1e-9), 0));
    readouts.wrong.show(wrong);
    for (const [k, name] of ["w1", "w2", "b"].entries()) readouts[name].show(format(theta[k], 1));
    message.show(...narrate(run, step, most));
  }

  const paused = (action) => () => {
    play.pause();
    action();
  };
  return mount(el, session, {
    name: "perceptron",
    title: "The perceptron",
    rules: { points: labelledPoints(model), step: wholeBetween(0, most) },
    actions: [
      play.node,
      button(
        "Step",
        paused(() => forward(true)),
      ),
      button(
        "Finish",
        paused(() => update({ step: most })),
      ),
      button("XOR", () => session.replace({ points: XOR, step: 0 })),
    ],
    parts: [
      box("pair", plane.node, errors.node),
      legend(
        ["boundary", "boundary"],
        ["edge", "the one before"],
        ["ring", "the last mistake"],
        ["wrong", "now wrong"],
      ),
      box("readouts", ...Object.values(readouts).map((item) => item.node)),
      message.node,
    ],
    hint: `Drag a point, and the run is replayed from zero. ${KEYBOARD_HINT}.`,
  });
}

export default { render };
