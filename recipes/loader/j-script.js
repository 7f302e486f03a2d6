/* global about, parts, root, module, require, __dirname, handOver, link, restrict */

var isCommonJs = typeof module === 'object' && module !== null && typeof module.exports === 'object';

function start(bareImports, hostRequire, shipped) {
  var linked = link(parts.engine, parts.adapter, bareImports, hostRequire, shipped);
  return { api: linked.finish(parts.engine.instantiate(linked.imports)), namespace: linked.namespace };
}

/** A worker cannot tell where a script came from, so there it is taken to lie beside the worker's. */
function ownFolder() {
  if (isCommonJs && typeof __dirname === 'string') return __dirname + '/';
  var script = root.document && root.document.currentScript;
  return String((script && script.src) || root.location || '').replace(/[?#].*/, '').replace(/[^/]*$/, '');
}

function startAlone(bareImports) {
  var nodeRequire = isCommonJs && root.process && typeof require === 'function' ? require : undefined;
  return restrict(start(bareImports, nodeRequire, ownFolder() + 'shipped/').api, about.outside, function (name) {
    return name + ' is not in the profile "' + about.profile + '"; use the script of a profile that has it';
  });
}

if (!handOver(start)) {
  var alone = parts.glue ? startAlone() : startAlone;
  if (isCommonJs) module.exports = alone;
  else root[about.name] = alone;
}
