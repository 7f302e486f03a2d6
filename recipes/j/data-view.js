/* exported fastDataView */

// V8 compiles DataView's methods only since 6.9, and before that they take 25 times as long as an
// element. BigInt, from 6.7, is the nearest sign. Other engines' native ones are never that slow.
var hasSlowDataView = 'captureStackTrace' in Error && typeof BigInt !== 'function';

/** A DataView for accesses that are little-endian, and known to be in bounds. @constructor @param {Memory} memory */
function ByteView(memory) {
  this.bytes = memory.bytes;
  this.words = new Int32Array(memory.store);
  this.data = memory.data;
}
// Old V8 inlines only short methods, and calls one slowly unless it names every argument. For `>> 0`, see
// `is_safe_key` in `src/js/print/access.rs`.
/* eslint-disable no-unused-vars */
ByteView.prototype = /** @type {ThisType<any> & Record<string, (at: number, value: number, little: 1) => number | void>} */ ({
  getInt32: function (at, little) {
    return (this.words[at >> 2] >>> (at << 3)) | (this.words[(at + 3) >> 2] << (32 - (at << 3)));
  },
  setInt32: function (at, value, little) {
    var bytes = this.bytes;
    bytes[(at >>= 0)] = value;
    bytes[at + 1] = value >> 8;
    bytes[at + 2] = value >> 16;
    bytes[at + 3] = value >> 24;
  }
});
/* eslint-enable no-unused-vars */
['getFloat32', 'getFloat64', 'setFloat32', 'setFloat64'].forEach(function (rare) {
  ByteView.prototype[rare] = function (at, value) {
    return this.data[rare](at, value, true);
  };
});

/** @param {Memory} memory */
function fastDataView(memory) {
  return hasSlowDataView ? new ByteView(memory) : memory.data;
}
