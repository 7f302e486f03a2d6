// Integers of 64 bits and more. Each is a BigInt where the engine has them. Elsewhere it is a Number
// that holds the value exactly, and a result that no Number holds throws a RangeError.

var $hasBigInt = typeof $globalThis.BigInt === 'function';

function $inexact() {
  throw new RangeError('this engine has no BigInt, and a Number cannot hold the integer exactly');
}

/** Whether `value` is the Number that stands for a BigInt here. */
function $standsForBigInt(value) {
  return !$hasBigInt && typeof value === 'number' && value % 1 === 0;
}

/** Replaces `typeof value` where the glue demands a BigInt. */
function $typeOfWide(value) {
  return $standsForBigInt(value) ? 'bigint' : typeof value;
}

var $BigInt = $hasBigInt ? $globalThis.BigInt : function (value) {
  if ($isObject(value)) value = value.valueOf();
  if (value === undefined || value === null) throw new TypeError('Cannot convert ' + value + ' to a BigInt');
  if (typeof value === 'number' || typeof value === 'boolean') {
    if (+value % 1 !== 0) {
      throw new RangeError('The number ' + value + ' cannot be converted to a BigInt because it is not an integer');
    }
    return +value + 0;
  }
  var parts = /^(?:([+-](?=\d))?(\d*)|0x([\da-f]+)|0o([0-7]+)|0b([01]+))$/.exec(String(value).trim().toLowerCase());
  if (!parts) throw new SyntaxError('Cannot convert ' + value + ' to a BigInt');
  var radix = parts[3] ? 16 : parts[4] ? 8 : parts[5] ? 2 : 10;
  var digits = (parts[2] || parts[3] || parts[4] || parts[5] || '0').replace(/^0+(?=.)/, '');
  var size = parseInt(digits, radix);
  if (size > $Number$MAX_SAFE_INTEGER && $digits(size, radix) !== digits) $inexact();
  return parts[1] === '-' ? 0 - size : size;
};

/** Every digit of a positive integer: `toString` gives only enough to tell it from its neighbours. */
function $digits(size, radix) {
  if (size === Infinity) return '';
  for (var doublings = 0; size > $Number$MAX_SAFE_INTEGER; size /= 2) doublings++;
  for (var digits = []; size; size = (size - size % radix) / radix) digits.push(size % radix);
  while (doublings--) {
    for (var carry = 0, i = 0; i < digits.length || carry; i++) {
      carry += 2 * (digits[i] || 0);
      digits[i] = carry % radix;
      carry = carry >= radix ? 1 : 0;
    }
  }
  return digits.reverse().map(function (digit) { return digit.toString(radix); }).join('');
}

/** `value`, or where it is or holds an integer that prints short, something with a `toString` from `print`. */
function $printable(value, print) {
  if ($hasBigInt) return value;
  if (Array.isArray(value) && value.some($isLong)) return value.map(function (item) { return $printable(item, print); });
  if (!$isLong(value)) return value;
  return { toString: function (radix) { return print(value, radix); }, toLocaleString: $ambiguous };
}

function $isLong(value) {
  return $standsForBigInt(value) && Math.abs(value) > $Number$MAX_SAFE_INTEGER;
}

function $signedDigits(value, radix) {
  (0).toString(radix); // Throws if the radix is out of range.
  return (value < 0 ? '-' : '') + $digits(Math.abs(value), radix === undefined ? 10 : radix | 0);
}

function $wideText(value) {
  return $printable(value, $signedDigits);
}

/** `a + b`, where one may be text. */
function $plus(a, b, text) {
  return typeof a === 'number' && typeof b === 'number' ? a + b : text(a) + text(b);
}

function $exactSum(a, b) {
  var sum = a + b;
  return sum - a === b && sum - b === a ? sum : $inexact();
}

function $wideOperand(value) {
  if (!$standsForBigInt(value)) throw new TypeError('Cannot convert ' + value + ' to a BigInt');
  return value;
}

var $BigInt$asUintN = $hasBigInt ? $globalThis.BigInt.asUintN : function (bits, value) {
  var range = $twoTo(bits), rest = $wideOperand(value) % range;
  return rest < 0 ? $exactSum(rest, range) : rest + 0;
};

