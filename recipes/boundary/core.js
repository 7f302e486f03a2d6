// The adapter makes a lowered module look like the original. The files in this folder are parts of
// one function, `function (engine, imports)`; reach joins those that a module needs.
/* global imports, HOST, PREFIX, SEALED */
/* exported same, hidden, mark, importFunctions, exportFunctions, exportValue, take, adapt */

/** The functions that the lowered module imports from the adapter. */
var host = {};
/** The import object for the lowered module. It inherits all that needs no change. */
var lowered = Object.create(imports || null);
/** For each export that needs it, by `$` and its name, a function from its raw value to the final one. */
var exporters = {};
/** Steps to take once the instance exists, before any of its code runs. */
var preparations = [];
var raw;
/** Values that cross beside a call, which can return only one. */
var box = [];
/** The property that leads from a raw function to its wrapper. */
var WRAPPER = 'reach:wrapper';
/** The property that leads from a wrapper to the function that tables hold. */
var RAW = 'reach:raw';
/** The property that leads from a wrapper to the `owner` that stands for its instance. */
var OWNER = 'reach:owner';
var owner = { sealed: SEALED };

function same(value) { return value; }

function hidden(name) { return raw[PREFIX + name]; }

/** Unlike an assignment, this works on any name, and over an inherited read-only property. */
function define(object, name, value) {
  return Object.defineProperty(object, name, { value: value, enumerable: true, configurable: true });
}

function mark(object, name, value) {
  Object.defineProperty(object, name, { value: value, writable: true, configurable: true });
}

/** A profile's module may be given only the imports that it kept, so a missing one is no error here. */
function imported(module, name) {
  var namespace = imports && imports[module];
  return namespace ? namespace[name] : undefined;
}

function replaceImport(module, name, value) {
  if (value === undefined) return;
  if (!Object.prototype.hasOwnProperty.call(lowered, module)) define(lowered, module, Object.create(imports[module]));
  define(lowered[module], name, value);
}

function wrapImport(wrapper, module, name) {
  var value = imported(module, name);
  return typeof value === 'function' ? wrapper(value) : value;
}

function importFunctions(wrapper, module, names) {
  names.forEach(function (name) { replaceImport(module, name, wrapImport(wrapper, module, name)); });
}

/** One function has one wrapper, however many ways lead to it. */
function wrapOnce(wrapper, func) {
  if (wrapper === same) return func;
  if (!func[WRAPPER]) {
    mark(func, WRAPPER, wrapper(func));
    mark(func[WRAPPER], RAW, func);
    mark(func[WRAPPER], OWNER, owner);
  }
  return func[WRAPPER];
}

function exportAs(name, exporter) { exporters['$' + name] = exporter; }

function exportFunctions(wrapper, names) {
  names.forEach(function (name) {
    exportAs(name, function (func) { return wrapOnce(wrapper, func); });
  });
}

function exportValue(name, value) {
  exportAs(name, function () { return value; });
}

host.put = function (value, at) { box[at] = value; };
host.pull = function (at) { return box[at]; };

/** Reads a reference from the box, which then lets go of it. */
function take(at) {
  var value = box[at];
  box[at] = null;
  return value;
}

function adapt(wrapStart) {
  function finish(rawExports) {
    var visible = Object.create(null);
    raw = rawExports;
    Object.getOwnPropertyNames(raw).forEach(function (name) {
      if (name.slice(0, PREFIX.length) !== PREFIX) define(visible, name, (exporters['$' + name] || same)(raw[name]));
    });
    preparations.forEach(function (prepare) { prepare(); });
    if (hidden('start')) wrapStart(hidden('start'))();
    return Object.freeze(visible);
  }
  return { imports: define(lowered, HOST, host), exports: finish };
}
