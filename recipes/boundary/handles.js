// The stack of references. The module owns its top: see src/lower/handles.rs.
/* global host, box, hidden, take */
/* exported enter, abandon */

/** The value of each handle. 0 is null. */
var refs = [null];
/** Every slot from here up is clear. */
var used = 1;
var survivors = [];
var referenceGlobals = [];

function valueOf(handle) { return refs[handle]; }

function hold(value, slot) {
  refs[slot] = value;
  if (slot >= used) used = slot + 1;
  return value === null ? 0 : slot;
}

/** Returns a mark that lies above every live handle. */
function enter() { return used; }

function release(mark) {
  while (used > mark) refs[--used] = null;
}

/** After a trap, which skips the code that resets the top. */
function abandon(mark) {
  release(mark);
  hidden('top')(mark);
}

/** Returns the handle that this value will have after `compact`. */
host.keep = function (handle, mark) {
  return handle < mark ? handle : mark + survivors.push(refs[handle]) - 1;
};

/** Returns the new top. */
host.compact = function (mark) {
  var count = survivors.length;
  release(mark);
  for (var i = 0; i < count; i++) hold(survivors[i], mark + i);
  survivors.length = 0;
  return mark + count;
};

host.putRef = function (handle, at) { box[at] = valueOf(handle); };
host.pullRef = function (at, slot) { return hold(take(at), slot); };

host.getGlobal = function (index, slot) {
  return hold(index in referenceGlobals ? referenceGlobals[index] : null, slot);
};
host.setGlobal = function (handle, index) { referenceGlobals[index] = refs[handle]; };
