// An i64 is a BigInt where the engine has them, and otherwise a Number that holds it exactly.
/* global BigInt, BigInt64Array */
/* exported split, join, highHalf */

/** The high half of the value that `split` last took. */
var highHalf = 0;
/** @type {function(*): number} Returns the low half. */
var split = splitNumber;
/** @type {function(number, number): *} */
var join = joinNumber;
var HALF = 4294967296;

/** Any integer is taken, modulo 2^64, as a BigInt would be. */
function splitNumber(value) {
  var number = value === null || value === undefined ? NaN : Number(value);
  if (typeof value !== 'number' && isNaN(number)) throw new TypeError('cannot convert ' + value + ' to an i64');
  if (number % 1 !== 0 || (typeof value === 'string' && Math.abs(number) > 9007199254740991)) {
    throw new RangeError(value + ' is not an integer that a Number holds exactly');
  }
  highHalf = Math.floor(number / HALF) | 0;
  return number | 0;
}

function joinNumber(low, high) {
  var number = high * HALF + (low >>> 0);
  if (number - high * HALF !== low >>> 0) {
    throw new RangeError('a 64-bit value does not fit in a Number exactly, and this engine has no BigInt');
  }
  return number;
}

if (typeof BigInt === 'function' && typeof BigInt(0) === 'bigint') {
  var shift = BigInt(32);
  split = function (value) {
    value = BigInt.asIntN(64, value);
    highHalf = Number(value >> shift);
    return Number(BigInt.asIntN(32, value));
  };
  join = function (low, high) { return BigInt(high) << shift | BigInt(low >>> 0); };

  // These views make no BigInt on the way. Safari 14 lacks them.
  var whole = typeof BigInt64Array === 'function' && new BigInt64Array([shift]);
  var halves = whole && new Int32Array(whole.buffer);
  if (halves && halves[0] === 32) {
    split = function (value) {
      whole[0] = value;
      highHalf = halves[1];
      return halves[0];
    };
    join = function (low, high) {
      halves[0] = low;
      halves[1] = high;
      return whole[0];
    };
  }
}
