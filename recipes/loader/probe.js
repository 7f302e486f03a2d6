/* global root, probes, Uint8Array, messageOf */
/* exported probeEngine */

function probeModule(sections) {
  return new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0].concat(sections));
}

function hasFeature(wasm, name, sections) {
  try {
    if (name !== 'bigint') return wasm.validate(probeModule(sections));
    return typeof new wasm.Instance(new wasm.Module(probeModule(sections))).exports.f() !== 'number';
  } catch (ignored) {
    return false;
  }
}

/** @returns {string} why the engine cannot compile WebAssembly, or '' if it can */
function wasmObstacle(wasm) {
  if (!wasm) return 'the engine has no WebAssembly';
  try {
    // A content security policy lets `validate` through, and stops this.
    new wasm.Module(probeModule([]));
    return '';
  } catch (error) {
    return 'WebAssembly is blocked (' + messageOf(error) + ')';
  }
}

/** @returns {{features: Object<string, boolean>, obstacle: string}} */
function probeEngine() {
  var typedArrays = !!(root.Uint8Array && root.Int32Array && root.Float64Array);
  var wasm = root.WebAssembly;
  var obstacle = typedArrays ? wasmObstacle(wasm) : 'the engine has no typed arrays';
  var features = {
    'typed-arrays': typedArrays,
    webassembly: !obstacle,
    early: !obstacle && !!Object(Error).captureStackTrace && !('dotAll' in RegExp.prototype)
  };
  probes.forEach(function (probe) {
    features[probe[0]] = !obstacle && hasFeature(wasm, probe[0], probe[1]);
  });
  return { features: features, obstacle: obstacle };
}
