/** The same choices for the same seed. */
export function seeded(seed) {
  let state = seed;
  function random() {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  }
  return { random, pick: (items) => items[Math.floor(random() * items.length)] };
}
