// What a state that comes from a link may hold. A rule takes a value and the whole state.

export const between = (low, high) => (x) => typeof x === "number" && x >= low && x <= high;
export const wholeBetween = (low, high) => (x) => Number.isInteger(x) && between(low, high)(x);
export const aboveZero = between(Number.MIN_VALUE, Number.MAX_VALUE);
export const oneOf = (choices) => (x) =>
  choices.some((choice) => JSON.stringify(choice) === JSON.stringify(x));
export const orNull = (rule) => (x) => x === null || rule(x);
export const listOf =
  (rule, fewest, most = fewest) =>
  (x) =>
    Array.isArray(x) && between(fewest, most)(x.length) && x.every((item) => rule(item));

export const coordinate = between(-1e12, 1e12);
const labelledPoint = (x) => listOf(coordinate, 3)(x) && Math.abs(x[2]) === 1;
export const labelledPoints = (model) => listOf(labelledPoint, 0, model.get("_most_points"));

// A name with no rule is a switch, or else cannot change.
export function obeys(state, rules, initial) {
  const ruleFor = (name) =>
    rules[name] ?? oneOf(typeof initial[name] === "boolean" ? [true, false] : [initial[name]]);
  const names = Object.keys(initial);
  return (
    Object.keys(state).length === names.length &&
    names.every((name) => ruleFor(name)(state[name], state))
  );
}
