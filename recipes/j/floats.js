/* exported scratchI32, scratchF32, scratchF64, fround, abs, ceil, floor, sqrt, min, max, trunc, nearest,
   highWord, singleFromLong */
/* global single */

var scratchF64 = new Float64Array(1);
var scratchF32 = new Float32Array(scratchF64.buffer);
var scratchI32 = new Int32Array(scratchF64.buffer);
var abs = Math.abs;
var ceil = Math.ceil;
var floor = Math.floor;
var sqrt = Math.sqrt;
var min = Math.min;
var max = Math.max;

/** @type {(x: number) => number} */
var fround = Math.fround || function (x) {
  single[0] = x;
  return single[0];
};

/** @type {(x: number) => number} */
var trunc = Math.trunc || function (x) {
  return x < 0 ? ceil(x) : floor(x);
};

/** Rounds a tie to even: past 2^52 a double has no fraction to keep. @param {number} x */
function nearest(x) {
  var unit = 4503599627370496, size = abs(x);
  if (!(size < unit) || x === 0) return x;
  size = size + unit - unit;
  return x < 0 ? -size : size;
}

/** The high word of `x` truncated to an integer. @param {number} x */
function highWord(x) {
  return floor(trunc(x) / 4294967296) | 0;
}

/** @param {number} low @param {number} high signed or unsigned */
function singleFromLong(low, high) {
  // Past 2^53, the bits that a double would round away become one sticky bit, so it rounds once.
  if (abs(high) >= 2097152 && low & 4095) low = (low & -4096) | 2048;
  return fround(high * 4294967296 + (low >>> 0));
}
