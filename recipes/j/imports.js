/* exported importMemory, importTable, importGlobal, globalGetter, globalSetter */
/* global findImport, linkError, adopt, onEntry:writable, Memory, Table, Global, PAGE */

// Imported memories, tables and globals.

/** @param {number} size @param {number | undefined} ownMaximum @param {number} initial @param {number} [maximum] */
function fitsLimits(size, ownMaximum, initial, maximum) {
  return size >= initial && (maximum === undefined || Number(ownMaximum) <= maximum);
}

/** Follows a real WebAssembly.Memory, which JS may grow whenever it has control. @param {any} real @param {number} [maximum] */
function mirror(real, maximum) {
  var memory = new Memory({ initial: 0, maximum: maximum }), others = onEntry;
  memory.mirrored = real;
  onEntry = function () {
    var buffer = real.buffer;
    if (buffer !== memory.store) memory.attach(buffer, buffer.byteLength);
    if (others) others();
  };
  onEntry();
  return memory;
}

/** @param {any} imports @param {string} module @param {string} name @param {number} initial @param {number} [maximum] */
function importMemory(imports, module, name, initial, maximum) {
  var memory = findImport(imports, module, name);
  if (memory && !(memory instanceof Memory) && memory.buffer && memory.grow) memory = mirror(memory, maximum);
  if (memory instanceof Memory && fitsLimits(memory.size / PAGE, memory.maximum, initial, maximum)) return memory;
  throw linkError(module, name, 'a Memory within its limits');
}

/**
 * @param {any} imports @param {string} module @param {string} name
 * @param {string} type @param {number} initial @param {number} [maximum]
 */
function importTable(imports, module, name, type, initial, maximum) {
  var table = findImport(imports, module, name);
  if (!(table instanceof Table && table.type === type && fitsLimits(table.entries.length, table.maximum, initial, maximum))) {
    throw linkError(module, name, "this build's own Table, within its limits");
  }
  table.isImported = true;
  return table;
}

/**
 * Gives something with a `value`.
 * @param {any} imports @param {string} module @param {string} name @param {string} type @param {boolean} mutable
 */
function importGlobal(imports, module, name, type, mutable) {
  var given = findImport(imports, module, name);
  if (given instanceof Global) {
    if (given.type === type && !given.write === !mutable) return given;
  } else if (Object.prototype.toString.call(given) === '[object WebAssembly.Global]') {
    return given;
  } else if (mutable) {
    if (Object(given) === given && 'value' in given) return given;
  } else if (/[ea]/.test(type) || (type === 'l' ? Array.isArray(given) : typeof given === 'number')) {
    return { value: given };
  }
  throw linkError(module, name, 'a global of its type');
}

/** @param {{ value: any }} global @param {string} type */
function globalGetter(global, type) {
  return adopt(function () { return global.value; }, ':' + type);
}

/** @param {{ value: any }} global @param {string} type */
function globalSetter(global, type) {
  return adopt(/** @param {any} low @param {number} high */ function (low, high) {
    global.value = type === 'l' ? [low, high] : low;
  }, type + ':');
}
