/* exported boxNan, storeNan */

// An engine may change the bits of a NaN that a number holds, so they travel beside it. A high word of
// zero means that there are none to keep. An f32 has no low word.

/** Stands for a NaN as an argument, a result or a global. `+box` is NaN. @param {number} high @param {number} [low] */
function boxNan(high, low) {
  return { h: high, l: low };
}

/** @param {Memory} memory @param {number} at in bounds @param {number} high @param {number} [low] */
function storeNan(memory, at, high, low) {
  if (!high) return;
  if (low !== undefined) memory.data.setInt32(at, low, true);
  memory.data.setInt32(low === undefined ? at : at + 4, high, true);
}
