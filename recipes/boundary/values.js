// Values that an engine would check as they cross.
/* global Symbol */
/* exported list, opaque */

/** The results of an import that has several. */
function list(value, count) {
  var isIterable = typeof Symbol === 'function' && Array.from && value !== null && value !== undefined &&
    typeof value[Symbol.iterator] === 'function';
  var values = isIterable ? Array.from(value) : value;
  if (!Array.isArray(values) || values.length !== count) {
    throw new TypeError('an imported function must return ' + count + ' values');
  }
  return values;
}

function opaque() { throw new TypeError('a v128 or an exnref cannot pass to or from JavaScript'); }
