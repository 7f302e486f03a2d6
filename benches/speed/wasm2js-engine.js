/* global instantiate */
/* exported engine */

// What `wasm2js` output needs around it to stand where J's engine does. Each polyfill is the fastest
// simple one, and is added only where the engine lacks the method.
function engine() {
  var bytes = Uint8Array.prototype;
  bytes.copyWithin = bytes.copyWithin || function (to, from, end) {
    if (end - from > 400 || (to > from && to < end)) this.set(this.subarray(from, end), to);
    else while (from < end) this[to++] = this[from++];
  };
  bytes.fill = bytes.fill || function (value, from, end) {
    while (from < end) this[from++] = value;
  };
  Math.imul = Math.imul || function (a, b) { return ((a & 65535) * (b | 0) + (((a >> 16) * (b | 0)) << 16)) | 0; };
  var single = new Float32Array(1);
  Math.fround = Math.fround || function (x) { return (single[0] = x), single[0]; };
  return {
    RuntimeError: Error,
    instantiate: function (imports) {
      // Imported for i64 functions in the table, which JS never calls.
      imports.env = imports.env || {};
      return instantiate(imports);
    }
  };
}
