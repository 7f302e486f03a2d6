/* exported link, zero, trap, unreachable, dropSegment, typed, exportFunction, importFunction, linkError */
/* global WebAssembly */

// A type is a letter: i (i32), l (i64), f, d, e (externref) or a (funcref). A signature is
// "PARAMS:RESULTS". Generated code calls "inner" functions, which trust their arguments and return
// results after the first through shared variables. JS sees only their "outer" wrappers.

/** What stands in for `WebAssembly`. Each part adds its class. @type {Record<string, any>} */
var engine = {};
/** @type {(first: any) => any[]} */
var readResults;
/** @type {(words: any[]) => void} */
var writeResults;
/** Runs whenever JS passes control to the module. @type {undefined | (() => void)} */
var onEntry;

/** The host's own class where there is one, so that `instanceof` holds. @param {string} name */
function errorClass(name) {
  /** @this {Error} @param {string} message */
  function Failure(message) {
    var error = new Error(message);
    this.message = message;
    this.stack = error.stack && error.stack.replace(/^Error/, name);
  }
  Failure.prototype = Object.create(Error.prototype, { constructor: { value: Failure }, name: { value: name } });
  return (typeof WebAssembly === 'object' && WebAssembly && WebAssembly[name]) || Failure;
}
var RuntimeError = errorClass('RuntimeError');
var LinkError = errorClass('LinkError');

/** Makes a constant opaque: see `merging` in `src/js/print/expression.rs`. */
var zero = 0;

var TRAPS = [
  'memory access out of bounds',
  'divide by zero',
  'remainder by zero',
  'divide result unrepresentable',
  'float unrepresentable in integer range'
];

/** @param {number} [code] @returns {never} */
function trap(code) {
  throw new RuntimeError(TRAPS[code || 0]);
}

function unreachable() {
  return new RuntimeError('unreachable');
}

/** @param {{ items: ArrayLike<any> }} segment */
function dropSegment(segment) {
  segment.items = [];
}

/** Makes an inner function fit to be a funcref. @param {any} inner @param {string} signature */
function typed(inner, signature) {
  inner.signature = signature;
  return inner;
}

var single = new Float32Array(1);

/** Converts one word that JS gives to the module. @param {string} type @param {any} value */
function inward(type, value) {
  if (type === 'e') return value;
  if (type === 'd') return +value;
  if (type === 'f') return (single[0] = value), single[0];
  if (type !== 'a') return value | 0;
  if (value === null) return null;
  if (!(value && value.inner && value.inner.outer === value)) throw new TypeError('not a function of this module');
  return value.inner;
}

/** A float may be a boxed NaN. @param {string} type @param {any} value */
function outward(type, value) {
  if (type === 'f' || type === 'd') return +value;
  return type === 'a' && value ? exportFunction(value, value.signature) : value;
}

/** @param {(type: string, value: any) => any} convert @param {string} types @param {ArrayLike<any>} values */
function convertAll(convert, types, values) {
  for (var words = [], i = 0; i < types.length; i++) words[i] = convert(types[i], values[i]);
  return words;
}

/** The types of its parameters' words, and of its results' words. @param {string} signature */
function wordsOf(signature) {
  return signature.replace(/l/g, 'ii').split(':');
}

/** @param {any} inner @param {string} signature */
function exportFunction(inner, signature) {
  if (inner.outer) return inner.outer;
  var words = wordsOf(signature), params = words[0], results = words[1];
  /** @type {any} */
  var outer = !onEntry && /^i{0,6}$/.test(params) && /^[^a]?$/.test(results) &&
    withIntegers(/[fd]/.test(results) ? unboxing(inner) : inner, params.length);
  outer = outer || function () {
    var values = convertAll(inward, params, arguments);
    if (onEntry) onEntry();
    var first = inner.apply(undefined, values);
    if (results.length < 2) return outward(results, first);
    values = convertAll(outward, results, readResults(first));
    // The result variables must not keep a reference alive.
    if (/[ea]/.test(results)) writeResults([]);
    return values;
  };
  Object.defineProperty(outer, 'inner', { value: typed(inner, signature) });
  return (inner.outer = outer);
}

/** @param {Function} f */
function unboxing(f) {
  return function () { return +f.apply(undefined, arguments); };
}

/** The common wrappers, which allocate nothing. @param {Function} f @param {number} count */
function withIntegers(f, count) {
  /** @type {((...words: number[]) => any)[]} */
  var wrappers = [
    function () { return f(); },
    function (a) { return f(a | 0); },
    function (a, b) { return f(a | 0, b | 0); },
    function (a, b, c) { return f(a | 0, b | 0, c | 0); },
    function (a, b, c, d) { return f(a | 0, b | 0, c | 0, d | 0); },
    function (a, b, c, d, e) { return f(a | 0, b | 0, c | 0, d | 0, e | 0); },
    function (a, b, c, d, e, g) { return f(a | 0, b | 0, c | 0, d | 0, e | 0, g | 0); }
  ];
  return wrappers[count];
}

/** @param {string} module @param {string} name @param {string} expected */
function linkError(module, name, expected) {
  return new LinkError('import ' + JSON.stringify(module) + ' ' + JSON.stringify(name) + ' must be ' + expected);
}

/** @param {any} imports @param {string} module @param {string} name */
function findImport(imports, module, name) {
  var holder = imports && imports[module];
  if (Object(holder) !== holder) throw new TypeError('the imports have no module ' + JSON.stringify(module));
  return holder[name];
}

/** Makes an inner function of a JS one. @param {Function} callee @param {string} signature */
function adopt(callee, signature) {
  var words = wordsOf(signature), params = words[0], results = words[1], converts = /[afd]/.test(params);
  return function () {
    var value = converts
      ? callee.apply(undefined, convertAll(outward, params, arguments))
      : callee.apply(undefined, arguments);
    if (onEntry) onEntry();
    if (results.length < 2) return results ? inward(results, value) : undefined;
    if (value.length !== results.length) throw new TypeError('an import returned the wrong number of results');
    value = convertAll(inward, results, value);
    writeResults(value);
    return value[0];
  };
}

/** @param {any} imports @param {string} module @param {string} name @param {string} signature */
function importFunction(imports, module, name, signature) {
  var callee = findImport(imports, module, name);
  if (typeof callee !== 'function') throw linkError(module, name, 'a function');
  return adopt(callee, signature);
}

/**
 * @param {typeof readResults} read
 * @param {typeof writeResults} write
 * @param {(imports: any) => any[]} create runs the module, and gives its exports' names and values in turn
 */
function link(read, write, create) {
  if (new Uint8Array(new Uint16Array([1]).buffer)[0] !== 1) throw new Error('J needs a little-endian processor');
  engine.RuntimeError = RuntimeError;
  engine.LinkError = LinkError;
  readResults = read;
  writeResults = write;
  /** @param {any} imports */
  engine.instantiate = function (imports) {
    for (var list = create(imports), exports = Object.create(null), i = 0; i < list.length; i += 2) {
      Object.defineProperty(exports, list[i], { value: list[i + 1], enumerable: true });
    }
    return exports;
  };
  return engine;
}
