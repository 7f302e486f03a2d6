var $String$fromCodePoint = String.fromCodePoint || function () {
  for (var text = '', i = 0; i < arguments.length; i++) {
    var point = +arguments[i];
    if (point !== point >>> 0 || point > 0x10ffff) throw new RangeError('Invalid code point ' + arguments[i]);
    text += point > 0xffff
      ? String.fromCharCode(0xd7c0 + (point >> 10), 0xdc00 | point & 0x3ff)
      : String.fromCharCode(point);
  }
  return text;
};

var $String$raw = String.raw || function (template) {
  var values = arguments;
  return [].reduce.call(template.raw, function (text, piece, index) { return text + String(values[index]) + piece; });
};

var $$codePointAt = $supply('codePointAt', null, function (text, index) {
  index = $toInteger(index);
  if (index < 0 || index >= text.length) return undefined;
  var unit = text.charCodeAt(index), next = text.charCodeAt(index + 1);
  return unit >> 10 === 0x36 && next >> 10 === 0x37 ? (unit - 0xd7c0 << 10) + (next & 0x3ff) : unit;
});

var $$startsWith = $supply('startsWith', null, function (text, part, start) {
  return text.substring($toInteger(start)).lastIndexOf(part, 0) === 0;
});

var $$endsWith = $supply('endsWith', null, function (text, part, end) {
  var head = text.substring(0, end), start = head.length - String(part).length;
  return start >= 0 && head.indexOf(part, start) === start;
});

function $repeat(text, count) {
  count = $toInteger(count);
  if (count < 0 || count === Infinity) throw new RangeError('Invalid count value: ' + count);
  return new Array(count + 1).join(text);
}

var $$repeat = $supply('repeat', null, $repeat);

function $padding(text, length, filler) {
  var missing = $toInteger(length) - text.length;
  filler = filler === undefined ? ' ' : String(filler);
  return missing > 0 && filler ? $repeat(filler, Math.ceil(missing / filler.length)).slice(0, missing) : '';
}

var $$padStart = $supply('padStart', null, function (text, length, filler) {
  return $padding(text, length, filler) + text;
});

var $$padEnd = $supply('padEnd', null, function (text, length, filler) {
  return text + $padding(text, length, filler);
});

var $$trimStart = $supply('trimStart', null, function (text) {
  return (text + '.').trim().slice(0, -1);
});

var $$trimEnd = $supply('trimEnd', null, function (text) {
  return ('.' + text).trim().slice(1);
});

var $$replaceAll = $supply('replaceAll', null, function (text, pattern, replacement) {
  if (!(pattern instanceof RegExp)) pattern = new RegExp(String(pattern).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'g');
  if (!pattern.global) throw new TypeError('replaceAll must be called with a global RegExp');
  return text.replace(pattern, replacement);
});
