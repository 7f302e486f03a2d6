// Only functions with one right answer. Engines differ in the last bit of logarithms and the like.

var $Number$MAX_SAFE_INTEGER = 9007199254740991;

var $Number$MIN_SAFE_INTEGER = -9007199254740991;

var $Number$EPSILON = 2.220446049250313e-16;

var $Number$parseFloat = parseFloat;

var $Number$parseInt = parseInt;

var $Number$isFinite = Number.isFinite || function (value) {
  return typeof value === 'number' && isFinite(value);
};

var $Number$isNaN = Number.isNaN || function (value) {
  return value !== value;
};

var $Number$isInteger = Number.isInteger || function (value) {
  return typeof value === 'number' && value % 1 === 0;
};

var $Number$isSafeInteger = Number.isSafeInteger || function (value) {
  return $Number$isInteger(value) && Math.abs(+value) <= $Number$MAX_SAFE_INTEGER;
};

var $Math$fround = Math.fround || (function (cell) {
  return function (value) {
    cell[0] = value;
    return cell[0];
  };
})(new Float32Array(1));

var $Math$imul = Math.imul || function (a, b) {
  return ((a >>> 16) * (b & 0xffff) << 16) + (a & 0xffff) * (b | 0) | 0;
};

var $Math$clz32 = Math.clz32 || function (value) {
  value >>>= 0;
  return value ? 32 - value.toString(2).length : 32;
};

var $Math$sign = Math.sign || function (value) {
  return value > 0 ? 1 : value < 0 ? -1 : +value;
};

var $Math$trunc = Math.trunc || function (value) {
  return value < 0 ? Math.ceil(value) : Math.floor(value);
};
