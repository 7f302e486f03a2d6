/* exported fastDataView */

// V8 compiles DataView's methods only since 6.9, and before that they take 25 times as long as an
// element. BigInt, from 6.7, is the nearest sign. Other engines' native ones are never that slow.
var hasSlowDataView = 'captureStackTrace' in Error && typeof BigInt !== 'function';

var floatBits = new Int32Array(2);
var asSingle = new Float32Array(floatBits.buffer), asDouble = new Float64Array(floatBits.buffer);

/** A little-endian DataView, for accesses that are known to be in bounds. @constructor @param {Uint8Array} bytes */
function ByteView(bytes) {
  this.bytes = bytes;
}

/** @type {ThisType<any> & Record<string, (at: number, value: number) => number | void>} */
var byteViewMethods = {
  getUint16: function (at) { return this.bytes[at] | (this.bytes[at + 1] << 8); },
  getInt16: function (at) { return (this.getUint16(at) << 16) >> 16; },
  getInt32: function (at) {
    var bytes = this.bytes;
    return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
  },
  getFloat32: function (at) {
    floatBits[0] = this.getInt32(at);
    return asSingle[0];
  },
  getFloat64: function (at) {
    floatBits[0] = this.getInt32(at);
    floatBits[1] = this.getInt32(at + 4);
    return asDouble[0];
  },
  setUint16: function (at, value) {
    this.bytes[at] = value;
    this.bytes[at + 1] = value >> 8;
  },
  setInt32: function (at, value) {
    var bytes = this.bytes;
    bytes[at] = value;
    bytes[at + 1] = value >> 8;
    bytes[at + 2] = value >> 16;
    bytes[at + 3] = value >> 24;
  },
  setFloat32: function (at, value) {
    asSingle[0] = value;
    this.setInt32(at, floatBits[0]);
  },
  setFloat64: function (at, value) {
    asDouble[0] = value;
    this.setInt32(at, floatBits[0]);
    this.setInt32(at + 4, floatBits[1]);
  }
};
ByteView.prototype = /** @type {any} */ (byteViewMethods);

/** @param {Memory} memory */
function fastDataView(memory) {
  return hasSlowDataView ? new ByteView(memory.bytes) : memory.data;
}
