/* exported growMemory, newMemory, exportMemory */
/* global engine, MessageChannel */

var PAGE = 65536;
var MAX_PAGES = 32768;

/** Overflows a stack that is nearly full. Later, that would pass for a lack of memory, or leave some views stale. */
function needStack() {
  Object.apply(null, /** @type {any} */ (new Array(6000)));
}

/** @constructor @param {{ initial: number, maximum?: number }} limits */
function Memory(limits) {
  if (limits.initial > MAX_PAGES || limits.initial > Number(limits.maximum)) throw new RangeError('memory is too large');
  this.maximum = limits.maximum;
  /** @type {(() => void)[]} */
  this.watchers = [];
  /** Those that have no accessors yet: see `detours.js`. @type {ArrayBufferView[]} */
  this.plainViews = [];
  /** Whether JS has read `buffer` since the last growth. */
  this.isObserved = false;
  /** The host's own memory, where this one only mirrors it. @type {any} */
  this.mirrored = null;
  this.size = (limits.initial >>> 0) * PAGE;
  /** It may be longer than `size`: most modules grow by a little at once. */
  this.store = new ArrayBuffer(this.size && Math.min(this.size + 4 * PAGE, MAX_PAGES * PAGE));
  this.bytes = new Uint8Array(this.store, 0, this.size);
  this.data = new DataView(this.store);
}
engine.Memory = Memory;

/** @param {ArrayBuffer} store @param {number} size */
Memory.prototype.attach = function (store, size) {
  needStack();
  this.bytes = new Uint8Array(store, 0, size);
  this.data = new DataView(store);
  this.store = store;
  this.size = size;
  this.plainViews = [];
  for (var i = 0; i < this.watchers.length; i++) this.watchers[i]();
};

/** Calls `watcher` now, and whenever views must be made again. @param {() => void} watcher */
Memory.prototype.watch = function (watcher) {
  this.watchers.push(watcher);
  watcher();
};

/** A view of the whole memory, for generated code. @param {any} Kind */
Memory.prototype.view = function (Kind) {
  var view = new Kind(this.store, 0, this.size / Kind.BYTES_PER_ELEMENT);
  this.plainViews.push(view);
  return view;
};

/**
 * One for the glue, which is stale once its `data` is not the memory's. The glue asks for it again before each
 * use, but a part of it may be kept. So that is cut from `buffer`, which moves only when the memory grows.
 * @param {any} Kind
 */
Memory.prototype.viewOf = function (Kind) {
  var memory = /** @type {any} */ (this), view = new Kind(this.store, 0, this.size / (Kind.BYTES_PER_ELEMENT || 1));
  view.data = this.data;
  view.peek = view.subarray;
  /** @param {number} [start] @param {number} [end] */
  view.subarray = function (start, end) {
    var buffer = memory.buffer;
    return view.data === memory.data ? view.peek(start, end) : new Kind(buffer).subarray(start, end);
  };
  return view;
};

Object.defineProperty(Memory.prototype, 'buffer', {
  get: /** @this {Memory} */ function () {
    if (this.store.byteLength !== this.size) this.attach(copyMemory(this, this.size), this.size);
    this.isObserved = true;
    return this.store;
  }
});

/** @param {number} pages */
Memory.prototype.grow = function (pages) {
  var before = growMemory(this, pages);
  if (before < 0) throw new RangeError('memory cannot grow by ' + pages + ' pages');
  return before;
};

/** A copy of the contents in a new buffer. @param {Memory} memory @param {number} capacity */
function copyMemory(memory, capacity) {
  var bytes = new Uint8Array(capacity);
  bytes.set(memory.bytes);
  return bytes.buffer;
}

/** @param {Memory} memory @param {number} pages */
function growMemory(memory, pages) {
  var before = memory.size / PAGE, after = before + (pages >>> 0), size = after * PAGE, old = memory.store, store = old;
  if (after > MAX_PAGES || after > Number(memory.maximum)) return -1;
  if (after === before) return before;
  needStack();
  try {
    if (memory.mirrored) {
      memory.mirrored.grow(pages >>> 0);
      store = memory.mirrored.buffer;
    } else if (size > store.byteLength) {
      // Spare room keeps a run of growths linear, but JS may not see it: `buffer` copies it away.
      try {
        store = copyMemory(memory, memory.isObserved ? size : Math.min(after + (before >> 1), MAX_PAGES) * PAGE);
      } catch (error) {
        store = copyMemory(memory, size);
      }
    }
  } catch (error) {
    return -1;
  }
  memory.attach(store, size);
  if (memory.isObserved) detach(old);
  memory.isObserved = false;
  return before;
}

/** Empties the views that JS made of a buffer, as WebAssembly does, where the engine has a way. @param {any} buffer */
function detach(buffer) {
  try {
    if (buffer.transfer) buffer.transfer(0);
    else new MessageChannel().port1.postMessage(0, [buffer]);
  } catch (error) {
    // The engine has none.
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
