/* exported clz, ctz, popcnt */

/** @param {number} x */
function popcnt(x) {
  x = (x - ((x >>> 1) & 0x55555555)) | 0;
  x = (x & 0x33333333) + ((x >>> 2) & 0x33333333);
  x = (x + (x >>> 4)) & 0x0f0f0f0f;
  x += x >>> 8;
  return (x + (x >>> 16)) & 63;
}

/** @type {(x: number) => number} */
var clz = Math.clz32 || function (x) {
  for (var shift = 1; shift < 32; shift *= 2) x |= x >> shift;
  return popcnt(~x);
};

/** @param {number} x */
function ctz(x) {
  return 32 - clz(~x & (x - 1));
}
