/* exported clz, ctz, popcnt */

/** @param {number} x */
function popcnt(x) {
  x = (x - ((x >>> 1) & 0x55555555)) | 0;
  x = (x & 0x33333333) + ((x >>> 2) & 0x33333333);
  x = (x + (x >>> 4)) & 0x0f0f0f0f;
  x += x >>> 8;
  return (x + (x >>> 16)) & 63;
}

/** V8's own is slower than this one before 4.2. `copyWithin` came soon after. @type {(x: number) => number} */
var clz = 'copyWithin' in Uint8Array.prototype && Math.clz32 || function (x) {
  if (x <= 0) return x ? 0 : 32;
  var count = 1;
  if (x < 0x8000) count += 16, x <<= 16;
  if (x < 0x800000) count += 8, x <<= 8;
  if (x < 0x8000000) count += 4, x <<= 4;
  if (x < 0x20000000) count += 2, x <<= 2;
  return x < 0x40000000 ? count + 1 : count;
};

/** @param {number} x */
function ctz(x) {
  return 32 - clz(~x & (x - 1));
}
