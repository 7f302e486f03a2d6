(function () {
  'use strict';

  function source(functions) {
    for (var text = '', i = 0; i < functions; i++) {
      text += 'export function f' + i + '(a, {b = ' + i + ', ...c}) { for (const x of a) { if (x > b * 2.5) ' +
        'return `n${x}` + c["k' + i + '"]; } return [a, b].map((y) => y ?? null); }\n';
    }
    return text;
  }

  workload('small', {}, function (api) { return api.parse(source(1), false, false); });
  workload('parse', { timed: true }, function (api) { return api.parse(source(1500), false, false); });
})();
