// The runtime is a set of parts, each one top-level `var` or `function` whose name starts with `$`.
// A package gets the parts that its glue names, and those that they name. The name says what a
// part stands in for: `$Map` for a global, `$Object$entries` for a static member, `$$fill` for a
// method. `$WebAssembly` and `$host` are the arguments of the function that holds the package.

/* global $host, $WebAssembly */

var $globalThis = $host.global;

/** @param {string} name */
function $require(name) {
  if ($host.require) return $host.require(name);
  throw new Error("Cannot find module '" + name + "': this host has no require");
}

var $module = { require: $require };

/** Outside CommonJS, glue looks for these two to learn whether it is in Node. */
var $nodeModule = $host.require && $module;

var $nodeRequire = $host.require;

/** Loads a host's module for `import`, which offers the whole of it as `default`. */
function $hostModule(name) {
  var exported = $require(name), namespace = Object.create(exported);
  return Object.defineProperty(namespace, 'default', { value: exported });
}

function $dynamicImport(load, name) {
  return new $Promise(function (resolve) { resolve(load(name)); });
}

/** Glue for Node takes `inspect` from here for classes that print themselves. A page has no use for it. */
function $util() {
  return $host.require ? $host.require('util') : { inspect: { custom: 'inspect' } };
}

/** The folder of the package's own files, for `import.meta.url`. Node and shells give it as a path. */
var $shippedUrl = /^\w[\w+.-]+:/.test($host.shipped) ? $host.shipped
  : 'file:///' + encodeURI($host.shipped.replace(/\\/g, '/').replace(/^\//, '')).replace(/[#?]/g, encodeURIComponent);

/**
 * Growing the memory may leave the old buffer attached on J, the only engine without `validate`, and does on
 * Node 8. Engines that have `Global` came well after that was mended.
 */
var $keepsOldBuffers = !$WebAssembly.validate || !$WebAssembly.Global;

/** J's memory makes its own views, which spares it a copy, and tags each with its current `data`. */
function $viewOf(Kind, memory) {
  return memory.viewOf ? memory.viewOf(Kind) : new Kind(memory.buffer);
}

/** A part of a view, to be read at once. */
function $peek(view, start, end) {
  return view.peek ? view.peek(start, end) : view.subarray(start, end);
}

function $isStale(view, memory) {
  return view.data ? view.data !== memory.data : view.buffer !== memory.buffer;
}

/** Without it, only `free()` releases an object's memory. */
var $FinalizationRegistry = $globalThis.FinalizationRegistry || function () {
  this.register = this.unregister = function () {};
};

var $WeakRef = $globalThis.WeakRef || function (target) {
  this.deref = function () { return target; };
};

function $hide(object, key, value) {
  return Object.defineProperty(object, key, { value: value, writable: true, configurable: true });
}

function $hideAll(object, members) {
  Object.keys(members).forEach(function (key) { $hide(object, key, members[key]); });
  return object;
}

function $isObject(value) {
  return Object(value) === value;
}

function $owns(object, key) {
  return Object.prototype.hasOwnProperty.call(object, key);
}

/** Rust's getrandom takes Node's `crypto` to have this. Before Node 6 it has only `randomBytes`. */
function $$randomFillSync(crypto) {
  if (!crypto || crypto.randomFillSync || !crypto.randomBytes) return crypto;
  return {
    randomFillSync: function (view, offset, size) {
      var bytes = view.buffer ? new Uint8Array(view.buffer, view.byteOffset, view.byteLength) : view;
      var start = offset || 0, random = crypto.randomBytes(size === undefined ? bytes.length - start : size);
      for (var i = 0; i < random.length; i++) bytes[start + i] = random[i];
      return view;
    }
  };
}
