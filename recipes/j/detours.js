/* exported detourer, outOfBounds */
/* global trap */

// A guard gives the index `g`, and the code reads `H[g+2]`. For a pointer that is misaligned or near the
// end, `g` is a Detour instead. As a key it becomes "_", so the same code reads `H["_2"]`: an accessor on
// the view's prototype, which makes that access exactly or traps. `H[2+g]` is the same where the sum wraps
// at 2^32, and `H[2+g+1]` is the word after that. Views get that prototype only once a Detour is used,
// since engines are faster with their own.

/** The elements that one guard spans. */
var WINDOW = 256;
/** The Detours whose keys were made and not yet used. A store's key waits while its value is computed. */
var pending = /** @type {Detour[]} */ ([]);
var accessors = {};

function outOfBounds() {
  pending = [];
  return trap();
}

/** @param {string} key @param {number} wrapped @param {number} added */
function defineAccessor(key, wrapped, added) {
  /** @param {any} view @param {string} verb @param {boolean | number} first @param {boolean} [second] */
  function access(view, verb, first, second) {
    var detour = /** @type {Detour} */ (pending.pop()), size = view.unit, start = detour.index * size;
    start = (wrapped || start < 0 ? (start + wrapped * size) >>> 0 : start) + added * size;
    if (!(start + size <= detour.memory.size)) outOfBounds();
    return /** @type {any} */ (detour.memory.data)[verb + view.type](start, first, second);
  }
  Object.defineProperty(accessors, key, {
    configurable: true,
    get: function () { return access(this, 'get', true); },
    set: function (value) { access(this, 'set', value, true); }
  });
}

/** @param {any} view */
function giveAccessors(view) {
  if (!('_' in accessors)) {
    for (var offset = 1; offset <= WINDOW; offset++) {
      defineAccessor('_' + offset, 0, offset);
      defineAccessor(offset + '_', offset, 0);
      defineAccessor(offset + '_1', offset, 1);
    }
    // Last, so that all of this is done again if the stack overflowed.
    defineAccessor('_', 0, 0);
  }
  view.unit = view.BYTES_PER_ELEMENT;
  view.type = Object.prototype.toString.call(view).slice('[object '.length, -'Array]'.length);
  if (Object.setPrototypeOf) Object.setPrototypeOf(view, accessors);
  else view.__proto__ = accessors;
}

/**
 * @constructor @param {Memory} memory
 * @param {number} index a fraction if misaligned, and negative where it was not read as unsigned
 */
function Detour(memory, index) {
  this.memory = memory;
  this.index = index;
}
Detour.prototype.valueOf = Detour.prototype.toString = /** @this {Detour} */ function () {
  for (var views = this.memory.plainViews; views.length; views.pop()) giveAccessors(views[views.length - 1]);
  pending.push(this);
  return '_';
};

/** @param {Memory} memory */
function detourer(memory) {
  /** @param {number} index */
  return function (index) { return new Detour(memory, index); };
}
