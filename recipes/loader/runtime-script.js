/* global about, parts, handOver, link */

handOver(function (engine, rung, bareImports, hostRequire) {
  return link(engine, parts.adapters[about.rungs.indexOf(rung)], bareImports, hostRequire);
});
