// Tables and element segments, for an engine that has no table instructions.
/* global engine, host, hidden, preparations, refs, hold, wrap, adopt */
/* exported functionTable, shareTable, stageCalls */

/** The JavaScript API's limit. */
var MAX_TABLE_LENGTH = 10000000;
var tables = [];
var elements = [];

/** A table of externref. */
function ValueTable(limits) {
  this.values = [];
  this.maximum = limits.maximum < MAX_TABLE_LENGTH ? limits.maximum : MAX_TABLE_LENGTH;
  this.grow(limits.initial, null);
}

function toIndex(value) {
  if (value >>> 0 !== value && !(value > -1 && value < 4294967296)) throw new TypeError('not a table index: ' + value);
  return value >>> 0;
}

ValueTable.prototype.checked = function (value) {
  var index = toIndex(value);
  if (index >= this.values.length) throw new RangeError('invalid index ' + index + ' into a table of ' + this.length);
  return index;
};
ValueTable.prototype.get = function (index) { return this.values[this.checked(index)]; };
ValueTable.prototype.set = function (index, value) { this.values[this.checked(index)] = value; };
ValueTable.prototype.grow = function (count, value) {
  var length = this.values.length, end = length + toIndex(count);
  if (end > this.maximum) throw new RangeError('cannot grow the table by ' + count);
  while (this.values.length < end) this.values.push(value);
  return length;
};
Object.defineProperty(ValueTable.prototype, 'length', { get: function () { return this.values.length; } });

function functionTable(limits) {
  limits.element = 'anyfunc';
  if (limits.maximum > MAX_TABLE_LENGTH) limits.maximum = MAX_TABLE_LENGTH;
  return adopt(new engine.Table(limits));
}

/** For the table that the module keeps. */
function shareTable(index) {
  preparations.push(function () { tables[index] = adopt(hidden('table')); });
}

/** Returns the start, unsigned. */
function checkRange(start, count, length) {
  if ((start >>> 0) + (count >>> 0) > length) throw new engine.RuntimeError('table index is out of bounds');
  return start >>> 0;
}

/** The module calls entry 0 of its own table, which this fills first. */
function stageCalls() {
  var staging, staged = null;
  preparations.push(function () { staging = adopt(hidden('table')); });
  host.stage = function (index, table) {
    var func = tables[table].get(checkRange(index, 1, tables[table].length));
    if (func !== staged) staging.set(0, func);
    staged = func;
    return 0;
  };
}

host.func = function (index, slot) { return hold(wrap(hidden('f' + index)), slot); };

host.tableGet = function (index, table, slot) {
  return hold(tables[table].get(checkRange(index, 1, tables[table].length)), slot);
};

host.tableSet = function (index, handle, table) {
  tables[table].set(checkRange(index, 1, tables[table].length), refs[handle]);
};

host.tableSize = function (table) { return tables[table].length; };

host.tableGrow = function (handle, count, table) {
  if (tables[table].length + (count >>> 0) > MAX_TABLE_LENGTH) return -1;
  try {
    return tables[table].grow(count, refs[handle]);
  } catch (error) {
    if (error instanceof RangeError) return -1;
    throw error;
  }
};

host.tableFill = function (start, handle, count, table) {
  checkRange(start, count, tables[table].length);
  for (var i = 0; i < count; i++) tables[table].set(start + i, refs[handle]);
};

host.tableCopy = function (to, from, count, target, source) {
  var values = [], i;
  checkRange(to, count, tables[target].length);
  checkRange(from, count, tables[source].length);
  for (i = 0; i < count; i++) values.push(tables[source].get(from + i));
  for (i = 0; i < count; i++) tables[target].set(to + i, values[i]);
};

host.append = function (handle, element) { (elements[element] = elements[element] || []).push(refs[handle]); };

host.tableInit = function (to, from, count, table, element) {
  var values = elements[element] || [];
  checkRange(to, count, tables[table].length);
  checkRange(from, count, values.length);
  for (var i = 0; i < count; i++) tables[table].set(to + i, values[from + i]);
};

host.elementDrop = function (element) { elements[element] = null; };