var $BigInt$asIntN = $hasBigInt ? $globalThis.BigInt.asIntN : function (bits, value) {
  var range = $twoTo(bits), rest = $wideOperand(value) % range;
  return rest >= range / 2 ? rest - range : rest < -range / 2 ? rest + range : rest + 0;
};

/** Math.pow is not exact on every engine. */
function $twoTo(exponent) {
  for (var power = 1; exponent > 30 && power < Infinity; exponent -= 30) power *= 0x40000000;
  return power * (1 << Math.min(exponent, 30));
}

/** `BigInt.asUintN(64, low) | high << 64n`, whose parts may be inexact where the whole is not. */
function $join128(low, high) {
  if ($hasBigInt) return $BigInt$asUintN(64, low) | high << $globalThis.BigInt(64);
  return $exactSum((low < 0 ? $exactSum(high, 1) : high) * $twoTo(64), low);
}

function $areWide(a, b) {
  return $standsForBigInt(a) && $standsForBigInt(b);
}

function $wideAdd(a, b) {
  return $areWide(a, b) ? $exactSum(a, b) : $plus(a, b, $wideText);
}

function $wideSub(a, b) {
  return $areWide(a, b) ? $exactSum(a, 0 - b) : a - b;
}

function $wideMul(a, b) {
  if (!$areWide(a, b)) return a * b;
  var product = a * b + 0;
  if (Math.abs(product) <= $Number$MAX_SAFE_INTEGER) return product;
  while (a % 2 === 0) a /= 2;
  while (b % 2 === 0) b /= 2;
  return isFinite(product) && Math.abs(a * b) <= $Number$MAX_SAFE_INTEGER ? product : $inexact();
}

function $wideDiv(a, b) {
  if (!$areWide(a, b)) return a / b;
  return $exactSum(a, 0 - $wideRem(a, b)) / b + 0;
}

function $wideRem(a, b) {
  if (!$areWide(a, b)) return a % b;
  if (!b) throw new RangeError('Division by zero');
  return a % b + 0;
}

function $wideNegate(value) {
  return $standsForBigInt(value) ? 0 - value : -value;
}

/** `a ** b`, which ES5 cannot write for BigInts. */
function $power(a, b) {
  if (typeof a !== 'bigint' && typeof b !== 'bigint') return Math.pow(a, b);
  return $raise(a, b, $globalThis.BigInt(1));
}

function $widePow(a, b) {
  return $areWide(a, b) ? $raise(a, b, 1) : $power(a, b);
}

function $raise(base, exponent, one) {
  if (exponent < 0) throw new RangeError('Exponent must be non-negative');
  var two = one + one, odd = exponent % two;
  if (!exponent) return one;
  var root = $raise(base, (exponent - odd) / two, one);
  return $wideMul($wideMul(root, root), odd ? base : one);
}

function $wideShl(a, b) {
  if (!$areWide(a, b)) return a << b;
  if (b < 0) return $wideShr(a, -b);
  var shifted = a && a * $twoTo(b);
  return isFinite(shifted) ? shifted : $inexact();
}

function $wideShr(a, b) {
  if (!$areWide(a, b)) return a >> b;
  if (b < 0) return $wideShl(a, -b);
  return b > 1023 ? (a < 0 ? -1 : 0) : Math.floor(a / $twoTo(b));
}

/** Applies a bitwise operator to thirty bits at a time. */
function $bitwise(operator) {
  return function apply(a, b) {
    if (!$areWide(a, b) || a === (a | 0) && b === (b | 0)) return operator(a, b);
    var high = apply(Math.floor(a / 0x40000000), Math.floor(b / 0x40000000));
    return $exactSum(high * 0x40000000, operator(a, b) & 0x3fffffff);
  };
}

var $wideAnd = $bitwise(function (a, b) { return a & b; });

var $wideOr = $bitwise(function (a, b) { return a | b; });

var $wideXor = $bitwise(function (a, b) { return a ^ b; });

function $wideNot(value) {
  return $standsForBigInt(value) ? $exactSum(0 - value, -1) : ~value;
}
