// Times each build of one loop, in turns, and prints the best nanoseconds an iteration of each.
'use strict';
const vm = require('vm');
const builds = JSON.parse(require('fs').readFileSync(process.argv[2], 'utf8'));

function instantiate(build) {
  const engine = build.engine ? vm.runInThisContext(`(${build.engine})`) : WebAssembly;
  const imports = { env: { same: (value) => value, base: 4, counter: new WebAssembly.Global({ value: 'i32', mutable: true }) } };
  const link = (given) => build.engine ? engine.instantiate(given)
    : new engine.Instance(new engine.Module(Buffer.from(build.wasm, 'base64')), given).exports;
  if (!build.adapter) return link(imports);
  const adapter = vm.runInThisContext(`(${build.adapter})`);
  const adapted = adapter(adapter.namespace ? adapter.namespace(engine) : engine, imports);
  return adapted.exports(link(adapted.imports));
}

function nanoseconds(run, count) {
  const start = process.hrtime.bigint();
  run(count);
  return Number(process.hrtime.bigint() - start);
}

// Each run is far shorter than a time slice, so the best of them had a core to itself.
const sides = builds.map((build) => ({ run: instantiate(build).run, count: 16, best: Infinity }));
if (new Set(sides.map((side) => side.run(1000))).size > 1) throw new Error('the builds disagree');
for (let round = 0; round < 400; round++) {
  for (const side of sides) {
    const time = nanoseconds(side.run, side.count);
    if (time < 200000) side.count *= 2;
    else side.best = Math.min(side.best, time / side.count);
  }
}
console.log(JSON.stringify(sides.map((side) => side.best)));
