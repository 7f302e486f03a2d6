/* exported exportGlobal */
/* global engine, inward, outward */

/** @type {Record<string, string>} */
var GLOBAL_TYPES = { i32: 'i', i64: 'l', f32: 'f', f64: 'd', externref: 'e', anyfunc: 'a' };

/** An i64 is `[low, high]`. @param {string} type @param {any} value */
function globalFrom(type, value) {
  return type === 'l' ? [value[0] | 0, value[1] | 0] : inward(type, value);
}

/** @constructor @param {{ value: string, mutable?: boolean }} descriptor @param {any} [value] */
function Global(descriptor, value) {
  var type = (this.type = GLOBAL_TYPES[descriptor.value]);
  if (value === undefined && type !== 'e') value = type === 'a' ? null : 0;
  value = globalFrom(type, value);
  this.read = function () { return value; };
  /** @type {undefined | ((value: any) => void)} */
  this.write = descriptor.mutable ? function (next) { value = next; } : undefined;
}
engine.Global = Global;

Global.prototype.valueOf = function () {
  return outward(this.type, this.read());
};

Object.defineProperty(Global.prototype, 'value', {
  get: Global.prototype.valueOf,
  set: /** @this {Global} */ function (value) {
    if (!this.write) throw new TypeError('the global is immutable');
    this.write(globalFrom(this.type, value));
  }
});

/** @param {string} type @param {() => any} read @param {(value: any) => void} [write] */
function exportGlobal(type, read, write) {
  var global = Object.create(Global.prototype);
  global.type = type;
  global.read = read;
  global.write = write;
  return global;
}
