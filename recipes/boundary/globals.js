// Globals that the engine cannot share. Functions carry their values.
/* global engine, host, hidden, mark, imported, replaceImport, exportAs */
/* exported importConstant, importGlobal, exportGlobal */

var GLOBAL = 'reach:global';
var exportedGlobals = [];

function valueOfGlobal(global) {
  var isObject = Object(global) === global && (global[GLOBAL] || (engine.Global && global instanceof engine.Global));
  return isObject ? global.value : global;
}

function importConstant(module, name) {
  var value = imported(module, name);
  replaceImport(module, name, Object(value) === value ? value.value : value);
}

/** An engine that has no `WebAssembly.Global` can be given any object with a `value`. */
function importGlobal(module, name, index, wrapGetter, wrapSetter) {
  var global = imported(module, name);
  host['get' + index] = wrapGetter(function () { return wrapSetter ? global.value : valueOfGlobal(global); });
  if (wrapSetter) {
    host['set' + index] = Object(global) === global && wrapSetter(function (value) { global.value = value; });
    if (!host['set' + index]) host['get' + index] = undefined;
  }
}

function refuseToSet() { throw new TypeError('cannot set the value of an immutable global'); }

function exportGlobal(name, index, wrapGetter, wrapSetter) {
  exportAs(name, function (rawGetter) {
    if (!exportedGlobals[index]) {
      var get = wrapGetter(rawGetter);
      var set = wrapSetter ? wrapSetter(hidden('set' + index)) : refuseToSet;
      exportedGlobals[index] = Object.create({ valueOf: get }, { value: { get: get, set: set } });
      mark(exportedGlobals[index], GLOBAL, true);
    }
    return exportedGlobals[index];
  });
}
