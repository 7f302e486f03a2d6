// Data segments, and the memories after the first. The module checks every range before it calls.
/* global engine, host, hidden, preparations */
/* exported compile, addMemory */

var memories = [];
/** Each segment, in base64 until it is first used. */
var data = [];

preparations.push(function () { memories[0] = hidden('memory'); });

function decode(text) {
  var digits = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
  var values = new Uint8Array(128), bytes = new Uint8Array(Math.floor(text.length * 3 / 4));
  var bits = 0, count = 0, at = 0, i;
  for (i = 0; i < 64; i++) values[digits.charCodeAt(i)] = i;
  for (i = 0; i < text.length; i++) {
    bits = bits << 6 | values[text.charCodeAt(i)];
    count += 6;
    if (count >= 8) bytes[at++] = bits >> (count -= 8);
  }
  return bytes;
}

/** The module of accessors is under the 4 KB that a page may compile synchronously. */
function compile(text) { return new engine.Module(decode(text)); }

function addMemory(index, memory, accessors) {
  var functions = new engine.Instance(accessors, { a: { memory: memory } }).exports;
  memories[index] = memory;
  Object.keys(functions).forEach(function (name) { host[index + '.' + name] = functions[name]; });
}

function view(memory, start, count) { return new Uint8Array(memories[memory].buffer, start >>> 0, count >>> 0); }

host.initMemory = function (to, from, count, memory, segment) {
  if (typeof data[segment] === 'string') data[segment] = decode(data[segment]);
  view(memory, to, count).set(data[segment].subarray(from, from + count));
};

host.copyMemory = function (to, from, count, target, source) { view(target, to, count).set(view(source, from, count)); };

host.fillMemory = function (to, value, count, memory) { view(memory, to, count).fill(value); };
