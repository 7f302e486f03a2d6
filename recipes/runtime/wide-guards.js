// Operations on integers that may stand for BigInts, or be plain Numbers. Each gives the answer
// that the two share, and throws where they differ.

function $ambiguous() {
  throw new RangeError('this engine has no BigInt, and here a BigInt and a Number would give different results');
}

/** The object and the key of the member that is being updated. */
var $held;

function $either(wide, plain) {
  return $hasBigInt ? plain : function (a, b) {
    var result = plain(a, b);
    return $areWide(a, b) && wide(a, b) !== result ? $ambiguous() : result;
  };
}

function $sharedDigits(value, radix) {
  var text = value.toString(radix);
  return text === $signedDigits(value, radix) ? text : $ambiguous();
}

function $eitherText(value) {
  return $printable(value, $sharedDigits);
}

function $eitherAdd(a, b) {
  if ($areWide(a, b)) $exactSum(a, b);
  return $plus(a, b, $eitherText);
}

/** Comes before `++` and `--`. */
function $checkStep(value, step) {
  if ($standsForBigInt(value)) $exactSum(value, step);
}

var $eitherSub = $either($wideSub, function (a, b) { return a - b; });

var $eitherMul = $either($wideMul, function (a, b) { return a * b; });

var $eitherDiv = $either($wideDiv, function (a, b) { return a / b; });

var $eitherRem = $either($wideRem, function (a, b) { return a % b; });

/** Where a power is exact, it is the same for both. */
var $eitherPow = $widePow;

var $eitherShl = $either($wideShl, function (a, b) { return a << b; });

var $agreedShr = $either($wideShr, function (a, b) { return a >> b; });

/** A shift by 64 is how wasm-bindgen takes the high half of a BigInt. On a Number it would do nothing. */
function $eitherShr(a, b) {
  return b === 64 ? $wideShr(a, b) : $agreedShr(a, b);
}

var $eitherAnd = $either($wideAnd, function (a, b) { return a & b; });

var $eitherOr = $either($wideOr, function (a, b) { return a | b; });

var $eitherXor = $either($wideXor, function (a, b) { return a ^ b; });

function $eitherNot(value) {
  return $standsForBigInt(value) && value !== (value | 0) ? $ambiguous() : ~value;
}
