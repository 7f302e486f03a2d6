/* exported badCall, getEntry, setEntry, tableSize, growTable, initTable, newTable, newExportedTable,
   elements, dispatchArray */
/* global engine, RuntimeError, inward, outward, typed */

var MAX_ENTRIES = 10000000;

/** @param {Table} table @param {any} value */
function entryFrom(table, value) {
  return table.type === 'a' && value === undefined ? null : inward(table.type, value);
}

/** @param {Table} table @param {number} index */
function indexFrom(table, index) {
  if (!(index >= 0 && index < table.entries.length)) throw new RangeError('table index ' + index + ' is out of bounds');
  return index | 0;
}

/** @constructor @param {{ element: string, initial: number, maximum?: number }} descriptor @param {any} [value] */
function Table(descriptor, value) {
  var table = newTable(descriptor.element === 'externref' ? 'e' : 'a', 0, descriptor.maximum);
  this.type = table.type;
  this.maximum = table.maximum;
  this.entries = table.entries;
  this.dispatch = table.dispatch;
  this.isImported = false;
  this.grow(descriptor.initial, value);
}
engine.Table = Table;

Object.defineProperty(Table.prototype, 'length', {
  get: /** @this {Table} */ function () { return this.entries.length; }
});

/** @param {number} index */
Table.prototype.get = function (index) {
  return outward(this.type, this.entries[indexFrom(this, index)]);
};

/** @param {number} index @param {any} value */
Table.prototype.set = function (index, value) {
  putEntry(this, indexFrom(this, index), entryFrom(this, value));
};

/** @param {number} count @param {any} [value] */
Table.prototype.grow = function (count, value) {
  var before = growTable(this, entryFrom(this, value), count);
  if (before < 0) throw new RangeError('table cannot grow by ' + count);
  return before;
};

/** @param {Table} table @param {number} index @param {any} value */
function putEntry(table, index, value) {
  if (table.type === 'a') {
    var old = table.entries[index], from = old && table.dispatch[old.signature], to = value && table.dispatch[value.signature];
    if (from) from[index] = undefined;
    if (to) to[index] = value;
  }
  table.entries[index] = value;
}

/** Traps unless `count` items from `start` exist. @param {ArrayLike<any>} items @param {number} start @param {number} count */
function checkEntries(items, start, count) {
  if ((start >>> 0) + (count >>> 0) > items.length) throw new RuntimeError('table index is out of bounds');
}

function badCall() {
  throw new RuntimeError('null function or function signature mismatch');
}

/** @param {Table} table @param {number} index */
function getEntry(table, index) {
  checkEntries(table.entries, index, 1);
  return table.entries[index >> 0];
}

/** @param {Table} table @param {number} index @param {any} value */
function setEntry(table, index, value) {
  checkEntries(table.entries, index, 1);
  putEntry(table, index >> 0, value);
}

/** @param {Table} table */
function tableSize(table) {
  return table.entries.length;
}

/** @param {Table} table @param {any} value @param {number} count */
function growTable(table, value, count) {
  var before = table.entries.length, after = before + (count >>> 0);
  if (after > MAX_ENTRIES || after > Number(table.maximum)) return -1;
  for (var index = before; index < after; index++) putEntry(table, index, value);
  return before;
}

/** @param {Table} table @param {{ items: any[] }} segment @param {number} to @param {number} from @param {number} count */
function initTable(table, segment, to, from, count) {
  checkEntries(table.entries, to, count);
  checkEntries(segment.items, from, count);
  for (var i = 0; i < count; i++) putEntry(table, to + i, segment.items[from + i]);
}

/** One that JS never sees, so it needs no methods. @param {string} type @param {number} initial @param {number} [maximum] */
function newTable(type, initial, maximum) {
  /** @type {any[]} */
  var entries = [];
  while (entries.length < initial) entries.push(null);
  /** By signature, the entries that have it, with holes between: one lookup checks a call. @type {Record<string, any[]>} */
  var dispatch = {};
  return { type: type, maximum: maximum, entries: entries, dispatch: dispatch };
}

/** @param {string} type @param {number} initial @param {number} [maximum] */
function newExportedTable(type, initial, maximum) {
  return new Table({ element: type === 'e' ? 'externref' : 'anyfunc', initial: initial, maximum: maximum }, null);
}

/** An element segment. @param {any[]} list each item, then its signature if it names a function */
function elements(list) {
  for (var items = [], i = 0; i < list.length; i += 2) items.push(list[i + 1] ? typed(list[i], list[i + 1]) : list[i]);
  return { items: items };
}

/** @param {Table} table @param {string} signature */
function dispatchArray(table, signature) {
  var entries = table.entries, array = table.dispatch[signature];
  if (array) return array;
  // A preallocated array stays flat, but one for each signature of a vast table would be wasteful.
  array = table.dispatch[signature] = entries.length < 65536 ? new Array(entries.length) : [];
  if (table.isImported) {
    entries.forEach(function (entry, index) {
      if (entry && entry.signature === signature) array[index] = entry;
    });
  }
  return array;
}
