// Exceptions, as records. One thrown by the module has a `tag` and `words`; one thrown by JavaScript
// has a `value`. Each gets the other form only when it crosses.
/* global engine, host, box, hidden, mark, take, split, join, highHalf, wrap, unwrap, valueOf, hold, lastTrap */
/* global pending:writable */
/* exported importTag, defineTag, caught */

var RECORD = 'reach:exception';
var WORDS = { i64: 2, f64: 2, v128: 4 };
/** For each tag index: the `tag` object, and the `types` that it has in the module. */
var tags = [];
var bits = new DataView(new ArrayBuffer(8));

function isOpaque(types) { return types.indexOf('v128') >= 0 || types.indexOf('exnref') >= 0; }

/** Another package has a stand-in class of its own. */
function isException(value) { return value instanceof engine.Exception || (Object(value) === value && RECORD in value); }

function importTag(index, types, tag) {
  var count = types.reduce(function (sum, type) { return sum + (WORDS[type] || 1); }, 0);
  tags[index] = { tag: tag, types: types, count: count };
}

function defineTag(index, types) {
  var parameters = types.map(function (type) { return type === 'raw' ? 'externref' : type; });
  importTag(index, types, new engine.Tag({ parameters: isOpaque(types) ? [] : parameters }));
}

function toValues(types, words) {
  var at = 0;
  return types.map(function (type) {
    var word = words[at++];
    if (type === 'i64') return join(word, words[at++]);
    if (type === 'raw') return wrap(word);
    if (type !== 'f32' && type !== 'f64') return word;
    bits.setInt32(0, word, true);
    if (type === 'f32') return bits.getFloat32(0, true);
    bits.setInt32(4, words[at++], true);
    return bits.getFloat64(0, true);
  });
}

function pushWords(words, type, value) {
  if (type === 'i64') {
    words.push(split(value), highHalf);
  } else if (type === 'f32') {
    bits.setFloat32(0, value, true);
    words.push(bits.getInt32(0, true));
  } else if (type === 'f64') {
    bits.setFloat64(0, value, true);
    words.push(bits.getInt32(0, true), bits.getInt32(4, true));
  } else {
    words.push(type === 'raw' ? unwrap(value) : value);
  }
}

/** What JavaScript catches. */
function thrownValue(exception) {
  if (!('value' in exception)) {
    if (exception.tag === engine.JSTag) return exception.words[0];
    var values = isOpaque(exception.types) ? [] : toValues(exception.types, exception.words);
    exception.value = new engine.Exception(exception.tag, values);
    mark(exception.value, RECORD, exception);
  }
  return exception.value;
}

/** After an import threw. The result suits any type that the import returns. */
function caught(value) {
  if (value === lastTrap) throw value;
  pending = (isException(value) && value[RECORD]) || { value: value };
  hidden('flag')(1);
  return null;
}

/** The payload, if the exception has this tag. */
function payload(exception, entry) {
  if (exception.words) return exception.tag === entry.tag && exception.words;
  var value = exception.value, words = [];
  if (!isException(value)) return entry.tag === engine.JSTag && [value];
  if (entry.tag === engine.JSTag || !value.is(entry.tag)) return false;
  entry.types.forEach(function (type, at) { pushWords(words, type, value.getArg(entry.tag, at)); });
  return words;
}

function raise(exception) {
  if (!hidden('flag')) throw thrownValue(exception);
  pending = exception;
}

host.throwTag = function (index) {
  var entry = tags[index], words = [];
  for (var at = 0; at < entry.count; at++) words.push(take(at));
  raise({ tag: entry.tag, types: entry.types, words: words });
};

host.rethrow = function (reference) {
  if (valueOf(reference) === null) throw new engine.RuntimeError('rethrowing null value');
  raise(valueOf(reference));
};

host.matches = function (index) {
  var words = payload(pending, tags[index]);
  for (var at = 0; words && at < words.length; at++) box[at] = words[at];
  return words ? 1 : 0;
};

host.discardException = function () { pending = null; };

host.catchException = function (slot) {
  var exception = pending;
  pending = null;
  return hold(exception, slot);
};
