/* global window, document, location, navigator, atob, Uint8Array, createWorkloads */
/* exported prepareCheck */

/**
 * Defines the globals that workload scripts use, and returns what runs the check.
 *
 * @param {Array<string[]>} fixtures each file's path and base64
 */
function prepareCheck(fixtures) {
  'use strict';
  var workloads = createWorkloads();
  var failures = 0;

  function add(parent, tag, text, className) {
    var element = document.createElement(tag);
    element.textContent = text;
    element.className = className || '';
    return (typeof parent === 'string' ? document.getElementById(parent) : parent).appendChild(element);
  }

  function row(table, name, text, className) {
    var line = add(table, 'tr', '');
    add(line, 'td', name);
    return add(line, 'td', text, className);
  }

  function conclude(text) {
    var verdict = document.getElementById('verdict');
    verdict.textContent = text;
    verdict.className = failures ? 'bad' : 'good';
  }

  function parameter(name) {
    var match = new RegExp('[?&]' + name + '=([^&]*)').exec(location.search);
    return match ? decodeURIComponent(match[1]) : '';
  }

  function link(text, force, profile) {
    add('links', 'a', text).href = '?force=' + encodeURIComponent(force) + '&profile=' + encodeURIComponent(profile);
  }

  function faultOf(workload, outcome) {
    var expect = workload.expect;
    if (outcome.error) return outcome.error.slice(0, 300);
    if (outcome.missing) return 'the package lacks ' + outcome.missing.join(', ');
    if (!expect || (expect.json === outcome.json && expect.hex === outcome.hex)) return '';
    return 'expected ' + (expect.json || expect.hex || '').slice(0, 100);
  }

  /** Those that `reach test` runs in the profile. */
  function workloadsIn(name, profiles) {
    function outsideOf(wanted) {
      return profiles.reduce(function (found, profile) { return profile.name === wanted ? profile.outside : found; }, []);
    }
    var outside = outsideOf(name);
    return workloads.list.filter(function (workload) {
      var unused = workload.profile && outsideOf(workload.profile);
      return outside.every(function (absent) {
        return workload.needs.indexOf(absent) < 0 && (unused ? unused.indexOf(absent) >= 0 : workload.needs.length > 0);
      });
    });
  }

  function runWorkloads(loaded, profiles) {
    var chosen = workloadsIn(loaded.profile, profiles);
    var index = 0;
    var cell;
    if (!chosen.length) row('workloads', 'none', 'for the profile ' + loaded.profile, 'absent');
    workloads.run(chosen, loaded.api, {
      start: function (name) {
        cell = row('workloads', name, 'running');
      },
      result: function (name, outcome, ms) {
        var workload = chosen[index++];
        var fault = faultOf(workload, outcome);
        var value = outcome.json || outcome.hex || '';
        var verdict = fault ? 'failed: ' + fault : (workload.expect ? 'as expected' : 'ran') + ' in ' + ms + ' ms';
        if (fault) failures++;
        cell.textContent = '';
        add(cell, 'span', verdict + ' ', fault ? 'bad' : 'good');
        add(cell, 'span', value.length > 48 ? value.slice(0, 48) + '...' : value, 'absent');
      },
      done: function () {
        conclude(failures ? failures + ' failed on ' + loaded.rung : 'works on ' + loaded.rung);
      }
    });
  }

  window.onerror = function (message) {
    row('load', 'Uncaught error', message, 'bad');
  };
  window.workload = workloads.declare;
  window.fixture = function (path) {
    var file = fixtures.filter(function (entry) {
      return entry[0] === path;
    })[0];
    if (!file) throw new Error('there is no fixture ' + path);
    var text = atob(file[1]);
    var bytes = new Uint8Array(text.length);
    for (var i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return bytes;
  };

  return function (loader, rungs, profiles) {
    var options = { force: parameter('force'), profile: parameter('profile'), imports: window.workload.imports };
    var started = Date.now();
    link('automatic', '', options.profile);
    rungs.forEach(function (rung) {
      link(rung, rung, options.profile);
    });
    profiles.forEach(function (profile) {
      link('profile ' + profile.name, options.force, profile.name);
    });
    row('load', 'Browser', navigator.userAgent);
    if (!loader) {
      failures++;
      return conclude('the loader is not beside this page');
    }
    loader.load(options, function (error, loaded) {
      Object.keys(loaded.features).forEach(function (name) {
        var has = loaded.features[name];
        add('probes', 'span', name + (has ? ': yes' : ': no'), has ? 'good' : 'absent');
      });
      row('load', 'Rung', loaded.rung || 'none', error ? 'bad' : 'good');
      row('load', 'Profile', loaded.profile);
      row('load', 'Why', loaded.reason);
      row('load', 'Time', Date.now() - started + ' ms');
      if (!error) return runWorkloads(loaded, profiles);
      failures++;
      conclude('did not load');
    });
  };
}
