/* exported detour, outOfBounds, growMemory, newMemory, exportMemory */
/* global engine, trap */

var PAGE = 65536;
var MAX_PAGES = 32768;

// Detours. A guard gives the index `g`, and the code reads `H[g+2]`. For a pointer that is misaligned or
// near the end, `g` is a Detour instead. As a key it becomes "_", so the same code reads `H["_2"]`: an
// accessor on the view's private prototype, which makes that access exactly or traps. `H[2+g]` is the
// same where the sum wraps at 2^32, and `H[2+g+1]` is the word after that.

/** The bytes that one guard spans, and one more word. */
var WINDOW = 1028;
/** The addresses of keys made and not yet used. A store's key waits while its value is computed. */
var pending = /** @type {number[]} */ ([]);
/** @type {Record<string, any>} */
var viewPrototypes = {};
var hasAccessors = false;

/** @type {Record<string, any>} */
var ARRAYS = {
  Uint8: Uint8Array, Int8: Int8Array, Uint16: Uint16Array, Int16: Int16Array,
  Int32: Int32Array, Float32: Float32Array, Float64: Float64Array
};

/** @constructor @param {number} address */
function Detour(address) {
  this.address = address;
}
Detour.prototype.valueOf = Detour.prototype.toString = /** @this {Detour} */ function () {
  pending.push(this.address);
  return '_';
};

/** @param {number} address negative where it has not been read as unsigned */
function detour(address) {
  if (!hasAccessors) Object.keys(viewPrototypes).forEach(defineAccessors);
  hasAccessors = true;
  return new Detour(address < 0 ? address >>> 0 : address);
}

function outOfBounds() {
  pending = [];
  return trap();
}

/** @param {string} type */
function defineAccessors(type) {
  var size = ARRAYS[type].BYTES_PER_ELEMENT, get = 'get' + type, set = 'set' + type;
  /** @param {string} key @param {number} wrapped @param {number} added */
  function define(key, wrapped, added) {
    /** @param {any} view */
    function address(view) {
      var start = /** @type {number} */ (pending.pop());
      start = (wrapped ? (start + wrapped) >>> 0 : start) + added;
      return start + size <= view.byteLength ? start : outOfBounds();
    }
    Object.defineProperty(viewPrototypes[type], key, {
      get: function () { return this.data[get](address(this), true); },
      set: function (value) { this.data[set](address(this), value, true); }
    });
  }
  define('_', 0, 0);
  for (var index = 1; index * size <= WINDOW; index++) {
    define('_' + index, 0, index * size);
    define(index + '_', index * size, 0);
    if (size === 4) define(index + '_1', index * size, 4);
  }
}

/** @param {string} type */
function viewPrototype(type) {
  if (!viewPrototypes[type]) {
    viewPrototypes[type] = Object.create(ARRAYS[type].prototype);
    viewPrototypes[type].s = ARRAYS[type].BYTES_PER_ELEMENT;
    if (hasAccessors) defineAccessors(type);
  }
  return viewPrototypes[type];
}

/** @constructor @param {{ initial: number, maximum?: number }} limits */
function Memory(limits) {
  if (limits.initial > MAX_PAGES || limits.initial > Number(limits.maximum)) throw new RangeError('memory is too large');
  this.maximum = limits.maximum;
  /** @type {(() => void)[]} */
  this.watchers = [];
  /** Whether JS has read `buffer` since the last growth. */
  this.isObserved = true;
  /** The host's own memory, where this one only mirrors it. @type {any} */
  this.mirrored = null;
  this.size = (limits.initial >>> 0) * PAGE;
  /** It may be longer than `size`. */
  this.store = new ArrayBuffer(this.size);
  this.bytes = new Uint8Array(this.store);
  this.data = new DataView(this.store);
}
engine.Memory = Memory;

/** @param {ArrayBuffer} store @param {number} size */
Memory.prototype.attach = function (store, size) {
  this.bytes = new Uint8Array(store, 0, size);
  this.data = new DataView(store);
  this.store = store;
  this.size = size;
  for (var i = 0; i < this.watchers.length; i++) this.watchers[i]();
};

/** A copy of the contents in a new buffer. @param {number} capacity */
Memory.prototype.copy = function (capacity) {
  var bytes = new Uint8Array(capacity);
  bytes.set(this.bytes);
  return bytes.buffer;
};

/** Calls `watcher` now, and whenever views must be made again. @param {() => void} watcher */
Memory.prototype.watch = function (watcher) {
  this.watchers.push(watcher);
  watcher();
};

/** @param {string} type */
Memory.prototype.view = function (type) {
  var view = new ARRAYS[type](this.store, 0, this.size / ARRAYS[type].BYTES_PER_ELEMENT);
  if (Object.setPrototypeOf) Object.setPrototypeOf(view, viewPrototype(type));
  else view.__proto__ = viewPrototype(type);
  view.data = this.data;
  return view;
};

Object.defineProperty(Memory.prototype, 'buffer', {
  get: /** @this {Memory} */ function () {
    this.isObserved = true;
    if (this.store.byteLength !== this.size) this.attach(this.copy(this.size), this.size);
    return this.store;
  }
});

/** @param {number} pages */
Memory.prototype.grow = function (pages) {
  var before = growMemory(this, pages);
  if (before < 0) throw new RangeError('memory cannot grow by ' + pages + ' pages');
  return before;
};

/** @param {Memory} memory @param {number} pages */
function growMemory(memory, pages) {
  var before = memory.size / PAGE, after = before + (pages >>> 0), size = after * PAGE, store = memory.store;
  if (after > MAX_PAGES || after > Number(memory.maximum)) return -1;
  if (after === before) return before;
  // Spare room keeps a run of growths linear, but JS may not see it: `buffer` copies it away.
  var roomy = memory.isObserved ? size : Math.min(after + (after >> 1), MAX_PAGES, memory.maximum || MAX_PAGES) * PAGE;
  try {
    if (memory.mirrored) {
      memory.mirrored.grow(pages >>> 0);
      store = memory.mirrored.buffer;
    } else if (size > store.byteLength) {
      store = allocate(memory, roomy, size);
    }
    memory.attach(store, size);
  } catch (error) {
    if (error instanceof RangeError && !/stack|recursion/.test(error.message)) return -1;
    throw error;
  }
  memory.isObserved = false;
  return before;
}

/** @param {Memory} memory @param {number} wanted @param {number} needed */
function allocate(memory, wanted, needed) {
  try {
    return memory.copy(wanted);
  } catch (error) {
    if (wanted === needed) throw error;
    return memory.copy(needed);
  }
}

/** @param {number} initial @param {number} [maximum] */
function newMemory(initial, maximum) {
  return new Memory({ initial: initial, maximum: maximum });
}

/** @param {Memory} memory */
function exportMemory(memory) {
  return memory.mirrored || memory;
}
