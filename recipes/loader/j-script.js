/* global about, parts, root, module, require, handOver, link, restrict */

var isCommonJs = typeof module === 'object' && module !== null && typeof module.exports === 'object';

function start(bareImports, hostRequire) {
  var linked = link(parts.engine, parts.adapter, bareImports, hostRequire);
  return { api: linked.finish(parts.engine.instantiate(linked.imports)), namespace: linked.namespace };
}

function startAlone(bareImports) {
  var nodeRequire = isCommonJs && root.process && typeof require === 'function' ? require : undefined;
  return restrict(start(bareImports, nodeRequire).api, about.outside, function (name) {
    return name + ' is not in the profile "' + about.profile + '"; use the script of a profile that has it';
  });
}

if (!handOver(start)) {
  var alone = parts.glue ? startAlone() : startAlone;
  if (isCommonJs) module.exports = alone;
  else root[about.name] = alone;
}
